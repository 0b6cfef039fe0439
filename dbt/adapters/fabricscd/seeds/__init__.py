"""A seed: its columns with their types, and its rows as INSERT statements."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from dbt.adapters.events.logging import AdapterLogger
from dbt_common.exceptions import CompilationError

from dbt.adapters.fabricscd import csv_values
from dbt.adapters.fabricscd.column import FabricScdColumn
from dbt.adapters.fabricscd.csv_values import times
from dbt.adapters.fabricscd.csv_values.reading import BadCell, Conventions
from dbt.adapters.fabricscd.seeds.declared import DATES, DeclaredType
from dbt.adapters.fabricscd.seeds.file import TITLE_ADVICE, SeedFile, read
from dbt.adapters.fabricscd.seeds.inferred import infer
from dbt.adapters.fabricscd.tsql import quote

if TYPE_CHECKING:
    import agate

logger = AdapterLogger("fabricscd")

_WESTERN_COLLATION = re.compile(r"latin1_general|sql_latin1_general_cp1_", re.IGNORECASE)
NULLS = ("", "null", "NULL")
CONVENTIONS = {"decimal_mark": ("point", "comma"), "date_order": ("dmy", "mdy")}
# Values go as literals, so the limit of 2,100 parameters does not apply.
ROWS_PER_INSERT = 1000
CELLS_PER_INSERT = 20_000
CHARACTERS_PER_INSERT = 1_000_000


class SeedColumn(NamedTuple):
    name: str
    sql_name: str
    data_type: str
    literals: Mapping[str, str]
    """The SQL for each distinct cell that is not NULL."""
    is_declared: bool

    def fits(self, stored: FabricScdColumn) -> bool:
        """Text of no declared type may stay in a longer column, so that most edits are a reload."""
        if _spelled(self.data_type) == _spelled(stored.data_type):
            return True
        if self.is_declared or not self.data_type.startswith(f"{stored.dtype}("):
            return False
        return FabricScdColumn.from_description(self.name, self.data_type).can_expand_to(stored)


class Seed:
    def __init__(
        self, path: Path, config: Mapping[str, Any], utf8: bool, empty: bool, collation: str = ""
    ) -> None:
        """`utf8` says that every varchar holds any script, as on Fabric. Else `collation` tells."""
        conventions = _conventions(config, path.name)
        file = read(path, conventions.delimiter)
        western = _WESTERN_COLLATION.match(collation)
        code_page = "utf-8" if utf8 else "cp1252" if western else "ascii"
        self.columns = list(_columns(file, config, conventions, code_page))
        if _may_have_title(file):
            logger.warning(
                f"{path.name}, line {file.lines[0]}, looks like a header. {TITLE_ADVICE}."
            )
        if file.gaps:
            logger.warning(
                f"{path.name}, line {file.gaps[0]}, holds only separators, so it is no row. "
                "For a row of NULLs, write `null` in one of its cells."
            )
        self._rows = [] if empty else file.rows
        self.row_count = len(self._rows)

    def inserts(self, table: str, option: str = "") -> Iterator[str]:
        head = f"insert into {table} ({', '.join(c.sql_name for c in self.columns)}) values\n"
        lookups = [column.literals.get for column in self.columns]
        limit = min(ROWS_PER_INSERT, CELLS_PER_INSERT // len(self.columns))
        lines: list[str] = []
        size = 0
        for number, row in enumerate(self._rows, 1):
            cells = [literal(cell, "null") for literal, cell in zip(lookups, row, strict=True)]
            lines.append(f"({', '.join(cells)})")
            size += len(lines[-1])
            if len(lines) == limit or size > CHARACTERS_PER_INSERT or number == self.row_count:
                yield head + ",\n".join(lines) + f"\n{option}".rstrip() + ";"
                lines, size = [], 0

    def matches(self, stored: Sequence[FabricScdColumn]) -> bool:
        names = [column.name for column in self.columns]
        return names == [column.name for column in stored] and all(
            map(SeedColumn.fits, self.columns, stored)
        )

    def as_table(self) -> "agate.Table":
        """The cells as text, for `dbt seed --show`."""
        import agate

        names = tuple(column.name for column in self.columns)
        rows = [agate.Row(row, names) for row in self._rows]
        return agate.Table(rows, names, [agate.Text()] * len(names), _is_fork=True)


def _spelled(data_type: str) -> str:
    return data_type.lower().replace(" ", "").replace("numeric", "decimal")


def _conventions(config: Mapping[str, Any], file_name: str) -> Conventions:
    given = {name: (config.get("meta") or {}).get(name) for name in CONVENTIONS}
    for name, value in given.items():
        if value not in (None, *CONVENTIONS[name]):
            choices = " or ".join(CONVENTIONS[name])
            raise CompilationError(f"The `{name}` of {file_name} must be {choices}, not {value}.")
    return Conventions(config.get("delimiter") or ",", **given)


def _cells(rows: Sequence[list[str]], index: int) -> list[str]:
    """A column's distinct cells, without those that are NULL in any column."""
    return [
        cell for cell in dict.fromkeys([row[index] for row in rows]) if cell.strip() not in NULLS
    ]


