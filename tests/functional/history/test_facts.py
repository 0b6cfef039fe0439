"""`scd_stale_facts` and `scd_keys_match`, on facts that are each right or wrong in one way."""

import pytest

from tests.functional.history.support import META, day, snapshot

STALE = """select sale from {{ scd_stale_facts(
    %s, ref('%s'), on={'customer': 'id', 'part': 'part'}, at='sold_at', key='held'
) }} as stale"""
TESTS = """
sources: [{name: shop, schema: "{{ target.schema }}", tables: [{name: sales, data_tests: [
  {scd_keys_match: {name: keys_match, arguments: {
    dimension: ref('dimension'), "on": {customer: id, part: part}, at: sold_at, key: held}}}]}]}]
"""
VERSIONS = [
    (1, "x", "a", day(2), day(2), day(4), "False"),
    (1, "x", "b", day(4), day(4), day(6), "False"),
    (1, "x", "marker", day(6), day(6), None, "True"),
    (2, None, "c", day(2), day(2), None, "False"),
]
# The customer, the day, the id of the version that the fact points at, and whether that is stale.
SALES = [
    ((1, "x"), 3, "a", False),
    ((1, "x"), 4, "b", False),
    ((1, "x"), 4, "a", True),
    ((1, "x"), 3, -1, True),
    ((1, "x"), 3, None, True),
    ((1, "x"), 1, -1, False),
    ((1, "x"), 1, "a", True),
    ((1, "x"), 7, None, False),
    ((1, "x"), 7, "b", True),
    ((1, "x"), None, -1, False),
    ((2, None), 9, "c", False),
    ((2, None), 9, -1, True),
    ((2, ""), 9, -1, False),
]


class TestFacts:
    def files(self):
        sales = "source('shop', 'sales')"
        return {
            "dimension.sql": "{{ config(materialized='table') }} "
            "select * from {{ scd_dimension(ref('history'), unknown=true) }} as d",
            "by_dimension.sql": STALE % (sales, "dimension"),
            "by_snapshot.sql": STALE % (f"'(select * from ' ~ {sales} ~ ')'", "history"),
            "tests.yml": TESTS,
        }

    @pytest.fixture(scope="class")
    def models(self):
        return self.files()

    @pytest.fixture(scope="class")
    def snapshots(self):
        config = {"unique_key": ["id", "part"], "hard_deletes": "new_record"}
        return {"history.sql": snapshot("history", **config)}

    def test_only_the_wrong_ones_are_stale(self, bench):
        columns = f"id int, part varchar(3), {META}, dbt_is_deleted varchar(5)"
        bench.create("history", columns, VERSIONS)
        bench.succeed("run", "-s", "dimension")
        keys = dict(bench.rows("dimension", "dbt_scd_id, scd_key"))
        bench.create(
            "sales",
            "sale int, customer bigint, part varchar(9), sold_at date, held bigint",
            [
                (
                    sale,
                    *customer,
                    number and day(number).date(),
                    keys[held] if isinstance(held, str) else held,
                )
                for sale, (customer, number, held, _) in enumerate(SALES)
            ],
        )
        stale = {(sale,) for sale, (*_, is_stale) in enumerate(SALES) if is_stale}
        bench.succeed("run", "--exclude", "dimension")
        assert set(bench.rows("by_dimension")) == set(bench.rows("by_snapshot")) == stale
        assert bench.dbt("test").results["keys_match"].failures == len(stale)
