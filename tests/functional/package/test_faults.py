"""A run is all or nothing under dbt-fabric, whichever of its batches fails and however.

Before 1.12 that adapter opens no transaction, and 1.11 sends any failed batch again, so CI runs
this file under that version too.
"""

import threading
from collections import Counter
from contextlib import closing
from importlib.metadata import version

import pytest

from dbt.adapters.fabricscd import embedded
from dbt.adapters.fabricscd.embedded.syntax import statements as st
from tests.functional.package.driver import FAULTS
from tests.functional.package.support import versions
from tests.functional.snapshots.support import WRITING, day
from tests.statements import watching

FIRST_DAY = [(1, "a", day(1)), (2, "b", day(1))]
SECOND_DAY = [(1, "c", day(2)), (3, "d", day(2))]
FIRST_HISTORY = [(1, "a", "open"), (2, "b", "open")]
SECOND_HISTORY = [(1, "a", "ended"), (1, "c", "open"), (2, "b", "ended"), (3, "d", "open")]
LOG = "insert into {{ target.schema }}.hook_log values ('{{ this.name }}', '%s')"


class Faults:
    """One snapshot shows how many batches a run sends. Then others fail, one at each batch."""

    hooks = ()

    def define(self, scd, name):
        hooks = {f"{hook}_hook": LOG % hook for hook in self.hooks}
        scd.define(name, source="shared", hard_deletes="invalidate", **hooks)

    def plan_faults(self, scd, driver, prefix):
        self.define(scd, "sample")
        driver.reset()
        scd.run("sample")
        faults = {
            f"{prefix}_{position}_{fault}": (position, fault)
            for position in range(len(driver.batches["sample"]))
            for fault in FAULTS
        }
        for name in faults:
            self.define(scd, name)
        return faults

    def states(self, scd, names):
        """Each snapshot's history, if any, and the hooks that took effect."""
        tables, log = scd.tables(), scd.rows("hook_log", "node, hook")
        return {
            name: (
                versions(scd, name) if name in tables else None,
                sorted(hook for node, hook in log if node == name),
            )
            for name in names
        }

    def run_with_faults(self, scd, driver, faults, before, after):
        driver.reset(faults)
        results = scd.attempt(*faults)
        assert driver.struck == faults.keys()
        driver.reset()

        undone, done = (before, []), (after, sorted(self.hooks))
        states = self.states(scd, faults)
        unfinished = {name: state for name, state in states.items() if state != done}
        assert 0 < len(unfinished) < len(faults)
        assert unfinished == dict.fromkeys(unfinished, undone)
        assert [name for name in unfinished if results[name].status != "error"] == []

        scd.run(*unfinished)
        assert self.states(scd, faults) == dict.fromkeys(faults, done)

    def test_first_load_and_change(self, scd, driver):
        scd.sql(f"create table {scd.table('hook_log')} (node varchar(60), hook varchar(10))")
        scd.load("shared", FIRST_DAY)
        loads = self.plan_faults(scd, driver, "load")
        self.run_with_faults(scd, driver, loads, None, FIRST_HISTORY)

        scd.load("shared", SECOND_DAY)
        changes = self.plan_faults(scd, driver, "change")
        for name in changes:
            scd.sql(f"select * into {scd.table(name)} from {scd.table(min(loads))}")
        self.run_with_faults(scd, driver, changes, FIRST_HISTORY, SECOND_HISTORY)
        assert scd.tables() == {"hook_log", "sample", *loads, *changes}


class TestWithoutHooks(Faults):
    pass


class TestWithHooks(Faults):
    hooks = ("pre", "post")


class TestConflicts:
    """A conflict comes back as a verdict, so that the package can start again."""

    def test_a_run_starts_again_unless_it_has_hooks(self, scd, driver, monkeypatch):
        configs = {"plain": {}, "hooked": {"post_hook": "select 1 as one"}, "hopeless": {}}
        scd.load("shared", FIRST_DAY)
        for name, config in configs.items():
            scd.define(name, source="shared", hard_deletes="invalidate", **config)
        scd.run()
        scd.load("shared", SECOND_DAY)
        conflicts = Counter()

        def lose_at_commit(node, sql):
            before, commit, after = sql.rpartition("commit transaction;")
            is_last = commit and (WRITING in before or "throw 51702" in before)
            if not is_last or (conflicts[node] and node != "hopeless"):
                return sql
            conflicts[node] += 1
            return f"{before}throw 51701, 'Overtaken.', 1;{after}"

        monkeypatch.setattr(driver, "rewrite", lose_at_commit)
        results = scd.attempt()
        assert conflicts == {"plain": 1, "hooked": 1, "hopeless": 4}
        assert versions(scd, "plain") == SECOND_HISTORY
        for name in ("hooked", "hopeless"):
            assert "Another run changed the snapshot" in results[name].message
            assert versions(scd, name) == FIRST_HISTORY

    @pytest.mark.embedded_only("elsewhere the rival would wait for a lock")
    @pytest.mark.parametrize("shares", [False, True])
    def test_a_conflict_that_the_commit_raises(self, scd, adapter_output, shares):
        """The rival commits between the merge and the commit. Grants share the transaction."""
        if shares and version("dbt-fabric").startswith("1.9."):
            pytest.skip("that release reads grants from a view that the embedded engine lacks")
        name = f"raced_{shares}".lower()
        scd.load(name, FIRST_DAY)
        scd.define(name, hard_deletes="invalidate", grants={"select": []} if shares else None)
        scd.run(name)
        scd.load(name, SECOND_DAY)
        merges = []

        def rival():
            with closing(embedded.connect(adapter_output["path"], "wh")) as connection:
                connection.execute(f"update {scd.table(name)} set v = v")

        def after_the_merge(statement):
            if statement.node == name and isinstance(statement.parsed, st.Merge):
                merges.append(statement)
                if len(merges) == 1:
                    other = threading.Thread(target=rival)
                    other.start()
                    other.join()

        with watching(after_the_merge):
            assert scd.run(name)[name].message.startswith("1 new, 1 changed, 1 deleted")
        assert len(merges) == 2
        assert versions(scd, name) == SECOND_HISTORY
