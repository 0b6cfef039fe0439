"""A rebuild keeps what hangs on a table or view, or is refused."""

import pytest
from dbt.tests.util import run_dbt

from dbt.adapters.fabricscd.connection.errors import ConnectionLost
from dbt.adapters.fabricscd.connection.session import Session
from tests.functional.adapter.support import (
    model,
    object_id,
    outcomes,
    rows,
    staging_tables,
    write,
)

STEP = "{{ var('step', 1) }}"
SECOND = ("--vars", "step: 2")


def table(sql, **config):
    return model(sql, materialized="table", **config)


def then(first, second):
    return f"{{% if var('step', 1) == 1 %}}{first}{{% else %}}{second}{{% endif %}}"


class TestInPlace:
    MODELS = {
        "plain": table(f"with c as (select {STEP} as id) select id from c"),
        "refreshed": model(f"select {STEP} as id", materialized="incremental"),
        "headed": table(f"select {STEP} as id", sql_header="set nocount on"),
        "itself": table(then("select 1 as id", "select isnull(id + 1, 0) as id from {{ this }}")),
        "by_a_view": table(
            then("select 1 as id", "select isnull(id + 1, 0) as id from {{ this.schema }}.far")
        ),
        "numbered": table("select id from {{ this.schema }}.src where n = " + STEP),
    }

    @pytest.fixture(scope="class")
    def models(self):
        return {f"{name}.sql": sql for name, sql in self.MODELS.items()}

    @pytest.fixture(scope="class")
    def seeds(self):
        return {"sown.csv": "id\n1\n"}

    def test_a_table_with_the_same_columns_stays_and_gets_the_new_rows(self, project):
        project.run_sql(
            "create table {schema}.src (id bigint identity, n int); "
            "set identity_insert {schema}.src on; "
            "insert into {schema}.src (id, n) values (1, 1), (2, 2); "
            "set identity_insert {schema}.src off"
        )
        run_dbt(["build"])
        project.run_sql("create view {schema}.near as select id from {schema}.by_a_view")
        project.run_sql("create view {schema}.far as select id from {schema}.near")
        names = [*self.MODELS, "sown"]
        before = {name: (object_id(project, name), [(2,)]) for name in names}
        write(project, {"seeds/sown.csv": "id\n2\n"})
        run_dbt(["build", "--full-refresh", *SECOND])
        assert {name: (object_id(project, name), rows(project, name)) for name in names} == before
        assert not staging_tables(project)


@pytest.mark.not_on_babelfish("sys.database_permissions is always empty there")
class TestPermissions:
    MODELS = {
        "same_view": f"select {STEP} as id",
        "wider_table": table(then("select 1 as id", "select cast(2 as bigint) as id")),
        "to_view": then(table("select 1 as id"), model("select 2 as id", materialized="view")),
        "to_table": then("select 1 as id", table("select 2 as id")),
    }

    @pytest.fixture(scope="class")
    def models(self):
        return {f"{name}.sql": sql for name, sql in self.MODELS.items()}

    @pytest.fixture(scope="class")
    def seeds(self):
        return {"sown.csv": "id\ntrue\n"}

    def test_they_outlive_every_kind_of_rebuild(self, project):
        run_dbt(["build"])
        names, role = [*self.MODELS, "sown"], f"{project.test_schema[:24]}_role"
        project.run_sql(f"create role {role}")
        for name in names:
            project.run_sql(f"deny select on {{schema}}.{name} to {role}")
            project.run_sql(f"grant update on {{schema}}.{name} to {role}")
        view = object_id(project, "same_view")
        write(project, {"seeds/sown.csv": "id\n2\n"})
        run_dbt(["build", *SECOND])
        for name in names:
            found = project.run_sql(
                "select state, permission_name from sys.database_permissions "
                f"where major_id = {object_id(project, name)} order by state",
                fetch="all",
            )
            assert (rows(project, name), found) == ([(2,)], [("D", "SELECT"), ("G", "UPDATE")])
        assert object_id(project, "same_view") == view
        project.run_sql(f"drop role {role}")


