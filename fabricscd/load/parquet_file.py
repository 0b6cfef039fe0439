"""A Parquet file's columns, in the types that Fabric can store."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from dbt.adapters.fabricscd.csv_parser.file import require_names
from dbt.adapters.fabricscd.embedded.datatypes import BIGINT, BIT, DATE, FLOAT, GUID, INT, SqlType
from fabricscd.load.columns import DATETIME2, TIME, Column, converted, path_sql, refuse_if, sized
from fabricscd.terminal import Refusal

TYPES = {
    "boolean": BIT,
    **dict.fromkeys(("tinyint", "utinyint", "smallint"), SqlType("smallint")),
    **dict.fromkeys(("usmallint", "integer", "null"), INT),
    **dict.fromkeys(("uinteger", "bigint"), BIGINT),
    "ubigint": SqlType("decimal", 20),
    "float": SqlType("real"),
    "double": FLOAT,
    "date": DATE,
    **dict.fromkeys(("time", "time_ns", "time with time zone"), TIME),
    **dict.fromkeys(("timestamp", "timestamp_s", "timestamp_ms", "timestamp_ns"), DATETIME2),
    **dict.fromkeys(("timestamp with time zone", "timestamptz_ns"), DATETIME2),
}
NESTED = ("list", "array", "struct", "map", "variant")


def read(reader: DuckDBPyConnection, file: Path, declared: Mapping[str, SqlType]) -> list[Column]:
    # As a timestamp, Spark's and Data Factory's INT96 would lose its nanoseconds or its range.
    source = f"read_parquet({path_sql(file)}, hive_partitioning = false, int96_as = 'struct')"
    fields = _fields(reader, file)
    require_names([name for name, _ in fields])
    aliases = [f"c{number}" for number in range(len(fields))]
    reader.execute(
        f"CREATE VIEW file_rows ({', '.join(aliases)}, line) AS SELECT *, NULL FROM {source}"
    )
    columns, kinds = [], reader.view("file_rows").types[:-1]
    for (name, physical), sql, kind in zip(fields, aliases, kinds, strict=True):
        if physical == "INT96":
            sql, kind = f"({sql}.date || ' ' || {sql}.time)", reader.type("TIMESTAMP_NS")
        wanted = declared.get(name)
        if wanted and wanted.family == "text" and kind.id not in (*NESTED, "blob"):
            column = sized(reader, name, f"CAST({sql} AS VARCHAR)")
        else:
            column = _column(reader, name, sql, kind, wanted is not None)
        columns.append(converted(reader, column, wanted) if wanted else column)
    return columns


def _fields(reader: DuckDBPyConnection, file: Path) -> list[tuple[str, str]]:
    """Names and physical types from the schema, since DuckDB renames those that differ in case."""
    schema = reader.execute(
        f"SELECT name, type, num_children, precision FROM parquet_schema({path_sql(file)})"
    ).fetchall()
    fields, nested = [], 0
    for name, physical, children, precision in schema[1:]:
        if (precision or 0) > 38:
            raise Refusal(f"`{name}` has {precision} digits, and Fabric's decimal holds 38.")
        if nested:
            nested -= 1
        else:
            fields.append((name, physical))
        nested += children or 0
    return fields


def _column(reader: DuckDBPyConnection, name: str, sql: str, kind: Any, declared: bool) -> Column:
    if kind.id in NESTED:
        return sized(reader, name, f"CAST(to_json({sql}) AS VARCHAR)")._replace(note="as JSON")
    if kind.id == "blob":
        return sized(reader, name, sql, "varbinary")
    if kind.id == "uuid":
        return Column(name, GUID, f"upper(CAST({sql} AS VARCHAR))")
    if kind.id == "decimal":
        return Column(name, SqlType("decimal", *(size for _, size in kind.children)), sql)
    if kind.id not in TYPES:
        return sized(reader, name, f"CAST({sql} AS VARCHAR)")
    stored = TYPES[kind.id]
    value, as_text = f"CAST({sql} AS {stored.duckdb})", f"--type {name}=varchar"

    def refuse_any(condition: str, remedy: str) -> None:
        refuse_if(reader, name, sql, condition, f"does not fit Fabric's {stored}. {remedy}")

    if kind.id == "time with time zone":
        value = f"CAST(timezone('UTC', {sql}) AS TIME)"
    elif kind.id.endswith("_ns"):
        text = f"CAST({sql} AS VARCHAR)"  # A direct cast would round.
        value = rf"CAST(regexp_replace({text}, '(\.\d{{6}})\d+', '\1') AS {stored.duckdb})"
        if not declared:
            remedy = f"Cut it with --type {name}={stored.name}, or keep it with {as_text}"
            refuse_any(rf"regexp_matches({text}, '\.\d{{7}}')", remedy)
    if stored.family == "float":
        refuse_any(f"NOT isfinite({value})", f"Keep it with {as_text}")
    elif stored in (DATE, DATETIME2):
        in_range = f"isfinite({value}) AND year({value}) BETWEEN 1 AND 9999"
        refuse_any(f"NOT ({in_range})", f"Keep it with {as_text}")
    return Column(name, stored, value, "in UTC" if "zone" in kind.id or "tz" in kind.id else "")
