"""Times the reading macros on histories of several sizes.

    python -m benchmarks.history [--target server] [--rows 1000 1000000 10000000] [--versions 4]

Each key has `--versions` versions. With as many as there are rows, the history is one busy key.
A macro is timed as a table model, so the figure includes storing its result.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from benchmarks import sizes
from benchmarks.harness import WARM_UP, Runner
from benchmarks.workload import numbers

SNAPSHOT = """{{% snapshot {name} %}}
{{{{ config(unique_key='id', strategy='timestamp', updated_at='changed') }}}}
select 1 as id
{{% endsnapshot %}}"""
SECONDS_LATER = {"history": 0, "other": 20, "third": 40}
CALLS = {
    "scd_current": "scd_current(ref('history'))",
    "scd_as_of": "scd_as_of(ref('history'), '2000-01-02')",
    "scd_changes": "scd_changes(ref('history'), previous='amount')",
    "scd_effective": "scd_effective(ref('history'), 'changed')",
    "scd_dimension": "scd_dimension(ref('history'))",
    "scd_dimension_in_full": "scd_dimension(ref('history'), 'name', 'amount', unknown=true)",
    "scd_periodic": "scd_periodic(ref('history'), 'day', '1990-01-01', '2000-01-04')",
    "scd_join": "scd_join(ref('history'), ref('other'))",
    "scd_join_full_of_3": "scd_join([ref('history'), ref('other'), ref('third')], how='full')",
}
READINGS = {
    "copy": "{{ ref('history') }}",
    **{name: f"{{{{ {call} }}}} as r" for name, call in CALLS.items()},
    "scd_valid_at": "(select f.id, h.amount from {{ scd_current(ref('other')) }} as f "
    "join {{ ref('history') }} as h on h.id = f.id "
    "and {{ scd_valid_at(ref('history'), 'h', 'f.changed') }}) as r",
    "lookup_of_facts": "(select f.id, coalesce(d.scd_key, -1) as held from {{ ref('facts') }} as f "
    "left join {{ ref('scd_dimension') }} as d on d.id = f.id "
    "and {{ scd_valid_at(ref('scd_dimension'), 'd', 'f.changed') }}) as r",
    "scd_stale_facts": "{{ scd_stale_facts(ref('facts'), ref('scd_dimension'), 'id', 'changed', "
    "'held') }} as r",
}
# A fact for each version, of which one in a hundred is stale.
FACTS = """(select id, amount, dateadd(second, 1, changed) as changed,
    case when amount % 100 > 0 then scd_key else -1 end as held
    from {{ ref('scd_dimension') }}) as r"""


def project() -> dict[str, str]:
    table = "{{ config(materialized='table') }} select * from "
    models = {WARM_UP: READINGS["scd_current"], "facts": FACTS, **READINGS}
    return {
        **{f"snapshots/{name}.sql": SNAPSHOT.format(name=name) for name in SECONDS_LATER},
        **{f"models/{name}.sql": table + source for name, source in models.items()},
    }


def versions(rows: int, per_key: int, seconds_later: int) -> str:
    per_key, step = min(per_key, rows), "day" if per_key <= 1000 else "minute"
    first = f"cast('2000-01-01 00:00:{seconds_later:02}' as datetime2(6))"
    start = f"dateadd({step}, n % {per_key}, {first})"
    return f"""
        select n / {per_key} as id, cast('some text' as varchar(40)) as name, n % 977 as amount,
            {start} as changed,
            convert(varchar(32), hashbytes('MD5', cast(n as varchar(10))), 2) as dbt_scd_id,
            {start} as dbt_updated_at, {start} as dbt_valid_from,
            case when n % {per_key} < {per_key - 1} then dateadd({step}, 1, {start}) end
                as dbt_valid_to
        from ({numbers(rows)}) as numbered"""


def tables(schema: str, rows: int, per_key: int) -> dict[str, str]:
    return {name: versions(rows, per_key, later) for name, later in SECONDS_LATER.items()}


def timings(
    runner: Runner, folder: Path, names: Iterable[str] = READINGS
) -> list[tuple[str, float]]:
    runner.dbt(folder, "run")
    results = json.loads((folder / "target/run_results.json").read_bytes())["results"]
    seconds = {node["unique_id"].split(".")[-1]: node["execution_time"] for node in results}
    return [(name, seconds[name]) for name in names]


if __name__ == "__main__":
    sizes.run(__doc__, project(), tables, timings)
