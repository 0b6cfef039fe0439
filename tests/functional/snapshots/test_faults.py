"""Whichever statement fails, the history is as before or as after, and the next run is right."""

import re
from collections import Counter, defaultdict

import pytest

from tests.functional.snapshots.support import CLOCK_FROM_ENV, WRITING, day

FIRST = [(1, "a", day(1)), (2, "b", day(1))]
SECOND = [(1, "c", day(2), 5), (3, "d", day(2), 5)]
WIDER = {"id": "decimal(12,1)", "v": "varchar(40)", "u": "datetime2(6)", "w": "int"}
HOOK = "insert into {{ target.schema }}.hook_source values ('{{ this.name }}')"
# Where a statement of the writing batch ends, and the next may be made to fail.
# A failure of ALTER COLUMN is no fault, but a setback.
STATEMENT_END = re.compile(
    r"(?<=;)(?<!widening = 1;)\n+(?=exec[( ]|update|insert|merge|delete|if |end;|commit |-- )"
)
LINK_FAILURE = Exception("08S01", "Communication link failure")


def in_a_literal(sql, position):
    quoted = (found.span() for found in re.finditer(r"--.*|'[^']*'", sql) if found[0][0] == "'")
    return any(start < position < end for start, end in quoted)


class Faults:
    """One snapshot shows what a run sends. Then one snapshot fails at each point, in each way."""

    base, config = {"hard_deletes": "new_record"}, {}  # For both runs, and for the second.
    first = FIRST
    second, columns = [row[:3] for row in SECOND], {**WIDER, "id": "int", "v": "varchar(20)"}

    @pytest.fixture(scope="class")
    def macros(self):
        return {"clock.sql": CLOCK_FROM_ENV}

    def strike(self, sent, faults):
        def handler(node, sql, send, session):
            sent[node].append(sql)
            position, kind = faults.get(node, (None, None))
            if position != len(sent[node]) - 1:
                return send()
            if isinstance(kind, int):
                return send(f"{sql[:kind]} throw 50001, 'planted', 1; {sql[kind:]}")
            if kind == "answer_lost":
                send()
            session.close()
            raise RuntimeError("killed") if kind == "killed" else LINK_FAILURE

        return handler

    def faults_in(self, batches):
        for position, sql in enumerate(batches):
            last_step = max(sql.rfind("commit transaction;"), sql.find("-- The commit follows"))
            tried = sql[: last_step + len("commit ")] if WRITING in sql else ""
            if any(WRITING in later for later in batches[position + 1 :]):
                tried = tried.split("if @scd__verdict is null")[0]  # It went on to plan again.
            ends = [end.start() for end in STATEMENT_END.finditer(tried)]
            inner = [end for end in ends if not in_a_literal(sql, end)]
            for kind in ("killed", "link_lost", "answer_lost", *inner):
                yield position, kind

    def state(self, scd, name):
        hooks = scd.sql(
            f"select count(*) as n from {scd.table('hook_source')} where node = '{name}'"
        )
        return self.stored(scd, name) if name in scd.tables() else None, hooks[0][0]

    def stored(self, scd, name):
        return scd.rows(name, "*")

    def test_each_statement(self, scd, intercept, monkeypatch):
        monkeypatch.setenv("TEST_CLOCK", "2026-02-01")
        scd.load("hook", [], {"node": "varchar(40)"})
        sent = defaultdict(list)
        intercept(self.strike(sent, {}))
        before = self.prepare(scd, ["model_00"], "model_00")
        sent.clear()
        scd.run("model_00")
        after = self.state(scd, "model_00")

        faults = {
            f"fault_{n:02}": fault for n, fault in enumerate(self.faults_in(sent["model_00"]))
        }
        self.prepare(scd, faults, "fault_00")
        sent.clear()
        intercept(self.strike(sent, faults))
        results = scd.attempt(*faults)
        intercept(self.strike(sent, {}))

        outcomes = Counter()
        for name, (_, kind) in faults.items():
            state, status = self.state(scd, name), str(results[name].status)
            assert state == after or (state, status) == (before, "error"), (faults[name], status)
            outcomes[kind if isinstance(kind, str) else "inner", status, state == after] += 1
        assert outcomes["inner", "error", False] >= 2
        assert not outcomes["inner", "success", True]
        assert outcomes["killed", "error", False]
        assert outcomes["link_lost", "success", True] >= 3

        scd.run(*faults)
        assert scd.tables() == {"model_00", *faults}
        assert [name for name in faults if self.state(scd, name)[0] != after[0]] == []

    def prepare(self, scd, names, sample):
        """Bring the snapshots to the state before the run, which is returned."""
        scd.load("shared", self.first)
        for name in names:
            scd.define(name, source="shared", **self.base)
        self.load_first(scd, names)
        scd.load("shared", self.second, dict(list(self.columns.items())[: len(self.second[0])]))
        for name in names:
            scd.define(name, source="shared", **self.base, **self.config)
        return self.state(scd, sample)

    def load_first(self, scd, names):
        scd.run(*names)


class TestFirstLoad(Faults):
    def load_first(self, scd, names):
        pass


class TestChanges(Faults):
    config = {"dbt_valid_to_current": "'9999-12-31'"}


class TestColumnChangesAndHooks(Faults):
    config = {"pre_hook": HOOK, "post_hook": HOOK}
    second, columns = SECOND, WIDER
