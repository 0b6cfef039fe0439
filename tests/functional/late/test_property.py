"""Deliveries that are shuffled, batched, repeated and corrected, with an undo among them.

The history must always be that of one load, and the journal must give each past state exactly.
PROPERTY_SEED and PROPERTY_SNAPSHOTS choose other and more cases.
"""

import datetime as dt
import os
import random
from collections import Counter

from tests.functional.late.model import one_load
from tests.functional.late.support import at
from tests.functional.snapshots.support import day

SEED = int(os.environ.get("PROPERTY_SEED", "1"))
SNAPSHOTS = int(os.environ.get("PROPERTY_SNAPSHOTS", "5"))
COLUMNS = {"a": "int", "b": "varchar(2)", "s": "int", "v": "varchar(4)", "u": "datetime2(6)"}
COLUMNS.update(o="int", x="date", lsn="int")
KEYS = [(a, b) for a in (None, *range(12)) for b in (None, "", "k|")]
SENTINELS = [None, None, dt.datetime(9999, 12, 31, 23, 59, 59, 999999), dt.datetime(2999, 12, 31)]
CHECK = {"strategy": "check", "check_cols": ["v", "s"]}
KINDS = [
    (CHECK, {"extract_time": "x"}),
    ({"strategy": "timestamp", "updated_at": "u"}, {"extract_time": "x"}),
    ({"strategy": "timestamp", "updated_at": "u"}, {"on_duplicate_key": "versions"}),
    ({**CHECK, "updated_at": "u"}, {"extract_time": "x"}),
    ({**CHECK, "updated_at": "u"}, {"on_duplicate_key": "versions"}),
]
META = "dbt_scd_id, dbt_updated_at, dbt_valid_from"


class Story:
    """One snapshot: its config, and the `units` that stand: extracts, or rows of a change log."""

    def __init__(self, seed):
        self.random = pick = random.Random(seed)
        strategy, settings = KINDS[seed % len(KINDS)]
        self.settings, self.units, self.is_log = dict(settings), {}, "extract_time" not in settings
        deletes = pick.choice(["ignore", "invalidate", "invalidate", "new_record", "new_record"])
        if deletes != "ignore" and (self.is_log or self.happens(0.25)):
            self.settings["deleted_when"] = "v = 'gone'"
        elif deletes != "ignore" and self.happens(0.6):
            self.settings["delete_scope"] = pick.choice([["b"], ["s"]])
        for name, value in [("overwrite", ["o"]), ("first_valid_from", "1950-01-01")]:
            self.settings.update({name: value} if self.happens(0.3) else {})
        self.settings.update({"order_by": ["lsn"]} if self.is_log and self.happens(0.6) else {})
        self.config = {**strategy, "unique_key": ["a", "b"], "hard_deletes": deletes}
        self.config["meta"] = {"scd": self.settings}
        self.names = ["a", "b", "v", "s", *self.settings.get("overwrite", ())]
        self.habits = {key: self.fresh_row(key, day(1)) for key in KEYS}

    def happens(self, chance):
        return self.random.random() < chance

    def fresh_row(self, key, date):
        pick = self.random
        return {
            **dict(zip("ab", key, strict=True)),
            "s": pick.choice([None, 1]),
            "v": pick.choice([None, "", "a", "A", "a ", "gone", "gone"]),
            "u": date + dt.timedelta(hours=pick.choice([-100, -48, -24, -5, 0, 0, 24, 72])),
            "o": pick.choice([None, 1]),
        }

    def row(self, key, date):
        """Mostly what the key usually has, so that rows repeat their neighbours."""
        fresh = self.fresh_row(key, date)
        changed = {name: fresh[name] for name in "svuo" if self.happens(0.22)}
        row = {**self.habits[key], **changed, "x": date, "lsn": self.random.randint(1, 3)}
        return {**row, "u": date} if self.is_log else row

    def scope_of(self, row):
        return tuple(row[name] for name in self.settings.get("delete_scope", ()))

    def content(self, rows):
        names = ["a", "b", "v", "s"] + ["u"] * ("updated_at" in self.config)
        names += ["lsn"] * (self.config["strategy"] == "timestamp")
        names += ["o"] * (self.config["strategy"] == "timestamp" and "o" not in self.names)
        if "deleted_when" in self.settings:
            rows = [{**r, "s": 0, "o": 0, "lsn": 0} if r["v"] == "gone" else r for r in rows]
        return {tuple(row[name] for name in names) for row in rows}

    def extracts(self):
        """New extracts, copies, corrections and parts of known ones. No key comes twice a day."""
        delivered = {}
        for date in map(day, self.random.sample(range(1, 10), self.random.randint(1, 4))):
            known = {unit: rows for unit, rows in self.units.items() if unit[0] == date}
            rows = [row for rows in known.values() for row in rows]
            if not rows or self.happens(0.5):
                rows = [{**self.row(key, date), "lsn": 0} for key in KEYS if self.happens(0.75)]
            elif self.happens(0.5):
                rows = [row for row in rows if self.happens(0.8)]
            scopes = [*{self.scope_of(row): 0 for row in rows}]
            scopes = [scope for scope in scopes if len(scopes) == 1 or self.happens(0.7)]
            dated = {(date, s): [row for row in rows if self.scope_of(row) == s] for s in scopes}
            after = {**known, **{u: rows for u, rows in dated.items() if self.replaces(u, rows)}}
            keys = [(row["a"], row["b"]) for rows in after.values() for row in rows]
            delivered.update(dated if len(keys) == len(set(keys)) else {})
        return delivered

    def log_rows(self):
        units = [(day(self.random.randint(1, 9)), self.random.choice(KEYS)) for _ in range(80)]
        delivered = {unit: [self.row(unit[1], unit[0])] for unit in units}
        return delivered | {unit: rows for unit, rows in self.units.items() if self.happens(0.3)}

    def replaces(self, unit, rows):
        known = self.units.get(unit)
        if known and self.is_log:
            return "order_by" not in self.settings or rows[0]["lsn"] >= known[0]["lsn"]
        return not known or not self.content(rows) <= self.content(known)

    def deliver(self):
        self.sentinel = self.random.choice(SENTINELS)
        self.config["dbt_valid_to_current"] = self.sentinel and f"'{self.sentinel}'"
        delivered = self.log_rows() if self.is_log else self.extracts()
        self.units = self.units | {
            u: rows for u, rows in delivered.items() if self.replaces(u, rows)
        }
        rows = [row for rows in delivered.values() for row in rows]
        rows += rows[:2] if self.is_log else []
        self.random.shuffle(rows)
        return [[row[name] for name in COLUMNS] for row in rows]

    def check(self, scd, name):
        marker = "dbt_is_deleted" if self.config["hard_deletes"] == "new_record" else "'False'"
        columns = (
            f"{', '.join(self.names)}, dbt_valid_from, dbt_valid_to, {marker} as m, dbt_scd_id"
        )
        rows = scd.rows(name, columns)
        actual = Counter(
            (*row[:-3], None if row[-3] == self.sentinel else row[-3], row[-2] == "True")
            for row in rows
        )
        expected = one_load(self.config, self.units, self.names)
        assert (expected - actual, actual - expected) == ({}, {}), (name, self.config)
        assert len({row[-1] for row in rows}) == len(rows), name


