"""The rules of history, one row at a time, as a reference for the engine's SQL."""

import datetime as dt
from collections import defaultdict
from dataclasses import dataclass, replace

TICK = dt.timedelta(microseconds=1)
DAY = dt.timedelta(days=1)
EPOCH = dt.datetime(1900, 1, 1)


class Refused(Exception):
    pass


@dataclass
class Version:
    values: dict
    updated: dt.datetime
    start: dt.datetime
    end: dt.datetime | None = None
    marker: bool = False


def key_of(row):
    return row["a"], row["b"]


def open_ones(versions):
    return [each for each in versions if each.end is None]


class History:
    """Rows are dicts with the key in a and b and the time in u. `config` is the snapshot's."""

    def __init__(self):
        self.versions, self.has_markers, self.known_columns = defaultdict(list), False, set()

    def run(self, config, columns, rows, clock):
        self.config, self.settings, self.columns = config, config["meta"]["scd"], columns
        self.clock, by_key = clock, defaultdict(list)
        for row in sorted(rows, key=lambda row: (self.believes(u := self.time_of(row)), u)):
            by_key[key_of(row)].append(row)
        missing = self.missing_keys(by_key, rows)
        self.check(by_key, missing)
        self.gained = {*columns} - self.known_columns if self.known_columns else set()
        self.known_columns |= {*columns}
        self.has_markers |= config["hard_deletes"] == "new_record"
        for key, candidates in by_key.items():
            self.record(self.versions[key], candidates[-1])
        for key in missing:
            self.delete(self.versions[key], None)

    def time_of(self, row):
        if "updated_at" not in self.config:
            return self.clock
        time = row["u"] or EPOCH
        return time.replace(microsecond=0) if "updated_at_precision" in self.settings else time

    def believes(self, time):
        return time is not None and time <= self.clock + DAY

    def live_keys(self):
        return [key for key, versions in self.versions.items() if self.is_live(versions)]

    @staticmethod
    def is_live(versions):
        return any(not each.marker for each in open_ones(versions))

    def missing_keys(self, by_key, rows):
        if self.config["hard_deletes"] == "ignore" or "deleted_when" in self.settings:
            return []
        scopes = {self.scope_of(row) for row in rows}
        return [
            k for k in self.live_keys() if k not in by_key and self.last_scope(k) in scopes | {()}
        ]

    def scope_of(self, row):
        return tuple(row[name] for name in self.settings.get("delete_scope", ()))

    def last_scope(self, key):
        return self.scope_of(self.versions[key][-1].values)

    def check(self, by_key, missing):
        if "on_duplicate_key" not in self.settings and any(len(r) > 1 for r in by_key.values()):
            raise Refused("duplicate")
        mode, ratio = self.config["hard_deletes"], self.settings.get("max_delete_ratio")
        ends = {versions[-1].end for versions in self.versions.values() if versions}
        keeps_open = mode == "ignore" or (mode == "new_record" and self.has_markers)
        if keeps_open and len(ends) == 1 and ends != {None}:
            raise Refused("scd_former_sentinel")
        if missing and (
            not by_key if ratio is None else len(missing) / len(self.live_keys()) > ratio
        ):
            raise Refused("max_delete_ratio")

    def record(self, versions, row):
        u, flags = self.time_of(row), "deleted_when" in self.settings
        last = versions[-1] if versions else None
        is_stale = last and "updated_at" in self.config and self.is_stale(last, u)
        if flags and is_stale and not self.is_undated_delete(row):
            return
        if flags and row["v"] == "gone":
            if self.is_live(versions):
                self.delete(versions, u)
        elif not last:
            first = self.settings.get("first_valid_from")
            start = u if self.believes(u) else self.clock
            versions.append(
                Version(dict(row), u, dt.datetime.fromisoformat(first) if first else start)
            )
        elif last.end:
            start = u if self.believes(u) and u >= last.end else max(self.clock, last.end)
            versions.append(Version(dict(row), u, start))
        elif last.marker or len(open_ones(versions)) > 1 or self.has_changed(last, row, u):
            self.close(versions, u)
            versions.append(Version(dict(row), u, last.end))
        elif not (is_stale and self.config["strategy"] == "timestamp"):
            names = [*self.settings.get("overwrite", ()), *self.gained]
            last.values.update({name: row[name] for name in names})

    def is_undated_delete(self, row):
        return "deleted_when" in self.settings and row["v"] == "gone" and self.time_of(row) == EPOCH

    def delete(self, versions, u):
        last, ending = versions[-1], open_ones(versions)
        self.close(versions, u)
        u = last.updated if u == EPOCH else u
        if self.config["hard_deletes"] == "new_record":
            values = {name: last.values.get(name) for name in self.columns}
            versions.append(Version(values, u or last.end, last.end, marker=True))
        elif u and "updated_at" in self.config:
            for each in ending:
                each.updated = u

    def close(self, versions, u):
        start = versions[-1].start
        for each in open_ones(versions):
            each.end = u if self.believes(u) and u > start else max(self.clock, start + TICK)

    def add_twins(self, a, earlier):
        """Damage: repeat the open versions of the keys that start with `a`, or vary them too."""
        for key, versions in self.versions.items():
            for each in open_ones(versions) if key[0] == a else ():
                values = {**each.values, **({"v": "twin"} if earlier else {})}
                start, updated = each.start - earlier, each.updated - earlier
                versions.insert(-1, replace(each, values=values, start=start, updated=updated))

    def is_stale(self, version, u):
        """Older than the key's last event, whose time was believed and still is."""
        backdated = dt.datetime.fromisoformat(self.settings.get("first_valid_from", str(EPOCH)))
        was_believed = version.updated <= (version.end or version.start) + DAY or (
            not version.end and version.start <= backdated
        )
        return u < version.updated and was_believed and self.believes(version.updated)

    def has_changed(self, version, row, u):
        if self.config["strategy"] == "timestamp":
            return u != version.updated and not self.is_stale(version, u)
        names = self.config["check_cols"]
        if names == "all":
            untracked = {
                *self.settings.get("check_except", ()),
                *self.settings.get("overwrite", ()),
            }
            names = row.keys() - untracked
        return any(row[name] != version.values.get(name) for name in names)


