"""A CSV file's header and cells, all as text. DuckDB's guesses would lose zeros and swap dates."""

import codecs
import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import duckdb

from dbt.adapters.fabricscd.csv_values.reading import Conventions
from dbt.adapters.fabricscd.embedded.datatypes import SqlType
from dbt.adapters.fabricscd.embedded.translate.values import quote
from fabricscd.load import csv_columns
from fabricscd.load.columns import MAX_VALUE_BYTES, Column, path_sql, require_names
from fabricscd.terminal import Refusal, counted

DELIMITERS = ",;\t|"
NULLS = ("", "NULL", "null", r"\N")
SAMPLED_LINES = 50


class CsvOptions(NamedTuple):
    delimiter: str | None
    encoding: str
    skip: int
    names: str | None
    nulls: tuple[str, ...]
    decimal: str | None
    dates: str | None


class Layout(NamedTuple):
    delimiter: str
    names: list[str]
    lines_above: int
    """Those before the first row, with the header's."""
    is_spaced: bool = False
    """Whether a space follows each delimiter, as the header shows."""


def read(
    reader: duckdb.DuckDBPyConnection,
    file: Path,
    scratch: Path,
    declared: Mapping[str, SqlType],
    options: CsvOptions,
) -> list[Column]:
    rows = scratch / "rows.csv"
    layout = _split(file, rows, options)
    require_names([name for name in layout.names if name], declared)
    try:
        _read_cells(reader, rows, layout, options.nulls)
    except duckdb.InvalidInputException as error:
        raise Refusal("A row has spaces before an opening quote, or is over 16 MB long.") from error
    conventions = Conventions(layout.delimiter, options.decimal, options.dates)
    columns = []
    for number, name in enumerate(layout.names):
        if name:
            columns.append(
                csv_columns.column(reader, name, f"c{number}", declared.get(name), conventions)
            )
        elif reader.execute(f"FROM file_rows WHERE c{number} <> '' LIMIT 1").fetchall():
            raise Refusal(
                f"Column {number + 1} has no name in line {layout.lines_above}. Name it, or "
                "pass over a title with --skip LINES."
            )
    return columns


def _split(file: Path, rows: Path, options: CsvOptions) -> Layout:
    """Read the header, and write what follows it to `rows` in UTF-8."""
    csv.field_size_limit(MAX_VALUE_BYTES)
    try:
        encoding = codecs.lookup(options.encoding).name
        with (
            file.open(
                encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline=""
            ) as text,
            rows.open("w", encoding="utf-8", newline="") as copy,
        ):
            start = list(itertools.islice(text, options.skip, options.skip + SAMPLED_LINES))
            layout = _layout(start, options)
            lines = itertools.chain(start[layout.lines_above - options.skip :], text)
            copy.writelines(_records(lines, layout))
    except csv.Error as error:
        raise Refusal(f"Its first lines are not CSV: {error}.") from None
    except LookupError:
        raise Refusal(f"There is no encoding `{options.encoding}`.") from None
    except UnicodeError:
        raise Refusal(
            f"It is not {options.encoding} text. Name its encoding, such as --encoding cp1252 "
            "(Excel on Windows) or --encoding utf-16."
        ) from None
    return layout


def _layout(lines: list[str], options: CsvOptions) -> Layout:
    if lines and "\0" in lines[0]:
        raise UnicodeError
    above = len(list(itertools.takewhile(lambda line: not line.strip(DELIMITERS + " \r\n"), lines)))
    delimiter = {r"\t": "\t", "tab": "\t"}.get(options.delimiter or "", options.delimiter)
    if excel_hint := re.fullmatch(r"sep=(.)\s*", "".join(lines[above : above + 1])):
        delimiter, above = delimiter or excel_hint[1], above + 1
    if not lines[above:]:
        raise Refusal("It is empty. Its first line must name the columns.")
    delimiter = delimiter or _delimiter(lines[above:])
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise Refusal(f"--delimiter must be one character or `tab`, not {delimiter!r}.")
    if options.names:
        return Layout(delimiter, _stripped(options.names.split(",")), options.skip + above)
    header = csv.reader(lines[above:], delimiter=delimiter, skipinitialspace=True)
    names = _stripped(next(header))
    if names[0].isdigit() or any(re.fullmatch(r"\d+([-./:]\d+)+([ T].*)?", n) for n in names):
        raise Refusal("Its first line holds values, not names. Name the columns with --names A,B.")
    is_spaced = lines[above].count(f"{delimiter} ") == lines[above].count(delimiter)
    return Layout(
        delimiter, names, options.skip + above + header.line_num, is_spaced and len(names) > 1
    )


