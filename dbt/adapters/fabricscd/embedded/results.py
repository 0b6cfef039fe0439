"""What a statement sends to the client, in the Python types that pyodbc uses."""

import datetime as dt
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from .catalog import Column
from .datatypes import SqlType
from .translate.temporal import to_python

Row = tuple[Any, ...]
PYTHON_TYPES: dict[str, type] = {
    **{"text": str, "guid": str, "binary": bytearray, "bit": bool, "integer": int},
    **{"money": Decimal, "decimal": Decimal, "float": float, "temporal": dt.datetime},
    **{"date": dt.date, "time": dt.time},
}


@dataclass
class Result:
    """A result set or, without columns, the number of rows that a statement changed."""

    count: int
    columns: list[Column] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)

    @property
    def description(self) -> list[Row] | None:
        return [_described(column) for column in self.columns] or None


def _described(column: Column) -> Row:
    sql_type = column.type
    python_type = PYTHON_TYPES.get(sql_type.name) or PYTHON_TYPES[sql_type.family]
    size = max(sql_type.size, 0) if sql_type.family in ("text", "binary") else sql_type.precision
    return column.name, python_type, None, size, size, sql_type.scale, column.nullable


def _held_as_ticks(sql_type: SqlType) -> bool:
    return sql_type.family == "temporal" and sql_type.duckdb in ("BIGINT", "HUGEINT")


def result_set(columns: list[Column], rows: list[Row]) -> Result:
    """From rows as DuckDB returns them."""
    as_ticks = {index: c.type for index, c in enumerate(columns) if _held_as_ticks(c.type)}
    if as_ticks:
        rows = [
            tuple(
                to_python(cell, as_ticks[index]) if index in as_ticks and cell is not None else cell
                for index, cell in enumerate(row)
            )
            for row in rows
        ]
    return Result(len(rows), columns, rows)
