"""Plays the cases in cases/*.yml: source states in, the exact history out.

strategy  timestamp (on u; the default) or check (on v), keyed by id
config    further config; null removes a key
columns   the source table; by default id, v and u
query     the snapshot's SQL, in which {source} is that table
runs      per run: rows, `same`, or a mapping of rows, columns, query and config (which carry
          over), before (SQL, in which {snapshot} is the history), flags (for dbt), and patterns
          that must be found: fails (in the error), says (in the result) and warns
select    the columns compared; by default id, v, dbt_valid_from and dbt_valid_to
expect    the final rows in any order, or `no table`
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
        if number == 0 or "rows" in run:
            rows = [list(map(expand, row)) for row in self.state["rows"]]
            self.scd.load(self.name, rows, self.state["columns"])
        for statement in run.get("before", ()):
            statement = statement.replace("{snapshot}", self.scd.table(self.name))
            self.scd.sql(statement.replace("{source}", self.scd.table(f"{self.name}_source")))
        self.scd.define(self.name, self.config, self.state["query"])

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
        mine = {table for table in tables if self.name in table}
        if mine != (set() if self.case["expect"] == "no table" else {self.name}):
            self.faults.append(f"the tables are {mine}")
        elif mine:
            renamed = self.config.get("snapshot_meta_column_names") or {}
            columns = [renamed.get("dbt_scd_id", "dbt_scd_id"), *self.case.get("select", SELECT)]
            found = self.scd.rows(self.name, ", ".join(map(quote, columns)))
            if len({row[0] for row in found}) < len(found) and not self.case.get("damaged"):
                self.faults.append("ids repeat")
            clocks = {}
            actual = Counter(tuple(self.spell(v, clocks) for v in row[1:]) for row in found)
            expected = Counter(tuple(map(self.spell, row)) for row in self.case["expect"])
            if actual != expected:
                self.faults.append(f"lacks {[*expected - actual]}, has {[*actual - expected]}")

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
        for flags, group in by_flags.items():
            start = utc_now()
            results = scd.attempt(*(each.name for each in group), flags=flags)
            for each in group:
                each.check_run(number, results[each.name], (start, utc_now()))
    tables = scd.tables()
    for each in plays.values():
        if not each.faults:
            each.check_history(tables)
    return {title: each.faults for title, each in plays.items()}
