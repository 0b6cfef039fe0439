"""Of two runs of one snapshot, one wins and the other starts again or fails cleanly."""

import os
import subprocess
import sys
import threading
from collections import Counter
from contextlib import nullcontext, suppress

import pytest

from tests.functional.snapshots.support import CHECK, TIMESTAMP, WRITING, day, pausing

# dbt refuses two nodes with one table, so a rival learns its table only as it runs.
RIVALRY = """
{% materialization snapshot, adapter='fabricscd' %}
  {% do model.update({'alias': model.name.removesuffix('_rival')}) %}
  {{ return(scd_snapshot()) }}
{% endmaterialization %}
"""
OLD = [(1, "a", day(1))]
SOURCES = {
    "first": OLD,
    "insert": [*OLD, (2, "b", day(2))],
    "change": [(1, "b", day(2))],
}
HISTORIES = {
    "first": [(1, "a", day(1), None)],
    "insert": [(1, "a", day(1), None), (2, "b", day(2), None)],
    "change": [(1, "a", day(1), day(2)), (1, "b", day(2), None)],
}


def elsewhere(scd, sql):
    """Runs `sql` on another connection."""
    rival = threading.Thread(target=scd.sql, args=[sql])
    rival.start()
    rival.join()


class Meeting:
    """Holds two runs where they first come to `word`, then frees them together or in turn."""

    def __init__(self, word, in_turn):
        self.word, self.in_turn = word, in_turn
        self.barrier, self.turn, self.arrived = threading.Barrier(2), threading.Lock(), set()

    def send(self, node, sql, send, patience):
        if self.word not in sql or node in self.arrived:
            return send()
        self.arrived.add(node)
        if self.word == WRITING:
            return pausing(sql, send, lambda go_on: self.meet(go_on, patience))
        return self.meet(send, patience)

    def meet(self, send, patience):
        with suppress(threading.BrokenBarrierError):  # On a server, the rival waits for a lock.
            self.barrier.wait(patience)
        with self.turn if self.in_turn else nullcontext():
            return send()


class TestTwoConnections:
    @pytest.fixture(scope="class")
    def macros(self):
        return {"rivalry.sql": RIVALRY}

    @pytest.mark.parametrize(
        ("moment", "word", "in_turn", "config"),
        [
            ("after_the_rival", WRITING, True, {}),
            ("with_the_rival", WRITING, False, {}),
            ("before_commit", "select 'hook'", False, {"post_hook": "select 'hook' as a"}),
        ],
    )
    @pytest.mark.parametrize("kind", SOURCES)
    def test_history_is_written_once(self, scd, intercept, kind, moment, word, in_turn, config):
        names = [f"{kind}_{moment}_{n}" for n in range(4 if moment == "with_the_rival" else 1)]
        scd.load(kind, OLD)
        for name in names:
            scd.define(name, source=kind, **config)
            scd.define(f"{name}_rival", source=kind, **config)
        if kind != "first":
            scd.run(*names)
        scd.load(kind, SOURCES[kind])

        meetings = {name: Meeting(word, in_turn) for name in names}
        patience = 3 if config else 60
        intercept(
            lambda node, sql, send, _: meetings[node.removesuffix("_rival")].send(
                node, sql, send, patience
            )
        )
        for name in names:
            results = scd.run(name, f"{name}_rival")
            assert len(meetings[name].arrived) == 2
            assert scd.rows(name) == HISTORIES[kind]
            written = sorted(r.adapter_response["rows_affected"] > 0 for r in results.values())
            assert written == [False, True]


