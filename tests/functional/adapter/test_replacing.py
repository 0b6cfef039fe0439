"""A model that fails leaves what was there, and one that succeeds touches nothing else."""

import datetime as dt

import pytest
from dbt.tests.util import run_dbt

from tests.functional.adapter.support import (
    model,
    rebuilds_under_a_view,
    rows,
    staging_tables,
    write,
)

FAILING_HOOK = "select 1 / (count(*) - count(*)) as n from {{ this }}"


def build(project, name, sql, passes=True, **config):
    write(project, {f"models/{name}.sql": model(sql, **config)})
    (result,) = run_dbt(["run", "-s", name], expect_pass=passes)
    return result


class TestFailures:
    @pytest.mark.parametrize("materialized", ["table", "incremental"])
    def test_a_failing_query_undoes_its_pre_hook(self, project, materialized):
        name = f"query_{materialized}"
        build(project, name, "select 1 as id", materialized=materialized)
        result = build(
            project,
            name,
            "select 1 / (count(*) - count(*)) as id from {{ this }}",
            passes=False,
            materialized=materialized,
            pre_hook="delete from {{ this }}",
        )
        assert "zero" in result.message
        assert rows(project, name) == [(1,)]
        assert not staging_tables(project)

    @pytest.mark.parametrize("materialized", ["view", "table", "incremental"])
    def test_a_failing_post_hook_undoes_the_model(self, project, materialized):
        name, config = f"hook_{materialized}", {"materialized": materialized}
        build(project, name, "select 1 as id", **config)
        build(project, name, "select 2 as id", passes=False, post_hook=FAILING_HOOK, **config)
        assert rows(project, name) == [(1,)]
        assert not staging_tables(project)

    def test_a_failing_insert_undoes_the_delete(self, project):
        config = {"materialized": "incremental", "incremental_strategy": "delete+insert"}
        build(project, "pairs", "select 1 as id, 1 as n", unique_key="id", **config)
        build(project, "pairs", "select 1 as id", False, unique_key="id", **config)
        assert rows(project, "pairs") == [(1, 1)]

    def test_a_materialized_view_is_refused(self, project):
        result = build(project, "mv", "select 1 as id", False, materialized="materialized_view")
        assert "no materialized views" in result.message

    def test_a_python_model_is_refused(self, project):
        write(project, {"models/py.py": "def model(dbt, session):\n    return session.table('t')"})
        (result,) = run_dbt(["run", "-s", "py"], expect_pass=False)
        assert "only supports languages ['sql']" in result.message


class TestCodeThatNeverCommits:
    @pytest.fixture(scope="class")
    def macros(self):
        return {
            "m.sql": """
                {% macro add(n, fail=false, name='add') %}
                  {% call statement(name) %}
                    insert into {{ target.schema }}.added values ({{ n }})
                  {% endcall %}
                  {% if fail %}{{ exceptions.raise_compiler_error('stopped') }}{% endif %}
                {% endmacro %}
                {% materialization adding, adapter='fabric' %}
                  {% do add(sql | trim, name='main') %}{{ return({'relations': []}) }}
                {% endmaterialization %}"""
        }

    def test_its_writes_last_unless_it_fails(self, project):
        project.run_sql("create table {schema}.added (n int)")
        run_dbt(["run-operation", "add", "--args", "{n: 1}"])
        run_dbt(["run-operation", "add", "--args", "{n: 2, fail: true}"], expect_pass=False)
        build(project, "custom", "3", materialized="adding")
        assert rows(project, "added") == [(1,), (3,)]

    def test_a_microbatch_that_fails_in_jinja_undoes_its_hook(self, project):
        project.run_sql("create table {schema}.hooked (n int)")
        result = build(
            project,
            "batched",
            "select {{ current_timestamp() }} as moment",
            passes=False,
            materialized="incremental",
            incremental_strategy="microbatch",
            event_time="moment",
            batch_size="year",
            begin=f"{dt.datetime.now(dt.timezone.utc).year}-01-01",
            post_hook="{{ exceptions.raise_compiler_error('stopped') if execute }}",
            pre_hook="insert into {{ target.schema }}.hooked values (1)",
        )
        assert len(result.batch_results.failed) == 1
        assert rows(project, "hooked") == []


@rebuilds_under_a_view
class TestOtherPeoplesViews:
    def test_they_outlive_every_change_of_the_model(self, project):
        build(project, "ours", "select 0 as id", materialized="view")
        project.run_sql("create view {schema}.theirs as select id from {schema}.ours")
        for number, materialized in enumerate(["view", "table", "table", "view"], 1):
            build(project, "ours", f"select {number} as id", materialized=materialized)
            assert rows(project, "theirs") == [(number,)]


class TestNames:
    @pytest.mark.parametrize("materialized", ["view", "table", "incremental"])
    def test_any_name_stays_a_name(self, project, materialized, pytestconfig):
        letter = "é" if pytestconfig.getoption("babelfish") else "表"  # Its catalog is not Unicode.
        alias = f"it's a 50% {materialized}; {letter}"
        sql = """select 1 as "key; --", 'a''b' as "o'clock" """
        for _ in range(2):
            config = {"materialized": materialized, "alias": alias, "unique_key": '"key; --"'}
            build(project, materialized, sql, **config)
        assert rows(project, alias) == [(1, "a'b")]

    def test_a_name_that_is_too_long_is_refused(self, project):
        result = build(project, "long", "select 1 as id", False, alias="n" * 129)
        assert "longer than 128 characters" in result.message


class TestClustering:
    def test_the_table_is_clustered_on_fabric_alone(self, project, sent):
        build(project, "clustered", "select 1 as id", materialized="table", cluster_by="id")
        assert rows(project, "clustered") == [(1,)]
        assert ('cluster by ("id")' in "".join(sent)) == project.adapter.is_fabric()


class TestRoundTrips:
    @pytest.fixture(scope="class")
    def seeds(self):
        return {"a_seed.csv": "id\n1\n"}

    @pytest.fixture(scope="class")
    def models(self):
        return {
            f"a_{kind}.sql": model("select 1 as id", materialized=kind, unique_key="id")
            for kind in ("view", "table", "incremental")
        }

    def test_the_budget(self, project, sent):
        run_dbt(["build"])
        sent.clear()
        run_dbt(["build"])
        sent[:] = [sql for sql in sent if "@@version" not in sql]  # Once a command, off Fabric.
        budget = {"a_view": 1, "a_table": 4, "a_incremental": 3, "a_seed": 2}
        assert {name: sum(name in sql for sql in sent) for name in budget} == budget
        # What remains describes the server, and lists its schemas and relations.
        assert len(sent) <= sum(budget.values()) + 4
