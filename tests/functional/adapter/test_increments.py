"""An increment is stored whole, or refused with the table as it was."""

import datetime as dt
from decimal import Decimal
from hashlib import md5
from typing import NamedTuple
from uuid import UUID

import pytest
import yaml
from dbt.tests.util import run_dbt

from tests.functional.adapter.support import (
    column_types,
    model,
    outcomes,
    rows,
    staging_tables,
)


class Case(NamedTuple):
    first: str
    second: str
    expected: list
    config: dict = {}
    error: str | None = None


SYNC = {"on_schema_change": "sync_all_columns"}
APPEND = {"on_schema_change": "append_new_columns"}
FAIL = {"on_schema_change": "fail"}
REPLACE = {"incremental_strategy": "delete+insert"}
PRUNE = {"delete_not_matched_by_source": True}
AB = "select 1 as id, 'a' as v union all select 2, 'b'"
XC = "select 2 as id, 'x' as v union all select 3, 'c'"
HASH = "hashbytes('MD5', '{}')"
ID = UUID("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11")
STORED = [(1, "a"), (2, "b")]
NOON, LATER = dt.datetime(2026, 1, 1, 12), dt.datetime(2026, 1, 1, 12, 0, 0, 123456)


def row(number, value, data_type, name="v"):
    return f"select {number} as id, cast({value} as {data_type}) as {name}"


def retyped(old, new, expected, config=None):
    return Case(row(1, *old), row(2, *new), list(enumerate(expected, 1)), config or {})


def refused(old, new):
    stored = NOON if "datetime" in old[1] else old[0]
    return Case(row(1, *old), row(2, *new), [(1, stored)], {}, "cannot hold all the new")


