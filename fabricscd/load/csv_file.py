"""A CSV file's cells as a table of text. DuckDB's guesses would lose zeros and swap dates."""

import codecs
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import duckdb

from dbt.adapters.fabricscd.csv_parser.file import MAX_CELL_SIZE, CsvFile
from dbt.adapters.fabricscd.csv_parser.reading import Conventions
from dbt.adapters.fabricscd.embedded.datatypes import SqlType
from dbt.adapters.fabricscd.embedded.translate.values import quote
from fabricscd.load.columns import Column, path_sql
from fabricscd.load.csv_columns import typed
from fabricscd.terminal import Refusal, counted

A_VALUE = re.compile(r"\d+([-./:]\d+)+([ T].*)?")
NULLS = ("", "NULL", "null", r"\N")
TITLE = "Pass over a title with --skip LINES, or name the --delimiter."


class CsvOptions(NamedTuple):
    delimiter: str | None
    encoding: str
    skip: int
    names: str | None
    nulls: tuple[str, ...]
    decimal: str | None
    dates: str | None


def read(
    reader: duckdb.DuckDBPyConnection,
    path: Path,
    scratch: Path,
    declared: Mapping[str, SqlType],
    options: CsvOptions,
) -> list[Column]:
    file = _split(path, scratch / "rows.csv", options)
    try:
        _read_cells(reader, scratch / "rows.csv", file, options.nulls)
    except duckdb.InvalidInputException as error:
        raise Refusal("A row has spaces before an opening quote, or is over 16 MB long.") from error
    conventions = Conventions(file.delimiter, options.decimal, options.dates)
    aliases = {name: f"c{number}" for number, name in enumerate(file.names) if name}
    return [typed(reader, name, aliases[name], declared.get(name), conventions) for name in aliases]


def _split(path: Path, rows: Path, options: CsvOptions) -> CsvFile:
    """Read the header, and write what follows it to `rows` in UTF-8."""
    delimiter = "\t" if options.delimiter in (r"\t", "tab") else options.delimiter
    names = options.names.split(",") if options.names else []
    try:
        encoding = codecs.lookup(options.encoding).name
        encoding = "utf-8-sig" if encoding == "utf-8" else encoding
        with path.open(encoding=encoding, newline="") as text, rows.open("wb") as copy:
            file = CsvFile(text, delimiter, TITLE, names, options.skip)
            if not names and (file.names[0].isdigit() or any(map(A_VALUE.fullmatch, file.names))):
                raise Refusal("Its first line holds values. Name the columns with --names A,B.")
            copy.writelines(_records(file))
    except LookupError:
        raise Refusal(f"There is no encoding `{options.encoding}`.") from None
    except UnicodeError:
        raise Refusal(
            f"It is not {options.encoding} text. Name its encoding, such as --encoding cp1252 "
            "(Excel on Windows) or --encoding utf-16."
        ) from None
    return file


def _records(file: CsvFile) -> Iterator[bytes]:
    """Each row after its line's number, and as it is written, since `""` is no NULL."""
    width = len(file.names)
    for line, row, text in file.rows():
        # In a file of one column, a blank line is a NULL.
        if len(row) == width or (width == 1 and not row):
            # DuckDB takes no mixture of line endings.
            yield f"{line}{file.delimiter}{text}".rstrip("\r\n").encode() + b"\n"
        elif "".join(row).strip():
            raise Refusal(f"Line {line:,} has {counted(len(row), 'cell')}, and the header {width}.")


def _read_cells(
    reader: duckdb.DuckDBPyConnection, rows: Path, file: CsvFile, nulls: tuple[str, ...]
) -> None:
    aliases = [f"c{number}" for number in range(len(file.names))]
    types = {"line": "BIGINT", **dict.fromkeys(aliases, "VARCHAR")}
    cells, nulls = aliases, (*NULLS, *nulls)
    if file.is_spaced:
        cells = ["c0", *(f"regexp_replace({each}, '^ ', '') AS {each}" for each in aliases[1:])]
        nulls += tuple(f" {word}" for word in nulls)
    # A spreadsheet leaves rows of empty cells.
    has_cells = f"coalesce({', '.join(aliases)}) IS NOT NULL" if len(aliases) > 1 else "true"
    reader.execute(
        f"""
        CREATE TABLE file_rows AS SELECT line, {", ".join(cells)} FROM read_csv(
            {path_sql(rows)}, auto_detect = false, header = false, hive_partitioning = false,
            columns = {types}, delim = {quote(file.delimiter)},
            quote = '"', escape = '"', new_line = '\\n', max_line_size = {MAX_CELL_SIZE},
            nullstr = [{", ".join(map(quote, nulls))}], allow_quoted_nulls = false
        ) WHERE {has_cells}
        """
    )
