"""Reads a page's tables, and loads them or compares them with stored rows."""

import datetime as dt
import re
from pathlib import Path

from tests.functional.snapshots.support import literal

REPOSITORY = Path(__file__).parents[3]
TYPES = {
    r"-?\d{1,9}": "int",
    r"-?\d+": "bigint",
    r"0x\w+": "varbinary(10)",
    r"\d{4}-\d\d-\d\d": "date",
    r"\d{4}-\d\d-\d\d( \d\d:\d\d)?": "datetime2(6)",
    r".*": "varchar(50)",
}


def page(name):
    return (REPOSITORY / name).read_text("utf-8")


def read_table(text):
    """The header, and the rows. An empty cell is NULL."""
    header, _, *rows = (
        [cell.strip() or None for cell in line.split("|")[1:-1]] for line in text.splitlines()
    )
    return header, rows


def column_type(name, cells):
    if name == "dbt_valid_to":
        return "datetime2(6)"
    given = [cell for cell in cells if cell]
    return next(type for form, type in TYPES.items() if all(re.fullmatch(form, c) for c in given))


def table_sql(name, header, rows):
    columns = (f"{n} {column_type(n, cells)}" for n, *cells in zip(header, *rows, strict=True))
    values = (f"({', '.join(map(literal, row))})" for row in rows)
    return (
        f"drop table if exists {name}; create table {name} ({', '.join(columns)});"
        f"insert into {name} values {', '.join(values)}"
    )


def as_shown(value):
    """A time loses the parts that are zero, and a long number all but its first four digits."""
    if isinstance(value, dt.datetime):
        return re.sub(r"( 00:00)?:00$", "", str(value))
    if isinstance(value, int):
        return re.sub(r"^(\d{4})\d{8,}$", r"\1…", str(int(value)))
    return value and str(value)


def assert_shows(rows, stored, name):
    shown = [[as_shown(value) for value in row] for row in stored]
    assert sorted(shown, key=repr) == sorted(rows, key=repr), name
