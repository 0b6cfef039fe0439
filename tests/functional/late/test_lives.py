"""Whole lives of snapshots with a journal: deliveries, changes of config, edits and operations.

PROPERTY_SEED, PROPERTY_SNAPSHOTS and PROPERTY_STEPS choose other, more and longer ones.
"""

import itertools
import os
from contextlib import contextmanager

import pytest

from tests.functional.late.life import Life, assert_same, read, versions_of
from tests.functional.late.source import COLUMNS, KINDS, Source
from tests.functional.snapshots.model import History, Remembering, key_of
from tests.functional.snapshots.support import at, day

SEED = int(os.environ.get("PROPERTY_SEED", "1"))
SNAPSHOTS = int(os.environ.get("PROPERTY_SNAPSHOTS", "7"))
STEPS = int(os.environ.get("PROPERTY_STEPS", "8"))
FORGETFUL = {"deleted_when", "delete_scope", "first_valid_from"}
"""Under these, history can rest on a row that started no version, or on the first run's clock."""
CHANGE = "a, b, scd_changed_at, scd_change, v, previous_v, o, dbt_scd_id"


@contextmanager
def telling(*about):
    try:
        yield
    except AssertionError as error:
        raise AssertionError(f"{about}: {error}") from error


def take_steps(scd, lives, clock):
    """Each life takes one step. Their runs share one dbt command, and their operations another."""
    steps = {life: life.next_step(clock) for life in lives}
    asked = {life: next(step, None) for life, step in steps.items()}
    operations = {life: call for life, call in asked.items() if call not in (None, "run")}
    answers = dict(zip(operations, scd.answers([*operations.values()], at(clock)), strict=True))
    if running := [life for life in lives if asked[life] == "run"]:
        results = scd.attempt(*(life.name for life in running), flags=at(clock))
        for life in running:
            answers[life] = results[life.name].status == "success", results[life.name].message
    for life, (succeeded, text) in answers.items():
        with telling(life), pytest.raises(StopIteration):
            finish(scd, life, steps[life], succeeded, text)


def finish(scd, life, step, succeeded, text):
    assert succeeded, text
    life.rows = read(scd, scd.table(life.name))
    step.send(text)


def ids_of(rows):
    names = ("a", "b", "start", "marker", "v", "s", "u", "o", "lsn")
    return {tuple(map(row.get, names)): row["dbt_scd_id"] for row in rows}


def check_versions(life):
    assert all(row["start"] < row["end"] for row in life.rows)
    for row, after in itertools.pairwise(life.rows):
        assert key_of(row) != key_of(after) or row["end"] <= after["start"]
    assert len({row["dbt_scd_id"] for row in life.rows}) == len(life.rows)
    if not {"undo", "restore", "drop"} & {*map(str, life.story[-2:])}:
        ids, earlier = ids_of(life.rows), ids_of(life.before.rows)
        assert [same for same in ids.keys() & earlier.keys() if ids[same] != earlier[same]] == []


def check_runs(scd, life):
    """Each change is a run, and each run comes after the one before. Returns their times."""
    runs = sorted(scd.sql(f"select run, action, clock from {life.runs}"))
    for run, action, _ in runs[max(life.after) :]:
        life.after[run] = life.unrecorded if action == "outside" else life.state()
        life.unrecorded = None
    if not life.unrecorded:
        assert_same(life.rows, life.after[max(life.after)].rows)
    assert all(a[2] < b[2] for a, b in itertools.pairwise(runs))
    return {run: clock for run, _, clock in runs if clock >= life.cut_off}


def check_known(scd, life, known, clocks):
    for run, clock in clocks:
        rows = read(scd, known.replace("<time>", str(clock)))
        assert_same(life.kept(rows), life.kept(life.after[run].rows))


def check_fed_model(scd, life, recorded, full):
    """An incremental model, which is rebuilt after an erase or a prune."""
    since, model = life.fed or (day(1), {})
    for *row, recorded_at in scd.select(
        f"{CHANGE}, scd_recorded_at", recorded.replace("<time>", str(since))
    ):
        model[tuple(row[:3])], since = tuple(row[3:]), recorded_at
    life.fed = since, model
    if not life.unrecorded:
        standing = {change: row for change, row in model.items() if row[0] != "retract"}
        assert standing == {row[:3]: row[3:] for row in scd.select(CHANGE, full)}


def check_erased(scd, life, tables):
    for secret in ("zz", "tel"):
        for table in tables if f"erased {secret}" in life.story else ():
            assert repr(secret) not in repr(scd.rows(table, "*")), table


class TestLives:
    count, steps = SNAPSHOTS, STEPS

    def test_each_step_keeps_the_promises(self, scd):
        lives = [Life(scd, seed) for seed in range(SEED * 1000, SEED * 1000 + self.count)]
        for step in range(self.steps):
            take_steps(scd, lives, day(20 + step))
            calls = [
                (name, {"snapshot": life.name, **arguments})
                for life in lives
                for name, arguments in [
                    ("scd_known", {"known_at": "'<time>'"}),
                    ("scd_changes", {"previous": "v", "recorded_since": "'<time>'"}),
                    ("scd_changes", {"previous": "v"}),
                ]
            ]
            queries, tables = iter(scd.render(*calls)), scd.tables(journals=True)
            for life, known, recorded, full in zip(lives, queries, queries, queries, strict=True):
                with telling(life):
                    check_versions(life)
                    check_known(scd, life, known, check_runs(scd, life).items())
                    check_fed_model(scd, life, recorded, full)
                    check_erased(scd, life, [t for t in tables if t.startswith(life.name)])


class TestRunPerExtract:
    def test_it_gives_the_history_of_extract_time(self, scd):
        """But for the keys whose history rests on a row that a plain snapshot has not stored."""
        seeds = range(SEED * 1000, SEED * 1000 + SNAPSHOTS + 2)
        sources = {f"s{seed}": Source(seed, KINDS[:3]) for seed in seeds}
        plain = {name: History() for name in sources}
        for date in map(day, range(1, 6)):
            for name, source in sources.items():
                rows, settings = source.state(date), dict(source.settings)
                settings.update(extract_time=None, extract_version=None)
                for row in rows:
                    source.known.setdefault((date, source.scope_of(row)), []).append(row)
                plain[name].run(source.config, COLUMNS, rows, date)
                scd.load(name, [map(row.get, COLUMNS) for row in rows], COLUMNS)
                scd.define(name, source.config, meta={"scd": settings})
            scd.run(flags=at(date))
        for name, source in sources.items():
            rows = [map(row.get, COLUMNS) for rows in source.known.values() for row in rows]
            scd.load(f"{name}_all", rows, COLUMNS)
            scd.define(f"{name}_all", source.config)
        scd.run(*(f"{name}_all" for name in sources))

        for name, source in sources.items():
            remembering = Remembering().load(source.config, COLUMNS, source.known)
            forgetful, full = versions_of(plain[name]), versions_of(remembering)
            apart = {
                key_of(row) for row in forgetful + full if row not in forgetful or row not in full
            }
            assert not apart or source.settings.keys() & FORGETFUL
            assert len(apart) < len(source.keys) / 2
            histories = [read(scd, scd.table(each)) for each in (name, f"{name}_all")]
            with telling(name, source.config):
                assert_same(*([r for r in rows if key_of(r) not in apart] for rows in histories))
