"""Plays the cases in cases/*.yml: source states in, the exact history out.

strategy  timestamp (on u; the default) or check (on v), keyed by id
config    further config; null removes a key
columns   the source table; by default id, v and u
query     the snapshot's SQL, in which {source} is that table
runs      per run: rows, `same`, or a mapping of rows, columns, query and config (which carry
          over), before (steps: SQL, in which {snapshot} is the history, or {operation: arguments},
          perhaps with the patterns `fails`), flags (for dbt), and patterns that
          must be found: fails (in the error), says (in the result) and warns
select    the columns compared; by default id, v, dbt_valid_from and dbt_valid_to
expect    the final rows in any order, or `no table`
known     for some runs, the rows that `scd_known` gives for the end of that run, or `refused`
damaged   the case plants repeated ids
needs     why the case cannot run on Babelfish
fabric    why it needs Fabric or the embedded engine; `server`, why it needs another server

d1 is 2026-01-01, and so on. run2 is the clock of the second run.
"""

import datetime as dt
import re
from collections import Counter, defaultdict
from decimal import Decimal
from pathlib import Path

import yaml

from tests.functional.snapshots.support import CHECK, COLUMNS, TIMESTAMP, day, quote

SELECT = ("id", "v", "dbt_valid_from", "dbt_valid_to")
MADE_BY_OPERATIONS = "__backup_|__replaced_ids$|_old$"
LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)  # Faster, where PyYAML has it.


def read_cases(*files):
    folder = Path(__file__).with_name("cases")
    return {
        title: case
        for file in files
        for title, case in yaml.load((folder / f"{file}.yml").read_bytes(), LOADER).items()
    }


def expand(value):
    found = re.fullmatch(r"d(\d+)", str(value))
    return day(int(found[1])).date().isoformat() if found else value


def utc_now():
    return dt.datetime.now(dt.timezone.utc).replace(tzinfo=None)


