"""On Fabric, a scan of the catalog waits for every transaction that holds DDL. We avoid both."""

import re
from collections import defaultdict

import pytest
from dbt.tests.util import run_dbt

from dbt.adapters.fabricscd.connection.session import Session
from dbt.adapters.fabricscd.embedded.syntax import statements as st
from tests.functional.adapter.support import model, outcomes, rows, staging_tables, write
from tests.statements import DDL, Refusal, watching

pytestmark = pytest.mark.embedded_only("it watches the engine")

SOWN = "select id from {{ ref('sown') }}"
META = "'x' as dbt_scd_id, 1 as dbt_updated_at, 1 as dbt_valid_from, 1 as dbt_valid_to"
TABLE = {"materialized": "table"}
INCREMENT = {"materialized": "incremental", "unique_key": "id"}
HOOK = {"post_hook": "print 'done'"}
KEYS = """
models:
  - name: keyed
    config: {contract: {enforced: true}}
    columns: [{name: id, data_type: int, constraints: [{type: not_null}, {type: primary_key}]}]
"""
NARROWED = re.compile(r"(object_id|major_id) = object_id\(|\.name in \(")


def then(first, second):
    return f"{{% if var('again', false) %}}{second}{{% else %}}{first}{{% endif %}}"


WITHOUT_DDL = {
    "reloaded": model("select id from {{ ref('shown') }}", **TABLE),
    "hooked": model(SOWN, **TABLE, **HOOK),
    "itself": model(then(SOWN, "select id from {{ this }}"), **TABLE),
    "derived": model(f"select 1 as id, {META}", **TABLE),
    "merged": model(SOWN, **INCREMENT, delete_condition="DBT_INTERNAL_SOURCE.id = 0"),
    "merged_and_hooked": model(SOWN, **INCREMENT, **HOOK),
    "swapped": model(SOWN, **INCREMENT, incremental_strategy="delete+insert"),
    "as_text": model(then("select cast('1' as varchar(20)) as id", SOWN), **INCREMENT),
}
WITH_DDL = {
    "shown": SOWN,
    "keyed": model(SOWN, **TABLE),
    "replaced": model(then(SOWN, "select 'a' as id"), **TABLE),
    "retyped": model(then("select 1 as id", "select nullif(2.5, 0) as id"), **INCREMENT),
}


def in_transactions(statements):
    inside = False
    for statement in statements:
        sql = statement.sql.lower()
        if sql.startswith(("begin tran", "commit")):
            inside = sql.startswith("begin")
        elif inside:
            yield statement


def locks_the_catalog(statement):
    return statement.kind == DDL or isinstance(statement.parsed, st.Truncate | st.CreateTableAs)


class TestSecondBuild:
    @pytest.fixture(scope="class")
    def models(self):
        files = {f"{name}.sql": sql for name, sql in (WITHOUT_DDL | WITH_DDL).items()}
        return {**files, "keys.yml": KEYS}

    @pytest.fixture(scope="class")
    def seeds(self):
        return {"sown.csv": "id\n1\n"}

    @pytest.fixture(scope="class")
    def project_config_update(self):
        return {kind: {"+query_tag": "ours"} for kind in ("models", "seeds")}

    @pytest.fixture(scope="class")
    def watch(self, project):
        run_dbt(["build"])
        with watching() as watch:
            run_dbt(["build", "--vars", "again: true"])
        assert not staging_tables(project)
        return watch

    @pytest.fixture(scope="class")
    def held(self, watch):
        """Each node's statements between BEGIN and COMMIT."""
        by_node = defaultdict(list)
        for statement in watch.ran:
            by_node[statement.node].append(statement)
        return {node: list(in_transactions(ran)) for node, ran in by_node.items()}

    def test_a_node_looks_objects_up_by_id_or_name(self, watch):
        queries = [part for each in watch.ran if each.node for part in each.sql.split("union all")]
        of_the_catalog = [query for query in queries if "sys." in query]
        assert len(of_the_catalog) > len(WITHOUT_DDL)
        assert [query for query in of_the_catalog if not NARROWED.search(query)] == []

    @pytest.mark.parametrize("node", [*WITHOUT_DDL, "sown"])
    def test_the_transaction_holds_no_ddl(self, held, node):
        assert held[node]
        assert list(filter(locks_the_catalog, held[node])) == []

    def test_keys_are_set_after_the_rows_are_written(self, held):
        assert list(map(locks_the_catalog, held["keyed"])) == [False, False, True, True]

    def test_query_tag_labels_every_data_statement(self, watch):
        assert {each.node for each in watch.data()} == {*WITHOUT_DDL, *WITH_DDL, "sown"} - {"shown"}
        assert [each for each in watch.data() if "option (label = 'ours')" not in each.sql] == []


class TestWhatThatMustNotCost:
    def test_a_table_under_a_policy_is_truncated(self, project, monkeypatch):
        """DELETE would leave the hidden rows. The engine has no policies, so one is made up."""
        write(project, {"models/fenced.sql": model(SOWN, **TABLE), "seeds/sown.csv": "id\n1\n"})
        run_dbt(["build", "-s", "+fenced"])
        run = Session.run

        def with_a_policy(session, sql, *args):
            made_up = sql.replace("sys.security_predicates where target_", "sys.objects where ")
            return run(session, made_up, *args)

        monkeypatch.setattr(Session, "run", with_a_policy)
        with watching() as watch:
            run_dbt(["build", "-s", "+fenced"])
        truncated = {each.node for each in watch.ran if isinstance(each.parsed, st.Truncate)}
        assert (truncated, rows(project, "fenced")) == ({"sown", "fenced"}, [(1,)])

    def test_a_view_that_the_same_command_changes_is_followed(self, project):
        turn = "create or alter view {{ this.schema }}.turned as select id from {{ this }}"
        query = "select id from {{ this.schema }}.turned"
        files = {
            "models/early.sql": model(query, **TABLE),
            "models/late.sql": model(
                f"{query} -- after {{{{ ref('early') }}}}", **TABLE, pre_hook=turn
            ),
        }
        write(project, files)
        project.run_sql("select 1 as id into {schema}.early; select 2 as id into {schema}.late")
        project.run_sql("create view {schema}.turned as select 1 as id")
        run_dbt(["run", "-s", "early", "late"])
        assert rows(project, "late") == [(2,)]

    def test_an_increment_that_committed_succeeds_if_its_staging_table_stays(self, project):
        query, config = "select 1 as id", {"materialized": "incremental"}
        files = {
            "models/a.sql": model(query, **config),
            "models/b.sql": model(query, **config, **HOOK),
        }
        write(project, files)
        run_dbt(["run", "-s", "a", "b"])
        with watching() as watch:
            watch.refuse(Refusal(lambda each: isinstance(each.parsed, st.Drop), 1222, "Timed out."))
            assert outcomes("run", "-s", "a", "b") == {"a": None, "b": None}
        assert len(staging_tables(project)) == 2
        assert rows(project, "a") == rows(project, "b") == [(1,), (1,)]
