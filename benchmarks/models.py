"""Times models, tests and seeds through the dbt command line, beside dbt-fabric.

    python -m benchmarks.models --peer /path/to/dbt-fabric-venv/bin/dbt

The server is the one that the functional suite's `--target server` uses. The two adapters take
turns, so that other load on the machine meets both.
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Measure, Runner, add_peer_options, server_runners
from benchmarks.workload import numbers


class Case(NamedTuple):
    name: str
    files: dict[str, str]
    command: str
    """What is timed, after a first `dbt build`."""


def seed(rows: int) -> str:
    lines = (
        f"{n},name {n},{n % 977}.25,2026-01-{n % 28 + 1:02},{'true' if n % 3 else 'false'}\n"
        for n in range(rows)
    )
    return "id,name,amount,day,active\n" + "".join(lines)


def models(count: int, config: str, rows: int = 100) -> dict[str, str]:
    query = f"select n as id, cast('some text' as varchar(40)) as name from ({numbers(rows)}) as s"
    return {
        f"models/m{index}.sql": f"{{{{ config({config}) }}}}\n{query}" for index in range(count)
    }


def cases() -> Iterator[Case]:
    table = "materialized='table'"
    increment = "materialized='incremental', incremental_strategy='delete+insert', unique_key='id'"
    tested = [
        {"name": f"m{index}", "columns": [{"name": "id", "data_tests": ["unique", "not_null"]}]}
        for index in range(10)
    ]
    tests = {**models(10, table), "models/tests.yml": json.dumps({"models": tested})}
    yield Case("20 views", models(20, "materialized='view'"), "run")
    yield Case("20 tables of 100 rows", models(20, table), "run")
    yield Case("20 increments of 100 rows", models(20, increment), "run")
    yield Case("20 data tests", tests, "test")
    yield Case("docs for 20 tables", models(20, table), "docs generate")
    yield Case("20 seeds of 100 rows", {f"seeds/s{n}.csv": seed(100) for n in range(20)}, "seed")
    yield Case("table of 1,000,000 rows", models(1, table, 1_000_000), "run")
    yield Case("increment of 1,000,000 rows", models(1, increment, 1_000_000), "run")
    yield Case("seed of 100,000 rows", {"seeds/s.csv": seed(100_000)}, "seed")


def measure(case: Case, runners: Sequence[Runner], repeats: int) -> list[Sequence[Measure]]:
    """Each runner's measures. The first runner is this adapter, which also drops the schemas."""
    with tempfile.TemporaryDirectory() as root, ExitStack() as clean_up:
        projects = []
        for runner in runners:
            schema = f"bench_{uuid.uuid4().hex[:8]}"
            folder, empty = Path(root, schema), Path(root, f"drop_{schema}")
            runners[0].write({}, empty, schema)
            clean_up.callback(runners[0].dbt, empty, "run-operation drop_target_schema")
            runner.write(case.files, folder, schema)
            runner.dbt(folder, "build")
            projects.append((runner, folder))
        turns = [
            [runner.measure(folder, case.command) for runner, folder in projects]
            for _ in range(repeats)
        ]
    return list(zip(*turns, strict=True))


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
    print("| Case | Whole command, s | After parsing, s | Round trips |\n|---|---|---|---|")
    for case in cases():
        if options.only in case.name:
            try:
                print(row(case.name, measure(case, runners, options.repeats)), flush=True)
            except subprocess.CalledProcessError as error:
                raise SystemExit(f"{case.name}: dbt failed.\n{error.stdout[-2000:]}") from None


if __name__ == "__main__":
    main()
