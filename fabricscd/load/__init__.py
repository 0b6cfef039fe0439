"""`fabricscd load`: a DuckDB of its own reads the file, and streams it into the warehouse."""

import csv
from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import duckdb

from dbt.adapters.fabricscd.csv_parser.file import BadFile
from dbt.adapters.fabricscd.embedded.catalog import Name
from dbt.adapters.fabricscd.embedded.datatypes import SqlType
from dbt.adapters.fabricscd.embedded.syntax.batches import parse_name
from dbt.adapters.fabricscd.embedded.transfer import insert_stream
from fabricscd import printing
from fabricscd.destination import Replace, require_embedded, writing
from fabricscd.load import csv_file, parquet_file
from fabricscd.load.columns import Column, declared_types
from fabricscd.progress import progress
from fabricscd.project import Project
from fabricscd.terminal import Refusal, counted, printable


def _table_name(project: Project, text: str) -> Name:
    name = Name.of(parse_name(text))
    if not name or not name.name or name.temporary:
        raise Refusal(f"`{text}` is not a table's name. Write it as schema.table or [my table].")
    home = project.credentials
    return Name(name.database or home.database, name.schema or home.schema, name.name)


def _columns(
    reader: duckdb.DuckDBPyConnection,
    file: Path,
    scratch: Path,
    declared: Mapping[str, SqlType],
    options: csv_file.CsvOptions,
) -> list[Column]:
    """Make the file's rows the reader's `file_rows`, and say how to store them."""
    if not file.is_file():
        raise Refusal(f"{file} is not a regular file. Save its content to one first.")
    with file.open("rb") as opened:
        start = opened.read(4)
    try:
        if start == b"PAR1" or file.suffix.lower() == ".parquet":
            return parquet_file.read(reader, file, declared)
        if start.startswith((b"PK\3\4", b"\x1f\x8b", b"\xd0\xcf")):
            raise Refusal("It is a workbook or an archive. Save or unpack it as CSV.")
        return csv_file.read(reader, file, scratch, declared, options)
    except (Refusal, BadFile, csv.Error, duckdb.Error) as error:
        reason = str(error).partition("\n")[0]
        raise Refusal(f"Cannot load {file.name}. {reason}") from error


def run(
    project: Project,
    table: str,
    file: Path,
    replace: Replace,
    types: Sequence[str],
    options: csv_file.CsvOptions,
) -> None:
    require_embedded(project)
    name, declared = _table_name(project, table), declared_types(types)
    with (
        writing(project, replace) as destination,
        TemporaryDirectory(prefix="fabricscd") as scratch,
        closing(duckdb.connect(config={"temp_directory": scratch})) as reader,
        progress() as shown,
    ):
        destination.require_room(name)
        shown.add_task(printable(f"Loading {file.name}"), total=None)
        reader.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")
        columns = _columns(reader, file, Path(scratch), declared, options)
        names = [column.name for column in columns]
        for unknown in declared.keys() - set(names):
            raise Refusal(f"--type names `{unknown}`, but the columns are {', '.join(names)}.")
        destination.create(name, {column.name: str(column.type) for column in columns})
        values = ", ".join(f"{column.sql} AS v{n}" for n, column in enumerate(columns))
        rows = reader.sql(f"SELECT {values} FROM file_rows").__arrow_c_stream__()
        count = insert_stream(destination.connection, name, rows)
    click.echo(printable(f"Loaded {counted(count, 'row')} into {name.schema}.{name.name}."))
    printing.table(("column", "type", "note"), [(c.name, str(c.type), c.note) for c in columns])
