"""One snapshot's life: random steps, and what the rules promise after each."""

import datetime as dt
from collections import Counter
from typing import NamedTuple

from tests.functional.late.source import CALLER, COLUMNS, KEYS, PERSON, Source
from tests.functional.snapshots.model import History, Remembering, Version, key_of
from tests.functional.snapshots.support import day, literal

SENTINELS = [None, dt.datetime(9999, 12, 31, 23, 59, 59, 999999), dt.datetime(2999, 12, 31)]
FOREVER = dt.datetime.max
TIMES = [day(1) + dt.timedelta(hours=12 * step) for step in range(100)]


class State(NamedTuple):
    """`rows` are the history's. The model is not exact for the keys that were `amended`."""

    rows: list
    known: dict
    amended: frozenset


def read(scd, rows):
    """The versions as dicts, each with a `start`, an `end` that may be FOREVER, and `marker`."""
    with scd.project.adapter.connection_named("test"):
        table = scd.project.adapter.execute(f"select * from {rows} as t", fetch=True)[1]
    versions = [{"w": None, **row.dict()} for row in table]
    for row in versions:
        end, row["start"] = row.pop("dbt_valid_to"), row.pop("dbt_valid_from")
        row["end"] = FOREVER if end in SENTINELS else end
        row["marker"] = row.pop("dbt_is_deleted", None) == "True"
        row.pop("note", None)
    return sorted(versions, key=lambda row: (repr(key_of(row)), row["start"]))


def bag(rows, names=None):
    return Counter(tuple(row[name] for name in names or sorted(row)) for row in rows)


def assert_same(actual, expected, names=None):
    actual, expected = bag(actual, names), bag(expected, names)
    assert actual == expected, f"lacks {[*expected - actual]}, has {[*actual - expected]}"


def values_at(rows, key, time, name="v"):
    held = [row for row in rows if key_of(row) == key and row["start"] <= time < row["end"]]
    return [row[name] for row in held if not row["marker"]]


def versions_of(history):
    return [
        {**v.values, "start": v.start, "end": v.end or FOREVER, "marker": v.marker, "at": v.updated}
        for versions in history.versions.values()
        for v in versions
    ]


def is_key(key):
    return " and ".join(
        f"{name} is null" if value is None else f"{name} = {literal(value)}"
        for name, value in zip("ab", key, strict=True)
    )


