"""Plays the snapshot scenarios for one side at a time, and checks the history that results."""

import sys
import tempfile
import time
import uuid
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from benchmarks import workload
from benchmarks.harness import WARM_UP, Measure, Runner
from benchmarks.warehouses import Warehouse
from benchmarks.workload import Scenario

FIRST_LOAD, NO_CHANGE, CHANGES = "first-load", "no-change", "changes"
DAYS = {FIRST_LOAD: 1, NO_CHANGE: 1, CHANGES: 2}


class Side(NamedTuple):
    runner: Runner
    warehouse: Warehouse

    @property
    def is_ours(self) -> bool:
        return bool(self.runner.output["type"] == "fabricscd")


class Outcome(NamedTuple):
    measures: dict[str, Measure]
    checksum: int
    """A sum over the sampled, comparable versions, so their order does not matter."""


class Contest(ExitStack):
    """Makes each source table once, and removes all that it made when it is closed."""

    def __init__(self, runs: Sequence[str], repeats: int = 1, settle: float = 0) -> None:
        super().__init__()
        self.runs = [run for run in DAYS if run == FIRST_LOAD or run in runs]
        self.repeats, self.settle = repeats, settle
        self.name = f"bench_{uuid.uuid4().hex[:8]}"
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        self._made: set[tuple[Warehouse, str]] = set()
        self._outcomes: dict[tuple[Scenario, str], Outcome] = {}

    def play(self, scenario: Scenario, sides: Sequence[Side]) -> list[Outcome]:
        outcomes = []
        for side in sides:
            seen = scenario if side.is_ours else scenario.for_peer
            key = seen, side.runner.output["type"]
            if key not in self._outcomes:
                self._outcomes[key] = self._outcome(seen, side)
            outcomes.append(self._outcomes[key])
        if len({each.checksum for each in outcomes}) > 1:
            sys.exit(f"{scenario.name}: the peer wrote a different history.")
        return outcomes

    def _outcome(self, scenario: Scenario, side: Side) -> Outcome:
        warehouse, kind = side.warehouse, side.runner.output["type"]
        folder, schema = self.folder / f"{kind}_{len(self._outcomes)}", f"{self.name}_{kind}"
        for each in (scenario, scenario.warm_up):
            self._make_sources(each, warehouse)
        self._make_schema(warehouse, schema)
        files = workload.project_files(scenario, self.name, warehouse.time_type)
        side.runner.write(files, folder, schema)
        drops = [f"drop table if exists {schema}.{name}" for name in [*scenario.names, WARM_UP]]
        self.callback(warehouse.execute, *drops)
        turns = []
        for _ in range(self.repeats):
            warehouse.execute(*drops)
            turns.append({run: self._run(run, scenario, side, folder, schema) for run in self.runs})
        best = {
            run: min((turn[run] for turn in turns), key=lambda measure: measure.node_seconds)
            for run in self.runs
        }
        return Outcome(best, self._checked(scenario, side, schema))

    def _make_schema(self, warehouse: Warehouse, schema: str) -> None:
        if (warehouse, schema) not in self._made:
            self._made.add((warehouse, schema))
            warehouse.execute(f"create schema {schema}")
            self.callback(warehouse.execute, f"drop schema {schema}")

    def _make_sources(self, scenario: Scenario, warehouse: Warehouse) -> None:
        self._make_schema(warehouse, self.name)
        for day in {DAYS[run] for run in self.runs}:
            table = f"{self.name}.{scenario.source}_{day}"
            if (warehouse, table) not in self._made:
                self._made.add((warehouse, table))
                self.callback(warehouse.execute, f"drop table if exists {table}")
                query = workload.source_query(scenario, day, warehouse)
                warehouse.execute(warehouse.store.format(table=table, query=query))
                # A table's first reader pays more, and neither side should be that.
                _count(warehouse, table)
            view = f"{self.name}.{scenario.read_from}_{day}"
            if (warehouse, view) not in self._made:
                self._made.add((warehouse, view))
                self.callback(warehouse.execute, f"drop view if exists {view}")
                warehouse.execute(f"create view {view} as {workload.view_query(scenario, table)}")

    def _run(self, run: str, scenario: Scenario, side: Side, folder: Path, schema: str) -> Measure:
        time.sleep(self.settle)
        day = DAYS[run]
        measure = side.runner.measure(folder, "snapshot", DAY=str(day), CLOCK=workload.CLOCKS[day])
        if run == FIRST_LOAD:
            source, time_type = f"{self.name}.{scenario.source}_1", side.warehouse.time_type
            side.warehouse.execute(
                *(
                    workload.closed_version(scenario, age, f"{schema}.{name}", source, time_type)
                    for name in scenario.names
                    for age in range(scenario.closed_versions)
                )
            )
        return measure

    def _checked(self, scenario: Scenario, side: Side, schema: str) -> int:
        """The histories' checksum, once each is found to have as many versions as it should."""
        expected = (scenario if CHANGES in self.runs else scenario._replace(churn=0)).final_versions
        checksum = 0
        for table in (f"{schema}.{name}" for name in scenario.names):
            if (versions := _count(side.warehouse, table)) != expected:
                problem = f"{table} has {versions} versions, not {expected}."
                if side.is_ours:
                    sys.exit(f"{scenario.name}: {problem}")
                print(f"The peer's {problem}", file=sys.stderr)
            columns = ", ".join(scenario.stored_columns)
            rows = side.warehouse.rows(f"select {columns} from {table} where {workload.SAMPLE}")
            checksum += sum(hash(row) for row in rows if scenario.comparable(row))
        return checksum


def _count(warehouse: Warehouse, table: str) -> object:
    ((count,),) = warehouse.rows(f"select count(*) from {table}")
    return count
