"""Times a backfill: all extracts at once, then one on time, one late, one corrected, one repeated.

python -m benchmarks.late --keys 10000 --extracts 100 --target server
"""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.harness import OUR_DBT, WARM_UP, Runner
from benchmarks.warehouses import warehouse_of
from benchmarks.workload import numbers
from tests.targets import profile_output

SCHEMA = "bench_late"
CHECK = {"strategy": "check", "check_cols": ["price"]}
TIMESTAMP = {"strategy": "timestamp", "updated_at": "updated"}
KINDS = {
    "check": {**CHECK, "hard_deletes": "invalidate", "meta": {"scd": {"extract_time": "dated"}}},
    "timestamp": {
        **TIMESTAMP,
        "hard_deletes": "invalidate",
        "meta": {"scd": {"extract_time": "dated"}},
    },
    "versions": {**TIMESTAMP, "meta": {"scd": {"on_duplicate_key": "versions"}}},
}


def source_sql(keys: int, extracts: int, every: int, chosen: str, surcharge: int) -> str:
    """The extracts whose number `e.n` meets `chosen`. A key changes in one of `every`."""
    age, start = f"(e.n + k.n) % {every}", "cast('2000-01-01' as datetime2(6))"
    return (
        f"select k.n as id, cast(concat('name ', k.n) as varchar(20)) as name,"
        f" k.n + (e.n - {age}) * 7 + case {age} when 0 then {surcharge} else 0 end as price,"
        f" dateadd(day, e.n - {age}, {start}) as updated,"
        f" cast(dateadd(day, e.n, {start}) as date) as dated"
        f" from ({numbers(keys)}) as k cross join ({numbers(extracts + 2)}) as e where {chosen}"
    )


def steps(extracts: int) -> dict[str, tuple[str, int]]:
    middle = extracts // 2
    return {
        "all at once": (f"e.n <> {middle} and e.n <= {extracts}", 0),
        "on time": (f"e.n = {extracts + 1}", 0),
        "late": (f"e.n = {middle}", 0),
        "corrected": (f"e.n = {middle}", 1),
        "repeated": (f"e.n = {middle}", 1),
    }


def measure(runner: Runner, folder: Path, kind: str, keys: int, extracts: int, every: int) -> None:
    config = {"unique_key": "id", **KINDS[kind]}
    sizes = {WARM_UP: (2, 4, 1), "history": (keys, extracts, every)}
    snapshots = [
        {"name": name, "relation": f"source('s', '{name}_source')", "config": config}
        for name in sizes
    ]
    tables = [{"name": f"{name}_source"} for name in sizes]
    project = {
        "snapshots": snapshots,
        "sources": [{"name": "s", "schema": SCHEMA, "tables": tables}],
    }
    runner.write({"snapshots/late.yml": json.dumps(project)}, folder, SCHEMA)
    runner.dbt(folder, "run-operation drop_target_schema")
    warehouse, seconds, counts = warehouse_of(runner.output), {}, {}
    warehouse.execute(f"create schema {SCHEMA}")
    for step in steps(extracts):
        for name, size in sizes.items():
            table, query = f"{SCHEMA}.{name}_source", source_sql(*size, *steps(size[1])[step])
            store = warehouse.store.format(table=table, query=query)
            warehouse.execute(f"drop table if exists {table}", store)
        seconds[step] = runner.measure(folder, "snapshot").node_seconds
        ((counts[step],),) = warehouse.rows(f"select count(*) from {SCHEMA}.history")

    versions = sum((extracts + 1 + key % every) // every + 1 for key in range(keys))
    # A corrected price adds a version where the next extract has the old one again.
    reverted = sum(every > 1 and (extracts // 2 + key) % every == 0 for key in range(keys))
    if (counts["late"], counts["repeated"]) != (versions, versions + reverted):
        raise SystemExit(f"After each step, the history had these versions: {counts}.")
    runner.dbt(folder, "run-operation drop_target_schema")
    figures = " | ".join(f"{each:.2f}" for each in seconds.values())
    print(f"| {kind} | {keys:,} | {extracts:,} | {versions:,} | {figures} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keys", type=int, default=10_000, help="the rows in one extract")
    parser.add_argument("--extracts", type=int, nargs="+", default=[100])
    parser.add_argument("--every", type=int, default=1, help="a key changes in one extract of N")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=["check"])
    parser.add_argument("--target", choices=("embedded", "server"), default="embedded")
    options = parser.parse_args()

    headings = ["Kind", "Keys", "Extracts", "Versions", *(f"{step} (s)" for step in steps(0))]
    print(f"| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    with tempfile.TemporaryDirectory() as scratch:
        runner = Runner(OUR_DBT, {**profile_output(options.target, Path(scratch)), "threads": 1})
        for kind in options.kinds:
            for extracts in options.extracts:
                measure(runner, Path(scratch), kind, options.keys, extracts, options.every)


if __name__ == "__main__":
    main()
