"""What a run may cost, and what it does where Fabric refuses a statement."""

import re
from collections import defaultdict
from pathlib import Path

import pytest

from dbt.adapters.fabricscd.embedded.syntax import statements as st
from tests.functional.snapshots.support import CHECK, COLUMNS, TIMESTAMP, WRITING, day
from tests.statements import (
    ALTER_COLUMN,
    QUERY_IN_CONDITION,
    TEMP_FROM_ANOTHER_DATABASE,
    watching,
)

DELETES = {**TIMESTAMP, "hard_deletes": "invalidate"}
SENTINEL = {"dbt_valid_to_current": "'9999-12-31'"}
CONFIGS = {
    "plain": TIMESTAMP,
    "marked": {**CHECK, "hard_deletes": "new_record", **SENTINEL},
    "guarded": {**DELETES, "cluster_by": "id", "meta": {"scd": {"max_delete_ratio": 0.5}}},
    "flagged": {**DELETES, "meta": {"scd": {"deleted_when": "v = 'x'", "overwrite": ["v"]}}},
    "newest": {**DELETES, "meta": {"scd": {"on_duplicate_key": "latest", "delete_scope": ["v"]}}},
    "recent": {**DELETES, "meta": {"scd": {"lookback": "1 day"}}},
}
FIRST = [(1, "a", day(1)), (2, "a", day(1))]
SECOND = [(1, "b", day(2)), (3, "a", day(2))]
# The source's rows, the round trips and the data statements. `lookback` adds one to each.
BUDGETS = {"first load": (FIRST, 3, 2), "no change": (FIRST, 3, 2), "changes": (SECOND, 3, 3)}
needs_embedded = pytest.mark.embedded_only("it watches the embedded engine's statements")


class TestBudgets:
    def test_round_trips_and_data_statements(self, scd, intercept, target_name):
        sent = defaultdict(list)
        intercept(lambda node, sql, send, _: sent[node].append(sql) or send())
        for name, config in CONFIGS.items():
            scd.define(name, config, source="one")
        for state, (rows, trips, statements) in BUDGETS.items():
            scd.load("one", rows)
            sent.clear()
            with watching() as watch:
                watch.refuse(QUERY_IN_CONDITION)
                scd.run(flags=["--threads", "1"])
            assert sent.keys() == CONFIGS.keys()
            for name, batches in sent.items():
                looks_back = name == "recent" and state != "first load"
                assert len(batches) == trips + looks_back, (state, name)
                if target_name == "embedded":
                    assert len(watch.data(name)) == statements + looks_back, (state, name)
                running = [
                    sql for sql in batches if not re.search("sp_describe|top 0|@edition", sql)
                ]
                assert sum("one_source" in sql for sql in running) == 1, (state, name)
                assert sum(WRITING in sql for sql in batches) == 1
                if target_name == "embedded":
                    assert len(watch.ddl(name)) == (state == "first load"), (state, name)

        (saved,) = Path(scd.project.project_root, "target/run").rglob("plain.sql/*.sql")
        names = re.findall(r"^-- \d\. (.*)", saved.read_text(), re.MULTILINE)
        assert names == ["probe", "describe", "compare and write"]


@needs_embedded
class TestRefusals:
    HOOKED = {"pre_hook": "insert into {{ target.schema }}.log_source values ('{{ this.name }}')"}

    def test_query_of_a_first_load_runs_outside_any_transaction(self, scd):
        scd.load("unlocked", FIRST)
        scd.define("unlocked")
        scd.define("hooked", source="unlocked", post_hook="select 1 as one")
        with watching() as watch:
            scd.run("unlocked", "hooked")
        for name in ("unlocked", "hooked"):
            ran = [each.sql.lower() for each in watch.ran if each.node == name]
            reads = [
                n for n, sql in enumerate(ran) if sql.startswith("create") and "_source" in sql
            ]
            assert not any(sql.startswith("begin tran") for sql in ran[: reads[-1]])
            assert len(scd.rows(name)) == 2

    def test_source_that_cannot_fill_a_temp_table(self, scd):
        scd.sql("create database lake")
        scd.sql("create table lake.dbo.t (id int, v varchar(20), u datetime2(6))")
        scd.load("log", [], {"node": "varchar(40)"})
        scd.define("far", query="select * from lake.dbo.t")
        scd.define("far_hooked", query="select * from lake.dbo.t", **self.HOOKED)
        before = scd.tables()
        with watching() as watch:
            watch.refuse(TEMP_FROM_ANOTHER_DATABASE)
            for number in (1, 2, 2):
                scd.sql(f"delete lake.dbo.t; insert lake.dbo.t values (1, 'a', '{day(number)}')")
                scd.run("far", "far_hooked")
                assert scd.tables() - before == {"far", "far_hooked"}
        assert len(watch.refused) == 5
        history = [(1, "a", day(1), day(2)), (1, "a", day(2), None)]
        assert scd.rows("far") == scd.rows("far_hooked") == history
        assert len(scd.rows("log_source", "node")) == 3

    def test_widening_despite_statistics_and_a_refused_alter_column(self, scd):
        scd.load("log", [], {"node": "varchar(40)"})
        scd.load("wide", FIRST)
        scd.define("wide", **self.HOOKED)
        scd.run("wide")
        for size, refusals in ((30, ()), (40, (ALTER_COLUMN,))):
            scd.sql(f"create statistics dbt_stats__v on {scd.table('wide')} (v) with fullscan")
            columns = {"id": "int", "v": f"varchar({size})", "u": "date"}
            scd.load("wide", [(1, "x" * size, day(size))], columns)
            with watching() as watch:
                watch.refuse(*refusals)
                scd.run("wide")
            assert len(watch.refused) == len(refusals)
        assert scd.rows("wide", "len(v) as n") == [(1,), (1,), (30,), (40,)]
        assert len(scd.rows("log_source", "node")) == 3