class TestRivalBeforeTheWrite:
    """Each rival commits after staging, and before the transaction."""

    def overtake(self, scd, intercept, rivals):
        def handler(node, sql, send, session):
            def after_the_rival(go_on):
                elsewhere(scd, rivals.pop(node))
                return go_on()

            due = WRITING in sql and node in rivals
            return pausing(sql, send, after_the_rival) if due else send()

        intercept(handler)
        results = scd.attempt(*rivals)
        assert not rivals
        return results

    def test_the_run_compares_again(self, scd, intercept):
        scd.load("shared", [(1, "a", day(1)), (2, "b", day(1))])
        scd.define("restored", CHECK, source="shared")
        scd.define("swapped", source="shared")
        scd.define("amended", CHECK, source="shared", meta={"scd": {"overwrite": ["u"]}})
        scd.run("restored", "swapped", "amended")
        scd.load("shared", [(1, "A", day(2)), (2, "b", day(2))])
        results = self.overtake(
            scd,
            intercept,
            {
                "restored": f"update {scd.table('restored')} set v = 'A' where id = 1",
                "swapped": f"update {scd.table('swapped')} set id = 3 where id = 1",
                "amended": f"update {scd.table('amended')} set u = '{day(2)}' where id = 2",
            },
        )
        assert scd.rows("restored", "v") == [("A",), ("b",)]
        assert results["swapped"].message.startswith("1 new, 1 changed")
        assert results["amended"].message == "0 new, 1 changed, 0 deleted, 0 returned"

    def test_a_rival_that_only_inserts(self, scd, intercept):
        """One of the same key stops the write. One of another is as good as a later one."""
        names = ("same_key", "null_key", "other_key")
        scd.load("added", OLD)
        for name in names:
            scd.define(name, source="added")
        scd.run(*names)
        scd.load("added", [*OLD, (2, "b", day(2)), (None, "n", day(2))])
        times = f"'{day(2)}', 'rival', '{day(2)}', '{day(2)}', null"
        rows = dict(zip(names, ("2, 'b'", "null, 'n'", "9, 'z'"), strict=True))
        rivals = {n: f"insert into {scd.table(n)} values ({rows[n]}, {times})" for n in names}
        results = self.overtake(scd, intercept, rivals)
        assert [results[name].message[:5] for name in names] == ["1 new", "1 new", "2 new"]
        assert scd.rows("same_key", "id") == scd.rows("null_key", "id") == [(1,), (2,), (None,)]
        assert scd.rows("other_key", "id") == [(1,), (2,), (9,), (None,)]

    def test_each_thing_that_a_change_rests_on(self, scd, intercept):
        """The rival leaves as many versions, and as many open ones, as there were."""
        marked = {**TIMESTAMP, "hard_deletes": "new_record"}
        edits = {
            "started": f"set dbt_valid_from = '{day(3)}' where id = 1",
            "blanked": "set v = null where id = 2",
            "traded": "set id = 3 - id",
        }
        scd.load("rests", [(1, "a", day(1)), (2, "b", day(1))])
        for name in edits:
            scd.define(name, marked, source="rests")
        scd.run(*edits)
        scd.load("rests", [(1, "c", day(2))])
        self.overtake(scd, intercept, {n: f"update {scd.table(n)} {edits[n]}" for n in edits})
        assert all(end is None or start < end for *_, start, end in scd.rows("started"))
        markers = "case when dbt_is_deleted = 'True' then concat(id, ':', v) end as marker"
        assert ("2:",) in scd.rows("blanked", markers)
        assert ("2:a",) in scd.rows("traded", markers)

    def test_a_rival_that_moves_the_sentinel(self, scd, intercept):
        scd.load("moved", OLD)
        scd.define("moved")
        scd.run("moved")
        scd.load("moved", SOURCES["insert"])
        rival = f"update {scd.table('moved')} set dbt_valid_to = '9999-12-31'"
        self.overtake(scd, intercept, {"moved": rival})
        assert scd.rows("moved") == HISTORIES["insert"]


class TestUndoUnderLookback:
    @pytest.mark.parametrize("moment", ["after_the_bound", "after_staging"])
    def test_no_row_is_skipped(self, scd, intercept, moment):
        """The undo takes back days 10 and 20. Only the second lies within the old bound."""
        rows = [*OLD, (2, "b", day(10)), (3, "c", day(20))]
        scd.load(moment, rows)
        scd.define(moment, meta={"scd": {"lookback": "1 day"}})
        scd.run(moment)
        scd.load(moment, [*rows, (4, "d", day(21))])
        pending = [f"delete from {scd.table(moment)} where id > 1"]

        def undo(go_on):
            elsewhere(scd, pending.pop())
            return go_on()

        def handler(node, sql, send, session):
            if not (WRITING in sql and pending):
                return send()
            return undo(send) if moment == "after_the_bound" else pausing(sql, send, undo)

        intercept(handler)
        scd.run(moment)
        assert not pending
        assert scd.rows(moment, "id") == [(1,), (2,), (3,), (4,)]

    def test_a_source_that_changes_between_its_reads_is_not_called_duplicate(self, scd, intercept):
        rows = [(1, "a", day(20))]
        scd.load("moving", rows)
        scd.define("moving", hard_deletes="invalidate", meta={"scd": {"lookback": "1 day"}})
        scd.run("moving")
        scd.load("earlier", [*rows, (2, "old", day(1))])
        scd.load("moving", [*rows, (2, "new", day(21))])
        older = "-- Add the older rows"

        def handler(node, sql, send, session):
            head, found, tail = sql.partition(older)
            return send(head + found + tail.replace("moving_source", "earlier_source", 1))

        intercept(handler)
        assert "The source changed meanwhile" in scd.attempt("moving")["moving"].message
        assert scd.rows("moving", "id") == [(1,)]