FINE, COARSE = (Decimal("1.2345"), "decimal(9,4)"), (Decimal("1.5"), "decimal(9,1)")
EXACT, ROUND = (f"'{LATER}'", "datetime2(6)"), (f"'{NOON}'", "datetime2(0)")
CASES = {
    "longer_text": retyped(("'a'", "varchar(1)"), ("'long'", "varchar(40)"), ["a", "long"]),
    "finer_decimal": retyped(COARSE, FINE, [COARSE[0], FINE[0]]),
    "coarser_decimal": retyped(FINE, COARSE, [FINE[0], COARSE[0]], SYNC),
    "finer_time": retyped(ROUND, EXACT, [NOON, LATER], APPEND),
    "coarser_time": retyped(EXACT, ROUND, [LATER, NOON], SYNC),
    "time_of_day": retyped(("'2026-01-01'", "date"), EXACT, [NOON.replace(hour=0), LATER]),
    "fraction": retyped((1, "int"), COARSE, [1, COARSE[0]]),
    "double": retyped((0.5, "real"), (0.123456789012, "float"), [0.5, 0.123456789012]),
    "longer_binary": retyped(
        ("0x01", "varbinary(1)"), ("0x0203", "varbinary(2)"), [b"\1", b"\2\3"]
    ),
    "synced_to_a_float": retyped(FINE, (0.5, "float"), [1.2345, 0.5], SYNC),
    "synced_to_a_narrower_type": retyped((1, "bigint"), (2, "int"), [1, 2], SYNC),
    "no_common_type": refused(FINE, (0.123456, "float")),
    "float_that_fits": retyped(FINE, (0.5, "float"), [FINE[0], Decimal("0.5")]),
    "decimal_for_float": retyped((1.5, "float"), ("0.1", "decimal(2,1)"), [1.5, 0.1]),
    "text_for_number": retyped((8, "int"), ("'-10'", "varchar(9)"), [8, -10]),
    "padded_text_for_number": retyped((8, "int"), ("'  10 '", "char(9)"), [8, 10]),
    "synced_to_text": retyped((8, "int"), ("'10'", "varchar(9)"), [8, 10], SYNC),
    "synced_from_text": retyped(("'8'", "varchar(9)"), (10, "int"), [8, 10], SYNC),
    "uuid_for_binary": retyped(
        ("0x01", "varbinary(16)"), (f"'{ID}'", "uniqueidentifier"), [b"\1", ID.bytes_le]
    ),
    "text_for_decimal": retyped(COARSE, ("'2.50'", "varchar(9)"), [COARSE[0], Decimal("2.5")]),
    "text_for_time": retyped(ROUND, ("'2026-01-01T12:00:00Z'", "varchar(30)"), [NOON, NOON]),
    "null_for_time": retyped(ROUND, ("null", "int"), [NOON, None]),
    "binary_for_number": retyped((-1, "int"), ("0x00000007", "varbinary(4)"), [-1, 7]),
    "leading_zero": refused((8, "int"), ("'007'", "varchar(9)")),
    "blank": refused((8, "int"), ("' '", "varchar(9)")),
    "finer_text": refused(COARSE, ("'2.55'", "varchar(9)")),
    "offset": refused((f"'{NOON}'", "datetime2(0)"), ("'2026-01-01T12:00+01:00'", "varchar(30)")),
    "compounding": Case(
        row(1, "100.01", "decimal(5,2)"),
        "select id, v * cast(10.0125 as decimal(9,4)) as v from {{ this }}",
        [(1, Decimal("1001.35"))],
    ),
    "finer_from_its_own_rows": Case(
        row(1, "1", "decimal(5,2)"),
        "select id, v + cast(0.0125 as decimal(9,4)) as v from {{ this }}",
        [(1, Decimal("1.0125"))],
    ),
    "hash_key": Case(
        f"select {HASH.format(1)} as id",
        f"select {HASH.format(1)} as id, {HASH.format(2)} as v",
        [(md5(b"1").digest(), md5(b"2").digest())],
        APPEND,
    ),
    "number_for_text_key": Case(
        "select cast('007' as varchar(20)) as id", "select 7 as id", [("007",), ("7",)]
    ),
    "other_case": Case(AB, XC.replace(" v ", " V "), [(1, "a"), (2, "x"), (3, "c")], SYNC),
    "null_arrives": Case(AB, row(3, "null", "varchar(1)"), [*STORED, (3, None)]),
    "column_left_empty": Case(AB, "select 3 as id", [*STORED, (3, None)], APPEND),
    "other_type_fails": Case(row(1, *FINE), row(2, *COARSE), [(1, FINE[0])], FAIL, "out of sync"),
    "key_gone": Case(
        AB, "select 1 as other, 'x' as v", STORED, REPLACE | APPEND, "`unique_key` names `id`"
    ),
    "key_gone_from_expression": Case(
        AB, "select 'x' as v", STORED, REPLACE | APPEND | {"unique_key": "abs(id)"}, "id"
    ),
    "key_is_an_expression": Case(
        AB, XC, [(1, "a"), (2, "x"), (3, "c")], REPLACE | {"unique_key": "abs(id)"}
    ),
    "two_rows_for_one_key": Case(AB, XC.replace("3", "2"), STORED, error="row"),
    "unmatched": Case(AB, XC, [(2, "x"), (3, "c")], PRUNE),
    "unmatched_in_scope": Case(
        AB,
        "select 3 as id, 'c' as v",
        [(1, "a"), (3, "c")],
        PRUNE | {"incremental_predicates": ["DBT_INTERNAL_DEST.id > 1"]},
    ),
    "flagged": Case(
        AB, XC, [(1, "a"), (3, "c")], {"delete_condition": "DBT_INTERNAL_SOURCE.v = 'x'"}
    ),
    "identity_of_source": Case(
        "select id, v from {{ this.schema }}.numbered where v = 'a'",
        "select id, v from {{ this.schema }}.numbered",
        [(1, "a"), (2, "b")],
    ),
    "contract": Case(
        "select 1 as id, cast(1.5 as decimal(9,2)) * 2 as v, cast(1 as tinyint) as n",
        "select 2 as id, cast(1.25 as money) as v, 2 as n",
        [(1, 3, 1), (2, Decimal("1.25"), 2)],
        FAIL | {"contract": {"enforced": True}},
    ),
}
NOT_ON_BABELFISH = {
    "compounding": pytest.mark.not_on_babelfish("it does not work out the scale of a product"),
    "uuid_for_binary": pytest.mark.not_on_babelfish("those bytes do not convert back there"),
}
NUMBERED = """
    create table {{schema}}.{0} (id bigint identity, v varchar(1));
    set identity_insert {{schema}}.{0} on;
    insert into {{schema}}.{0} (id, v) values {1};
    set identity_insert {{schema}}.{0} off;"""


def incremental(first, second, **config):
    sql = f"{{% if is_incremental() %}}{second}{{% else %}}{first}{{% endif %}}"
    return model(sql, **{"materialized": "incremental", "unique_key": "id", **config})