def _stripped(names: list[str]) -> list[str]:
    return [name.strip() for name in names]


def _delimiter(lines: list[str]) -> str:
    """The one that splits the header or, of several, the one that splits the rows as well."""
    widths = {d: [len(row) for row in csv.reader(lines, delimiter=d) if row] for d in DELIMITERS}
    found = [each for each in DELIMITERS if widths[each][0] > 1]
    if len(found) > 1:
        found = [each for each in found if len(set(widths[each][: SAMPLED_LINES // 2])) == 1]
        if len(found) != 1:
            raise Refusal("Its header can be split in several ways. Choose one with --delimiter.")
    if not found and any(len(each) > 2 and min(each[-2:]) > 1 for each in widths.values()):
        raise Refusal(
            "Its first line has one cell, and later lines have more. Pass over a title with "
            "--skip LINES, or name the --delimiter."
        )
    return found[0] if found else ","


def _records(lines: Iterable[str], layout: Layout) -> Iterator[str]:
    """Each row after its line's number. All get one line ending, since DuckDB takes no mixture."""
    lines, again = itertools.tee(lines)
    rows = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    width, done = len(layout.names), 0
    try:
        for row in rows:
            line, record = layout.lines_above + done + 1, next(again)
            if rows.line_num > done + 1:
                record += "".join(itertools.islice(again, rows.line_num - done - 1))
            # In a file of one column, a blank line is a NULL.
            if len(row) == width or (width == 1 and not row):
                yield f"{line}{layout.delimiter}" + record.rstrip("\r\n") + "\n"
            elif any(row):
                raise Refusal(
                    f"Line {line:,} has {counted(len(row), 'cell')}, and "
                    f"the header names {width}. Check its quotes, --delimiter and --skip."
                )
            done = rows.line_num
    except csv.Error as error:
        raise Refusal(
            f"Line {layout.lines_above + done + 1:,} has a quote that does not end its cell "
            f'({error}). Within quotes, write one as "".'
        ) from None


def _read_cells(
    reader: duckdb.DuckDBPyConnection, rows: Path, layout: Layout, nulls: tuple[str, ...]
) -> None:
    aliases = [f"c{number}" for number in range(len(layout.names))]
    types = {"line": "BIGINT", **dict.fromkeys(aliases, "VARCHAR")}
    cells, nulls = aliases, (*NULLS, *nulls)
    if layout.is_spaced:
        cells = ["c0", *(f"regexp_replace({each}, '^ ', '') AS {each}" for each in aliases[1:])]
        nulls += tuple(f" {word}" for word in nulls)
    # A spreadsheet leaves rows of empty cells.
    has_cells = f"coalesce({', '.join(aliases)}) IS NOT NULL" if len(aliases) > 1 else "true"
    reader.execute(
        f"""
        CREATE TABLE file_rows AS SELECT line, {", ".join(cells)} FROM read_csv(
            {path_sql(rows)}, auto_detect = false, header = false, hive_partitioning = false,
            columns = {types}, delim = {quote(layout.delimiter)},
            quote = '"', escape = '"', new_line = '\\n', max_line_size = {MAX_VALUE_BYTES},
            nullstr = [{", ".join(map(quote, nulls))}], allow_quoted_nulls = false
        ) WHERE {has_cells}
        """
    )
