"""A seed: its columns with their types, and its rows as INSERT statements."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from dbt.adapters.events.logging import AdapterLogger
from dbt_common.exceptions import CompilationError

from dbt.adapters.fabricscd import seed_file, seed_spellings, seed_types
from dbt.adapters.fabricscd.column import FabricScdColumn
from dbt.adapters.fabricscd.seed_declared import DeclaredType
from dbt.adapters.fabricscd.seed_file import SeedFile
from dbt.adapters.fabricscd.seed_spellings import BadCell
from dbt.adapters.fabricscd.tsql import quote

if TYPE_CHECKING:
    import agate

logger = AdapterLogger("fabricscd")

_WESTERN_COLLATION = re.compile(r"latin1_general|sql_latin1_general_cp1_", re.IGNORECASE)
NULLS = ("", "null", "NULL")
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
        file = seed_file.read(path, config.get("delimiter") or ",")
        western = _WESTERN_COLLATION.match(collation)
        code_page = "utf-8" if utf8 else "cp1252" if western else "ascii"
        try:
            self.columns = list(_columns(file, path.name, config, code_page))
        except BadCell as error:
            raise CompilationError(f"{path.name}, {_place_of(error, file)} {error}.") from None
        if _may_have_title(file):
            logger.warning(
                f"{path.name}, line {file.lines[0]}, looks like a header. {seed_file.TITLE_ADVICE}."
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


def _values(rows: Sequence[list[str]], index: int) -> set[str]:
    """A column's distinct cells, without those that are NULL in any column."""
    return {cell for cell in {row[index] for row in rows} if cell.strip() not in NULLS}


def _without_nulls(values: set[str], declared: DeclaredType | None) -> set[str]:
    """Among text, `Null` is a surname. Anywhere else it is NULL, as dbt reads it."""
    others = {cell for cell in values if cell.strip().lower() != "null"}
    if len(others) == len(values):
        return values
    kind = declared.kind if declared else seed_types.infer(others, utf8=True).name
    return values if "char" in kind else others


def _columns(
    file: SeedFile, file_name: str, config: Mapping[str, Any], code_page: str
) -> Iterator[SeedColumn]:
    cells = {name: _values(file.rows, index) for index, name in enumerate(file.names)}
    declared = {
        name: DeclaredType.of(FabricScdColumn.translate_type(data_type))
        for name, data_type in (config.get("column_types") or {}).items()
        if data_type
    }
    cells = {name: _without_nulls(values, declared.get(name)) for name, values in cells.items()}
    if unknown := sorted(declared.keys() - cells.keys()):
        logger.warning(
            f"Column types specified for non-existent columns in seed {file_name} "
            f"are ignored: {', '.join(unknown)}"
        )
    order = (config.get("meta") or {}).get("date_order")
    if order is None:
        dated = [name for name in cells if name in declared and declared[name].holds_dates]
        order = seed_spellings.date_order([cell for name in dated for cell in cells[name]])
    elif order not in seed_spellings.DATE_ORDERS:
        raise CompilationError(f"The `date_order` of {file_name} must be dmy or mdy, not {order}.")

    for name, values in cells.items():
        try:
            if name in declared:
                kind = declared[name].fitted_to(values, code_page, order)
            else:
                kind = seed_types.infer(values, utf8=code_page == "utf-8")
        except BadCell as error:
            error.column = name
            raise
        if kind.warning:
            logger.warning(f"{file_name}, column `{name}`: {kind.warning}")
        sql_name = name if config.get("quote_columns") is False else quote(name)
        literals = {cell: kind.literal(cell) for cell in values}
        yield SeedColumn(name, sql_name, kind.name, literals, name in declared)


def _place_of(error: BadCell, file: SeedFile) -> str:
    shown = error.cell if len(error.cell) <= 40 else f"{error.cell[:40]}..."
    return next(
        f"line {line}, column `{name}`: `{shown}`"
        for line, row in zip(file.lines, file.rows, strict=True)
        for name, cell in zip(file.names, row, strict=True)
        if cell.strip() == error.cell and error.column in (name, None)
    )


def _may_have_title(file: SeedFile) -> bool:
    """A title with as many cells as the header would pass for it, and make every column text."""
    if not (file.header_stands_apart or any(" " in name for name in file.names)):
        return False
    rows = [row for row in file.rows[:100] if any(row)]

    def is_text(cells: set[str]) -> bool:
        return seed_types.infer(cells, utf8=True).name.startswith("varchar")

    if not rows or not all(is_text(_values(rows[:1], index)) for index in range(len(file.names))):
        return False
    below = (_values(rows[1:], index) for index in range(len(file.names)))
    return any(len(cells) > 1 and not is_text(cells) for cells in below)
