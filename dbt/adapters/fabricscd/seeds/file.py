"""Reads a seed file into names and rows of text.

dbt's own reader is bypassed: it drops leading zeros, reads `1,5` as 15, rewrites line breaks
inside cells, refuses long ones, and takes most of a large seed's time.
"""

import csv
from collections import Counter
from pathlib import Path
from typing import NamedTuple, TextIO

from dbt_common.exceptions import CompilationError

from dbt.adapters.fabricscd.relation import MAX_NAME_LENGTH

MAX_COLUMNS = 1024
MAX_CELL_CHARACTERS = 16 * 1024 * 1024
MAX_TITLE_LINES = 10
TITLE_ADVICE = "If the file starts with a title, remove it: the first line must name the columns"


class SeedFile(NamedTuple):
    name: str
    names: list[str]
    """Those of the columns."""
    rows: list[list[str]]
    lines: list[int]
    """The line on which each row ends."""
    header_stands_apart: bool
    """An empty line follows it, as one often follows a title."""
    gaps: list[int]
    """The lines of bare separators between rows, which may have been meant as rows of NULLs."""


def read(path: Path, delimiter: str) -> SeedFile:
    if len(delimiter) != 1:
        raise CompilationError(f'The "delimiter" of {path.name} must be a 1-character string.')
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    with path.open(encoding="utf-8-sig", newline="") as file:
        reader = csv.reader([])
        try:
            spaced = _is_spaced(file, delimiter)
            reader = csv.reader(file, delimiter=delimiter, skipinitialspace=spaced, strict=True)
            names = _names(next(filter(_has_text, reader), []), path)
            header_line = reader.line_num
            rows: list[list[str]] = []
            lines: list[int] = []
            bare: list[int] = []
            for row in reader:
                # With one column, an empty line between values is an empty cell.
                if _has_text(row) or len(names) == 1:
                    rows.append(row if len(row) == len(names) else _fitted(row, names, rows))
                    lines.append(reader.line_num)
                elif rows and len(row) > 1:
                    bare.append(reader.line_num)
        except UnicodeDecodeError:
            raise CompilationError(f"{path.name} is not UTF-8. Save it as CSV UTF-8.") from None
        except csv.Error as error:
            raise CompilationError(
                f"CSV syntax error in {path.name}, line {reader.line_num or 1}: {error}."
            ) from None
    while rows and not _has_text(rows[-1]):
        del rows[-1], lines[-1]
    apart = bool(rows) and (lines[0] > header_line + 1 or not _has_text(rows[0]))
    gaps = [line for line in bare if line < lines[-1]]
    return SeedFile(path.name, names, rows, lines, apart, gaps)


def _has_text(row: list[str]) -> bool:
    return any(map(str.strip, row))


def _is_spaced(file: TextIO, delimiter: str) -> bool:
    """Whether spaces follow the header's separators. If not, a cell's first spaces are its own."""
    headers = []
    for skip in (False, True):
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=skip)
        headers.append(next(filter(_has_text, reader), [])[1:])
        file.seek(0)
    return headers[0] != headers[1]


def _names(cells: list[str], path: Path) -> list[str]:
    names = [cell.strip() for cell in cells]
    while names and not names[-1]:
        names.pop()
    if not names:
        raise CompilationError(f"{path.name} is empty. Its first line must name the columns.")
    if len(names) > MAX_COLUMNS:
        raise csv.Error(f"{len(names)} columns, but a table holds at most {MAX_COLUMNS}")
    if len(names) == 1 and (other := next((c for c in ",;\t|" if c in names[0]), None)):
        raise csv.Error(
            f"the header is one name that holds {other!r}. Set the seed's `delimiter`. "
            + TITLE_ADVICE
        )
    for name, count in Counter(names).items():
        if not name or len(name) > MAX_NAME_LENGTH:
            raise csv.Error(
                f"column {names.index(name) + 1} needs a name of 1 to {MAX_NAME_LENGTH} "
                f"characters. {TITLE_ADVICE}"
            )
        if count > 1:
            raise csv.Error(f"{count} columns are named {name!r}")
    return names


def _fitted(row: list[str], names: list[str], earlier: list[list[str]]) -> list[str]:
    width = len(names)
    if _has_text(row[width:]):
        fault = f"{len(row)} cells, but the header names {width}"
        may_be_header = len(earlier) < MAX_TITLE_LINES
        raise csv.Error(f"{fault}. {TITLE_ADVICE}" if may_be_header else fault)
    return (row + [""] * width)[:width]
