"""Of two runs of one snapshot, one wins and the other starts again or fails cleanly."""

import os
import subprocess
import sys
import threading
from collections import Counter
from contextlib import nullcontext, suppress

import pytest

from tests.functional.snapshots.support import WRITING, day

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


class Meeting:
    """Holds two runs at their first batch that has `word`, then frees them together or in turn."""

    def __init__(self, word, in_turn):
        self.word, self.in_turn = word, in_turn
        self.barrier, self.turn, self.arrived = threading.Barrier(2), threading.Lock(), set()

    def send(self, node, sql, send, patience):
        if self.word not in sql or node in self.arrived:
            return send()
        self.arrived.add(node)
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


class TestRivalDuringStaging:
    def test_a_newer_row_is_not_lost(self, scd, intercept):
        """The rival replaces the one version that the run's change was found against."""
        scd.load("late", OLD)
        scd.define("late")
        scd.run("late")
        scd.load("late", [(1, "c", day(3))])
        table, middle = scd.table("late"), f"'{day(2)}'"
        rival = [
            f"update {table} set dbt_valid_to = {middle};"
            f"insert into {table} values (1, 'b', {middle}, 'rival', {middle}, {middle}, null);"
        ]

        def overtake(node, sql, send, session):
            if "scd__ranked" in sql and rival:
                send(rival.pop())
            return send()

        intercept(overtake)
        scd.run("late")
        assert scd.rows("late") == [
            (1, "a", day(1), day(2)),
            (1, "b", day(2), day(3)),
            (1, "c", day(3), None),
        ]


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
