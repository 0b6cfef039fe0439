"""How a column of the reader's `file_rows` is stored, and the checks that it loses nothing."""

import glob
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from dbt.adapters.fabricscd.csv_parser.file import MAX_CELL_SIZE
from dbt.adapters.fabricscd.csv_parser.reading import BadCell
from dbt.adapters.fabricscd.embedded import Error, datatypes
from dbt.adapters.fabricscd.embedded.datatypes import MAX, SqlType
from dbt.adapters.fabricscd.embedded.translate.values import quote
from fabricscd.terminal import Refusal

DATETIME2 = SqlType("datetime2", 0, 6)
TIME = SqlType("time", 0, 6)
LONGEST_SHORT_VALUE = 8000
TYPE_OPTION = re.compile(r"(.+)=\s*(\w+)\s*(?:\(\s*(max|\d+(?:\s*,\s*\d+)?)\s*\))?\s*", re.I | re.S)


class Column(NamedTuple):
    name: str
    type: SqlType
    sql: str
    """The value, in DuckDB's SQL."""
    note: str = ""


def path_sql(file: Path) -> str:
    """DuckDB takes a path for a pattern."""
    return quote(glob.escape(str(file.resolve())))


def declared_types(options: Sequence[str]) -> dict[str, SqlType]:
    types = {}
    for option in options:
        if not (found := TYPE_OPTION.fullmatch(option)):
            raise Refusal(f"Write --type as column=type, such as zip=varchar(5), not {option}.")
        column, name, sizes = found.groups("")
        arguments = [MAX] if sizes.lower() == "max" else list(map(int, re.findall(r"\d+", sizes)))
        if name.lower() in ("datetime2", "time"):
            arguments = arguments or [6]
        try:
            types[column] = datatypes.declared(name, arguments, LONGEST_SHORT_VALUE)
            datatypes.require_storable(column, types[column])
        except Error as error:
            raise Refusal(f"Fabric cannot store --type {option}: {error.text}") from None
    return types


def refuse_if(reader: DuckDBPyConnection, name: str, value: str, test: str, reason: str) -> None:
    """Name the first `value` that meets the `test`. NULL never does. Parquet has no lines."""
    for line, text in reader.execute(
        f"SELECT line, CAST({value} AS VARCHAR) FROM file_rows "
        f"WHERE {value} IS NOT NULL AND {test} LIMIT 1"
    ).fetchall():
        place = f"Line {line:,}, column" if line else "Column"
        raise Refusal(f"{place} `{name}`: {BadCell(text, reason)}.")


def sized(reader: DuckDBPyConnection, name: str, sql: str, kind: str = "varchar") -> Column:
    """Text or bytes, with the length that Fabric gives a lakehouse's strings, if that is enough."""
    length = f"{'strlen' if kind == 'varchar' else 'octet_length'}({sql})"
    ((longest,),) = reader.execute(f"SELECT coalesce(max({length}), 0) FROM file_rows").fetchall()
    if longest > MAX_CELL_SIZE:
        raise Refusal(f"`{name}` holds a value of {longest:,} bytes, and Fabric stores 16 MB.")
    size = LONGEST_SHORT_VALUE if longest <= LONGEST_SHORT_VALUE else MAX
    return Column(name, SqlType(kind, size), sql)


def converted(reader: DuckDBPyConnection, column: Column, wanted: SqlType) -> Column:
    """The column in the user's type. Only the digits of a second, or of a float, may be lost."""
    old, sql = column.type, column.sql
    new = f"TRY_CAST({sql} AS {wanted.duckdb})"
    fits = f"TRY_CAST({new} AS {old.duckdb}) = {sql}"
    if wanted.family == "text" and old.family != "binary":
        fits = "true" if wanted.size == MAX else f"strlen({new}) <= {wanted.size}"
        new = f"{new} || repeat(' ', {wanted.size} - strlen({new}))" if wanted.padded else new
    elif wanted.family == "binary":
        hexadecimal = rf"CASE WHEN regexp_full_match({sql}, '0x([[:xdigit:]]{{2}})*') THEN"
        new = f"{hexadecimal} unhex({sql}[3:]) END" if old.family == "text" else new
        fits = f"octet_length({new}) <= {MAX_CELL_SIZE if wanted.size == MAX else wanted.size}"
    elif wanted.family == "guid":
        new = f"upper(CAST(TRY_CAST({sql} AS UUID) AS VARCHAR))"
        fits = f"{new} IS NOT NULL"
    elif old.family == "text":
        fits = "false"  # DuckDB's cast would round it, or drop its offset.
    elif wanted.family == "float":
        fits = f"isfinite({new})"
    elif wanted.name == old.name and wanted.name in datatypes.FRACTIONAL:
        surplus = f"microsecond({sql}) % {10 ** (6 - wanted.scale)}"
        new, fits = f"{sql} - to_microseconds({surplus})", "true"
    refuse_if(reader, column.name, sql, f"NOT coalesce({fits}, false)", f"does not fit {wanted}")
    return column._replace(type=wanted, sql=new)
