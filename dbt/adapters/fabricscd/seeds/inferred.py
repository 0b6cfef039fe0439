"""Types a seed's column as dbt-fabric does, unless that would lose or misread a value."""

import re
from typing import NamedTuple

from dbt.adapters.fabricscd import csv_parser
from dbt.adapters.fabricscd.csv_parser import numbers, times
from dbt.adapters.fabricscd.csv_parser.reading import BadCell, Conventions, Reading, shapes_of
from dbt.adapters.fabricscd.tsql import text_literal

MAX_VARCHAR, MAX_NVARCHAR = 8000, 4000
TWO_MARKS = "can be read in two ways. Give the seed `meta: {decimal_mark: point}`, or `comma`"


class SeedType(NamedTuple):
    name: str
    literals: list[str]
    """The SQL for each cell."""
    warning: str | None = None


def infer(cells: list[str], conventions: Conventions, utf8: bool) -> SeedType:
    """For a column's distinct cells. `utf8` says whether the server's varchar holds any script."""
    stripped = [cell.strip() for cell in cells]
    if _is_text_to_dbt(stripped):
        return _text(cells, utf8)
    reading = csv_parser.infer(stripped, conventions)
    if reading.convention == "comma" and not conventions.decimal_mark:  # 1,5 stays text.
        reading = csv_parser.infer(stripped, conventions._replace(decimal_mark="point"))
    if reading.kind == "boolean":
        return SeedType("bit", reading.values)
    if reading.kind in ("date", "datetime"):
        literals = [f"'{times.in_utc(value)}'" for value in reading.values]
        return SeedType("date" if reading.kind == "date" else "datetime2(6)", literals)
    if reading.kind == "number" and (number := _number(stripped, reading.values)):
        return number._replace(warning=mark_warning(reading, conventions))
    return _text(cells, utf8)._replace(warning=_text_warning(reading.doubt or ""))


def _is_text_to_dbt(cells: list[str]) -> bool:
    """dbt's tests are slow, so they get one cell of each shape."""
    import agate
    from dbt_common.clients.agate_helper import DEFAULT_TYPE_TESTER

    rows = [[shape] for shape in {shape.replace("0", "1") for shape in shapes_of(cells)}]
    return isinstance(DEFAULT_TYPE_TESTER.run(rows, ["cell"])[0], agate.Text)


def _text_warning(obstacle: str) -> str | None:
    """dbt would have read `$3` or `1,5` as a number, and dropped a part. A code needs no word."""
    if re.fullmatch(r"[-+]?[\w.]*|\d+-.*", obstacle):
        return None
    return (
        f"`{obstacle}` is no plain number, so the column is text. In `column_types`, give it a "
        "decimal type if it has decimal commas, or a text type to keep it as it is."
    )


def mark_warning(reading: Reading, conventions: Conventions) -> str | None:
    """For `34,000`. Among semicolons its comma is as likely a decimal mark, so it is refused."""
    cell = reading.doubt
    if cell and "," in cell and conventions.delimiter == ";":
        raise BadCell(cell, TWO_MARKS)
    return cell and f"`{cell}` is read as {cell.replace(',', '')}, as in dbt, but {TWO_MARKS}."


def _number(cells: list[str], values: list[str]) -> SeedType | None:
    """`1234567.0` is a whole number."""
    whole_digits, places = numbers.digits_of(values)
    if not any(shape.partition(".")[2].strip("0") for shape in shapes_of(values)):
        wholes = [value.partition(".")[0].rstrip("-") or "0" for value in values]
        if integer := numbers.integer_type(wholes):
            return SeedType(integer, wholes)
        if whole_digits <= numbers.MAX_DIGITS and not numbers.has_exponent(cells):
            return SeedType("decimal(38,0)", wholes)
    if numbers.fit_floats(values):
        # With an exponent, each literal is a float by itself, and no row's scale rounds another's.
        floats = map(repr, map(float, values))
        return SeedType("float", [each if "e" in each else f"{each}e0" for each in floats])
    if whole_digits + places <= numbers.MAX_DIGITS:
        return SeedType(f"decimal(38,{places})", [f"'{value}'" for value in values])
    return None


def _text(cells: list[str], utf8: bool) -> SeedType:
    national = not utf8 and not all(map(str.isascii, cells))
    if national:
        longest, limit = max(len(cell.encode("utf-16-le")) // 2 for cell in cells), MAX_NVARCHAR
    else:
        longest, limit = max(len(cell.encode()) for cell in cells), MAX_VARCHAR
    size = max(16, longest) if longest <= limit else "max"
    return SeedType(f"{'n' if national else ''}varchar({size})", list(map(text_literal, cells)))
