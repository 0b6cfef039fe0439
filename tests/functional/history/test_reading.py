"""One history, stored in several ways, must read the same through every macro."""

import datetime as dt
import json

import pytest

from tests.functional.history.support import META, day, ordered, snapshot

EPOCH, SENTINEL = dt.datetime(1900, 1, 1), dt.datetime(9999, 12, 31)
MISTYPED = dt.datetime(2090, 1, 1)
TICK = dt.timedelta(microseconds=1)
VERSIONS = [
    (1, "a", day(1), day(3)),
    (1, "b", day(3), None),
    (2, "a", day(1), day(2)),
    (2, "c", day(4), None),
    (3, "a", day(2), day(5)),
    (None, "n", None, day(3)),
    (None, "m", day(3), None),
    (4, "y", day(9), MISTYPED),
    (4, "z", MISTYPED, MISTYPED + TICK),
]
MARKERS = [(2, "a", day(2), day(4)), (3, "a", day(5), None)]
RENAMED = {
    "dbt_scd_id": "version id",
    "dbt_updated_at": "seen",
    "dbt_valid_from": "from",
    "dbt_valid_to": "Until",
    "dbt_is_deleted": "gone",
}
CONFIGS = {
    "plain": {},
    # The table has markers, though the config no longer asks for them.
    "dressed": {
        "unique_key": ["ID", "[part]"],
        "snapshot_meta_column_names": RENAMED,
        "dbt_valid_to_current": "cast('9999-12-31' as date)",
        "alias": "dressed_table",
    },
    # The table has text for times, and a sentinel that the config no longer names.
    "legacy": {"unique_key": "concat(id, '-', part)"},
}
READINGS = {
    "current": ("scd_current(S)", "id, v", [(1, "b"), (2, "c"), (None, "m")]),
    "at_boundary": ("scd_as_of(S, '2026-01-03')", "id, v", [(1, "b"), (3, "a"), (None, "m")]),
    "before_boundary": (
        "scd_as_of(S, '2026-01-02 23:59:59.999999')",
        "id, v",
        [(1, "a"), (3, "a"), (None, "n")],
    ),
    "with_offset": (
        "scd_as_of(S, '2026-01-03T01:00:00+02:00')",
        "id, v",
        [(1, "a"), (3, "a"), (None, "n")],
    ),
    "long_ago": ("scd_as_of(S, modules.datetime.date(1900, 1, 1))", "id, v", [(None, "n")]),
    "by_expression": (
        "scd_as_of(S, \"dateadd(day, 4, cast('2026-01-01' as date)) -- the 5th\")",
        "id, v",
        [(1, "b"), (2, "c"), (None, "m")],
    ),
    "changes": (
        "scd_changes(S, '2026-01-01', '2026-01-05', previous='V')",
        "scd_change, scd_changed_at, id, v, previous_v",
        [
            ("delete", day(2), 2, "a", "a"),
            ("insert", day(2), 3, "a", None),
            ("update", day(3), 1, "b", "a"),
            ("update", day(3), None, "m", "n"),
            ("insert", day(4), 2, "c", None),
            ("delete", day(5), 3, "a", "a"),
        ],
    ),
    "dimension": (
        "scd_dimension(S, 'v', 'v', true)",
        "id, v, previous_v, scd_version, scd_is_current",
        [
            *[(1, "b", None, 1, False), (1, "b", "a", 2, True), (3, "a", None, 1, False)],
            *[(2, "c", None, 1, False), (2, "c", "a", 2, True), (None, None, None, 0, False)],
            *[(4, "z", None, 1, False), (4, "z", "y", 2, False)],
            *[(None, "m", None, 1, False), (None, "m", "n", 2, True)],
        ],
    ),
    "periods": (
        "scd_periodic(S, 'Year', '1900-06-30', modules.datetime.date(1901, 1, 1))",
        "scd_period, v",
        [(dt.date(1900, 1, 1), "n"), (dt.date(1901, 1, 1), "n")],
    ),
    "with_itself": (
        "scd_join([S, S, S], how='full')",
        "id, v",
        [(key, value) for key, value, *_ in VERSIONS],
    ),
    "first_changes": (
        "scd_changes(S, until='2026-01-01')",
        "scd_change, scd_changed_at, id",
        [("insert", EPOCH, None), ("insert", day(1), 1), ("insert", day(1), 2)],
    ),
    "last_changes": (
        "scd_changes(S, since='2026-01-09')",
        "scd_change, scd_changed_at, v",
        [("update", MISTYPED, "z"), ("delete", MISTYPED + TICK, "z")],
    ),
}
FACTS = """select f.n, s.v from (
    select 1 as n, 1 as id, '2026-01-03' as happened
    union all select 2, 1, '2026-01-03T01:00:00+02:00'
    union all select 3, 2, '2026-01-03'
    union all select 4, 3, '2026-01-06'
    union all select 5, 1, null
) as f
left join {{ S }} as s on s.id = f.id and {{ scd_valid_at(S, 's', 'f.happened') }}"""
OWNERS = [
    (1, "p", day(2), day(4)),
    (1, "q", day(4), None),
    (2, "r", day(1), day(4)),
    (3, "s", day(1), None),
    (None, "t", day(2), None),
]
JOINED = [
    (1, "a", "p", day(2), day(3)),
    (1, "b", "p", day(3), day(4)),
    (1, "b", "q", day(4), None),
    (2, "a", "r", day(1), day(2)),
    (3, "a", "s", day(2), day(5)),
    (None, "n", "t", day(2), day(3)),
    (None, "m", "t", day(3), None),
]
UNIT_TEST = {
    "name": "fixture_with_markers",
    "model": "dressed_changes",
    "given": [
        {
            "input": "ref('dressed')",
            "rows": [
                {"id": 7, "v": "x", "from": "2026-01-01", "Until": "2026-01-02", "gone": "False"},
                {"id": 7, "v": "x", "from": "2026-01-02", "Until": "9999-12-31", "gone": "True"},
            ],
        }
    ],
    "expect": {"rows": [{"scd_change": "delete", "id": 7, "previous_v": "x"}]},
}


