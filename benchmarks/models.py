"""Times models, tests and seeds through the dbt command line, beside dbt-fabric.

    python -m benchmarks.models --peer /path/to/dbt-fabric-venv/bin/dbt

The server is the one that the functional suite's `--target server` uses. The two adapters take
turns, so that other load on the machine meets both.
"""

import argparse
import json
import statistics
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Measure, Runner, add_peer_options, server_runners
from benchmarks.workload import numbers


class Case(NamedTuple):
    name: str
    command: str
    """What is timed, after a first `dbt build`. It selects `files`."""
    files: dict[str, str]


def seed(rows: int) -> str:
    lines = (
        f"{n},name {n},{n % 977}.25,2026-01-{n % 28 + 1:02},{'true' if n % 3 else 'false'}\n"
        for n in range(rows)
    )
    return "id,name,amount,day,active\n" + "".join(lines)


def models(name: str, count: int, config: str, rows: int = 100) -> dict[str, str]:
    query = f"select n as id, cast('some text' as varchar(40)) as name from ({numbers(rows)}) as s"
    text = f"{{{{ config({config}) }}}}\n{query}"
    return {f"models/{name}/{name}{index}.sql": text for index in range(count)}


def cases() -> Iterator[Case]:
    table = "materialized='table'"
    increment = "materialized='incremental', incremental_strategy='delete+insert', unique_key='id'"
    tables = models("tables", 20, table)
    tested = [
        {"name": f"tables{n}", "columns": [{"name": "id", "data_tests": ["unique", "not_null"]}]}
        for n in range(10)
    ]
    tests = {**tables, "models/tests.yml": json.dumps({"models": tested})}
    seeds = {f"seeds/small/small{n}.csv": seed(100) for n in range(20)}
    yield Case("seed of 100,000 rows", "seed -s large", {"seeds/large.csv": seed(100_000)})
    yield Case("20 seeds of 100 rows", "seed -s small", seeds)
    yield Case("20 views", "run -s views", models("views", 20, "materialized='view'"))
    yield Case("20 tables of 100 rows", "run -s tables", tables)
    yield Case("20 increments of 100 rows", "run -s incs", models("incs", 20, increment))
    yield Case("20 data tests", "test", tests)
    yield Case("docs for 20 tables", "docs generate -s tables", tables)
    yield Case("table of 1,000,000 rows", "run -s big", models("big", 1, table, 10**6))
    yield Case("increment of 1,000,000 rows", "run -s bulk", models("bulk", 1, increment, 10**6))


@contextmanager
def built(files: dict[str, str], runner: Runner, cleaner: Runner) -> Iterator[Path]:
    """A project that `runner` has built in a schema of its own, which `cleaner` drops."""
    schema = f"bench_{uuid.uuid4().hex[:8]}"
    with tempfile.TemporaryDirectory() as root:
        folder, empty = Path(root, "project"), Path(root, "empty")
        runner.write(files, folder, schema)
        cleaner.write({}, empty, schema)
        try:
            runner.dbt(folder, "build --exclude resource_type:test")
            yield folder
        finally:
            cleaner.dbt(empty, "run-operation drop_target_schema")


def row(name: str, sides: list[Sequence[Measure]]) -> str:
    cells = [
        " / ".join(f"{statistics.median(getattr(m, field) for m in side):{form}}" for side in sides)
        for field, form in (
            ("command_seconds", ".1f"),
            ("run_seconds", ".1f"),
            ("round_trips", ".0f"),
        )
    ]
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_peer_options(parser)
    parser.add_argument("--only", default="", help="run the cases whose name holds this text")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    runners = server_runners(options)
    chosen = [case for case in cases() if options.only in case.name]
    files = {name: text for case in chosen for name, text in case.files.items()}
    print("| Case | Whole command, s | After parsing, s | Round trips |\n|---|---|---|---|")
    with ExitStack() as stack:
        projects = [(each, stack.enter_context(built(files, each, runners[0]))) for each in runners]
        for case in chosen:
            turns = [
                [runner.measure(folder, case.command) for runner, folder in projects]
                for _ in range(options.repeats)
            ]
            print(row(case.name, list(zip(*turns, strict=True))), flush=True)


if __name__ == "__main__":
    main()
