"""Times the generic tests and the operations on histories of several sizes.

    python -m benchmarks.operations [--target server] [--rows 1000 1000000 10000000] [--versions 4]

Each key has `--versions` versions. In `damaged`, one key in a hundred has its first left open.
The figures are dbt's own seconds, without start-up.
"""

import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks import sizes
from benchmarks.harness import Runner
from benchmarks.history import versions

SNAPSHOT = """{{% snapshot {name} %}}
{{{{ config(unique_key='id', strategy='timestamp', updated_at='changed') }}}}
select * from {{{{ target.schema }}}}.feed
{{% endsnapshot %}}"""
OPERATIONS: dict[str, dict[str, object]] = {
    "scd_status": {"snapshot": "history"},
    "scd_audit": {"snapshot": "damaged"},
    "scd_diff": {"snapshot": "history", "table": "damaged"},
    "scd_timeline": {"snapshot": "history", "key": 0},
    "scd_backup": {"snapshot": "history"},
    "scd_import": {"snapshot": "imported", "table": "history", "apply": True},
    "scd_repair, plan": {"snapshot": "damaged"},
    "scd_repair": {"snapshot": "damaged", "apply": True},
    "scd_repair, merging every key": {
        "snapshot": "imported",
        "ignore": ["amount", "changed"],
        "apply": True,
    },
    "scd_restore": {"snapshot": "damaged", "backup": "history", "apply": True},
    "scd_erase": {"snapshot": "history", "key": 0, "apply": True},
    "scd_prune": {"snapshot": "history", "before": "2000-01-03", "apply": True},
}


def project() -> dict[str, str]:
    tests = {"snapshots": [{"name": "history", "data_tests": ["scd_sound", "scd_healthy"]}]}
    names = ("history", "damaged", "imported")
    return {
        "snapshots/tests.yml": json.dumps(tests),
        **{f"snapshots/{name}.sql": SNAPSHOT.format(name=name) for name in names},
    }


def tables(schema: str, rows: int, per_key: int) -> dict[str, str]:
    columns = "id, name, amount, changed"
    return {
        "history": versions(rows, per_key, 0),
        "damaged": f"select {columns}, dbt_scd_id, dbt_updated_at, dbt_valid_from, case when "
        "id % 100 > 0 or dbt_valid_from > '2000-01-01' then dbt_valid_to end as dbt_valid_to "
        f"from {schema}.history",
        "feed": f"select {columns} from {schema}.history where dbt_valid_to is null and id > 0",
    }


def timings(runner: Runner, folder: Path) -> Iterator[tuple[str, float]]:
    for name in ("scd_sound", "scd_healthy"):
        yield name, runner.measure(folder, f"test -s test_name:{name}").node_seconds
    for title, arguments in OPERATIONS.items():
        text = json.dumps(arguments, separators=(",", ":"))
        command = f"run-operation {title.split(',')[0]} --args {text}"
        yield title, runner.measure(folder, command).run_seconds


if __name__ == "__main__":
    sizes.run(__doc__, project(), tables, timings)
