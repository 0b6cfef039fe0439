"""Times reading through the journal, beside a plain copy of the history.

    python -m benchmarks.journal [--rows 100000 1000000] [--versions 4]

The journal starts beside a history in which each key has `--versions` versions, and one run then
changes a hundredth of the keys. Each reading is timed as a table model.
"""

from pathlib import Path

from benchmarks import history, sizes
from benchmarks.harness import WARM_UP, Runner

SNAPSHOT = """{% snapshot history %}
{{ config(unique_key='id', strategy='timestamp', updated_at='changed',
    meta={'scd': {'journal': true}}) }}
select * from {{ target.schema }}.source
{% endsnapshot %}"""
STARTED = "2019-12-31 23:59:59.999999"
READINGS = {
    "copy": "ref('history')",
    "scd_known": f"scd_known(ref('history'), '{STARTED}')",
    "recorded_since_a_run": f"scd_changes(ref('history'), recorded_since='{STARTED}')",
    "recorded_since_null": "scd_changes(ref('history'), recorded_since='null')",
    "recorded_since_before": "scd_changes(ref('history'), recorded_since='2019-01-01')",
}


def project() -> dict[str, str]:
    model = "{{{{ config(materialized='table') }}}} select * from {{{{ {} }}}} as r"
    models = {WARM_UP: READINGS["recorded_since_a_run"], **READINGS}
    files = {f"models/{name}.sql": model.format(call) for name, call in models.items()}
    return {"snapshots/history.sql": SNAPSHOT, **files}


def tables(schema: str, rows: int, per_key: int) -> dict[str, str]:
    changed = "case when id % 100 = 0 then dateadd(day, 1, changed) else changed end as changed"
    source = f"select id, name, amount, {changed} from {schema}.history where dbt_valid_to is null"
    return {"history": history.versions(rows, per_key, 0), "source": source}


def timings(runner: Runner, folder: Path) -> list[tuple[str, float]]:
    runner.dbt(folder, 'snapshot --vars {"scd_clock":"2020-01-01"}')
    return history.timings(runner, folder, READINGS)


if __name__ == "__main__":
    sizes.run(__doc__, project(), tables, timings)
