"""A microbatch model gets each row once, or the batch is refused."""

import pytest
from dbt.tests.util import run_dbt

from tests.functional.adapter.support import model, relations, rows

# The second is on the 2nd in UTC, and the third on the 1st.
TIMES = ["2026-01-01T00:00:00Z", "2026-01-01T23:30:00-05:00", "2026-01-02T00:30:00+02:00"]
ROWS = ", ".join(f"({number}, '{time}')" for number, time in enumerate(TIMES))
IN_UTC = "cast(cast(ts as datetimeoffset) at time zone 'UTC' as datetime2(6))"
LOCAL = "cast(ts as datetime2(6))"
PARENTS = {
    "texts": "cast(ts as varchar(30))",
    "offsets": "cast(ts as datetimeoffset)",
    "times": LOCAL,
    "days": "cast(ts as date)",
}
# Each model's parent, and its own event time.
AGREEING = {
    "text_as_it_is": ("texts", "ts"),
    "text_in_utc": ("texts", IN_UTC),
    "offset_in_utc": ("offsets", IN_UTC),
    "time_as_day": ("times", "cast(ts as date)"),
    "day_as_text": ("days", "cast(ts as varchar(10))"),
}
DISAGREEING = {
    "offset_dropped": ("offsets", LOCAL),
    "later_row_shifted": ("times", "dateadd(hour, -id / 2, ts)"),
    "later_row_null": ("times", "case when id < 2 then ts end"),
}


def batched(parent, time):
    return model(
        f"select id, {time} as ts from {{{{ ref('{parent}') }}}}",
        materialized="incremental",
        incremental_strategy="microbatch",
        event_time="ts",
        batch_size="day",
        begin="2026-01-01",
    )


def run(start, *selection):
    period = ("--event-time-start", start, "--event-time-end", "2026-01-03")
    return {r.node.name: r for r in run_dbt(["run", *period, *selection], expect_pass=None)}


class TestMicrobatch:
    @pytest.fixture(scope="class")
    def models(self):
        parents = {
            f"{name}.sql": model(
                f"select id, {value} as ts from (values {ROWS}) as v (id, ts)", event_time="ts"
            )
            for name, value in PARENTS.items()
        }
        return parents | {f"{n}.sql": batched(*c) for n, c in (AGREEING | DISAGREEING).items()}

    @pytest.fixture(scope="class")
    def results(self, project):
        first = run("2026-01-01")
        run("2026-01-02", "--select", *AGREEING)
        return first

    @pytest.mark.parametrize("name", AGREEING)
    def test_each_row_is_there_once_after_a_batch_is_run_again(self, project, results, name):
        assert rows(project, name, "id") == [(0,), (1,), (2,)]

    def test_a_first_batch_with_a_row_of_another_is_refused(self, project, results):
        assert len(results["offset_dropped"].batch_results.failed) == 2
        assert not any(name.startswith("offset_dropped") for name in relations(project))

    @pytest.mark.parametrize("name", ["later_row_shifted", "later_row_null"])
    def test_a_later_one_is_refused_and_changes_nothing(self, project, results, name):
        assert len(results[name].batch_results.failed) == 1
        assert rows(project, name, "id") == [(0,), (1,)]