def stored(versions, open_end=None, time=lambda moment: moment):
    return [
        (key, None, value, f"{key}{value}{start}", time(start), time(start), time(end or open_end))
        for key, value, start, end in versions
    ]


def create_histories(bench):
    data = "id int, part varchar(5), v varchar(5)"
    bench.create("plain", f"{data}, {META}", stored(VERSIONS))
    bench.create("owners", f"{data}, {META}".replace("id int", "id bigint"), stored(OWNERS))
    bench.create(
        "dressed_table",
        f'{data}, "version id" varchar(32), seen datetime2(6), "from" datetime2(6), '
        "Until datetime2(6), gone varchar(5)",
        [(*row, "False") for row in stored(VERSIONS, SENTINEL)]
        + [(*row, "True") for row in stored(MARKERS, SENTINEL)],
    )
    bench.create(
        "legacy",
        f"{data}, {META}".replace("datetime2(6)", "varchar(40)"),
        stored(VERSIONS, dt.datetime(2999, 12, 31), lambda time: time and time.isoformat() + "Z"),
    )


def models_of(name):
    queries = {key: f"select * from {{{{ {call} }}}} as r" for key, (call, *_) in READINGS.items()}
    queries["facts"] = FACTS
    queries["joined"] = "select * from {{ scd_join(S, ref('owners')) }} as j"
    start = f"{{% set S = ref('{name}') %}}"
    return {f"{name}_{key}.sql": start + query for key, query in queries.items()}


class Histories:
    @pytest.fixture(scope="class")
    def snapshots(self):
        configs = {**CONFIGS, "owners": {}}
        return {f"{name}.sql": snapshot(name, **config) for name, config in configs.items()}