@pytest.mark.not_on_babelfish("it has no masks or denials")
class TestMasksAndPolicies:
    """Every table has a mask and a denial on `pay`. `fenced` has a policy, a made-up one."""

    SYNC = {"materialized": "incremental", "on_schema_change": "sync_all_columns"}
    TABLE = {"materialized": "table"}
    CASES = {
        "replaced": ("select 2 as id, 2 as pay", TABLE, None),
        "dropped": ("select 2 as id", TABLE, None),
        "widened": ("select 2 as id, 2 as pay", SYNC, None),
        "renamed": ("select 2 as id, 2 as wage", TABLE, "may take its place"),
        "synced": ("select 2 as id, 2 as wage", SYNC, "may take its place"),
        "rebuilt": ("select 2 as id, 2.5 as pay", SYNC, "would drop its mask"),
        "viewed": ("select 2 as id, 2 as pay", {"materialized": "view"}, "takes no masks"),
        "fenced": ("select 2 as id, 2 as pay", TABLE, "row-level security"),
    }

    @pytest.fixture(scope="class")
    def models(self):
        return {f"{name}.sql": model(sql, **conf) for name, (sql, conf, _) in self.CASES.items()}

    def test_they_are_set_again_or_nothing_changes(self, project, monkeypatch):
        role, run = f"{project.test_schema[:24]}_staff", Session.run
        project.run_sql(f"create role {role}")
        for name in self.CASES:
            project.run_sql(
                f"select 1 as id, cast(1 as smallint) as pay into {{schema}}.{name}; "
                f"exec('alter table {{schema}}.{name} "
                "alter column pay add masked with (function = ''default()'')'); "
                f"exec('deny select (pay) on {{schema}}.{name} to {role}')"
            )

        def with_a_policy(session, sql, *args):
            made_up = sql.replace("sys.security_predicates where target_", "sys.objects where ")
            return run(session, made_up if "fenced" in sql else sql, *args)

        monkeypatch.setattr(Session, "run", with_a_policy)
        errors = outcomes("run")
        for name, (*_, error) in self.CASES.items():
            assert error in errors[name] if error else errors[name] is None
            assert ((2,) in rows(project, name, "id")) == (error is None)
            found = project.run_sql(
                "select c.name, c.masking_function, p.state from sys.masked_columns as c "
                "join sys.database_permissions as p "
                "on p.major_id = c.object_id and p.minor_id = c.column_id "
                f"where c.object_id = {object_id(project, name)}",
                fetch="all",
            )
            assert found == ([] if name == "dropped" else [("pay", "default()", "D")])
        project.run_sql(f"drop role {role}")


class TestLostConnection:
    @pytest.fixture(scope="class")
    def models(self):
        return {
            "a_view.sql": "select 1 as id",
            "a_table.sql": table("select 1 as id"),
            "a_hooked.sql": table("select 1 as id", pre_hook="select 1 as n"),
            "a_counter.sql": table(
                "select isnull(id + 1, 0) as id from {{ this }}",
            ),
        }

    @pytest.fixture(scope="class")
    def seeds(self):
        return {"a_seed.csv": "id\n1\n"}

    def test_a_build_starts_again_only_if_that_is_harmless(self, project, monkeypatch):
        project.run_sql("select 0 as id into {schema}.a_counter")
        waiting, run = {"a_view", "a_table", "a_hooked", "a_counter", "a_seed"}, Session.run

        def lose_the_answer_to_each_commit(self, sql, *args):
            result = run(self, sql, *args)
            for name in [name for name in list(waiting) if name in sql and "commit tran" in sql]:
                waiting.remove(name)
                raise ConnectionLost("The link failed.")
            return result

        monkeypatch.setattr(Session, "run", lose_the_answer_to_each_commit)
        monkeypatch.setattr("time.sleep", lambda _: None)
        errors = outcomes("build")
        assert not waiting
        assert {name for name in errors if errors[name]} == {"a_hooked", "a_counter"}
        assert [rows(project, name) for name in errors] == [[(1,)]] * 5
        assert not staging_tables(project)
