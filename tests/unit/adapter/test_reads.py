import re

import pytest

from dbt.adapters.fabricscd.materializations.reads import Name, may_read
from dbt.adapters.fabricscd.tsql.names import mentions

VIEWS = {
    Name("wh", "dbo", "stg_orders"): 'create view dbo.stg_orders as select * from "raw"."orders"',
    Name("wh", "dbo", "report"): 'create view dbo.report as select * from "wh"."dbo"."orders"',
    Name("wh", "dbo", "digest"): "create view dbo.digest as select * from report",
    Name("wh", "dbo", "Total"): "create function dbo.Total() ... select sum(n) from dbo.orders",
    Name("wh", "dbo", "secret"): None,
    Name("lake", "dbo", "back"): "create view dbo.back as select * from wh.dbo.digest",
    Name("lake", "dbo", "clean"): "create view dbo.clean as select 1 as id",
}


def catalog(database, query):
    assert database in ("wh", "lake")
    if "sys.databases" in query:
        return [("wh",), ("lake",)]
    asked = re.findall(r"N'(.*?)'", query)
    here = [name for name in VIEWS if name.database == database and name.identifier in asked]
    return [(*name[1:], VIEWS[name]) for name in here]


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ('select * from "wh"."dbo"."orders"', True),
        ("select * from [dbo].[Orders]", True),
        ("select * from orders", True),
        ("select * from wh..orders", True),
        ("select * from dbo . orders", True),
        ("select * from -- the raw ones.\norders", True),
        ("-- orders as (\nselect * from orders", True),
        ("with orders as (select * from dbo.orders) select * from orders", True),
        ("select * from /* with orders as ( */ .dbo.orders", True),
        ("select 'orders' as origin /* from orders */", False),
        ("select * from dbo.digest", True),
        ("select * from dbo.secret", True),
        ('select * from "lake"."dbo"."back"', True),
        ('select * from "lake"."dbo"."clean"', False),
        ("select * from LAKE..back", True),
        ("select dbo.Total() as n", True),
        ("select 1 as secret from dbo.t where a is distinct from dbo.t.id", False),
        ("select * from lake.dbo.orders", False),
        ("select o.orders from raw.orders as o", False),
        ("with orders as (select * from dbo.stg_orders) select * from orders", False),
    ],
)
def test_a_query_may_read_a_table(sql, expected):
    assert may_read(sql, Name("wh", "dbo", "orders"), catalog) == expected


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("select a, t.b, sum(c) from t where d in (e, f) group by g, h order by i, j", "t"),
        ("select a from s.t as x join u on x.a = u.a, v cross apply f(1) as y", "s.t u v f"),
        ("select (select a from t where b = 1), c from (u join v on 1 = 1), w", "t u v w"),
        ("select a from (select b, c from t where d = 1) as x, u", "t u"),
        ("from t, u select a, b", "t u"),
        ('select 1from "a""b" . [c]]d], wh..t, .dbo.u', 'a"b.c]d wh..t .dbo.u'),
        (
            "select 'it''s \"' from -- it's where\n/* a /* b */ where ' */ t, [where], u",
            "t where u",
        ),
        ("select wh.dbo.f(a) from ตารางที่", "wh.dbo.f ตารางที่"),
        ("exec @n = dbo.f; merge @t using v on 1 = 1", "@n dbo.f v"),
    ],
)
def test_only_the_names_of_objects_are_looked_up(sql, expected):
    assert [".".join(each.parts) for each in mentions(sql) if each.is_object] == expected.split()