class TestReading(Histories):
    @pytest.fixture(scope="class")
    def models(self):
        return {
            **{file: sql for name in CONFIGS for file, sql in models_of(name).items()},
            "mapped.sql": "select * from {{ scd_join(ref('plain'), ref('owners'), "
            "on={'id + 1': 'id'}) }} as j",
            "endless.sql": "select * from {{ scd_as_of(ref('dressed'), '9999-12-31') }} as r",
        }

    @pytest.fixture(scope="class", autouse=True)
    def built(self, bench):
        create_histories(bench)
        bench.succeed("run")

    @pytest.mark.parametrize("name", CONFIGS)
    @pytest.mark.parametrize("reading", READINGS)
    def test_rows(self, bench, name, reading):
        _, columns, expected = READINGS[reading]
        assert bench.rows(f"{name}_{reading}", columns) == ordered(expected)

    @pytest.mark.parametrize("name", CONFIGS)
    def test_each_fact_meets_the_version_of_its_time(self, bench, name):
        assert bench.rows(f"{name}_facts") == [(1, "b"), (2, "a"), (3, None), (4, None), (5, None)]

    @pytest.mark.parametrize("name", CONFIGS)
    def test_join_keeps_the_shared_intervals(self, bench, name):
        times = '"from", Until' if name == "dressed" else "dbt_valid_from, dbt_valid_to"
        open_end = SENTINEL if name == "dressed" else None
        expected = [(*row[:4], row[4] or open_end) for row in JOINED]
        assert bench.rows(f"{name}_joined", f"id, v, owners_v, {times}") == ordered(expected)

    def test_join_on_other_names(self, bench):
        assert bench.rows("mapped", "id, v, owners_v") == ordered(
            [
                *[(1, "a", "r"), (1, "b", "r"), (2, "a", "s"), (2, "c", "s")],
                *[(None, "n", "t"), (None, "m", "t")],
            ]
        )

    def test_the_sentinel_is_no_end(self, bench):
        assert bench.rows("endless", "v") == [("b",), ("c",), ("m",)]


class TestInOtherCommands(Histories):
    @pytest.fixture(scope="class")
    def models(self):
        wanted = ("current", "at_boundary", "changes", "joined", "periods", "with_itself")
        models = models_of("dressed")
        table = "{{ config(materialized='table') }}"
        models = {f"dressed_{key}.sql": table + models[f"dressed_{key}.sql"] for key in wanted}
        return {
            **models,
            "dim.sql": "select * from {{ scd_dimension(ref('dressed'), previous='v') }} as d",
            "dim_now.sql": "select * from {{ scd_current(ref('dim')) }} as d",
        }

    def test_compile_needs_no_table(self, bench):
        compiled = bench.succeed("compile").results["dressed_current"].node.compiled_code
        assert '"Until" is null' in compiled

    def test_empty(self, bench):
        create_histories(bench)
        bench.parse()
        built = bench.succeed("run", "--empty").results
        assert [bench.rows(name) for name in built] == [[]] * 8

    def test_deferred_snapshot_is_read_where_it_lies(self, bench, tmp_path):
        for view in ("dim_now", "dim"):
            bench.sql(f"drop view if exists {{schema}}.{view}")
        create_histories(bench)
        bench.parse()
        state = tmp_path / "manifest.json"
        bench.manifest.write(str(state))
        state.write_bytes(state.read_bytes().replace(b"dressed_table", b"in_production"))
        bench.sql("exec sp_rename '{schema}.dressed_table', 'in_production', 'OBJECT'")
        bench.succeed("run", "-s", "dressed_current", "--defer", "--state", str(tmp_path))
        assert bench.rows("dressed_current", "v") == [("b",), ("c",), ("m",)]


class TestEndsInTheFuture:
    @pytest.fixture(scope="class")
    def snapshots(self):
        scd = {"deleted_when": "v = 'gone'"}
        config = {"strategy": "timestamp", "updated_at": "u", "hard_deletes": "invalidate"}
        return {"history.sql": snapshot("history", meta={"scd": scd}, **config)}

    @pytest.fixture(scope="class")
    def models(self):
        return {"live.sql": "select * from {{ scd_current(ref('history')) }} as r"}

    def test_a_real_end_is_no_sentinel(self, bench):
        """Version 0.1.2 ended a key at its flagged row's time, however far ahead that was."""
        rows = [(1, "a", "1", day(1), day(1), None), (2, "a", "2", MISTYPED, day(1), MISTYPED)]
        bench.create("history", f"id int, v varchar(5), {META}", rows)
        bench.succeed("run")
        assert bench.rows("live", "id") == [(1,)]


