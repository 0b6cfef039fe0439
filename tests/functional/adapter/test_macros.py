"""Edges of dbt's cross-database macros that its own suite does not reach."""

import datetime as dt

from dbt.tests.util import run_dbt

SUNDAY = "'2026-08-16 23:59:59.999999'"
CASES = {
    f"date_trunc('year', {SUNDAY!r})": dt.date(2026, 1, 1),
    f"date_trunc('quarter', {SUNDAY!r})": dt.date(2026, 7, 1),
    f"date_trunc('week', {SUNDAY!r})": dt.date(2026, 8, 10),
    f"date_trunc('hour', {SUNDAY!r})": dt.datetime(2026, 8, 16, 23),
    "date_trunc('week', \"'1899-12-31'\")": dt.date(1899, 12, 25),
    "length(\"'a  '\")": 3,
    "split_part(\"'a--b--c'\", \"'--'\", -1)": "c",
}


class TestMacros:
    def test_edges(self, project):
        columns = [f"{{{{ dbt.{call} }}}} as c{n}" for n, call in enumerate(CASES)]
        (result,) = run_dbt(["show", "--inline", "select " + ", ".join(columns)])
        assert dict(zip(CASES, result.agate_table[0], strict=True)) == CASES
