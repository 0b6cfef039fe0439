import pytest

from tests.functional.history.support import META, day, ordered, snapshot

# id, effective day, value, recorded from, recorded to
ROW_PER_ENTITY = [
    (1, 1, "first", 2, 6),
    (1, 5, "wrong", 6, 10),
    (1, 5, "corrected", 10, 12),
    (1, 3, "late news", 12, None),
    (2, 1, "left", 1, 4),
    (2, 8, "back", 9, None),
    (3, 2, "held", 2, 5),
    (3, 20, "withdrawn", 5, 7),
    (None, 4, "nobody's", 1, None),
]
ROW_PER_DATE = [
    (1, 1, "first", 2, None),
    (1, 5, "wrong", 6, 10),
    (1, 5, "corrected", 10, None),
    (1, 8, "retracted", 8, 11),
]
READINGS = {
    "whole": (
        "ref('per_entity'), 'Effective'",
        [
            (1, "first", 1, 3),
            (1, "late news", 3, 5),
            (1, "corrected", 5, None),
            (2, "left", 1, 4),
            (2, "back", 8, None),
            (3, "held", 2, 7),
            (None, "nobody's", 4, None),
        ],
    ),
    "as_of": (
        "ref('per_entity'), 'effective', as_of='2026-01-05'",
        [(1, "corrected", 5, None), (3, "held", 2, 7), (None, "nobody's", 4, None)],
    ),
    "as_known": (
        "ref('per_entity'), 'effective', known_at='2026-01-06'",
        [
            (1, "first", 1, 5),
            (1, "wrong", 5, None),
            (2, "left", 1, 4),
            (3, "held", 2, 20),
            (3, "withdrawn", 20, None),
            (None, "nobody's", 4, None),
        ],
    ),
    "dated": ("ref('per_date'), 'effective'", [(1, "first", 1, 5), (1, "corrected", 5, None)]),
    "dated_as_known": (
        "ref('per_date'), 'effective', known_at='2026-01-09'",
        [(1, "first", 1, 5), (1, "wrong", 5, 8), (1, "retracted", 8, None)],
    ),
    "by_entity": (
        "ref('per_text'), 'effective', entity='id'",
        [(1, "first", 1, 5), (1, "corrected", 5, None)],
    ),
}


class TestBusinessTime:
    @pytest.fixture(scope="class")
    def snapshots(self):
        keys = {
            "per_entity": "id",
            "per_date": ["id", "effective"],
            "per_text": "concat(id, effective)",
        }
        return {f"{name}.sql": snapshot(name, unique_key=key) for name, key in keys.items()}

    @pytest.fixture(scope="class")
    def models(self):
        calls = {name: call for name, (call, _) in READINGS.items()}
        calls["unclear"] = "ref('per_text'), 'effective'"
        return {
            f"{name}.sql": f"select * from {{{{ scd_effective({call}) }}}} as e"
            for name, call in calls.items()
        }

    @pytest.fixture(scope="class")
    def results(self, bench):
        tables = {"per_entity": ROW_PER_ENTITY, "per_date": ROW_PER_DATE, "per_text": ROW_PER_DATE}
        for name, versions in tables.items():
            rows = [
                (key, day(date).date(), value, value, day(start), day(start), end and day(end))
                for key, date, value, start, end in versions
            ]
            bench.create(name, f"id int, effective date, v varchar(20), {META}", rows)
        return bench.dbt("run").results

    @pytest.mark.parametrize("name", READINGS)
    def test_intervals(self, bench, results, name):
        assert results[name].status == "success", results[name].message
        expected = [(*row[:2], day(row[2]), row[3] and day(row[3])) for row in READINGS[name][1]]
        assert bench.rows(name, "id, v, scd_effective_from, scd_effective_to") == ordered(expected)

    def test_a_key_built_from_the_date_needs_the_entity(self, results):
        assert "entity=['id']" in results["unclear"].message