class TestFirstValidFrom:
    """The key 1 is there from the 1st, 2 from the 3rd, and 2 is flagged as deleted on the 5th."""

    @pytest.fixture(scope="class")
    def snapshots(self):
        def backdated(name, **scd):
            config = {"strategy": "timestamp", "updated_at": "u", "hard_deletes": "invalidate"}
            query = "select * from {{ target.schema }}.feed"
            return snapshot(
                name, query, meta={"scd": {"first_valid_from": "1900-01-01", **scd}}, **config
            )

        return {
            "kept.sql": backdated("kept"),
            "flagged.sql": backdated("flagged", deleted_when="gone = 1"),
        }

    @pytest.fixture(scope="class")
    def models(self):
        calls = {
            "before": "ref('kept'), until='2026-01-02'",
            "after": "ref('kept'), since='2026-01-02'",
            "with_flag": "ref('flagged'), since='2026-01-02'",
        }
        model = (
            "{{{{ config(materialized='table') }}}} select * from {{{{ scd_changes({}) }}}} as c"
        )
        return {f"{name}.sql": model.format(call) for name, call in calls.items()}

    def test_a_key_is_inserted_when_it_was_first_seen(self, bench):
        for last in [(2, 0, day(3)), (2, 1, day(5))]:
            bench.create("feed", "id int, gone int, u datetime2(6)", [(1, 0, day(1)), last])
            bench.succeed("snapshot")
        bench.succeed("run")
        columns = "scd_changed_at, scd_change, id"
        assert bench.rows("before", columns) == [(day(1), "insert", 1)]
        assert bench.rows("after", columns) == [(day(3), "insert", 2), (day(5), "update", 2)]
        assert bench.rows("with_flag", columns) == [(day(3), "insert", 2), (day(5), "delete", 2)]

        bench.sql("update {schema}.kept set dbt_updated_at = '9999-12-31' where id = 1")
        results = bench.dbt("run", "-s", "before", "after").results
        assert "cannot tell whether a key of kept is new" in results["after"].message
        assert bench.rows("before", columns) == [(EPOCH, "insert", 1)]


class TestInUnitTests(Histories):
    @pytest.fixture(scope="class")
    def models(self):
        def described(name, **more):
            config = {**CONFIGS["dressed"], "hard_deletes": "new_record", **more}
            overrides = {"vars": {"scd_snapshots": {"dressed_table": config}}}
            return {**UNIT_TEST, "name": name, "overrides": overrides}

        tests = [described("in_full", columns=["id", "part", "v"]), described("bare"), UNIT_TEST]
        return {
            "dressed_changes.sql": models_of("dressed")["dressed_changes.sql"],
            "tests.yml": json.dumps({"unit_tests": tests}),
        }

    def test_no_config_is_repeated(self, bench):
        create_histories(bench)
        results = bench.dbt("test").results
        for name in ("in_full", "bare", "fixture_with_markers"):
            assert results[name].status == "pass", results[name].message


MISTAKES = {
    "a_name": ("scd_current('plain')", "Expected a snapshot as `ref('name')`"),
    "a_model": ("scd_current(ref('other'))", "`other` is not a snapshot"),
    "no_time": ("scd_as_of(ref('plain'), none)", "A time is missing"),
    "no_column": ("scd_changes(ref('plain'), previous=['w'])", "has no column `w`. It has id,"),
    "no_grain": ("scd_periodic(ref('plain'), 'hour', '2026-01-01')", "`grain` must be day, week,"),
    "no_since": ("scd_periodic(ref('plain'), 'day')", "A time is missing"),
    "backwards": ("scd_periodic(ref('plain'), 'day', '2026-02-01', '2026-01-01')", "Swap them"),
    "no_type1": ("scd_dimension(ref('plain'), type1='w')", "has no column `w`"),
    "no_flag": ("scd_dimension(ref('plain'), unknown='no')", "`unknown` must be true or false"),
    "alone": ("scd_join([ref('plain')])", "needs two histories or more"),
    "no_right": ("scd_join(ref('plain'))", "needs two histories or more"),
    "no_how": ("scd_join([ref('plain')] * 2, how='right')", "`how` must be inner, left or full"),
    "no_match": ("scd_join([ref('plain')] * 2, on={'w': 'id'})", "which no history before it has"),
    "few_ons": ("scd_join([ref('plain')] * 3, on=[{'id': 'id'}])", "one entry for each history"),
    "two_keys": (
        "scd_join([ref('plain'), ref('plain'), ref('dressed')], how='full')",
        "A full join matches all histories on the same columns",
    ),
    "no_meta": ("scd_current(ref('owners'))", "missing configured columns"),
}


class TestMistakes(Histories):
    @pytest.fixture(scope="class")
    def models(self):
        models = {f"{n}.sql": f"select * from {{{{ {c} }}}} as r" for n, (c, _) in MISTAKES.items()}
        return {**models, "other.sql": "select 1 as id"}

    def test_each_is_named(self, bench):
        create_histories(bench)
        bench.create("owners", "id int")
        results = bench.dbt("run").results
        for name, (_, words) in MISTAKES.items():
            assert words in results[name].message
