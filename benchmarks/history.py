"""Times the reading macros, the generic test and the operations on histories of several sizes.

    python -m benchmarks.history [--target server] [--rows 1000 100000 1000000]

Each key has four versions. One key in a hundred has its first version left open in `damaged`.
A reading macro is timed as a table model, so the figure includes storing its result.
"""

import argparse
import json
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import OUR_DBT, Runner
from benchmarks.warehouses import Warehouse, warehouse_of
from benchmarks.workload import numbers
from tests.targets import profile_output

SNAPSHOT = """{{% snapshot {name} %}}
{{{{ config(unique_key='id', strategy='timestamp', updated_at='changed') }}}}
select * from {{{{ target.schema }}}}.feed
{{% endsnapshot %}}"""
READINGS = {
    "copy": "{{ ref('history') }}",
    "scd_current": "{{ scd_current(ref('history')) }} as r",
    "scd_as_of": "{{ scd_as_of(ref('history'), '2026-01-02') }} as r",
    "scd_valid_at": "(select f.id, h.amount from {{ ref('other') }} as f join {{ ref('history') }} "
    "as h on h.id = f.id and {{ scd_valid_at(ref('history'), 'h', 'f.changed') }}) as r",
    "scd_changes": "{{ scd_changes(ref('history'), previous='amount') }} as r",
    "scd_join": "{{ scd_join(ref('history'), ref('other')) }} as r",
    "scd_effective": "{{ scd_effective(ref('history'), 'changed') }} as r",
}


def project() -> dict[str, str]:
    tests = {"snapshots": [{"name": "history", "data_tests": ["scd_sound"]}]}
    table = "{{ config(materialized='table') }} select * from "
    return {
        "snapshots/tests.yml": json.dumps(tests),
        **{f"snapshots/{n}.sql": SNAPSHOT.format(name=n) for n in ("history", "other", "damaged")},
        **{f"models/{name}.sql": table + source for name, source in READINGS.items()},
    }


def versions(rows: int, hour: int = 0, stuck: str = "1 = 0") -> str:
    start = f"dateadd(day, n % 4, cast('2026-01-01 {hour:02}:00:00' as datetime2(6)))"
    return f"""
        select n / 4 as id, cast('some text' as varchar(40)) as name, n % 977 as amount,
            {start} as changed,
            convert(varchar(32), hashbytes('MD5', cast(n as varchar(10))), 2) as dbt_scd_id,
            {start} as dbt_updated_at, {start} as dbt_valid_from,
            case when n % 4 < 3 and not ({stuck}) then dateadd(day, 1, {start}) end as dbt_valid_to
        from ({numbers(rows)}) as numbered"""


def load(warehouse: Warehouse, schema: str, rows: int) -> None:
    queries = {
        "history": versions(rows),
        "other": versions(rows, hour=12),
        "damaged": versions(rows, stuck="n % 400 = 0"),
        "feed": f"select id, name, amount, changed from {schema}.history "
        "where dbt_valid_to is null",
    }
    warehouse.execute(
        f"create schema {schema}",
        *(warehouse.store.format(table=f"{schema}.{t}", query=q) for t, q in queries.items()),
    )


def timings(runner: Runner, folder: Path) -> Iterator[tuple[str, float]]:
    def operation(name: str, **arguments: object) -> float:
        text = json.dumps(arguments, separators=(",", ":"))
        return runner.measure(folder, f"run-operation {name} --args {text}").run_seconds

    for name in READINGS:
        yield name, runner.measure(folder, f"run -s {name}").node_seconds
    yield "scd_sound", runner.measure(folder, "test").node_seconds
    yield "scd_audit", operation("scd_audit", snapshot="damaged")
    yield "scd_diff", operation("scd_diff", snapshot="history", table="damaged")
    yield "scd_timeline", operation("scd_timeline", snapshot="history", key=7)
    yield "scd_backup", operation("scd_backup", snapshot="history")
    yield "scd_repair, plan", operation("scd_repair", snapshot="damaged")
    yield "scd_repair, apply", operation("scd_repair", snapshot="damaged", apply=True)
    yield "scd_restore", operation("scd_restore", snapshot="other", backup="history", apply=True)


def benchmark(target: str, rows: int, settle: float) -> dict[str, float]:
    schema = f"bench_{uuid.uuid4().hex[:8]}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        runner = Runner(OUR_DBT, profile_output(target, folder))
        runner.write(project(), folder, schema)
        try:
            load(warehouse_of(runner.output), schema, rows)
            time.sleep(settle)
            return dict(timings(runner, folder))
        finally:
            runner.dbt(folder, "run-operation drop_target_schema")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--target", choices=("embedded", "server"), default="embedded")
    parser.add_argument("--rows", type=int, nargs="+", default=[1_000, 100_000, 1_000_000])
    parser.add_argument("--settle", type=float, default=0, help="seconds to wait for statistics")
    options = parser.parse_args()

    columns = [benchmark(options.target, rows, options.settle) for rows in options.rows]
    print("| Seconds |", " | ".join(f"{rows:,} rows" for rows in options.rows), "|")
    print("|---" * (len(columns) + 1) + "|")
    for name in columns[0]:
        print(f"| {name} |", " | ".join(f"{column[name]:.1f}" for column in columns), "|")


if __name__ == "__main__":
    main()