class Play:
    """One case under way. `faults` lists what went wrong."""

    def __init__(self, scd, name, case):
        self.scd, self.name, self.case = scd, name, case
        self.faults, self.windows = [], {}
        self.config = dict(CHECK if case.get("strategy") == "check" else TIMESTAMP)
        self.config.update(case.get("config", {}))
        self.state = {"rows": [], "columns": COLUMNS, "query": "select * from {source}"}
        self.state.update({key: case[key] for key in self.state if key in case})

    def prepare(self, number):
        run = self.case["runs"][number]
        self.run = run = {"rows": run} if isinstance(run, list) else {} if run == "same" else run
        self.state.update({key: run[key] for key in self.state if key in run})
        self.config.update(run.get("config", {}))
        if number == 0 or run.keys() & {"rows", "columns"}:
            rows = [list(map(expand, row)) for row in self.state["rows"]]
            self.scd.load(self.name, rows, self.state["columns"])
        self.scd.define(self.name, self.config, self.state["query"])
        self.steps = list(run.get("before", ()))

    def next_operation(self):
        """Takes the SQL steps up to the next operation, and returns that, if there is one."""
        while self.steps and isinstance(self.steps[0], str):
            step = self.steps.pop(0)
            sql = re.sub(
                r"\{snapshot}(\w*)", lambda name: self.scd.table(self.name + name[1]), step
            )
            self.scd.sql(sql.replace("{source}", self.scd.table(f"{self.name}_source")))
        if not self.steps:
            return None
        self.step = dict(self.steps.pop(0))
        operation = next(iter(self.step))
        given = {name: expand(value) for name, value in self.step[operation].items()}
        if given.get("backup") == "first":
            given["backup"] = min(t for t in self.scd.tables() if f"{self.name}__backup" in t)
        if "table" in given:
            given["table"] = given["table"].replace("{name}", self.name)
        return operation, {"snapshot": self.name, **given}, False

    def check_operation(self, succeeded, text):
        if succeeded == ("fails" in self.step):
            self.faults.append(f"{self.step} gave: {text}")
        for pattern in (*self.step.get("fails", ()), *self.step.get("says", ())):
            if not re.search(pattern, " ".join(text.split())):
                self.faults.append(f"{self.step} lacks `{pattern}` in: {text}")

    def known_calls(self):
        for run in self.case.get("known", ()):
            yield (
                run,
                ("scd_known", {"snapshot": self.name, "known_at": self.windows[run][1]}, True),
            )

    def check_known(self, run, succeeded, text):
        expected = self.case["known"][run]
        if expected == "refused" or not succeeded:
            if succeeded or expected != "refused" or "journal" not in text:
                self.faults.append(f"known at {run}: {text}")
        else:
            columns = ", ".join(map(quote, self.case.get("select", SELECT)))
            self.compare(f"known at {run}", self.scd.select(columns, text), expected)

    def compare(self, what, rows, wanted):
        clocks = {}
        actual = Counter(tuple(self.spell(value, clocks) for value in row) for row in rows)
        expected = Counter(tuple(map(self.spell, row)) for row in wanted)
        if actual != expected:
            self.faults.append(f"{what} lacks {[*expected - actual]}, has {[*actual - expected]}")

    def check_run(self, number, result, window):
        self.windows[f"run{number + 1}"] = window
        message = " ".join(result.message.split())
        warnings = " ".join(text for text in self.scd.warnings if f"{self.name}:" in text)
        if (result.status == "success") == ("fails" in self.run):
            self.faults.append(f"run {number + 1} ended in {result.status}: {message}")
        for field, text in (("fails", message), ("says", message), ("warns", warnings)):
            for pattern in self.run.get(field, ()):
                if not re.search(str(pattern), text, re.IGNORECASE):
                    self.faults.append(f"run {number + 1} lacks `{pattern}` in: {text}")

    def check_history(self, tables):
        mine = {t for t in tables if self.name in t and not re.search(MADE_BY_OPERATIONS, t)}
        if mine != (set() if self.case["expect"] == "no table" else {self.name}):
            self.faults.append(f"the tables are {mine}")
        elif mine:
            renamed = self.config.get("snapshot_meta_column_names") or {}
            columns = [renamed.get("dbt_scd_id", "dbt_scd_id"), *self.case.get("select", SELECT)]
            found = self.scd.rows(self.name, ", ".join(map(quote, columns)))
            if len({row[0] for row in found}) < len(found) and not self.case.get("damaged"):
                self.faults.append("ids repeat")
            self.compare("the history", [row[1:] for row in found], self.case["expect"])

    def spell(self, value, clocks=None):
        """One spelling for a stored value and an expected one. A run's clock is one instant."""
        value = expand(value)
        if isinstance(value, dt.date) or re.fullmatch(r"\d{4}-\d\d-\d\d( [\d:.]+)?", str(value)):
            text = re.sub(r"\.\d+$", lambda digits: digits[0].ljust(7, "0"), str(value))
            time = dt.datetime.fromisoformat(text)
            for name, (start, end) in self.windows.items():
                if start <= time <= end and clocks.setdefault(name, time) == time:
                    return name
            return str(time)
        return Decimal(str(value)).normalize() if isinstance(value, int | float) else value


def operate(scd, plays):
    """Takes each play's steps. The operations of all share their dbt commands."""
    while calls := {each: call for each in plays if (call := each.next_operation())}:
        for each, answer in zip(calls, scd.answers([*calls.values()]), strict=True):
            each.check_operation(*answer)


def play(scd, cases):
    """What went wrong in each case, by its title."""
    plays = {
        title: Play(scd, f"case_{n:03}", case) for n, (title, case) in enumerate(cases.items())
    }
    for number in range(max((len(case["runs"]) for case in cases.values()), default=0)):
        by_flags = defaultdict(list)
        for each in plays.values():
            if number < len(each.case["runs"]) and not each.faults:
                each.prepare(number)
                by_flags[tuple(each.run.get("flags", ()))].append(each)
        operate(scd, [each for group in by_flags.values() for each in group])
        for flags, group in by_flags.items():
            start = utc_now()
            results = scd.attempt(*(each.name for each in group), flags=flags)
            for each in group:
                each.check_run(number, results[each.name], (start, utc_now()))
    tables = scd.tables()
    for each in plays.values():
        if not each.faults:
            each.check_history(tables)
    asked = [(p, *call) for p in plays.values() if not p.faults for call in p.known_calls()]
    for (each, run, _), answer in zip(asked, scd.answers([c for *_, c in asked]), strict=True):
        each.check_known(run, *answer)
    return {title: each.faults for title, each in plays.items()}