@needs_embedded
class TestNeighbours:
    """On Fabric, DDL in an open transaction blocks every scan of the catalog."""

    ROUTES = {
        "plain": DELETES,
        "recent": CONFIGS["recent"],
        "journalled": {**DELETES, "meta": {"scd": {"journal": True}}},
        "extracts": {**CHECK, "meta": {"scd": {"extract_time": "u", "max_delete_ratio": 0.9}}},
        "log": {**TIMESTAMP, "meta": {"scd": {"on_duplicate_key": "versions"}}},
        "hooked": {**DELETES, "post_hook": "select 1 as one"},
    }

    @pytest.fixture(scope="class")
    def runs(self, scd):
        """What a first load ran, a run with changes, and one with a new type and sentinel."""
        watches = []
        for rows, columns, more in [
            (FIRST, COLUMNS, {}),
            (SECOND, COLUMNS, {}),
            ([(1, "z", day(1))], {**COLUMNS, "id": "decimal(12,1)"}, SENTINEL),
        ]:
            scd.load("one", rows, columns)
            for name, config in self.ROUTES.items():
                scd.define(name, config, source="one", query_tag="nightly", **more)
            with watching() as watch:
                scd.run(flags=["--threads", "1"])
            watches.append(watch)
        return watches

    def test_every_data_statement_has_the_label(self, runs):
        statements = [each for watch in runs for each in watch.data()]
        assert {each.node for each in statements} == {*self.ROUTES}
        assert [each for each in statements if "label = 'nightly'" not in each.sql] == []

    def test_a_history_that_exists_is_looked_up_by_id(self, runs):
        listing = re.compile(r"sys\.(tables|objects)\b(?! where object_id = )")
        for watch in runs[1:]:
            ran = [each for each in watch.ran if each.node and not isinstance(each.parsed, st.If)]
            assert [each for each in ran if listing.search(each.sql)] == []

    def test_no_table_is_filled_in_the_transaction_that_creates_it(self, runs):
        is_open, inside = False, []
        for each in runs[0].ran:
            if isinstance(each.parsed, st.TransactionControl):
                is_open = each.parsed.action == "BEGIN"
            elif is_open and isinstance(each.parsed, st.CreateTableAs):
                inside.append(each)
        assert inside == []

    def test_a_failing_hook_leaves_no_work_table(self, scd):
        scd.load("spoilt", FIRST)
        scd.define("spoilt", post_hook="select nothing from nowhere")
        before = scd.tables()
        assert "nowhere" in scd.attempt("spoilt")["spoilt"].message
        assert scd.tables() == before


@needs_embedded
class TestStagingInATable:
    def test_the_var_keeps_every_route_from_temp_tables(self, scd):
        for name, config in TestNeighbours.ROUTES.items():
            scd.define(name, config, source="one")
        for rows in (FIRST, SECOND):
            scd.load("one", rows)
            with watching() as watch:
                scd.run(flags=["--vars", "scd_stage_in_table: true"])
            assert [each for each in watch.data() if "#scd" in each.sql] == []
            assert scd.tables() == {*TestNeighbours.ROUTES}
        assert len(scd.rows("plain")) == 4


class TestReadableSql:
    def test_a_plain_snapshot_sends_only_what_it_needs(self, scd, intercept):
        scd.define("plain")
        scd.load("plain", FIRST)
        scd.run("plain")
        sent = []
        intercept(lambda node, sql, send, _: sent.append(sql) or send())
        scd.load("plain", SECOND)
        scd.run("plain")
        needless = (
            r"1 = [01]|[01] as scd__(flag|deleted)|scd__value|\(select \* from \w+\)|'deleted'"
        )
        assert re.findall(needless, sent[-1]) == []
        steps = re.findall(r"^(-- .*\n)?(scd__\w+) as \(", sent[-1], re.MULTILINE)
        assert [name for comment, name in steps if not comment] == ["scd__read", "scd__changes"]


class TestReadingOnce:
    """A query is named three times where that is cheap, and once where it is not."""

    def test_which_queries_are_read_once(self, scd, intercept):
        source, join = scd.table("one_source"), "join (select 1 as n) as other on n = 1"
        scd.load("one", FIRST)
        for view, rest in {"plain_view": "", "costly_view": join}.items():
            scd.sql(f"create view {scd.table(view)} as select id, v, u from {source} as s {rest}")
        queries = {
            "of_table": (f"select * from {source}", 3),
            "of_join": (f"select id, v, u from {source} as s {join}", 1),
            "of_plain_view": (f"select * from {scd.table('plain_view')}", 3),
            "of_costly_view": (f"select * from {scd.table('costly_view')}", 1),
        }
        for name, (query, _) in queries.items():
            scd.define(name, DELETES, query)
        scd.run()
        scd.sql(f"update {source} set v = 'b', u = '{day(2)}' where id = 1")
        last = {}
        intercept(lambda node, sql, send, _: last.update({node: sql}) or send())
        scd.run()
        for name, (query, reads) in queries.items():
            assert last[name].count(query) == reads, name
            assert scd.rows(name, "id, v") == [(1, "a"), (1, "b"), (2, "a")]
