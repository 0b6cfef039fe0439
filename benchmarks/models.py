"""Times models, tests and seeds through the dbt command line, beside dbt-fabric.

    python -m benchmarks.models
    python -m benchmarks.models --target server --peer /path/to/dbt-fabric-venv/bin/dbt

The server is the one that the functional suite's `--target server` uses. The two adapters take
turns, so that other load on the machine meets both. A figure is the median of the turns.
"""

import argparse
import json
import re
import statistics
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Measure, Runner, add_peer_options, embedded_runners, server_runners
from benchmarks.workload import numbers

STRATEGIES = {
    "merge": "unique_key='id'",
    "append": "",
    "delete+insert": "unique_key='id'",
    "microbatch": "event_time='happened', begin='2026-01-01', batch_size='day'",
}
ONE_BATCH = "--event-time-start 2026-01-01 --event-time-end 2026-01-02"


class Case(NamedTuple):
    name: str
    command: str
    """What is timed, after a first `dbt run`. It selects `files`."""
    files: dict[str, str]


def seed(rows: int) -> str:
    lines = (
        f"{n},name {n},{n % 977}.25,2026-01-{n % 28 + 1:02},{'true' if n % 3 else 'false'}\n"
        for n in range(rows)
    )
    return "id,name,amount,day,active\n" + "".join(lines)


def models(name: str, count: int, config: str, query: str) -> dict[str, str]:
    text = f"{{{{ config({config}) }}}}\n{query}"
    return {f"models/{name}/{name}_{index}.sql": text for index in range(count)}


def events(rows: int) -> str:
    return (
        "select n as id, cast(concat('name ', n) as varchar(40)) as name, "
        "dateadd(second, n % 86400, cast('2026-01-01' as datetime2(6))) as happened "
        f"from ({numbers(rows)}) as s"
    )


def by_size(rows: int) -> Iterator[Case]:
    """Small nodes come ten at a time. Every increment brings all of its source's rows again."""
    count = 10 if rows < 100_000 else 1
    size = f"{count} of {rows:,} rows"
    source = models(f"events{rows}", 1, "materialized='table', event_time='happened'", events(rows))
    query = f"select * from {{{{ ref('events{rows}_0') }}}}"
    configs = {"table": "materialized='table'"} | {
        name: f"materialized='incremental', incremental_strategy='{name}', {more}"
        for name, more in STRATEGIES.items()
    }
    for kind, config in configs.items():
        name = f"{kind.replace('+', '_')}{rows}"
        files = source | models(name, count, config, query)
        yield Case(f"{kind}, {size}", f"run -s {name} {ONE_BATCH}", files)
    seeds = {f"seeds/seed{rows}/seed{rows}_{index}.csv": seed(rows) for index in range(count)}
    yield Case(f"seed, {size}", f"seed -s seed{rows}", seeds)


def others() -> Iterator[Case]:
    tables = models("tables", 20, "materialized='table'", events(100))
    tested = [
        {"name": f"tables_{n}", "columns": [{"name": "id", "data_tests": ["unique", "not_null"]}]}
        for n in range(10)
    ]
    yield Case("20 views", "run -s views", models("views", 20, "materialized='view'", events(100)))
    yield Case(
        "20 data tests", "test", {**tables, "models/tests.yml": json.dumps({"models": tested})}
    )
    yield Case("docs for 20 tables", "docs generate -s tables", tables)


@contextmanager
def built(files: dict[str, str], runner: Runner, cleaner: Runner) -> Iterator[Path]:
    """A project that `runner` has built in a schema of its own, which `cleaner` drops."""
    schema = f"bench_{uuid.uuid4().hex[:8]}"
    with tempfile.TemporaryDirectory() as root:
        folder, empty = Path(root, "project"), Path(root, "empty")
        runner.write(files, folder, schema)
        cleaner.write({}, empty, schema)
        try:
            runner.dbt(folder, f"run {ONE_BATCH}")
            yield folder
        finally:
            cleaner.dbt(empty, "run-operation drop_target_schema")


def row(name: str, sides: list[Sequence[Measure]], count: str) -> str:
    cells = [
        " / ".join(f"{statistics.median(getattr(m, field) for m in side):{form}}" for side in sides)
        for field, form in (("command_seconds", ".1f"), ("run_seconds", ".2f"), (count, ".0f"))
    ]
    return f"| {name} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add_peer_options(parser)
    parser.add_argument("--target", choices=("embedded", "server"), default="embedded")
    parser.add_argument("--rows", type=int, nargs="*", default=[1000, 1_000_000])
    parser.add_argument("--only", default="", help="run the cases whose name this pattern finds")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    cases = [*(case for rows in options.rows for case in by_size(rows)), *others()]
    chosen = [case for case in cases if re.search(options.only, case.name)]
    files = {name: text for case in chosen for name, text in case.files.items()}
    with ExitStack() as stack:
        if options.target == "server":
            runners, count = server_runners(options), "round_trips"
        else:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            runners, count = embedded_runners(folder), "data_statements"
        label = count.replace("_", " ").capitalize()
        print(f"| Case | Whole command, s | After parsing, s | {label} |\n|---|---|---|---|")
        projects = [(each, stack.enter_context(built(files, each, runners[0]))) for each in runners]
        for case in chosen:
            turns = [
                [runner.measure(folder, case.command) for runner, folder in projects]
                for _ in range(options.repeats)
            ]
            print(row(case.name, list(zip(*turns, strict=True)), count), flush=True)


if __name__ == "__main__":
    main()