class Life:
    """Each step is a generator. It yields a run or an operation, then checks the `rows`."""

    def __init__(self, scd, seed):
        self.scd, self.name, self.source = scd, f"s{seed}", Source(seed)
        self.random, self.config = self.source.random, self.source.config
        self.rows, self.amended, self.cut_off = [], frozenset(), dt.datetime.min
        self.after = {0: self.state()}  # What each run left.
        self.unrecorded, self.backups, self.story, self.fed = None, {}, [], None
        self.names = ["a", "b", "v", "s", "start", "end", "marker"]
        self.names += self.source.settings.get("overwrite", ())

    def __repr__(self):
        return f"{self.name} {self.config} {self.story}"

    def state(self):
        return State(self.rows, self.source.known, self.amended)

    def next_step(self, clock):
        self.clock, self.before = clock, self.state()
        steps = [self.deliver] * 9 + [self.reconfigure, self.edit, self.edit, self.drop]
        steps += [self.undo, self.undo, self.back_up, self.restore, self.restore, self.repair]
        steps += [self.correct, self.correct, self.erase, self.prune, self.withdraw]
        step = self.random.choice(steps) if self.rows else self.deliver
        self.story.append(step.__name__)
        return step()

    def operation(self, name, **arguments):
        self.story.append(arguments)
        return f"scd_{name}", {"snapshot": self.name, "apply": True, **arguments}, False

    def kept(self, rows):
        """Those that no prune may have removed."""
        return [row for row in rows if row["end"] >= self.cut_off]

    def go_back_to(self, state):
        assert_same(self.kept(self.rows), self.kept(state.rows))
        self.source.known, self.amended = state.known, state.amended

    def deliver(self):
        source = self.source
        rows = [{**row, "w": 7} for row in source.deliver(self.clock)]
        self.scd.load(self.name, [[row[c] for c in source.columns] for row in rows], source.columns)
        self.scd.define(self.name, self.config)
        yield "run"
        if source.is_plain:
            assert_same(self.rows, self.after_a_plain_run(rows), self.names)
        else:
            self.check_deliveries()
            self.check_filled(rows)

    def after_a_plain_run(self, rows):
        history = History()
        history.check = lambda by_key, missing: None
        for row in sorted(self.before.rows, key=lambda row: row["start"]):
            end = None if row["end"] == FOREVER else row["end"]
            version = Version(dict(row), row["dbt_updated_at"], row["start"], end, row["marker"])
            history.versions[key_of(row)].append(version)
        history.run(self.config, self.source.columns, rows, self.clock)
        return versions_of(history)

    def check_deliveries(self):
        """A key has the history of one load. If it was amended, only what came anew has changed."""
        deliveries = self.source.deliveries(self.source.known)
        model = versions_of(Remembering().load(self.config, COLUMNS, deliveries))
        exact = [[r for r in rows if key_of(r) not in self.amended] for rows in (self.rows, model)]
        assert_same(*map(self.kept, exact), self.names)
        for key in self.amended if self.source.settings.get("delete_scope") != ["s"] else ():
            self.check_amended(key)

    def check_filled(self, rows):
        """A row that comes again gives its version the column that the query has gained."""
        source = self.source
        if "w" not in source.columns or ("updated_at" in self.config and not source.is_log):
            return
        if any(row["w"] for row in self.before.rows):
            return  # Some rows were filled in before, and are now mere repeats.
        for row in rows:
            key, time = key_of(row), row["u" if source.is_log else "x"]
            said = [source.said(each.known, key).get(time) for each in (self.before, source)]
            is_repeat = all(each and source.content(each) == source.content(row) for each in said)
            is_ignored = (
                "extract_version" in source.settings and is_repeat and said[1]["lsn"] > row["lsn"]
            )
            fills = is_repeat and not is_ignored and source.is_live(row) and not said[0]["w"]
            if fills and time >= self.cut_off and key not in self.amended:
                assert values_at(self.rows, key, time, "w") in ([7], []), (key, time)

    def check_amended(self, key):
        source = self.source
        old, new = source.said(self.before.known, key), source.said(source.known, key)

        def content(said, time):
            return time in said and (said[time] and source.content(said[time], overwritten=True))

        changed = {time for time in old | new if content(old, time) != content(new, time)}
        if not changed:
            assert_same(
                *(
                    [{**r, "w": 7} for r in rows if key_of(r) == key]
                    for rows in (self.rows, self.before.rows)
                )
            )
        if "updated_at" in self.config and not source.is_log:
            return  # Versions need not start at their extract's date.
        for time in TIMES:
            last = max((each for each in old | new if each <= time), default=None)
            values, earlier = (values_at(each.rows, key, time) for each in (self, self.before))
            if any(source.may_be_backdated(said, self.cut_off, time) for said in (old, new)):
                continue
            if last and last not in changed and time >= self.cut_off:
                assert values == earlier, (key, time)
            elif last == time and time in new and time in changed and not source.log.carried:
                assert values == ([new[time]["v"]] if source.is_live(new[time]) else []), (
                    key,
                    time,
                )

    def reconfigure(self):
        source, change = self.source, self.random.choice(["sentinel", "columns", "rules"])
        self.story.append(change)
        if change == "sentinel":
            sentinel = self.random.choice(SENTINELS)
            self.config["dbt_valid_to_current"] = sentinel and f"'{sentinel}'"
        elif change == "columns":
            source.columns.update(v="varchar(9)", a="bigint", w="int")
        else:
            if "check_cols" in self.config and source.settings.get("delete_scope") != ["s"]:
                self.config["check_cols"] = self.random.choice(
                    [
                        ["v"],
                        ["v", "s"],
                        ["v", "s", "phone" if "extract_version" in source.settings else "lsn"],
                    ]
                )
            if self.config["hard_deletes"] != "ignore":
                self.config["hard_deletes"] = self.random.choice(["invalidate", "new_record"])
            source.corrects = False
            self.amend_always(KEYS)
        yield from self.deliver()

    def amend_always(self, keys):
        """For a change that no undo or restore takes back."""
        self.amended |= {*keys}
        self.rewrite_the_past(lambda state: state._replace(amended=state.amended | {*keys}))

    def rewrite_the_past(self, change):
        for states in (self.after, self.backups):
            states.update({name: change(state) for name, state in states.items()})
        self.unrecorded = self.unrecorded and change(self.unrecorded)

    def edit(self):
        """By hand."""
        row, table = self.random.choice(self.rows), self.scd.table(self.name)
        version = f"{is_key(key_of(row))} and dbt_valid_from = '{row['start']}'"
        statement = self.random.choice(
            [
                f"update {table} set v = 'hand' where {version}",
                f"update {table} set v = 'hand' where {is_key(key_of(row))}",
                f"delete from {table} where {version}",
                f"alter table {table} add note int null"
                if "note" not in str(self.story)
                else "select 1 as one",
            ]
        )
        self.story.append(statement)
        self.scd.sql(statement)
        self.rows, self.amended = read(self.scd, table), self.amended | {key_of(row)}
        is_recorded = bag(self.rows) == bag(self.after[max(self.after)].rows)
        self.unrecorded = None if is_recorded else self.state()
        yield None

    def drop(self):
        self.scd.sql(f"drop table {self.scd.table(self.name)}")
        self.unrecorded = self.state()._replace(rows=[])
        recorded = self.after[max(self.after)]
        yield self.operation("undo")
        self.go_back_to(recorded)

    def undo(self):
        undoable = "undone_by is null and action not in ('undo', 'erase', 'prune')"
        where = f"{undoable} and clock > '{max(self.cut_off, day(1))}'"
        runs = sorted(run for (run,) in self.scd.sql(f"select run from {self.runs} where {where}"))
        runs += [max(self.after) + 1] * bool(self.unrecorded)
        count = self.random.randint(1, 3)
        if count < len(runs):
            yield self.operation("undo", runs=count)
            self.go_back_to(self.after[runs[-count] - 1])

    @property
    def runs(self):
        return self.scd.table(f"{self.name}__scd_runs")

    def back_up(self):
        text = yield "scd_backup", {"snapshot": self.name}, False
        self.backups[text.split()[-1]] = self.state()

    def restore(self):
        if not self.backups:
            return (yield from self.back_up())
        backup = self.random.choice(sorted(self.backups))
        yield self.operation("restore", backup=backup)
        self.go_back_to(self.backups[backup])

    def repair(self):
        yield self.operation("repair", ignore=["s", "u", "o", "x", "lsn"])
        self.amended |= {key_of(r) for r in self.before.rows if r not in self.rows}
        self.check_values(lambda key, time, old: old)

    def check_values(self, expected):
        for key, time in ((key, time) for key in KEYS for time in TIMES if time < self.clock):
            wanted = expected(key, time, values_at(self.before.rows, key, time))
            assert values_at(self.rows, key, time) == wanted, (key, time)

    def correct(self):
        corrected = key_of(self.random.choice(self.rows))
        past = [time for time in TIMES if time < self.clock and time >= self.cut_off]
        since, until = sorted(self.random.sample(past if self.source.is_plain else past[:22], 2))
        until = until if self.source.is_plain or self.source.happens(0.7) else None
        change = self.random.choice([{"set": {"v": "fix"}}, {"delete": True}])
        yield self.operation("correct", key=corrected, since=since, until=until, **change)
        self.amended |= {corrected}

        def expected(key, time, old):
            is_inside = key == corrected and since <= time < (until or FOREVER)
            return (["fix"] if old and "set" in change else []) if is_inside else old

        self.check_values(expected)

    def erase(self):
        """The source forgets a key or a phone number, but old files that come again keep that."""
        source, table = self.source, self.scd.table(f"{self.name}_source")
        if source.happens(0.5):
            source.keys, secret = [key for key in KEYS if key != PERSON], "zz"
            self.scd.sql(f"delete from {table} where b = 'zz'")
            key, arguments = PERSON, {}
        else:
            source.phone, secret = None, "tel"
            self.scd.sql(f"update {table} set phone = null")
            key, arguments = CALLER, {"columns": ["phone"]}
        self.scd.load(f"{secret}_requests", [key], {"a": "int", "b": "varchar(9)"})
        yield self.operation("erase", keys=self.scd.table(f"{secret}_requests_source"), **arguments)

        def without(rows):
            rows = [row for row in rows if secret != "zz" or key_of(row) != PERSON]
            return [{**row, "phone": None} for row in rows] if secret == "tel" else rows

        def erased(state):
            known = {part: without(rows) for part, rows in state.known.items()}
            return state._replace(
                rows=without(state.rows), known=known if secret == "zz" else state.known
            )

        self.rewrite_the_past(erased)
        self.go_back_to(erased(self.before))
        self.fed = None
        self.story.append(f"erased {secret}")

    def prune(self):
        source = self.source
        cut_off = (
            self.clock - dt.timedelta(days=3) if source.is_plain else day(self.random.randint(3, 5))
        )
        yield self.operation("prune", before=cut_off)
        self.cut_off, self.fed = max(self.cut_off, cut_off), None
        self.go_back_to(self.before)
        source.first_day = max(source.first_day, cut_off.day)
        if not (source.is_plain and "deleted_when" in source.settings):
            assert [row for row in self.rows if row["end"] < cut_off] == []
        is_timed = "updated_at" in self.config and not source.is_log
        self.amend_always(KEYS if is_timed or "first_valid_from" in source.settings else ())

    def withdraw(self):
        parts = self.source.known if "extract_time" in self.source.settings else ()
        if dates := sorted({time for time, _ in parts if time >= self.cut_off}):
            date, known = self.random.choice(dates), self.source.known
            self.scd.load(self.name, [], self.source.columns)
            self.source.known = {part: rows for part, rows in known.items() if part[0] != date}
            yield self.operation("undo", extract=date)
            self.check_deliveries()