class TestIncrements:
    @pytest.fixture(scope="class")
    def models(self):
        types = {"id": "int", "v": "money", "n": "tinyint"}
        columns = [{"name": name, "data_type": each} for name, each in types.items()]
        return {
            **{f"{n}.sql": incremental(c.first, c.second, **c.config) for n, c in CASES.items()},
            "own_identity.sql": incremental("", "select cast(2 as bigint) as id, 'b' as v"),
            "unicode.sql": incremental(row(1, "'a'", "varchar(9)"), "select 2 as id, N'中文' as v"),
            "legacy.sql": incremental(row(1, "'a'", "varchar(max)"), row(2, "'b'", "text")),
            "schema.yml": yaml.dump({"models": [{"name": "contract", "columns": columns}]}),
        }

    @pytest.fixture(scope="class")
    def errors(self, project):
        project.run_sql(NUMBERED.format("numbered", "(1, 'a'), (2, 'b')"))
        project.run_sql(NUMBERED.format("own_identity", "(1, 'a')"))
        run_dbt(["run", "--exclude", "own_identity"])
        return outcomes("run")

    @pytest.mark.parametrize(
        "name", [pytest.param(n, marks=NOT_ON_BABELFISH.get(n, ())) for n in CASES]
    )
    def test_case(self, project, errors, name):
        case = CASES[name]
        assert case.error in errors[name] if case.error else errors[name] is None, errors[name]
        found = rows(project, name, "id, v" if name == "null_arrives" else "*")
        assert sorted(found, key=lambda each: each[0]) == case.expected

    def test_a_stored_identity_becomes_a_plain_column(self, project, errors):
        assert rows(project, "own_identity", "id, v") == [(1, "a"), (2, "b")]

    def test_a_contract_maps_the_types_that_fabric_lacks(self, project, errors):
        assert column_types(project, "contract")["n"] == "smallint"
        assert column_types(project, "contract")["v"] == "decimal(19,4)"

    @pytest.mark.server_only("Fabric stores no nvarchar")
    def test_unicode_widens_a_code_page(self, project, errors):
        assert rows(project, "unicode", "id, v") == [(1, "a"), (2, "中文")]

    @pytest.mark.server_only("Fabric has no such type")
    def test_a_type_of_no_family_keeps_its_value(self, project, errors):
        assert rows(project, "legacy", "id, v") == [(1, "a"), (2, "b")]

    def test_no_staging_table_is_left(self, project, errors):
        assert not staging_tables(project)


class TestStaging:
    @pytest.fixture(scope="class")
    def models(self):
        return {"m.sql": incremental("select 1 as id", "select 2 as id")}

    def test_each_run_has_its_own_and_drops_only_abandoned_ones(self, project):
        run_dbt(["run"])
        in_use = f"m{project.adapter.staging_suffix()}"
        for name in (in_use, "m__dbt_tmp", "m__dbt_tmp_200101_0123abcd"):
            project.run_sql(f"select 9 as id into {{schema}}.{name}")
        run_dbt(["run"])
        assert rows(project, "m") == [(1,), (2,)]
        assert staging_tables(project) == {in_use}
        assert rows(project, in_use) == [(9,)]


class TestWhatIsInTheWay:
    @pytest.fixture(scope="class")
    def project_config_update(self):
        return {"flags": {"enable_truthy_nulls_equals_macro": True}}

    @pytest.fixture(scope="class")
    def models(self):
        wider = (row(1, 1, "int"), row(2, 3_000_000_000, "bigint"))
        null_key = "select cast(null as int) as id, 1 as v union all select 0, 2"
        return {
            "counted.sql": incremental(*wider),
            "keyed.sql": incremental("select 1 as id", row(2, 3_000_000_000, "bigint", "v")),
            "clustered.sql": incremental(*wider, cluster_by="v"),
            "merged.sql": incremental(null_key, null_key),
            "replaced.sql": incremental(null_key, null_key, **REPLACE),
        }

    @pytest.fixture(scope="class")
    def results(self, project, request):
        run_dbt(["run", "--exclude", "keyed"])
        unenforced = " not enforced" * project.adapter.is_fabric()
        project.run_sql("create table {schema}.keyed (id int, v int not null)")
        key = f"primary key nonclustered (v){unenforced}"
        project.run_sql(f"alter table {{schema}}.keyed add constraint pk_keyed {key}")
        if not request.config.getoption("babelfish"):
            project.run_sql("create statistics mine on {schema}.counted (v) with fullscan")
        return {r.node.name: r.message for r in run_dbt(["run"], expect_pass=None)}

    def test_a_change_of_type_is_in_the_result_line(self, results):
        assert results["counted"].endswith("; change v from int to bigint")

    @pytest.mark.not_on_babelfish("it has no statistics")
    def test_statistics_are_made_again(self, project, results):
        query = "select name from sys.stats where object_id = object_id('{schema}.counted')"
        assert ("mine",) in project.run_sql(query, fetch="all")

    @pytest.mark.not_on_babelfish("it widens a column of a key")
    def test_a_key_is_named(self, results):
        assert "must become bigint, but it is in the key" in results["keyed"]

    @pytest.mark.embedded_only("only Fabric clusters")
    def test_clustering_is_named(self, results):
        assert "but it is in `cluster_by`" in results["clustered"]

    def test_null_keys_match_under_dbts_flag(self, project, results):
        assert rows(project, "merged") == rows(project, "replaced") == [(None, 1), (0, 2)]
