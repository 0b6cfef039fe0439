"""The type of a CSV file's column: one that holds every cell without loss, or else text."""

import re

from duckdb import DuckDBPyConnection

from dbt.adapters.fabricscd import csv_values
from dbt.adapters.fabricscd.csv_values import numbers, times
from dbt.adapters.fabricscd.csv_values.reading import BadCell, Conventions, Reading, shapes_of
from dbt.adapters.fabricscd.embedded.datatypes import BIT, DATE, FLOAT, SqlType
from fabricscd.load.columns import DATETIME2, TIME, Column, converted, sized
from fabricscd.terminal import Refusal

TYPES = {"boolean": BIT, "date": DATE, "datetime": DATETIME2, "time": TIME}
NOTES = {"dmy": "day first", "mdy": "month first"}


def column(
    reader: DuckDBPyConnection,
    name: str,
    alias: str,
    declared: SqlType | None,
    conventions: Conventions,
) -> Column:
    if declared and declared.family in ("text", "binary", "guid"):
        return converted(reader, sized(reader, name, alias), declared)
    cell = f"nullif(trim({alias}), '')"
    ((found,),) = reader.sql(f"SELECT list({cell}) FILTER ({cell} <> '') FROM file_rows").fetchall()
    if not (cells := list(dict.fromkeys(found or ()))):
        return (
            Column(name, declared, f"NULL::{declared.duckdb}")
            if declared
            else sized(reader, name, alias)
        )
    try:
        reading = _read(name, cells, declared, conventions)
    except BadCell as error:
        ((line,),) = reader.execute(
            f"SELECT min(line) FROM file_rows WHERE {cell} = ?", [error.cell]
        ).fetchall()
        raise Refusal(f"Line {line:,}, column `{name}`: {error}.") from None

    kind, note = _type_of(reading, cells, declared)
    if not kind:
        stored = sized(reader, name, alias)._replace(note=note)
    else:
        _respell(reader, alias, cells, reading.values)
        value = f"{cell}::TIMESTAMPTZ" if note == "in UTC" else cell
        stored = Column(name, kind, f"TRY_CAST({value} AS {kind.duckdb})", note)
    return converted(reader, stored, declared) if declared else stored


def _read(
    name: str, cells: list[str], declared: SqlType | None, conventions: Conventions
) -> Reading:
    if not declared:
        reading = csv_values.infer(cells, conventions)
    elif declared.family == "temporal":
        reading = times.read(cells, conventions, True)
    else:
        read = csv_values.booleans if declared == BIT else numbers.read
        reading = read(cells, conventions, True)
    if reading.doubt and reading.kind != "text":
        option = "--decimal point|comma" if reading.kind == "number" else "--dates dmy|mdy"
        advice = f"Choose with {option}, or keep it with --type {name}=varchar"
        raise BadCell(reading.doubt, f"can be read in two ways. {advice}")
    return reading


def _type_of(
    reading: Reading, cells: list[str], declared: SqlType | None
) -> tuple[SqlType | None, str]:
    """None for text. With it comes a note for the user."""
    if reading.kind == "text":
        is_obvious = reading.doubt == cells[0] and re.search(r"[^\W\d]", cells[0])
        return None, "" if is_obvious else f"text, because of {str(reading.doubt)[:60]!r}"
    if reading.kind == "number":
        kind = (
            FLOAT
            if declared and declared.family == "float"
            else _number_type(cells, reading.values)
        )
        return kind, "" if kind else "text: no number type holds all its digits"
    zones = {bool(times.ZONE.search(shape)) for shape in shapes_of(reading.values)}
    if len(zones) > 1 and not declared:
        return None, "text: only some of its times have an offset"
    return TYPES[reading.kind], "in UTC" if True in zones else NOTES.get(
        reading.convention or "", ""
    )


def _number_type(cells: list[str], values: list[str]) -> SqlType | None:
    if numbers.has_exponent(cells):
        return FLOAT if numbers.fit_floats(values) else None
    whole_digits, places = numbers.digits_of(values)
    if whole_digits + places > numbers.MAX_DIGITS:
        return None
    if not places and (integer := numbers.integer_type(values)):
        return SqlType(integer)
    return SqlType("decimal", 18 if whole_digits + places <= 18 else numbers.MAX_DIGITS, places)


def _respell(reader: DuckDBPyConnection, alias: str, cells: list[str], values: list[str]) -> None:
    if cells != values:
        reader.execute(
            f"""UPDATE file_rows SET {alias} = value
            FROM (SELECT unnest(split(?, '|')) AS cell, unnest(split(?, '|')) AS value)
            WHERE trim({alias}) = cell""",
            ["|".join(cells), "|".join(values)],
        )
