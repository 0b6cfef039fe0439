"""Times a change log with and without its settings: a first load, and then a batch.

python -m benchmarks.feeds --rows 100000 1000000
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.harness import OUR_DBT, WARM_UP, Runner
from benchmarks.warehouses import warehouse_of
from benchmarks.workload import numbers
from tests.targets import profile_output

SCHEMA, BATCH, CHANGES = "bench_feeds", 10_000, 10
LOG = {"on_duplicate_key": "versions", "deleted_when": "op = 'D'"}
KINDS = {
    "without": {**LOG, "order_by": ["lsn"]},
    "with": {**LOG, "sequence_by": ["lsn"], "carry_forward": "all", "truncated_when": "op = 'T'"},
}


def changes_sql(keys: int, chosen: str) -> str:
    """A row for each key on the days `d.n` that meet `chosen`. Each update leaves out a value."""
    return (
        f"select k.n as id, cast(d.n as bigint) * {keys} + k.n as lsn, 'U' as op,"
        " cast(case when d.n % 2 = 0 then concat('name ', k.n + d.n) end as varchar(20)) as name,"
        " case when d.n = 0 or d.n % 2 = 1 then k.n + d.n end as price,"
        " dateadd(day, d.n, cast('2000-01-01' as datetime2(6))) as updated"
        f" from ({numbers(keys)}) as k cross join ({numbers(CHANGES + 1)}) as d where {chosen}"
    )


def measure(runner: Runner, folder: Path, kind: str, rows: int) -> None:
    config = {"unique_key": "id", "strategy": "timestamp", "updated_at": "updated"}
    config |= {"hard_deletes": "invalidate", "meta": {"scd": KINDS[kind]}}
    keys = {WARM_UP: 2, "history": rows // CHANGES}
    project = {
        "snapshots": [
            {"name": name, "relation": f"source('s', '{name}_source')", "config": config}
            for name in keys
        ],
        "sources": [
            {"name": "s", "schema": SCHEMA, "tables": [{"name": f"{n}_source"} for n in keys]}
        ],
    }
    runner.write({"snapshots/feeds.yml": json.dumps(project)}, folder, SCHEMA)
    runner.dbt(folder, "run-operation drop_target_schema")
    warehouse, seconds = warehouse_of(runner.output), []
    warehouse.execute(f"create schema {SCHEMA}")
    for chosen in (f"d.n < {CHANGES}", f"d.n = {CHANGES} and k.n < {BATCH}"):
        for name, count in keys.items():
            table = f"{SCHEMA}.{name}_source"
            store = warehouse.store.format(table=table, query=changes_sql(count, chosen))
            warehouse.execute(f"drop table if exists {table}", store)
        seconds.append(runner.measure(folder, "snapshot").node_seconds)

    ((versions, priced),) = warehouse.rows(f"select count(*), count(price) from {SCHEMA}.history")
    if versions != rows + min(BATCH, keys["history"]) or (priced == versions) != (kind == "with"):
        raise SystemExit(f"The history has {versions} versions, and {priced} with a price.")
    runner.dbt(folder, "run-operation drop_target_schema")
    print(f"| {kind} | {rows:,} | {seconds[0]:.2f} | {seconds[1]:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000_000])
    parser.add_argument("--target", choices=("embedded", "server"), default="embedded")
    options = parser.parse_args()

    print("| Settings | Rows | First load (s) | A batch (s) |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(OUR_DBT, {**profile_output(options.target, Path(scratch)), "threads": 1})
        for rows in options.rows:
            for kind in KINDS:
                measure(runner, Path(scratch), kind, rows)


if __name__ == "__main__":
    main()
