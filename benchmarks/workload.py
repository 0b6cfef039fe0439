"""The snapshot benchmark's scenarios, as SQL that T-SQL servers and DuckDB both accept."""

import itertools
import json
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.harness import WARM_UP
from benchmarks.warehouses import Warehouse

KEYS = {
    "pair": {"tenant": "cast(n % 50 as int)", "id": "cast(n as int)"},
    "integer": {"id": "cast(n as int)"},
    "text": {"id": "cast(concat('customer-', n) as varchar(40))"},
    "nullable": {
        "tenant": "cast(case when n % 100 <> 99 then n % 50 end as int)",
        "id": "cast(n as int)",
    },
}
META_COLUMNS = ("dbt_updated_at", "dbt_valid_from", "dbt_valid_to")
CLOCKS = {1: "2026-01-02", 2: "2026-01-04"}
SECONDS_PER_YEAR = 365 * 24 * 3600
WARM_UP_ROWS = 1000
# What day 2 opened or closed, and a hundredth of the other versions.
SAMPLE = "dbt_valid_from >= '2026-01-03' or dbt_valid_to >= '2026-01-03' or c1 % 100 = 0"


class Scenario(NamedTuple):
    name: str
    rows: int = 100_000
    columns: int = 15
    key: str = "pair"
    strategy: str = "timestamp"
    hard_deletes: str = "invalidate"
    churn: int = 10
    """Rows per thousand that differ on day 2: 80% updated, 10% deleted and 10% new."""
    closed_versions: int = 0
    """How many older versions of each key the history holds."""
    snapshots: int = 1
    lookback: str | None = None
    costly_view: bool = False
    """Whether the snapshot reads its rows through a view with a join and a window."""
    warm: bool = True
    """Whether a snapshot of a few rows runs first."""

    @property
    def names(self) -> list[str]:
        return [f"history_{number}" for number in range(self.snapshots)]

    @property
    def source(self) -> str:
        """The stem of its source tables' names. Scenarios with the same rows share them."""
        return f"{self.key}_{self.rows}_{self.columns}_{self.churn}"

    @property
    def read_from(self) -> str:
        return self.source + ("_view" if self.costly_view else "")

    @property
    def warm_up(self) -> "Scenario":
        return self._replace(rows=WARM_UP_ROWS)

    @property
    def for_peer(self) -> "Scenario":
        """What a peer sees of it, so that the peer need not play that twice."""
        return self._replace(name="", lookback=None)

    @property
    def tracked(self) -> list[str]:
        return [f"c{index}" for index in range(self.columns - len(KEYS[self.key]) - 1)]

    @property
    def source_columns(self) -> list[str]:
        return [*KEYS[self.key], *self.tracked, "updated_at"]

    @property
    def stored_columns(self) -> list[str]:
        """Those of the history but its id, which each adapter hashes in its own way."""
        marker = ["dbt_is_deleted"] if self.hard_deletes == "new_record" else []
        return [*self.source_columns, *META_COLUMNS, *marker]

    @property
    def final_versions(self) -> int:
        tenth = self.rows * self.churn // 10_000
        markers = tenth if self.hard_deletes == "new_record" else 0
        return self.rows * (1 + self.closed_versions) + 9 * tenth + markers

    def comparable(self, row: tuple[object, ...]) -> bool:
        """Not a NULL key, which dbt-fabric repeats, nor a delete marker, which it loses."""
        return row[0] is not None and row[-1] != "True"


MILLION = 1_000_000
SCENARIOS = [
    Scenario("rows-1k", rows=1_000),
    Scenario("rows-10k", rows=10_000),
    Scenario("rows-100k"),
    Scenario("rows-1m", rows=MILLION),
    Scenario("rows-10m", rows=10 * MILLION),
    Scenario("check-100k", strategy="check"),
    Scenario("check-1m", strategy="check", rows=MILLION),
    Scenario("lookback-1m", rows=MILLION, lookback="3 days", hard_deletes="ignore"),
    Scenario("lookback-deletes-1m", rows=MILLION, lookback="3 days"),
    Scenario("costly-view-1m", rows=MILLION, costly_view=True),
    Scenario("columns-5", columns=5),
    Scenario("columns-80", columns=80),
    Scenario("check-columns-80", columns=80, strategy="check"),
    Scenario("key-integer", key="integer"),
    Scenario("key-text", key="text"),
    Scenario("key-nullable", key="nullable"),
    Scenario("churn-50", churn=500),
    Scenario("deep-history", closed_versions=9),
    Scenario("deletes-ignore", hard_deletes="ignore"),
    Scenario("deletes-new-record", hard_deletes="new_record"),
    Scenario("many-snapshots", rows=1_000, snapshots=100),
]


