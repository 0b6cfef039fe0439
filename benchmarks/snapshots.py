"""Times `dbt snapshot` beside dbt-fabric or dbt-duckdb, and checks that the histories are equal.

    python -m benchmarks.snapshots rows-1m --target server --peer /path/to/venv/bin/dbt

docs/speed.md describes the method.
"""

import argparse
import subprocess
import sys
import tempfile
import time
import uuid
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from benchmarks import workload
from benchmarks.harness import OUR_DBT, WARM_UP, Measure, Runner, add_peer_options, server_runners
from benchmarks.warehouses import Warehouse, warehouse_of
from benchmarks.workload import SCENARIOS, Scenario
from tests.targets import profile_output

RUNS = {"first load": 1, "no change": 1, "changes": 2}
HEADINGS = ("Scenario", "Run", "Snapshot, s", "Ratio", "Round trips", "Command, s")
SERVER_HEADINGS = ("On the wire", "dbt's memory, MB")


class Contender(NamedTuple):
    runner: Runner
    warehouse: Warehouse
    folder: Path
    schema: str


class Digest(NamedTuple):
    versions: int
    checksum: int
    """A sum over the comparable rows, so their order does not matter."""


def entrants(options: argparse.Namespace, folder: Path) -> list[tuple[Runner, Warehouse]]:
    if options.target == "server":
        shared = warehouse_of(profile_output("server", None))
        return [(runner, shared) for runner in server_runners(options)]
    runners = [Runner(OUR_DBT, {**profile_output("embedded", folder), "threads": 1})]
    if options.peer:
        output = {"type": "duckdb", "path": str(folder / "peer.duckdb"), "threads": 1}
        runners.append(Runner(options.peer, output))
    return [(runner, warehouse_of(runner.output)) for runner in runners]


def create_schema(warehouse: Warehouse, schema: str, tables: list[str], undo: ExitStack) -> None:
    warehouse.execute(f"create schema {schema}")
    undo.callback(warehouse.execute, *drops(schema, tables), f"drop schema {schema}")


def drops(schema: str, tables: list[str]) -> list[str]:
    return [f"drop table if exists {schema}.{table}" for table in tables]


def set_up(
    scenario: Scenario, options: argparse.Namespace, folder: Path, sources: str, undo: ExitStack
) -> list[Contender]:
    pairs = entrants(options, folder)
    for warehouse in {warehouse for _, warehouse in pairs}:
        create_schema(warehouse, sources, [f"day_{day}" for day in workload.CLOCKS], undo)
        for day in workload.CLOCKS:
            query = workload.source_query(scenario, day, warehouse.time_type)
            warehouse.execute(warehouse.store.format(table=f"{sources}.day_{day}", query=query))
    contenders = []
    for runner, warehouse in pairs:
        name = runner.output["type"]
        contender = Contender(runner, warehouse, folder / name, f"{sources}_{name}")
        create_schema(warehouse, contender.schema, [*scenario.names, WARM_UP], undo)
        files = workload.project_files(scenario, sources, warehouse.time_type)
        runner.write(files, contender.folder, contender.schema)
        contenders.append(contender)
    return contenders


def play(
    scenario: Scenario, contender: Contender, sources: str, settle: float
) -> Iterator[tuple[str, Measure]]:
    runner, warehouse, folder, schema = contender
    warehouse.execute(*drops(schema, [*scenario.names, WARM_UP]))
    for run, day in RUNS.items():
        time.sleep(settle)
        yield run, runner.measure(folder, "snapshot", DAY=str(day), CLOCK=workload.CLOCKS[day])
        if run == "first load":
            warehouse.execute(
                *(
                    workload.closed_version(
                        scenario, age, f"{schema}.{name}", f"{sources}.day_1", warehouse.time_type
                    )
                    for name in scenario.names
                    for age in range(scenario.closed_versions)
                )
            )


