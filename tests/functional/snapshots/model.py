"""The rules of history, one row at a time, as a reference for the engine's SQL."""

import datetime as dt
from collections import defaultdict
from dataclasses import dataclass, replace

TICK = dt.timedelta(microseconds=1)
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
        self.versions = defaultdict(list)

    def run(self, config, columns, rows, clock):
        self.config, self.settings, self.columns = config, config["meta"]["scd"], columns
        by_key = defaultdict(list)
        for row in sorted(rows, key=lambda row: self.time_of(row, clock)):
            if row not in by_key[key_of(row)] or "on_duplicate_key" not in self.settings:
                by_key[key_of(row)].append(row)
        missing = self.missing_keys(by_key, rows)
        self.check(by_key, missing)
        for key, candidates in by_key.items():
            for row in self.rows_to_record(key, candidates, clock):
                self.record(key, row, clock)
        for key in missing:
            self.delete(self.versions[key], None, clock)

    def time_of(self, row, clock):
        if "updated_at" not in self.config:
            return clock
        time = row["u"] or EPOCH
        return time.replace(microsecond=0) if "updated_at_precision" in self.settings else time

    def live_keys(self):
        return [key for key, versions in self.versions.items() if self.is_live(versions)]

    @staticmethod
    def is_live(versions):
        return bool(versions) and versions[-1].end is None and not versions[-1].marker

    def missing_keys(self, by_key, rows):
        if self.config["hard_deletes"] == "ignore" or "deleted_when" in self.settings:
            return []
        scopes = {row["b"] for row in rows}
        return [
            key
            for key in self.live_keys()
            if key not in by_key and ("delete_scope" not in self.settings or key[1] in scopes)
        ]

    def check(self, by_key, missing):
        if "on_duplicate_key" not in self.settings and any(len(r) > 1 for r in by_key.values()):
            raise Refused("duplicate")
        ratio = self.settings.get("max_delete_ratio")
        if missing and (
            not by_key if ratio is None else len(missing) / len(self.live_keys()) > ratio
        ):
            raise Refused("max_delete_ratio")

    def rows_to_record(self, key, rows, clock):
        """The newest row, after any others that are newer than the history."""
        versions = self.versions[key]
        if self.settings.get("on_duplicate_key") != "versions":
            return rows[-1:]
        if not versions:
            return rows
        last = versions[-1]
        bound = last.updated + TICK if self.is_live(versions) else last.end or last.start
        return [row for row in rows[:-1] if self.time_of(row, clock) >= bound] + rows[-1:]

    def record(self, key, row, clock):
        versions, u = self.versions[key], self.time_of(row, clock)
        last = versions[-1] if versions else None
        if "deleted_when" in self.settings and row["v"] == "gone":
            if self.is_live(versions):
                self.delete(versions, u, clock)
        elif not last:
            first = self.settings.get("first_valid_from")
            versions.append(Version(dict(row), u, dt.datetime.fromisoformat(first) if first else u))
        elif last.end:
            versions.append(Version(dict(row), u, u if u >= last.end else max(clock, last.end)))
        elif last.marker or self.has_changed(last, row, u, clock):
            self.close(versions, u, clock)
            versions.append(Version(dict(row), u, last.end))
        else:
            for each in open_ones(versions):
                each.values.update({name: row[name] for name in self.settings.get("overwrite", ())})

    def delete(self, versions, u, clock):
        last = versions[-1]
        self.close(versions, u, clock)
        if self.config["hard_deletes"] == "new_record":
            values = {name: last.values.get(name) for name in self.columns}
            versions.append(Version(values, u or last.end, last.end, marker=True))

    @staticmethod
    def close(versions, u, clock):
        start = versions[-1].start
        for each in open_ones(versions):
            each.end = u if u and u > start else max(clock, start + TICK)

    def add_twins(self, a, earlier):
        """Damage: repeat the open versions of the keys that start with `a`, or vary them too."""
        for key, versions in self.versions.items():
            for each in open_ones(versions) if key[0] == a else ():
                values = {**each.values, **({"v": "twin"} if earlier else {})}
                start, updated = each.start - earlier, each.updated - earlier
                versions.insert(-1, replace(each, values=values, start=start, updated=updated))

    def has_changed(self, version, row, u, clock):
        if self.config["strategy"] == "timestamp":
            return u > version.updated or (version.updated > clock and u != version.updated)
        names = self.config["check_cols"]
        if names == "all":
            untracked = {"x", *self.settings.get("check_except", ())}
            names = row.keys() - untracked - {*self.settings.get("overwrite", ())}
        return any(row[name] != version.values.get(name) for name in names)