def project_files(scenario: Scenario, sources: str, time_type: str) -> dict[str, str]:
    """The day comes from the environment, and so does the clock, so that histories are equal."""
    keys = list(KEYS[scenario.key])
    config = {
        "unique_key": keys if len(keys) > 1 else keys[0],
        "strategy": scenario.strategy,
        "hard_deletes": scenario.hard_deletes,
        **(
            {"check_cols": scenario.tracked}
            if scenario.strategy == "check"
            else {"updated_at": "updated_at"}
        ),
    }
    if scenario.lookback:
        config["meta"] = {"scd": {"lookback": scenario.lookback}}
    arguments = ", ".join(f"{name}={json.dumps(value)}" for name, value in config.items())
    stems = dict.fromkeys(scenario.names, scenario.read_from)
    if scenario.warm:
        stems[WARM_UP] = scenario.warm_up.read_from
    files = {
        f"snapshots/{name}.sql": (
            f"{{% snapshot {name} %}}\n{{{{ config({arguments}) }}}}\n"
            f"select * from {sources}.{stem}_{{{{ env_var('DAY') }}}}\n{{% endsnapshot %}}\n"
        )
        for name, stem in stems.items()
    }
    files["macros/clock.sql"] = (
        "{% macro snapshot_get_time() %}"
        f"cast('{{{{ env_var('CLOCK') }}}}' as {time_type})"
        "{% endmacro %}"
    )
    return files


def source_query(scenario: Scenario, day: int, warehouse: Warehouse) -> str:
    """Day 1's rows were updated in turn over the year before, and day 2's changes all at once."""
    tenth = scenario.churn // 10 if day == 2 else 0
    updated = f"n % 1000 < {8 * tenth}"
    deleted = f"n % 1000 >= {8 * tenth} and n % 1000 < {9 * tenth}"
    total = scenario.rows + scenario.rows * tenth // 1000
    newest, changed = (
        f"cast('{time}' as {warehouse.time_type})"
        for time in ("2026-01-01 07:15:00.654321", "2026-01-03 08:30:00.123456")
    )
    seconds = f"(n - {scenario.rows - 1}) * {SECONDS_PER_YEAR // scenario.rows}"
    spread = warehouse.later.format(time=newest, seconds=seconds)
    updated_at = f"case when changed = 1 then {changed} else {spread} end"
    values = {
        **KEYS[scenario.key],
        **dict(zip(scenario.tracked, _values(), strict=False)),
        "updated_at": f"cast({updated_at} as {warehouse.time_type})",
    }
    return (
        f"select {', '.join(f'{value} as {name}' for name, value in values.items())} "
        f"from (select n, case when {updated} or n >= {scenario.rows} then 1 else 0 end as changed "
        f"from ({numbers(total)}) as numbers "
        f"where n >= {scenario.rows} or not ({deleted})) as marked"
    )


def view_query(scenario: Scenario, table: str) -> str:
    """The table's rows the hard way: each key's newest, with a column from a second copy."""
    keys = ", ".join(f"wide.{key}" for key in KEYS[scenario.key])
    columns = [f"{'other' if c == 'c0' else 'wide'}.{c}" for c in scenario.source_columns]
    return (
        f"select {', '.join(scenario.source_columns)} from (select {', '.join(columns)}, "
        f"row_number() over (partition by {keys} order by wide.updated_at desc) as age "
        f"from {table} as wide join {table} as other on other.id = wide.id) as ranked where age < 2"
    )


def closed_version(scenario: Scenario, age: int, history: str, source: str, time_type: str) -> str:
    """An INSERT that gives each key one more version, `age` years before the year 2024."""
    start, end = (f"cast('{year}-01-01' as {time_type})" for year in (2024 - age, 2025 - age))
    columns = ", ".join(scenario.source_columns)
    return (
        f"insert into {history} ({columns}, dbt_scd_id, {', '.join(META_COLUMNS)}) "
        f"select {columns}, cast(concat('{age}-', id) as varchar(32)), {start}, {start}, {end} "
        f"from {source}"
    )


def _values() -> Iterator[str]:
    """Text, numbers and nullable text in turn. An update changes only the second column."""
    for index in itertools.count():
        yield (
            f"cast(concat('value {index} of ', n % 9973) as varchar(50))",
            f"cast(n % {1009 + index} + {'changed' if index == 1 else 0} as int)",
            f"cast(n % {7919 + index} * 0.25 as decimal(12, 2))",
            "cast(case when n % 7 > 0 then concat('note ', n % 101) end as varchar(20))",
        )[index % 4]


def numbers(count: int) -> str:
    """A query for the integers from 0 to `count` - 1, as `n`."""
    places = len(str(count - 1))
    sizes = [10] * (places - 1) + [int(str(count - 1)[0]) + 1]
    number = " + ".join(f"d{place}.n * {10**place}" for place in range(places))
    tables = " cross join ".join(
        f"(values {', '.join(f'({digit})' for digit in range(size))}) as d{place} (n)"
        for place, size in enumerate(sizes)
    )
    return f"select {number} as n from {tables} where {number} < {count}"