class Remembering(History):
    """A run for each delivery, in order, which also remembers the rows that started no version."""

    def __init__(self):
        super().__init__()
        self.last_rows, self.said, self.newest = {}, {}, {}

    def load(self, config, columns, deliveries):
        """`deliveries` maps a time and a scope, or a time and a key, to rows."""
        for time in sorted({time for time, _ in deliveries}):
            dated = {part: rows for (when, part), rows in deliveries.items() if when == time}
            self.scopes = set(dated)
            self.run(config, columns, [row for rows in dated.values() for row in rows], time)
        return self

    def check(self, by_key, missing):
        pass

    def missing_keys(self, by_key, rows):
        if self.config["hard_deletes"] == "ignore" or "deleted_when" in self.settings:
            return []
        lacking = [key for key in self.live_keys() if key not in by_key]
        return [key for key in lacking if self.scope_of(self.last_rows[key]) in self.scopes]

    def record(self, versions, row):
        key, u = key_of(row), self.time_of(row)
        if "deleted_when" not in self.settings and not self.is_live(versions):
            self.said[key], self.newest[key] = None, EPOCH
        self.last_rows[key], self.stale = row, u < self.newest.get(key, EPOCH)
        if self.is_undated_delete(row):
            self.said[key] = None
            return super().record(versions, row)
        is_flagged = "deleted_when" in self.settings and row["v"] == "gone"
        said = (u, is_flagged, *(row[name] for name in self.config.get("check_cols", ())))
        if not self.stale and said[: 2 if is_flagged else None] != self.said.get(key):
            self.newest[key] = u if self.believes(u) else EPOCH
        self.said[key] = said[: 2 if is_flagged else None]
        is_ignored = self.stale and "deleted_when" in self.settings
        return None if is_ignored else super().record(versions, row)

    def is_stale(self, version, u):
        return self.stale
