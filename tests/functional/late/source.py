"""A random config, and a source that delivers for it: late, repeated, corrected and in parts."""

import datetime as dt
import random

from tests.functional.snapshots.model import key_of
from tests.functional.snapshots.support import day

COLUMNS = {"a": "int", "b": "varchar(2)", "s": "int", "v": "varchar(4)", "u": "datetime2(6)"}
COLUMNS.update(o="int", x="date", lsn="int", phone="varchar(3)")
PERSON, CALLER = (99, "zz"), (98, "")
"""The key that gets erased, and the one whose phone does."""
KEYS = [(a, b) for a in (None, *range(6)) for b in (None, "", "k|")] + [PERSON, CALLER]
CHECK = {"strategy": "check", "check_cols": ["v", "s"]}
TIMESTAMP = {"strategy": "timestamp", "updated_at": "u"}
TIMED_CHECK = {**CHECK, "updated_at": "u"}
EXTRACTS, LOG, PLAIN = {"extract_time": "x"}, {"on_duplicate_key": "versions"}, {"journal": True}
KINDS = [
    *[(CHECK, EXTRACTS), (TIMESTAMP, EXTRACTS), (TIMED_CHECK, EXTRACTS)],
    *[(TIMESTAMP, LOG), (TIMED_CHECK, LOG), (CHECK, PLAIN), (TIMESTAMP, PLAIN)],
]


class Source:
    """`known` has the rows that stand, by time and scope, or in a change log by time and key."""

    def __init__(self, seed, kinds=KINDS):
        self.random = pick = random.Random(seed)
        strategy, route = kinds[seed % len(kinds)]
        self.is_log, self.is_plain, self.settings = route is LOG, route is PLAIN, dict(route)
        deletes = pick.choice(["ignore", "invalidate", "invalidate", "new_record", "new_record"])
        if deletes != "ignore" and (self.is_log or self.happens(0.3)):
            self.settings["deleted_when"] = "v = 'gone'"
        elif deletes != "ignore" and self.happens(0.5):
            self.settings["delete_scope"] = pick.choice([["b"], ["s"]])
        for name, value in [("overwrite", ["o"]), ("first_valid_from", "1950-01-01")]:
            self.settings.update({name: value} if self.happens(0.3) else {})
        self.settings.update({"order_by": ["lsn"]} if self.is_log and self.happens(0.6) else {})
        self.config = {**strategy, "unique_key": ["a", "b"], "hard_deletes": deletes}
        self.config["meta"] = {"scd": self.settings}
        self.columns, self.keys, self.known = dict(COLUMNS), list(KEYS), {}
        self.habits = {key: self.fresh_row(key, day(1)) for key in KEYS}
        self.phone, self.first_day, self.corrects = "tel", 1, True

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
        row = {**self.habits[key], **changed, "x": date, "lsn": 0, "w": None}
        row["phone"] = self.phone if key == CALLER else None
        return {**row, "u": date, "lsn": self.random.randint(1, 3)} if self.is_log else row

    def state(self, date):
        return [self.row(key, date) for key in self.keys if self.happens(0.75)]

    def scope_of(self, row):
        return tuple(row[name] for name in self.settings.get("delete_scope", ()))

    def content(self, row, overwritten=False):
        """What makes a row that comes again a different one."""
        names = ["u"] * ("updated_at" in self.config) + ["lsn"] * ("order_by" in self.settings)
        if "deleted_when" in self.settings and row["v"] == "gone":
            return key_of(row), "gone", *(row[name] for name in names)
        names += ["v", "s"] + ["o"] * (overwritten and "overwrite" in self.settings)
        if self.config["strategy"] == "timestamp":
            names += ["lsn"] + ["o"] * ("overwrite" not in self.settings)
        return key_of(row), *(row[name] for name in names)

    def extracts(self):
        """New extracts, copies, corrections and parts of known ones. No key comes twice a day."""
        delivered = {}
        for date in map(day, self.random.sample(range(1, 10), self.random.randint(1, 3))):
            known = {part: rows for part, rows in self.known.items() if part[0] == date}
            rows = [row for rows in known.values() for row in rows]
            if date >= day(self.first_day) and (not known or (self.corrects and self.happens(0.5))):
                rows = self.state(date)
            elif self.happens(0.5):
                rows = [row for row in rows if self.happens(0.8)]
            scopes = [*{self.scope_of(row): 0 for row in rows}]
            scopes = [scope for scope in scopes if len(scopes) == 1 or self.happens(0.7)]
            dated = {(date, s): [row for row in rows if self.scope_of(row) == s] for s in scopes}
            after = {**known, **{p: rows for p, rows in dated.items() if self.replaces(p, rows)}}
            keys = [key_of(row) for rows in after.values() for row in rows]
            delivered.update(dated if len(keys) == len(set(keys)) else {})
        return delivered

    def log_rows(self):
        days = [day(self.random.randint(self.first_day, 9)) for _ in range(25)]
        parts = [(time, self.random.choice(self.keys)) for time in days]
        parts = [part for part in parts if self.corrects or part not in self.known]
        again = {part: rows for part, rows in self.known.items() if rows and self.happens(0.3)}
        return {part: [self.row(part[1], part[0])] for part in parts} | again

    def replaces(self, part, rows):
        if part not in self.known:
            return True
        known = self.known[part]
        if self.is_log:
            return "order_by" not in self.settings or rows[0]["lsn"] >= known[0]["lsn"]
        return not {*map(self.content, rows)} <= {*map(self.content, known)}

    def deliver(self, clock):
        """The rows of the next run."""
        if self.is_plain:
            return self.state(clock)
        delivered = self.log_rows() if self.is_log else self.extracts()
        self.known = self.known | {p: r for p, r in delivered.items() if self.replaces(p, r)}
        rows = [row for rows in delivered.values() for row in rows]
        rows += rows[:2] if self.is_log else []
        self.random.shuffle(rows)
        return rows

    def said(self, known, key):
        """What each of the `known` deliveries says of a key, by time: its row, or None."""
        deletes = self.config["hard_deletes"] != "ignore" and "deleted_when" not in self.settings
        own_scope = self.scope_of(self.habits[key])
        said = {time: None for time, scope in known if deletes and scope == own_scope}
        return said | {p[0]: row for p, rows in known.items() for row in rows if key_of(row) == key}

    def is_live(self, row):
        return bool(row) and not ("deleted_when" in self.settings and row["v"] == "gone")

    def may_be_backdated(self, said, time):
        """Whether a key's first version may cover a `time` before its first row."""
        has_begun = any(self.is_live(row) for when, row in said.items() if when <= time)
        return "first_valid_from" in self.settings and not has_begun
