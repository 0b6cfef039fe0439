"""A query as people write it works wherever dbt puts it inside other SQL."""

import pytest
from dbt.tests.util import run_dbt

from tests.functional.adapter.support import rows

QUERY = """-- with a comment first; /* it's not code
/* nor is ( this */
WITH base AS (select * from {{ ref('FROM') }}),
final as (select top 2 id, note from base order by id desc) -- the last two
select id, note from final order by id;
-- and one after it"""
LAST_TWO = [(2, "with; --"), (3, "c")]
COLUMNS = "columns: [{name: id, data_type: int}, {name: note, data_type: varchar(20)}]"
SCHEMA = f"""
models:
  - name: contracted
    config: {{contract: {{enforced: true}}}}
    {COLUMNS}
  - name: contracted_view
    config: {{contract: {{enforced: true}}}}
    {COLUMNS}
  - name: inner_step
    columns: [{{name: id, data_tests: [unique, not_null]}}]
unit_tests:
  - name: from_rows
    model: as_table
    given: [{{input: ref('numbers'), rows: [{{id: 7}}, {{id: 8, note: "it's"}}, {{id: 9}}]}}]
    expect: {{rows: [{{id: 8, note: "it's"}}, {{id: 9}}]}}
  - name: from_sql
    model: on_ephemeral
    given:
      - input: ref('outer_step')
        format: sql
        rows: with base as (select 5 as id, 'e' as note) select * from base;
    expect:
      format: sql
      rows: with final as (select 5 as id, 'e' as note) select * from final
"""


def query(source="numbers", **config):
    return f"{{{{ config(**{config}) }}}}\n" + QUERY.replace("FROM", source)


class TestQueriesWithCtes:
    @pytest.fixture(scope="class")
    def seeds(self):
        return {"numbers.csv": "id,note\n1,a\n2,with; --\n3,c\n"}

    @pytest.fixture(scope="class")
    def models(self):
        return {
            "as_view.sql": query(materialized="view").replace("WITH", ";WITH"),
            "as_table.sql": query(materialized="table"),
            "as_incremental.sql": query(materialized="incremental", unique_key="id"),
            "contracted.sql": query(materialized="table"),
            "contracted_view.sql": query(materialized="view"),
            "inner_step.sql": query(materialized="ephemeral"),
            "outer_step.sql": query("inner_step", materialized="ephemeral"),
            "on_ephemeral.sql": query("outer_step", materialized="table"),
            "view_on_ephemeral.sql": query("outer_step", materialized="view"),
            "schema.yml": SCHEMA,
        }

    @pytest.fixture(scope="class")
    def tests(self):
        return {
            "counted.sql": query("outer_step", severity="warn"),
            "limited.sql": query(severity="warn", limit=1),
            "stored.sql": query("outer_step", severity="warn", store_failures=True),
        }

    @pytest.fixture(scope="class", autouse=True)
    def built(self, project):
        return {result.node.name: result for result in run_dbt(["build"])}

    def test_every_materialization(self, project, models):
        run_dbt(["run", "-s", "as_incremental"])
        for name in models:
            if name.endswith(".sql") and "step" not in name:
                assert rows(project, name.removesuffix(".sql")) == LAST_TWO, name

    def test_data_tests_count_their_rows(self, built):
        assert [built[name].failures for name in ("counted", "limited", "stored")] == [2, 1, 2]

    def test_unit_tests(self, built):
        assert built["from_rows"].status == built["from_sql"].status == "pass"

    @pytest.mark.parametrize(
        ("sql", "expected"),
        [
            (QUERY.replace("FROM", "outer_step"), [2, 3]),
            ("select id + 0 from {{ ref('numbers') }} order by id desc;", [3, 2]),
            ("select top 1 id from {{ ref('numbers') }} order by id desc", [3]),
            (
                "select 5 as id union all select id from {{ ref('numbers') }} order by 1 desc",
                [5, 3],
            ),
        ],
    )
    def test_show_keeps_the_order(self, sql, expected):
        (result,) = run_dbt(["show", "--limit", "2", "--inline", sql])
        assert [row[0] for row in result.agate_table] == expected

    def test_empty(self, project):
        run_dbt(["run", "--empty", "-s", "on_ephemeral"])
        assert rows(project, "on_ephemeral") == []
