"""Models that read from, or are built in, another warehouse than the profile's."""

import pytest
from dbt.tests.util import run_dbt

from tests.targets import setting


@pytest.mark.not_on_babelfish("it has no SELECT INTO across databases")
class TestAnotherDatabase:
    @pytest.fixture(scope="class")
    def other(self, target_name):
        return "wh2" if target_name == "embedded" else setting("OTHER_DATABASE")

    @pytest.fixture(scope="class")
    def models(self, other):
        there = f"database='{other}', unique_key='id'"
        return {
            "far.sql": f"{{{{ config(materialized='incremental', {there}) }}}} select 1 as id",
            "far_view.sql": f"{{{{ config({there}) }}}} select 2 as id",
            "near.sql": """
                {{ config(materialized='table', pre_hook='insert {{ schema }}.log values (1)') }}
                {% set columns = adapter.get_columns_in_relation(ref('far')) %}
                select {{ columns | map(attribute='name') | join }} from {{ ref('far') }}
                union all select id from {{ ref('far_view') }}""",
        }

    @pytest.fixture
    def clean_up(self, project, other):
        yield
        with project.adapter.connection_named("clean_up"):
            project.adapter.drop_schema(project.adapter.Relation.create(other, project.test_schema))

    @pytest.mark.usefixtures("clean_up")
    def test_hooks_still_run_at_home(self, project, other, target_name):
        if target_name == "embedded":
            project.run_sql(f"create database {other}")
        project.run_sql("create table {schema}.log (n int)")
        run_dbt(["run"])
        run_dbt(["run"])
        catalog = run_dbt(["docs", "generate"])
        assert project.run_sql("select id from {schema}.near order by 1", "all") == [(1,), (2,)]
        assert project.run_sql("select count(*) from {schema}.log", "one") == (2,)
        assert catalog.nodes["model.test.far"].metadata.database == other
