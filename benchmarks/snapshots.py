"""Times `dbt snapshot` beside dbt-fabric or dbt-duckdb, and checks that the histories are equal.

    python -m benchmarks.snapshots rows-1m --target server --peer /path/to/venv/bin/dbt

benchmarks/README.md describes the method.
"""

import argparse
from contextlib import ExitStack
from pathlib import Path

from benchmarks.contest import DAYS, Contest, Side
from benchmarks.harness import Measure, Runner, add_peer_options, embedded_runners, server_runners
from benchmarks.warehouses import warehouse_of
from benchmarks.workload import SCENARIOS, Scenario
from tests.targets import profile_output

HEADINGS = (
    *("Scenario", "Run", "Snapshot, s", "Ratio"),
    *("Round trips", "Data statements", "DDL", "Command, s"),
)
SERVER_HEADINGS = ("On the wire", "dbt's memory, MB")


def simulated_sides(folder: Path, delay: float) -> list[Side]:
    runners = embedded_runners(folder, delay)
    shared = warehouse_of(runners[0].output)
    return [Side(runner, shared) for runner in runners]


def timed_sides(options: argparse.Namespace, folder: Path) -> list[Side]:
    if options.target == "server":
        shared = warehouse_of(profile_output("server", None))
        return [Side(runner, shared) for runner in server_runners(options)]
    if options.target == "simulation":
        return simulated_sides(folder, options.delay)
    sides = simulated_sides(folder, 0)[:1]
    if options.peer:
        output = {"type": "duckdb", "path": str(folder / "peer.duckdb"), "threads": 1}
        sides.append(Side(Runner(options.peer, output), warehouse_of(output)))
    return sides


def cells(
    scenario: Scenario, timed: list[Measure], counted: list[Measure], target: str
) -> list[str]:
    """Each cell holds our figure, then the peer's."""

    def per_snapshot(count: int | None) -> str:
        return "-" if count is None else f"{count / scenario.snapshots:g}"

    columns = [
        [f"{each.node_seconds:.2f}" for each in timed],
        [f"{each.node_seconds / timed[0].node_seconds:.1f}x" for each in timed[1:]],
        [per_snapshot(each.node_batches) for each in timed],
        [per_snapshot(each.data_statements) for each in counted],
        [per_snapshot(each.ddl_statements) for each in counted],
        [f"{each.command_seconds:.1f}" for each in timed],
    ]
    if target == "server":
        columns.append([str(each.round_trips) for each in timed])
        columns.append([str(each.megabytes) for each in timed])
    return [" / ".join(column) for column in columns]


def print_row(*texts: str) -> None:
    print(f"| {' | '.join(texts)} |", flush=True)


def benchmark(scenarios: list[Scenario], options: argparse.Namespace) -> None:
    with ExitStack() as stack:
        contest = stack.enter_context(Contest(options.runs, options.repeats, options.settle))
        sides = [
            side
            for side in timed_sides(options, contest.folder)
            if options.side in (None, "ours" if side.is_ours else "peer")
        ]
        # A server does not tell which statements touch rows, and may not take Fabric's spelling.
        counting = stack.enter_context(Contest(options.runs))
        whose = {side.is_ours for side in sides}
        stand_ins = [each for each in simulated_sides(counting.folder, 0) if each.is_ours in whose]
        for scenario in scenarios:
            timed = counted = contest.play(scenario, sides)
            if options.target == "server" and options.count:
                counted = counting.play(scenario.warm_up._replace(warm=False), stand_ins)
            for run in options.runs:
                measures = ([each.measures[run] for each in side] for side in (timed, counted))
                print_row(scenario.name, run, *cells(scenario, *measures, options.target))
        if options.keep:
            places = f"The projects are in {contest.folder}, the tables in {contest.name}*."
            input(f"{places} Enter removes them. ")


def parse_options() -> argparse.Namespace:
    names = [scenario.name for scenario in SCENARIOS]
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add, switch = parser.add_argument, argparse.BooleanOptionalAction
    add("scenarios", nargs="+", choices=["all", *names], metavar="scenario", help="%(choices)s")
    add("--target", choices=("embedded", "server", "simulation"), default="embedded")
    add_peer_options(parser)
    add("--side", choices=("ours", "peer"), help="play only this one")
    add("--runs", nargs="+", choices=list(DAYS), default=list(DAYS), help="the runs to time")
    add("--delay", type=float, default=0.1, help="the simulation's seconds for each statement")
    add("--rows", type=int, help="a multiple of 1000, in place of the scenario's")
    add("--repeats", type=int, default=1, help="the fastest of them counts")
    add("--settle", type=float, default=0, help="seconds to wait before each run")
    add("--warm", action=switch, default=True, help="run a small snapshot first, untimed")
    add("--count", action=switch, default=True, help="count statements when the target is a server")
    add("--keep", action="store_true", help="wait before cleaning up")
    options = parser.parse_args()
    if options.rows is not None and (options.rows <= 0 or options.rows % 1000):
        parser.error("--rows must be a positive multiple of 1000")
    if options.repeats < 1 or options.delay < 0:
        parser.error("--repeats must be at least 1, and --delay at least 0")
    if options.target == "simulation" and options.peer:
        parser.error("the simulation's peer is the dbt-fabric installed here: leave --peer out")
    if options.target != "simulation" and options.side == "peer" and not options.peer:
        parser.error("--side peer needs --peer")
    return options


def main() -> None:
    options = parse_options()
    if options.target == "simulation":
        print(f"A simulation: {options.delay:g} s for each data statement and each DDL.\n")
    headings = HEADINGS + (SERVER_HEADINGS if options.target == "server" else ())
    print_row(*headings)
    print_row(*("---" for _ in headings))
    scenarios = [
        each._replace(rows=options.rows or each.rows, warm=options.warm)
        for each in SCENARIOS
        if {"all", each.name} & set(options.scenarios)
    ]
    benchmark(scenarios, options)


if __name__ == "__main__":
    main()
