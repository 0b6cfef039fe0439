"""A seed's columns of text.

dbt's own reader is bypassed: it drops leading zeros, reads `1,5` as 15, rewrites line breaks
inside cells, refuses long ones, and takes most of a large seed's time.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import zip_longest
from pathlib import Path

from dbt.adapters.events.logging import AdapterLogger

from dbt.adapters.fabricscd import csv_parser
from dbt.adapters.fabricscd.csv_parser.file import DELIMITERS, BadFile, CsvFile
from dbt.adapters.fabricscd.csv_parser.reading import BadCell, Conventions

logger = AdapterLogger("fabricscd")

NULLS = ("", "null", "NULL")
TITLE = "If the file starts with a title, remove it: the first line must name the columns."
ONLY_SEPARATORS = "holds only separators, so it is no row. For NULLs, write `null` in one cell."


class SeedFile:
    def __init__(self, path: Path, delimiter: str) -> None:
        self.name = path.name
        with path.open(encoding="utf-8-sig", newline="") as text:
            file = CsvFile(text, delimiter, TITLE)
            if len(file.names) == 1 and (
                others := set(DELIMITERS) & set(file.names[0]) - {delimiter}
            ):
                fault = f"CSV syntax error: its header is one name that holds {min(others)!r}."
                raise BadFile(f"{fault} Set the seed's `delimiter`. {TITLE}")
            found = {line: row for line, row, _ in file.rows()}
        filled = [line for line, row in found.items() if "".join(row).strip()]
        empty = [line for line in found.keys() - filled if filled and line < filled[-1]]
        # With one column, an empty line between values is an empty cell.
        self.lines = sorted(filled + empty) if len(file.names) == 1 else filled
        columns = zip_longest(file.names, *map(found.__getitem__, self.lines), fillvalue="")
        self.columns = {name: cells for name, *cells in columns if name}

        if gaps := [line for line in empty if line > filled[0] and len(found[line]) > 1]:
            self.warn(f"line {min(gaps)}, {ONLY_SEPARATORS}")
        is_odd = file.header_end + 1 in empty or " " in "".join(file.names)
        if is_odd and filled and self._starts_with_names(self.lines.index(filled[0])):
            self.warn(f"line {filled[0]}, looks like a header. {TITLE}")

    def _starts_with_names(self, first: int) -> bool:
        """A title as wide as the header would pass for it, and make every column text."""
        tops = [distinct(cells[first : first + 1]) for cells in self.columns.values()]
        rests = [distinct(cells[first + 1 : 100]) for cells in self.columns.values()]
        return all(map(_is_text, tops)) and any(len(r) > 1 and not _is_text(r) for r in rests)

    def warn(self, message: str) -> None:
        logger.warning(f"{self.name}, {message}")

    @contextmanager
    def naming_the_cell(self, names: list[str]) -> Iterator[None]:
        try:
            yield
        except BadCell as error:
            line, name = min(
                (line, name)
                for name in names
                for line, cell in zip(self.lines, self.columns[name], strict=True)
                if cell.strip() == error.cell.strip()
            )
            raise BadFile(f"Line {line:,}, column `{name}`: {error}.") from None


def distinct(cells: Iterable[str]) -> list[str]:
    """Without the cells that are NULL in any column."""
    return [cell for cell in dict.fromkeys(cells) if cell.strip() not in NULLS]


def _is_text(cells: list[str]) -> bool:
    return csv_parser.infer([cell.strip() for cell in cells], Conventions()).kind == "text"
