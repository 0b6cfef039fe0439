"""sp_describe_first_result_set gives the types that T-SQL's rules give, and runs nothing."""

import pytest

from dbt.adapters.fabricscd.embedded import Error

DESCRIBE = "exec sp_describe_first_result_set ?"


@pytest.fixture
def client(connect):
    client = connect()
    client("create table t (id bigint identity, v varchar(5) not null, d decimal(10, 2))")
    client("insert into t values ('a', 0)")
    return client


def test_names_types_nullability_and_identity(client):
    rows = client(DESCRIBE, "with q as (select * from t) select id, v, d, 1 / d from q")
    assert [(row[2], row[3], row[5], row[6], row[9], row[10]) for row in rows] == [
        ("id", False, "bigint", 8, None, True),
        ("v", False, "varchar(5)", 5, "Latin1_General_100_BIN2_UTF8", False),
        ("d", True, "decimal(10,2)", 9, None, False),
        (None, True, "decimal(14,11)", 9, None, False),
    ]


def test_types_of_expressions(client):
    types = {
        "v + 'xy'": "varchar(7)",
        "v + N'x'": "nvarchar(6)",
        "replace(v, 'a', 'b')": "varchar(8000)",
        "d * d": "decimal(21,4)",
        "avg(d) over ()": "decimal(38,6)",
        "hashbytes('MD5', v)": "varbinary(8000)",
        "sysutcdatetime()": "datetime2(7)",
        "cast(getdate() as datetime2(3)) at time zone 'UTC'": "datetimeoffset(3)",
        "null": "int",
    }
    rows = client(DESCRIBE, f"select {', '.join(types)} from t")
    assert [row[5] for row in rows] == list(types.values())


def test_outer_join_makes_a_column_nullable(client):
    rows = client(DESCRIBE, "select a.v, b.v from t a left join t b on a.id = b.id")
    assert [row[3] for row in rows] == [False, True]


def test_batch_that_writes_is_refused(client):
    with pytest.raises(Error, match="does more than set variables and query"):
        client(DESCRIBE, "delete from t; select 1")
    assert client("select count(*) from t") == [(1,)]