def _columns(
    file: SeedFile, config: Mapping[str, Any], conventions: Conventions, code_page: str
) -> Iterator[SeedColumn]:
    columns = {name: _cells(file.rows, index) for index, name in enumerate(file.names)}
    declared = {
        name: DeclaredType.of(FabricScdColumn.translate_type(data_type))
        for name, data_type in (config.get("column_types") or {}).items()
        if data_type
    }
    if unknown := sorted(declared.keys() - columns.keys()):
        logger.warning(
            f"Column types specified for non-existent columns in seed {file.name} "
            f"are ignored: {', '.join(unknown)}"
        )
    dated = [name for name in columns if name in declared and declared[name].kind in DATES]
    if not conventions.date_order:
        with _naming_the_cell(file, dated):
            order = times.date_order([cell.strip() for name in dated for cell in columns[name]])
        conventions = conventions._replace(date_order=order)

    for name, cells in columns.items():
        typed = partial(infer, utf8=code_page == "utf-8")
        if name in declared:
            typed = partial(declared[name].fitted_to, code_page=code_page)
        # Among text, `Null` is a surname. Anywhere else it is NULL, as dbt reads it.
        values = [cell for cell in cells if cell.strip().lower() != "null"]
        with _naming_the_cell(file, [name]):
            kind = typed(values, conventions)
            if len(values) < len(cells) and "char" in kind.name.lower():
                values, kind = cells, typed(cells, conventions)
        if kind.warning:
            logger.warning(f"{file.name}, column `{name}`: {kind.warning}")
        sql_name = name if config.get("quote_columns") is False else quote(name)
        literals = dict(zip(values, kind.literals, strict=True))
        yield SeedColumn(name, sql_name, kind.name, literals, name in declared)


@contextmanager
def _naming_the_cell(file: SeedFile, columns: list[str]) -> Iterator[None]:
    try:
        yield
    except BadCell as error:
        line, column = next(
            (line, name)
            for line, row in zip(file.lines, file.rows, strict=True)
            for name, cell in zip(file.names, row, strict=True)
            if name in columns and cell.strip() == error.cell.strip()
        )
        raise CompilationError(f"{file.name}, line {line}, column `{column}`: {error}.") from None


def _may_have_title(file: SeedFile) -> bool:
    """A title with as many cells as the header would pass for it, and make every column text."""
    if not (file.header_stands_apart or any(" " in name for name in file.names)):
        return False
    rows = [[cell.strip() for cell in row] for row in file.rows[:100] if any(row)]

    def is_text(cells: list[str]) -> bool:
        return csv_values.infer(cells, Conventions()).kind == "text"

    if not rows or not all(is_text(_cells(rows[:1], index)) for index in range(len(file.names))):
        return False
    below = (_cells(rows[1:], index) for index in range(len(file.names)))
    return any(len(cells) > 1 and not is_text(cells) for cells in below)
