"""Random sources and configs must leave the history that the model does.

PROPERTY_SEED and PROPERTY_SNAPSHOTS choose other and more cases.
"""

import datetime as dt
import os
import random
from collections import Counter
from decimal import Decimal

import pytest

from tests.functional.snapshots.model import History, Refused
from tests.functional.snapshots.support import CLOCK_FROM_ENV, day, literal

SEED = int(os.environ.get("PROPERTY_SEED", "1"))
SNAPSHOTS = int(os.environ.get("PROPERTY_SNAPSHOTS", "12"))
KEYS = [(a, b) for a in (None, 0, -1) for b in (None, "", "k|")]
SENTINELS = [None, None, dt.datetime(9999, 12, 31, 23, 59, 59, 999999), dt.datetime(2999, 12, 31)]
STRATEGIES = [
    {"strategy": "timestamp", "updated_at": "u"},
    {"strategy": "timestamp", "updated_at": "u"},
    {"strategy": "check", "check_cols": ["v", "n"], "updated_at": "u"},
    {"strategy": "check", "check_cols": ["v"]},
    {"strategy": "check", "check_cols": "all"},
]
NUMBERS = {"smallint": 7, "bigint": 2**40, "decimal(9,2)": Decimal("7.25")}


class Story:
    """One snapshot's config, source and expected history, round by round."""

    def __init__(self, seed, choose_settings):
        self.random = pick = random.Random(seed)
        self.history, self.table = History(), {}
        self.columns = {"a": "int", "b": "varchar(2)", "v": "varchar(4)", "u": "datetime2(6)"}
        self.columns.update(n="smallint", o="int")
        self.config = {"unique_key": ["a", "b"], **pick.choice(STRATEGIES)}
        self.config["hard_deletes"] = pick.choice(["ignore", "invalidate", "new_record"] * 2)
        self.settings = choose_settings(self)
        self.config["meta"] = {"scd": self.settings}
        self.sentinel = self.stored_sentinel = pick.choice(SENTINELS)

    def happens(self, chance):
        return self.random.random() < chance

    def some_settings(self):
        timed, deletes = "updated_at" in self.config, self.config["hard_deletes"] != "ignore"
        deleting = self.random.choice([("deleted_when", "v = 'gone'"), ("delete_scope", ["b"])])
        return {
            name: value
            for name, value, applies in [
                ("updated_at_precision", 0, timed),
                ("check_except", ["u"], self.config.get("check_cols") == "all"),
                ("overwrite", ["o"], True),
                ("first_valid_from", "1950-01-01", True),
                ("on_duplicate_key", "latest", timed),
                (*deleting, deletes),
                ("max_delete_ratio", self.random.choice([0.5, 1]), deleting[0] != "deleted_when"),
            ]
            if applies and self.happens(0.45)
        }

    def drift(self):
        """Change the config and the columns."""
        if self.happens(0.25):
            self.sentinel = self.random.choice(SENTINELS)
        if self.happens(0.2):
            needs_deletes = self.settings.keys() & {"deleted_when", "delete_scope"}
            modes = ["invalidate", "new_record"] + ([] if needs_deletes else ["ignore"])
            self.config["hard_deletes"] = self.random.choice(modes)
        if self.happens(0.3):
            self.columns["n"] = self.random.choice(list(NUMBERS))
            self.table = {key: {**row, "n": 7} for key, row in self.table.items()}
        if self.happens(0.3) and not self.columns.pop("w", None):
            self.columns["w"] = self.random.choice(["varchar(1)", "varchar(9)"])

    def new_row(self, key, clock):
        pick, old = self.random, self.table.get(key, {})
        near = clock + dt.timedelta(days=pick.randint(-12, 3), microseconds=pick.choice([0, 0, 1]))
        fresh = {
            "v": pick.choice([None, "", "a", "A", "a ", "gone"]),
            "u": pick.choice([near] * 8 + [None, day(1), dt.datetime(2090, 1, 1)]),
            "n": pick.choice([None, 7, NUMBERS[self.columns["n"]]]),
            "o": pick.choice([None, 1, 2]),
            "w": pick.choice([None, "w"]),
        }
        kept = {name: value for name, value in old.items() if self.happens(0.5)}
        row = {**fresh, **kept, "a": key[0], "b": key[1]}
        needs_time = row["v"] == "gone" and {"deleted_when", "on_duplicate_key"} <= {*self.settings}
        return {**row, "u": row["u"] or near} if needs_time else row

    def next_state(self, clock):
        for key in KEYS:
            if key not in self.table or self.happens(0.5):
                self.table[key] = self.new_row(key, clock)
        rows = [row for row in self.table.values() if self.happens(0.75)]
        if "on_duplicate_key" in self.settings:
            rows += self.further_rows(rows, clock)
        elif self.happens(0.05):
            rows += rows[:1]
        rows = [] if self.happens(0.05) else rows
        return [{name: row[name] for name in self.columns} for row in rows]

    def further_rows(self, rows, clock):
        """Exact copies, and other rows of the same keys that tie with none."""
        times = {(r["a"], r["b"], r["u"] and r["u"].replace(microsecond=0)) for r in rows}
        further = rows[:1]
        for row in [self.new_row((row["a"], row["b"]), clock) for row in rows * 2]:
            mark = (row["a"], row["b"], row["u"] and row["u"].replace(microsecond=0))
            if mark not in times:
                times.add(mark)
                further.append(row)
        return further

    def advance(self, clock):
        """The next source, and the word that the run's refusal must hold, if any."""
        self.drift()
        self.config["dbt_valid_to_current"] = self.sentinel and f"'{self.sentinel}'"
        rows = self.next_state(clock)
        try:
            self.history.run(self.config, self.columns, rows, clock)
        except Refused as refusal:
            return rows, str(refusal)
        self.stored_sentinel = self.sentinel
        return rows, None

    def expected(self, names):
        return Counter(
            (*map(v.values.get, names), v.start, v.end or self.stored_sentinel, str(v.marker))
            for versions in self.history.versions.values()
            for v in versions
        )


