"""A random config, and a source that delivers for it: late, repeated, corrected and in parts."""

import datetime as dt
import random

from tests.functional.late.log import TRUNCATE, Log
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
    """`known` has the rows that stand, by time and scope, or in a change log by slot."""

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
        self.settings.update(self.feed_settings(deletes != "ignore"))
        self.log = Log(self.settings)
        self.config = {**strategy, "unique_key": ["a", "b"], "hard_deletes": deletes}
        self.config["meta"] = {"scd": self.settings}
        self.columns, self.keys, self.known = dict(COLUMNS), list(KEYS), {}
        self.habits = {key: self.fresh_row(key, day(1)) for key in KEYS}
        self.phone, self.first_day, self.corrects = "tel", 1, True

    def feed_settings(self, deletes):
        pick = self.random
        if not self.is_log:
            return {"extract_version": "lsn"} if not self.is_plain and self.happens(0.4) else {}
        settings = pick.choice([{}, {"order_by": ["lsn"]}, {"sequence_by": ["lsn"]}])
        settings |= pick.choice([{}, {"carry_forward": ["v"]}, {"carry_forward": "all"}])
        return settings | ({"truncated_when": "s = 9"} if deletes and self.happens(0.6) else {})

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
        row = {**self.habits[key], **changed, "x": date, "lsn": 0, "w": "w" in self.columns}
        row["phone"] = self.phone if key == CALLER else None
        is_undated = "deleted_when" in self.settings and row["v"] == "gone" and self.happens(0.2)
        return self.placed(row, date) if self.is_log else {**row, "u": None} if is_undated else row

    def placed(self, row, date):
        """In a change log. Under `sequence_by`, its time may run backwards."""
        lsn, is_sequenced = self.random.randint(1, 3), "sequence_by" in self.settings
        delay = dt.timedelta(hours=self.random.choice([0, 0, 12, 24]) * is_sequenced)
        row |= {name: None for name in self.log.carried if name != "phone" and self.happens(0.3)}
        return {**row, "u": date - delay, "lsn": lsn + 10 * date.day * is_sequenced}

    def state(self, date):
        return [self.row(key, date) for key in self.keys if self.happens(0.75)]

    def scope_of(self, row):
        return tuple(row[name] for name in self.settings.get("delete_scope", ()))

    def content(self, row, overwritten=False):
        """What makes a row that comes again a different one."""
        is_ordered = self.settings.keys() & {"order_by", "sequence_by"}
        names = ["u"] * ("updated_at" in self.config) + ["lsn"] * len(is_ordered)
        if "deleted_when" in self.settings and row["v"] == "gone":
            return key_of(row), "gone", *(row[name] for name in names)
        names += ["v", "s"] + ["o"] * (
            (overwritten and "overwrite" in self.settings) or "o" in self.log.carried
        )
        names += ["lsn"] * (self.settings.get("carry_forward") == "all")
        if self.config["strategy"] == "timestamp":
            names += ["lsn"] * ("extract_version" not in self.settings)
            names += ["o"] * ("overwrite" not in self.settings)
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
            if "extract_version" in self.settings:
                load = self.random.randint(1, 3 if self.corrects else 1)
                rows = [{**row, "lsn": load} for row in rows]
            scopes = [*{self.scope_of(row): 0 for row in rows}]
            scopes = [scope for scope in scopes if len(scopes) == 1 or self.happens(0.7)]
            dated = {(date, s): [row for row in rows if self.scope_of(row) == s] for s in scopes}
            after = {**known, **{p: rows for p, rows in dated.items() if self.replaces(p, rows)}}
            keys = [key_of(row) for rows in after.values() for row in rows]
            drops = [len({*map(key_of, known[p])} - {*map(key_of, after[p])}) for p in known]
            if len(keys) == len(set(keys)) and max(drops, default=0) <= 10:
                delivered.update(dated)
        return delivered

    def log_rows(self):
        """By slot. A few keys get many rows, so that some tie."""
        first, keys = (
            self.first_day + ("sequence_by" in self.settings),
            self.keys + self.keys[:4] * 4,
        )
        days = [day(self.random.randint(first, 9)) for _ in range(40)]
        rows = [self.row(self.random.choice(keys), date) for date in days]
        if "truncated_when" in self.settings and self.happens(0.5):
            rows[0] |= {"a": None, "b": None, "s": 9, "phone": None, "u": days[0]}
        drawn = {self.log.slot(row): row for row in rows}
        again = {
            slot: row for slot, held in self.known.items() for row in held if self.happens(0.3)
        }
        return {
            slot: row for slot, row in drawn.items() if self.corrects or slot not in self.known
        } | again

    def replaces(self, part, rows):
        if not self.known.get(part):
            return True
        known = self.known[part]
        if "extract_version" in self.settings and rows[0]["lsn"] != known[0]["lsn"]:
            return rows[0]["lsn"] > known[0]["lsn"]
        if self.is_log and part[-1] == TRUNCATE:
            return False
        said = [{self.content(row, self.is_log) for row in each} for each in (rows, known)]
        return not said[0] <= said[1]

    def deliver(self, clock):
        """The rows of the next run. Some come twice, and so may an extract's earlier load."""
        if self.is_plain:
            return self.state(clock)
        if self.is_log:
            drawn = self.log_rows()
            rows, news = [*drawn.values()], [r for s, r in drawn.items() if self.replaces(s, [r])]
            self.known = self.log.load(self.known, news, clock)
        else:
            delivered = self.extracts()
            rows = [row for rows in delivered.values() for row in rows]
            for part, (first, *_) in delivered.items():
                rows += [row for row in self.known.get(part, ()) if row["lsn"] < first["lsn"]]
            self.known = self.known | {p: r for p, r in delivered.items() if self.replaces(p, r)}
        rows += rows[:2]
        self.random.shuffle(rows)
        return rows

    def deliveries(self, known):
        """By time and scope, or by time and key."""
        return self.log.deliveries(known) if self.is_log else known

    def said(self, known, key):
        """What each of the `known` deliveries says of a key, by time: its row, or None."""
        deletes = self.config["hard_deletes"] != "ignore" and "deleted_when" not in self.settings
        own_scope, known = self.scope_of(self.habits[key]), self.deliveries(known)
        said = {time: None for time, scope in known if deletes and scope == own_scope}
        return said | {p[0]: row for p, rows in known.items() for row in rows if key_of(row) == key}

    def is_live(self, row):
        return bool(row) and not ("deleted_when" in self.settings and row["v"] == "gone")

    def may_be_backdated(self, said, cut_off, time):
        """Whether a key's first version may cover a `time` before its first row since a prune."""
        has_begun = any(self.is_live(row) for when, row in said.items() if cut_off <= when <= time)
        return "first_valid_from" in self.settings and not has_begun