class TestSentTwice:
    @pytest.mark.parametrize("flags", [[], ["--vars", "scd_stage_in_table: true"]])
    def test_a_batch_writes_once(self, scd, intercept, flags):
        configs = {"plain": {}, "journalled": {"meta": {"scd": {"journal": True}}}}
        names = {f"{kind}_{len(flags)}": config for kind, config in configs.items()}
        for name, config in names.items():
            scd.define(name, source="twice", **config)
        for kind in ("first", "change"):
            scd.load("twice", SOURCES[kind])
            pending = set(names)

            def twice(node, sql, send, session, pending=pending):
                if WRITING in sql and node in pending:
                    pending.remove(node)
                    send()
                return send()

            intercept(twice)
            scd.run(*names, flags=flags)
            assert not pending
            assert [scd.rows(name) for name in names] == [HISTORIES[kind]] * 2
        assert scd.rows(f"journalled_{len(flags)}__scd_runs", "run") == [(1,), (2,)]
        assert not [table for table in scd.tables() if "scd__work" in table]


class TestRetriesAndHooks:
    def test_no_hook_takes_effect_twice(self, scd, intercept):
        log = f"insert into {scd.schema}.log_source values ('%s')"
        hooks = {
            "rendered": '{% if execute %}{% do run_query("' + log % "rendered" + '") %}{% endif %}',
            "commits": log % "commits" + "; commit transaction",
        }
        scd.load("log", [], {"hook": "varchar(9)"})
        scd.load("shared", OLD)
        for name in hooks:
            scd.define(name, source="shared")
        scd.run(*hooks)
        scd.load("shared", SOURCES["change"])
        for name, hook in hooks.items():
            scd.define(name, source="shared", pre_hook=hook)
        conflicts = set(hooks)

        def conflict(node, sql, send, session):
            if WRITING in sql and node in conflicts:
                conflicts.remove(node)
                return send("throw 51701, 'Overtaken. (51701)', 1;")
            return send()

        intercept(conflict)
        results = scd.attempt(*hooks, flags=["--threads", "1"])
        assert scd.rows("log_source", "hook") == [("commits",), ("rendered",)]
        assert scd.rows("rendered") == HISTORIES["change"]
        assert "a hook has committed" in results["commits"].message
        assert scd.rows("commits") == HISTORIES["first"]


class TestSourceIsRebuiltMeanwhile:
    def test_no_value_is_cut(self, scd, intercept):
        kinds = {
            "text": ("varchar(3)", "varchar(9)", "abc", "abcdefgh"),
            "number": ("decimal(5,1)", "decimal(9,3)", 1.5, 1.555),
            "time": ("date", "datetime2(6)", "2026-01-01", "2026-01-01 10:00:00"),
        }
        names = {f"{kind}_{when}": kind for kind in kinds for when in ("first", "later")}

        def load(name, wide):
            type, value = kinds[names[name]][wide], kinds[names[name]][2 + wide]
            scd.load(name, [(1, value, day(1 + wide))], {"id": "int", "v": type, "u": "date"})

        for name in names:
            load(name, False)
            scd.define(name)
        scd.run(*(name for name in names if "later" in name))
        pending = set(names)

        def rebuild(node, sql, send, session):
            if "scd__work_" in sql and "scd__source" in sql and node in pending:
                pending.remove(node)
                loading = threading.Thread(target=load, args=[node, True])
                loading.start()
                loading.join()
            return send()

        intercept(rebuild)
        results = scd.attempt(*names, flags=["--threads", "1"])
        assert [name for name in names if "was rebuilt" not in results[name].message] == []
        scd.run(*names)
        for name, kind in names.items():
            assert str(kinds[kind][3]) in [str(v) for (v,) in scd.rows(name, "v")]


@pytest.mark.server_only("an embedded file serves one process")
class TestTwoProcesses:
    def test_history_is_written_once(self, scd):
        names = [f"raced_{n}" for n in range(12)]
        for name in names:
            scd.define(name, source="raced")
        project = scd.project
        command = [sys.executable, "-m", "dbt.cli.main", "snapshot", "--threads", "1"]
        command += ["--project-dir", project.project_root, "--profiles-dir", project.profiles_dir]

        for rows in (OLD, SOURCES["insert"], SOURCES["change"]):
            scd.load("raced", rows)
            runs = [
                subprocess.Popen(command, env={**os.environ, "DBT_TARGET_PATH": f"target_{n}"})
                for n in range(2)
            ]
            assert [run.wait() for run in runs] == [0, 0]
        expected = Counter([*HISTORIES["change"], (2, "b", day(2), None)])
        assert [name for name in names if Counter(scd.rows(name)) != expected] == []