def stored(scd, name, names):
    """The history in the shape of `Story.expected`, and its ids."""
    with scd.project.adapter.connection_named("test"):
        table = scd.project.adapter.execute(f"select * from {scd.table(name)}", fetch=True)[1]
    rows = [{"dbt_is_deleted": "False", **row.dict()} for row in table]
    names = [*names, "dbt_valid_from", "dbt_valid_to", "dbt_is_deleted"]
    return Counter(tuple(map(row.get, names)) for row in rows), [row["dbt_scd_id"] for row in rows]


def add_twins(scd, name, story, mark):
    """Give some keys further open versions, as other adapters do, in the table and the model."""
    a, hours = story.random.choice([0, -1]), story.random.choice([0, 1, 500])
    story.history.add_twins(a, dt.timedelta(hours=hours))
    twins, end = scd.table("twins_source"), literal(story.stored_sentinel)
    changes = [f"dbt_scd_id = concat({mark}, 't', left(dbt_scd_id, 30))"]
    changes += [f"{c} = dateadd(hour, -{hours}, {c})" for c in ("dbt_valid_from", "dbt_updated_at")]
    changes += ["v = 'twin'"] if hours else []
    for statement in (
        f"select * into {twins} from {scd.table(name)} "
        f"where a = {a} and (dbt_valid_to is null or dbt_valid_to = {end})",
        f"update {twins} set {', '.join(changes)}",
        f"insert into {scd.table(name)} select * from {twins}",
        f"drop table {twins}",
    ):
        scd.sql(statement)


class Property:
    damaged = False
    clocks = tuple(map(day, (20, 30, 40, 50, 60)))

    @pytest.fixture(scope="class")
    def macros(self):
        return {"clock.sql": CLOCK_FROM_ENV}

    def test_history_matches_the_model(self, scd, monkeypatch):
        seeds = range(SEED * 1000, SEED * 1000 + SNAPSHOTS)
        stories = {f"s{seed}": Story(f"{type(self)}{seed}", self.settings) for seed in seeds}
        names, written = ("a", "b", "v", "u", "n", "o", "w"), set()
        for number, clock in enumerate(self.clocks):
            monkeypatch.setenv("TEST_CLOCK", str(clock))
            refusals = {}
            for name, story in stories.items():
                if self.damaged and name in written:
                    add_twins(scd, name, story, number)
                rows, refusals[name] = story.advance(clock)
                scd.load(name, [row.values() for row in rows], story.columns)
                scd.define(name, story.config)

            for name, result in scd.attempt().items():
                about = (name, str(clock), stories[name].config, result.message)
                assert (result.status == "success") == (refusals[name] is None), about
                assert (refusals[name] or "") in result.message, about
                written |= set() if refusals[name] else {name}
                if name in written:
                    actual, ids = stored(scd, name, names)
                    expected = stories[name].expected(names)
                    assert (expected - actual, actual - expected) == ({}, {}), about
                    assert len(set(ids)) == len(ids), about
            assert scd.tables() == written


class TestSettings(Property):
    """The clock also stands still and goes back."""

    clocks = tuple(map(day, (20, 30, 30, 24, 40)))
    settings = staticmethod(Story.some_settings)


class TestDamaged(Property):
    damaged = True
    settings = staticmethod(Story.some_settings)
