"""The command line. Each command imports what it needs only when it runs."""

import gc
from collections.abc import Callable
from functools import wraps
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from fabricscd.terminal import Refusal

FOLDER = click.Path(exists=True, file_okay=False)
DBT_OPTIONS = (
    click.option("--target", "-t", help="The profile's target to use."),
    click.option("--profile", help="The profile to use instead of the project's."),
    click.option("--project-dir", type=FOLDER, help="The folder with dbt_project.yml."),
    click.option("--profiles-dir", type=FOLDER, help="The folder with profiles.yml."),
    click.option("--vars", "variables", metavar="YAML", help="Variables, as for dbt."),
)
REPLACE_HISTORY = click.option(
    "--replace-history", is_flag=True, help="As --replace, even for a snapshot's history."
)


def in_a_project(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command dbt's options as a Project, and turn the errors of its input into one line."""

    @wraps(command)
    def run(**options: Any) -> None:
        # dbt makes so many objects that Python's default spends a tenth of the time on them.
        gc.set_threshold(200_000, 20, 20)
        from fabricscd.project import Project, refusing

        names = ("target", "profile", "project_dir", "profiles_dir", "variables")
        with refusing():
            command(Project(*map(options.pop, names)), **options)

    for option in reversed(DBT_OPTIONS):
        run = option(run)
    return run


def require_embedded_engine() -> None:
    if not (find_spec("duckdb") and find_spec("sqlglot")):
        raise Refusal('This needs the embedded engine. Run `pip install "dbt-fabricscd[local]"`.')


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.UsageError as error:
            raise Refusal(error.format_message()) from error  # One line, without the usage.


@click.group(
    cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="dbt-fabricscd")
def main() -> None:
    """A workbench for the snapshots of a dbt project, on Fabric or in a local file."""


# A statement may start with a comment, which looks like an option.
@main.command(context_settings={"ignore_unknown_options": True})
@click.argument("statement", required=False)
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    show_default=True,
)
@click.option(
    "--limit",
    type=click.IntRange(min=1),
    help="The most rows to print.  [default: 100 in a table, else all]",
)
@in_a_project
def sql(project: Any, statement: str | None, form: str, limit: int | None) -> None:
    """Run a STATEMENT, a script from standard input, or a prompt."""
    from fabricscd.sql import run

    run(project, statement, form, limit)


@main.command()
@click.argument("table")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Replace the table if it exists.")
@REPLACE_HISTORY
@click.option("--type", "types", multiple=True, metavar="COLUMN=TYPE", help="A column's type.")
@click.option("--delimiter", help="CSV: what separates cells.  [default: , ; | or tab, as found]")
@click.option("--encoding", default="utf-8", show_default=True, help="CSV: such as cp1252.")
@click.option("--skip", type=click.IntRange(min=0), default=0, help="CSV: lines above the header.")
@click.option("--names", metavar="A,B", help="CSV: the columns of a file without a header.")
@click.option(
    "--null", "nulls", multiple=True, metavar="TEXT", help="CSV: a further word for NULL."
)
@click.option("--decimal", type=click.Choice(["point", "comma"]), help="CSV: how 1,234 is meant.")
@click.option("--dates", type=click.Choice(["dmy", "mdy"]), help="CSV: how 01/02/2026 is meant.")
@in_a_project
def load(
    project: Any,
    table: str,
    file: Path,
    replace: bool,
    replace_history: bool,
    types: tuple[str, ...],
    **csv_options: Any,
) -> None:
    """Load a Parquet or CSV FILE into a TABLE of the embedded warehouse."""
    require_embedded_engine()
    from fabricscd.destination import Replace
    from fabricscd.load import run
    from fabricscd.load.csv_file import CsvOptions

    run(
        project, table, file, Replace.of(replace, replace_history), types, CsvOptions(**csv_options)
    )


@main.command()
@click.option("--from", "origin", required=True, metavar="TARGET", help="The target to read.")
@click.option(
    "--select",
    "-s",
    "selection",
    required=True,
    multiple=True,
    help="Snapshots and sources, in dbt's syntax. +name is a snapshot with its sources.",
)
@click.option(
    "--sample",
    "percent",
    type=click.FloatRange(0.001, 100),
    metavar="PERCENT",
    help="Copy this share of the keys, each with all its rows.",
)
@click.option(
    "--key", "keys", multiple=True, metavar="SOURCE.TABLE=A,B", help="A source's key, for --sample."
)
@click.option("--replace", is_flag=True, help="Replace the tables of sources that exist.")
@REPLACE_HISTORY
@in_a_project
def pull(project: Any, replace: bool, replace_history: bool, **options: Any) -> None:
    """Copy snapshots and sources into the embedded warehouse."""
    require_embedded_engine()
    from fabricscd.destination import Replace
    from fabricscd.pull import run

    run(project, replace=Replace.of(replace, replace_history), **options)


@main.command()
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, writable=True, path_type=Path),
    help="The file to write.  [default: report.html, or for JSON the standard output]",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["html", "json"], case_sensitive=False),
    default="html",
    show_default=True,
)
@click.option("--source", is_flag=True, help="Compare each history with its source too.")
@click.option("--strict", is_flag=True, help="End with status 1 unless every snapshot is sound.")
@click.option("--snapshot", "names", multiple=True, metavar="NAME", help="Only this snapshot.")
@click.option(
    "--key",
    multiple=True,
    metavar="VALUE",
    help="Draw this key's versions. Repeat it for each part of the key.",
)
@click.option(
    "--days", type=click.IntRange(1, 3660), default=60, show_default=True, help="Days per chart."
)
@in_a_project
def report(project: Any, **options: Any) -> None:
    """Give each snapshot's verdict and changes, or one key's versions."""
    from fabricscd.report import run

    run(project, **options)
