"""The frame of a benchmark that times the same jobs on histories of several sizes."""

import argparse
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from benchmarks.harness import OUR_DBT, Runner
from benchmarks.warehouses import warehouse_of
from tests.targets import profile_output

Tables = Callable[[str, int, int], Mapping[str, str]]
"""From the schema, the rows and the versions of a key: the query for each table, in order."""
Timings = Callable[[Runner, Path], Iterable[tuple[str, float]]]


def run(description: str, project: Mapping[str, str], tables: Tables, timings: Timings) -> None:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--target", choices=("embedded", "server"), default="embedded")
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000, 1_000_000])
    parser.add_argument("--versions", type=int, default=4, help="how many each key has")
    parser.add_argument("--settle", type=float, default=0, help="seconds to wait for statistics")
    options = parser.parse_args()

    def measure(folder: Path, rows: int) -> dict[str, float]:
        schema = f"bench_{uuid.uuid4().hex[:8]}"
        runner = Runner(OUR_DBT, {**profile_output(options.target, folder), "threads": 1})
        runner.write(project, folder, schema)
        warehouse = warehouse_of(runner.output)
        try:
            warehouse.execute(f"create schema {schema}")
            for name, query in tables(schema, rows, options.versions).items():
                warehouse.execute(warehouse.store.format(table=f"{schema}.{name}", query=query))
            time.sleep(options.settle)
            return dict(timings(runner, folder))
        finally:
            runner.dbt(folder, "run-operation drop_target_schema")

    columns = []
    for rows in options.rows:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(measure(Path(folder), rows))
    print("| Seconds |", " | ".join(f"{rows:,}" for rows in options.rows), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:.2f}" for column in columns), "|")
