"""A seed: its columns with their types, and its rows as INSERT statements."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dbt_common.exceptions import CompilationError

from dbt.adapters.fabricscd.column import FabricScdColumn
from dbt.adapters.fabricscd.csv_parser import times
from dbt.adapters.fabricscd.csv_parser.file import BadFile
from dbt.adapters.fabricscd.csv_parser.reading import Conventions
from dbt.adapters.fabricscd.seeds.declared import DATES, DeclaredType
from dbt.adapters.fabricscd.seeds.file import SeedFile, distinct, logger
from dbt.adapters.fabricscd.seeds.inferred import SeedType, infer
from dbt.adapters.fabricscd.tsql import quote

Stored = Sequence[FabricScdColumn]
CONVENTIONS = {"decimal_mark": ("point", "comma"), "date_order": ("dmy", "mdy")}
# Values go as literals, so the limit of 2,100 parameters does not apply.
ROWS_PER_INSERT = 1000
CELLS_PER_INSERT = 20_000
CHARACTERS_PER_INSERT = 1_000_000


class SeedColumn(NamedTuple):
    name: str
    sql_name: str
    data_type: str
    literals: list[str]
    """The SQL for each row."""


class Seed:
    def __init__(
        self, path: Path, config: Mapping[str, Any], code_page: str, stored: Stored, empty: bool
    ) -> None:
        """`code_page` is the encoding that the server's varchar is known to hold."""
        try:
            self._file = SeedFile(path, config.get("delimiter") or ",")
            self.columns = list(_columns(self._file, config, code_page, stored))
        except UnicodeError:
            raise CompilationError(f"{path.name} is not UTF-8. Save it as CSV UTF-8.") from None
        except (BadFile, csv.Error) as error:
            raise CompilationError(f"Cannot load {path.name}. {error}") from None
        self.row_count = 0 if empty else len(self._file.lines)

    def inserts(self, table: str, option: str = "") -> Iterator[str]:
        head = f"insert into {table} ({', '.join(c.sql_name for c in self.columns)}) values\n"
        limit = min(ROWS_PER_INSERT, CELLS_PER_INSERT // len(self.columns))
        rows = zip(*(column.literals[: self.row_count] for column in self.columns), strict=True)
        lines, size = [], 0
        for number, row in enumerate(rows, 1):
            lines.append(f"({', '.join(row)})")
            size += len(lines[-1])
            if len(lines) == limit or size > CHARACTERS_PER_INSERT or number == self.row_count:
                yield head + ",\n".join(lines) + f"\n{option}".rstrip() + ";"
                lines, size = [], 0

    def matches(self, stored: Stored) -> bool:
        return list(map(_spelled, self.columns)) == list(map(_spelled, stored))

    def as_table(self) -> Any:
        """An agate table of the cells as text, for `dbt seed --show`."""
        import agate

        names, columns = tuple(self._file.columns), self._file.columns.values()
        rows = [agate.Row(row, names) for row in zip(*columns, strict=True)][: self.row_count]
        return agate.Table(rows, names, [agate.Text()] * len(names), _is_fork=True)


def _spelled(column: SeedColumn | FabricScdColumn) -> tuple[str, str]:
    return column.name, column.data_type.lower().replace(" ", "").replace("numeric", "decimal")


def _conventions(config: Mapping[str, Any]) -> Conventions:
    given = {name: (config.get("meta") or {}).get(name) for name in CONVENTIONS}
    for name, value in given.items():
        if value not in (None, *CONVENTIONS[name]):
            raise BadFile(f"Its `{name}` must be {' or '.join(CONVENTIONS[name])}, not {value}.")
    return Conventions(config.get("delimiter") or ",", **given)


def _columns(
    file: SeedFile, config: Mapping[str, Any], code_page: str, stored: Stored
) -> Iterator[SeedColumn]:
    conventions = _conventions(config)
    columns = {name: distinct(cells) for name, cells in file.columns.items()}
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
        with file.naming_the_cell(dated):
            order = times.date_order([cell.strip() for name in dated for cell in columns[name]])
        conventions = conventions._replace(date_order=order)

    so_far = {column.name: DeclaredType.of(column.data_type) for column in stored}

    def typed(name: str, cells: list[str]) -> SeedType:
        if name in declared:
            return declared[name].fitted_to(cells, conventions, code_page)
        kind = infer(cells, conventions, utf8=code_page == "utf-8")
        if name in so_far and so_far[name].text != kind.name:
            return so_far[name].if_exact(cells, conventions, code_page) or kind
        return kind

    for name, cells in columns.items():
        # Among text, `Null` is a surname. Anywhere else it is NULL, as dbt reads it.
        values = [cell for cell in cells if cell.strip().lower() != "null"]
        with file.naming_the_cell([name]):
            kind = typed(name, values)
            if len(values) < len(cells) and "char" in kind.name.lower():
                values, kind = cells, typed(name, cells)
        if kind.warning:
            file.warn(f"column `{name}`: {kind.warning}")
        sql_name = name if config.get("quote_columns") is False else quote(name)
        literal = dict(zip(values, kind.literals, strict=True)).get
        literals = [literal(cell, "null") for cell in file.columns[name]]
        yield SeedColumn(name, sql_name, kind.name, literals)
