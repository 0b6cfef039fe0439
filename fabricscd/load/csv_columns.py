"""The type of a CSV file's column: one that holds every cell without loss, or else text."""

import re

from duckdb import DuckDBPyConnection

from dbt.adapters.fabricscd import csv_parser
from dbt.adapters.fabricscd.csv_parser import numbers, times
from dbt.adapters.fabricscd.csv_parser.reading import BadCell, Conventions, Reading, shapes_of
from dbt.adapters.fabricscd.embedded.datatypes import BIT, DATE, FLOAT, SqlType
from fabricscd.load.columns import DATETIME2, TIME, Column, converted, sized
from fabricscd.terminal import Refusal

TYPES = {"boolean": BIT, "date": DATE, "datetime": DATETIME2, "time": TIME}
NOTES: dict[str | None, str] = {"dmy": "day first", "mdy": "month first"}
IN_UTC = "in UTC"


def typed(
    reader: DuckDBPyConnection, name: str, alias: str, wanted: SqlType | None, style: Conventions
) -> Column:
    """`wanted` is the type from --type."""
    if wanted and wanted.family in ("text", "binary", "guid"):
        return converted(reader, sized(reader, name, alias), wanted)
    cell = f"nullif(trim({alias}), '')"
    # One long string crosses into Python far faster than a list.
    query = f"SELECT string_agg(replace({cell}, chr(0), '?'), chr(0)) FROM file_rows"
    ((joined,),) = reader.sql(query).fetchall()
    if not (cells := joined and joined.split("\0")):
        empty = sized(reader, name, alias)
        return Column(name, wanted, f"NULL::{wanted.duckdb}") if wanted else empty
    try:
        reading = _read(cells, wanted, style)
    except BadCell as error:
        query = f"SELECT min(line) FROM file_rows WHERE replace({cell}, chr(0), '?') = ?"
        ((line,),) = reader.execute(query, [error.cell]).fetchall()
        raise Refusal(f"Line {line:,}, column `{name}`: {error}.") from None

    kind, note = _type_of(reading, cells, wanted)
    if kind:
        _respell(reader, alias, cells, reading.values)
        value = f"{cell}::TIMESTAMPTZ" if note == IN_UTC else cell
        column = Column(name, kind, f"TRY_CAST({value} AS {kind.duckdb})", note)
    else:
        column = sized(reader, name, alias)._replace(note=note)
    return converted(reader, column, wanted) if wanted else column


def _read(cells: list[str], wanted: SqlType | None, style: Conventions) -> Reading:
    if wanted:
        read = times.read if wanted.family == "temporal" else numbers.read
        reading = (csv_parser.booleans if wanted == BIT else read)(cells, style, True)
    else:
        reading = csv_parser.infer(cells, style)
    if reading.doubt and reading.kind != "text":
        option = "--decimal point|comma" if reading.kind == "number" else "--dates dmy|mdy"
        advice = f"Choose with {option}, or keep it with --type COLUMN=varchar"
        raise BadCell(reading.doubt, f"can be read in two ways. {advice}")
    return reading


def _type_of(read: Reading, cells: list[str], wanted: SqlType | None) -> tuple[SqlType | None, str]:
    """None for text. With it comes a note for the user."""
    if read.kind == "text":
        is_obvious = read.doubt == cells[0] and re.search(r"[^\W\d]", cells[0])
        return None, "" if is_obvious else f"text, because of {str(read.doubt)[:60]!r}"
    if read.kind == "number":
        kind = FLOAT if wanted and wanted.family == "float" else _number_type(cells, read.values)
        return kind, "" if kind else "text: no number type holds all its digits"
    zones = {bool(times.ZONE.search(shape)) for shape in shapes_of(read.values)}
    if len(zones) > 1 and not wanted:
        return None, "text: only some of its times have an offset"
    return TYPES[read.kind], IN_UTC if True in zones else NOTES.get(read.convention, "")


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
        spellings = dict(zip(cells, values, strict=True))
        reader.execute(
            f"""UPDATE file_rows SET {alias} = value
            FROM (SELECT unnest(split(?, '|')) AS cell, unnest(split(?, '|')) AS value)
            WHERE trim({alias}) = cell""",
            ["|".join(spellings), "|".join(spellings.values())],
        )