def whole(scd, rows):
    """Every column, with any sentinel as NULL."""
    end = "case when dbt_valid_to < '2900-01-01' then dbt_valid_to end as ends"
    return scd.select(f"{', '.join(COLUMNS)}, {META}, {end}", rows)


def changes(scd, names, **arguments):
    """Each snapshot's `scd_changes`, by key and time."""
    calls = [("scd_changes", {"snapshot": name, "previous": "v", **arguments}) for name in names]
    columns = "a, b, scd_changed_at, scd_change, v, previous_v, o, dbt_scd_id"
    return {
        name: {row[:3]: row[3:] for row in scd.select(columns, sql)}
        for name, sql in zip(names, scd.render(*calls), strict=True)
    }


class TestDeliveries:
    count = SNAPSHOTS

    def test_any_order_gives_the_history_of_one_load(self, scd):
        seeds = range(SEED * 1000, SEED * 1000 + self.count)
        stories, past = {f"s{seed}": Story(seed) for seed in seeds}, {}
        standing = {name: [] for name in stories}
        for clock in map(day, range(20, 26)):
            if clock == day(24):
                self.undo(scd, stories, standing, clock)
            else:
                self.deliver(scd, stories, standing, clock)
            past[clock] = {name: whole(scd, scd.table(name)) for name in stories}
            if clock == day(22):
                models = changes(scd, stories)

        # An incremental model that was last built then catches up with the undo and all else.
        recorded = changes(scd, stories, recorded_since=str(day(22)))
        for name, present in changes(scd, stories).items():
            merged = models[name] | recorded[name]
            assert {at: row for at, row in merged.items() if row[0] != "retract"} == present, name

        calls = [("scd_known", {"snapshot": name, "known_at": "'<time>'"}) for name in stories]
        for name, sql in zip(stories, scd.render(*calls), strict=True):
            for clock, tables in past.items():
                assert whole(scd, sql.replace("<time>", str(clock))) == tables[name], (name, clock)

    def deliver(self, scd, stories, standing, clock):
        for name, story in stories.items():
            scd.load(name, story.deliver(), COLUMNS)
            scd.define(name, story.config)
        scd.run(flags=at(clock))
        for name, story in stories.items():
            story.check(scd, name)
            if (clock,) in scd.rows(f"{name}__scd_runs", "clock"):
                standing[name].append((story.units, scd.rows(name, "*")))

    def undo(self, scd, stories, standing, clock):
        counts = {
            name: each.random.randint(1, len(standing[name])) for name, each in stories.items()
        }
        calls = [("scd_undo", {"snapshot": n, "runs": c, "apply": True}) for n, c in counts.items()]
        scd.operate(*calls, flags=at(clock))
        for name, story in stories.items():
            story.units, rows = [({}, []), *standing[name]][-counts[name] - 1]
            assert scd.rows(name, "*") == rows, name