def digest(scenario: Scenario, contender: Contender) -> Digest:
    versions = checksum = 0
    for name in scenario.names:
        query = f"select {', '.join(scenario.stored_columns)} from {contender.schema}.{name}"
        for row in contender.warehouse.rows(query):
            versions += 1
            checksum += hash(row) if scenario.comparable(row) else 0
    return Digest(versions, checksum)


def check_histories(scenario: Scenario, contenders: list[Contender]) -> None:
    ours, *peers = (digest(scenario, contender) for contender in contenders)
    expected = scenario.final_versions * scenario.snapshots
    if ours.versions != expected:
        sys.exit(f"{scenario.name}: the history has {ours.versions} versions, not {expected}.")
    for peer in peers:
        if peer.checksum != ours.checksum:
            sys.exit(f"{scenario.name}: the peer wrote a different history.")
        if peer.versions != expected:
            print(f"{scenario.name}: the peer has {peer.versions} versions.", file=sys.stderr)


def cells(scenario: Scenario, measures: list[Measure], target: str) -> list[str]:
    """Each cell holds our figure, then the peer's."""
    columns = [
        [f"{each.node_seconds:.2f}" for each in measures],
        [f"{each.node_seconds / measures[0].node_seconds:.1f}x" for each in measures[1:]],
        [f"{each.node_batches / scenario.snapshots:g}" for each in measures],
        [f"{each.command_seconds:.1f}" for each in measures],
    ]
    if target == "server":
        columns.append([str(each.round_trips) for each in measures])
        columns.append([str(each.megabytes) for each in measures])
    return [" / ".join(column) for column in columns]


def print_row(*texts: str) -> None:
    print(f"| {' | '.join(texts)} |", flush=True)


def benchmark(scenario: Scenario, options: argparse.Namespace) -> None:
    sources = f"bench_{uuid.uuid4().hex[:8]}"
    with ExitStack() as undo:
        folder = Path(undo.enter_context(tempfile.TemporaryDirectory()))
        contenders = set_up(scenario, options, folder, sources, undo)
        measures: dict[tuple[str, str], list[Measure]] = defaultdict(list)
        for contender in contenders * options.repeats:
            for run, measure in play(scenario, contender, sources, options.settle):
                measures[run, contender.schema].append(measure)
        check_histories(scenario, contenders)
        for run in RUNS:
            best = [
                min(measures[run, contender.schema], key=lambda measure: measure.node_seconds)
                for contender in contenders
            ]
            print_row(scenario.name, run, *cells(scenario, best, options.target))
        if options.keep:
            input(f"The projects are in {folder}, the tables in {sources}*. Enter removes them. ")


def parse_options() -> argparse.Namespace:
    names = [scenario.name for scenario in SCENARIOS]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "scenarios", nargs="+", choices=["all", *names], metavar="scenario", help="%(choices)s"
    )
    parser.add_argument("--target", choices=("embedded", "server"), default="embedded")
    add_peer_options(parser)
    parser.add_argument("--rows", type=int, help="a multiple of 1000, in place of the scenario's")
    parser.add_argument("--repeats", type=int, default=1, help="the fastest of them counts")
    parser.add_argument("--settle", type=float, default=0, help="seconds to wait before each run")
    parser.add_argument("--warm", action="store_true", help="run a small snapshot first, untimed")
    parser.add_argument("--keep", action="store_true", help="wait before cleaning up")
    options = parser.parse_args()
    if options.rows is not None and (options.rows <= 0 or options.rows % 1000):
        parser.error("--rows must be a positive multiple of 1000")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    headings = HEADINGS + (SERVER_HEADINGS if options.target == "server" else ())
    print_row(*headings)
    print_row(*("---" for _ in headings))
    for scenario in SCENARIOS:
        if {"all", scenario.name} & set(options.scenarios):
            try:
                rows = options.rows or scenario.rows
                benchmark(scenario._replace(rows=rows, warm=options.warm), options)
            except subprocess.CalledProcessError as error:
                sys.exit(f"{scenario.name}: dbt failed.\n{error.stdout}{error.stderr}")


if __name__ == "__main__":
    main()
