"""Columns and their T-SQL types."""

from dataclasses import dataclass
from typing import Any, ClassVar

from dbt.adapters.base.column import Column

from dbt.adapters.fabricscd.tsql import quote, text_literal

MAX = -1
"""The size that the catalog reports for varchar(max) and its kind."""

_STRINGS = ("char", "varchar", "nchar", "nvarchar")
_BINARIES = ("binary", "varbinary")
_WITH_FRACTION = ("datetime2", "datetimeoffset", "time")
_INTEGERS = ("tinyint", "smallint", "int", "integer", "bigint")
_DECIMALS = ("decimal", "numeric", "money", "smallmoney")
_FAMILIES = {
    "text": _STRINGS,
    "binary": _BINARIES,
    "integer": _INTEGERS,
    "decimal": _DECIMALS,
    "float": ("float", "real"),
    "datetime": ("datetime", "datetime2", "smalldatetime"),
}
_WIDEST_TYPES = {
    "bool": "bit",
    "bytearray": "varbinary",
    "bytes": "varbinary",
    "date": "date",
    "datetime": "datetime2",
    "Decimal": "decimal",
    "float": "float",
    "int": "bigint",
    "time": "time",
}


@dataclass
class FabricScdColumn(Column):
    is_nullable: bool = True
    collation_name: str | None = None
    is_identity: bool = False
    cluster_position: int = 0
    """The column's place in CLUSTER BY, from 1."""

    # Contracts go through this too. A bare `varchar` would hold one character, and Fabric refuses
    # a bare `datetime2` or `time`, and stores no `tinyint` or `money`.
    TYPE_LABELS: ClassVar[dict[str, str]] = {
        "STRING": "varchar(max)",
        "TEXT": "varchar(max)",
        "VARCHAR": "varchar(max)",
        "NVARCHAR": "varchar(max)",
        "VARBINARY": "varbinary(max)",
        "TIMESTAMP": "datetime2(6)",
        "DATETIME2": "datetime2(6)",
        "TIME": "time(6)",
        "INTEGER": "int",
        "BOOLEAN": "bit",
        "NCHAR": "char(1)",
        "TINYINT": "smallint",
        "MONEY": "decimal(19,4)",
        "SMALLMONEY": "decimal(10,4)",
    }

    @classmethod
    def from_catalog(
        cls,
        name: str,
        dtype: str,
        max_length: int | None,
        precision: int | None,
        scale: int | None,
        is_nullable: bool,
        collation_name: str | None,
        is_identity: bool = False,
        cluster_position: int | None = None,
    ) -> "FabricScdColumn":
        """A row of sys.columns or sp_describe_first_result_set, where lengths count bytes."""
        dtype = dtype.partition("(")[0]
        dtype = "nvarchar" if dtype == "sysname" else dtype
        size = MAX if max_length is None else int(max_length)
        if dtype in ("nchar", "nvarchar") and size != MAX:
            size //= 2
        traits = (bool(is_nullable), collation_name, bool(is_identity), int(cluster_position or 0))
        return cls(name, dtype, size, int(precision or 0), int(scale or 0), *traits)

    @classmethod
    def from_cursor(cls, name: str, python_type: type, *sizes: Any) -> "FabricScdColumn":
        """An entry of a cursor's description, as the widest type of its kind."""
        dtype = _WIDEST_TYPES.get(python_type.__name__, "nvarchar")
        if dtype == "decimal":
            return cls(name, dtype, None, *sizes[2:4])
        return cls(name, dtype)

    @classmethod
    def from_description(cls, name: str, raw_data_type: str) -> Column:
        return super().from_description(name, raw_data_type.lower().replace("(max)", f"({MAX})"))

    @property
    def quoted(self) -> str:
        return quote(self.column)

    @property
    def data_type(self) -> str:
        dtype = self.dtype.lower()
        if dtype in _STRINGS + _BINARIES:
            return f"{dtype}({'max' if self.char_size in (MAX, None) else self.char_size})"
        if dtype in _WITH_FRACTION:
            digits = (self.numeric_scale, self.char_size, 6)
            return f"{dtype}({next(count for count in digits if count is not None)})"
        if dtype in ("decimal", "numeric"):
            return self.numeric_type(dtype, self.numeric_precision, self.numeric_scale)
        return self.dtype

    @property
    def family(self) -> str:
        """The kind of value, regardless of size: what a contract compares."""
        dtype = self.dtype.lower()
        return next((name for name, members in _FAMILIES.items() if dtype in members), dtype)

    def is_stored_like(self, other: "FabricScdColumn") -> bool:
        traits = ("name", "data_type", "collation_name", "cluster_position")
        return all(getattr(self, trait) == getattr(other, trait) for trait in traits)

    def is_string(self) -> bool:
        return self.family == "text"

    def is_integer(self) -> bool:
        return self.family == "integer"

    def is_numeric(self) -> bool:
        return self.family == "decimal"

    def string_size(self) -> int:
        return MAX if self.is_string() and self.char_size is None else super().string_size()

    @classmethod
    def string_type(cls, size: int) -> str:
        return f"varchar({size if 0 < size <= 8000 else 'max'})"

    def can_expand_to(self, other_column: Column) -> bool:
        if not (self.is_string() and other_column.is_string()) or self.string_size() == MAX:
            return False
        return other_column.string_size() == MAX or other_column.string_size() > self.string_size()

    def literal(self, value: Any) -> str:
        return f"cast({text_literal(str(value))} as {self.data_type})"
