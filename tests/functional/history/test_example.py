"""The figures of examples/index_history, each worked out from its seeds."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import pytest
import yaml

from tests.functional.history.support import ordered

EXAMPLE = Path(__file__).parents[3] / "examples" / "index_history"
JAN, FEB, MAR, APR = (dt.datetime(2026, month, 1) for month in (1, 2, 3, 4))


def files(folder):
    return {path.name: path.read_text("utf-8") for path in (EXAMPLE / folder).iterdir()}


class TestIndexHistory:
    @pytest.fixture(scope="class")
    def project_config_update(self):
        return yaml.safe_load((EXAMPLE / "dbt_project.yml").read_bytes()) | {"profile": "test"}

    @pytest.fixture(scope="class")
    def seeds(self):
        return files("seeds")

    @pytest.fixture(scope="class")
    def snapshots(self):
        return files("snapshots")

    @pytest.fixture(scope="class")
    def models(self):
        return files("models")

    @pytest.fixture(scope="class")
    def tests(self):
        return files("tests")

    @pytest.fixture(scope="class", autouse=True)
    def built(self, bench):
        bench.succeed("build")

    def test_index_returns(self, bench):
        returns = {
            "BROAD": [(".023", ".038"), ("-.152", "-.008"), (".002", ".002"), (".036", ".036")],
            "GREEN": [(".017", ".02"), (".022", ".01"), (".002", ".0025"), (".025", ".025")],
        }
        assert bench.rows("index_returns") == [
            (index, month.date(), *map(Decimal, figures))
            for index, months in returns.items()
            for month, figures in zip((JAN, FEB, MAR, APR), months, strict=True)
        ]

    def test_each_index_sums_to_one_on_every_day(self, bench):
        rows = bench.rows("constituents", "index_code, weight, dbt_valid_from, dbt_valid_to")
        for date in (JAN + dt.timedelta(days) for days in range(120)):
            held = [row for row in rows if row[2] <= date < (row[3] or dt.datetime.max)]
            assert [sum(r[1] for r in held if r[0] == i) for i in ("BROAD", "GREEN")] == [1, 1]

    def test_rating_audit_trail(self, bench):
        assert bench.rows("rating_audit_trail") == [
            ("Cedar", FEB, "update", "A", "B"),
            ("Cedar", MAR, "update", "B", "BB"),
            ("Cedar", APR, "update", "BB", "A"),
            ("Dogwood", MAR, "delete", "B", "B"),
        ]

    def test_rating_periods(self, bench):
        first, cut = dt.datetime(2025, 12, 1), dt.datetime(2026, 1, 20)
        raised = dt.datetime(2026, 3, 15)
        assert bench.rows("rating_periods") == ordered(
            [
                ("Alder", "AA", first, None),
                ("Birch", "A", first, None),
                ("Cedar", "A", first, cut),
                ("Cedar", "BB", cut, raised),
                ("Cedar", "A", raised, None),
                ("Dogwood", "B", first, MAR),
            ]
        )

    def test_rated_members(self, bench):
        rows = bench.rows("rated_members")
        assert [(row[0], *row[2:]) for row in rows if row[1] == "Cedar"] == [
            ("BROAD", Decimal("0.3"), "A", JAN, FEB),
            ("BROAD", Decimal("0.3"), "B", FEB, MAR),
            ("BROAD", Decimal("0.6"), "A", APR, None),
            ("BROAD", Decimal("0.6"), "BB", MAR, APR),
            ("GREEN", Decimal("0.2"), "A", JAN, FEB),
            ("GREEN", Decimal("0.25"), "A", APR, None),
        ]

    def test_a_member_leaves_and_returns(self, bench):
        text = bench.operate("scd_timeline", snapshot="constituents", key=["GREEN", "Cedar"])
        assert "  2026-02-01 to 2026-04-01: absent\n  2026-04-01 to open: returned" in text

    def test_the_audit_finds_nothing(self, bench):
        text = bench.operate("scd_audit", strict=True)
        assert text.count(": sound;") == 2

    def test_a_late_file_a_correction_and_an_undo(self, bench):
        def play(day, *command):
            command = command or ("build", "-s", "rating_inbox", "ratings")
            bench.succeed(*command, "--vars", f"scd_clock: 2026-{day}")

        play("04-10")
        play("04-20")
        play("05-02")
        play("05-03", "run-operation", "scd_undo", "--args", "{snapshot: ratings, apply: true}")
        play("05-04")
        assert bench.rows("what_we_knew", "day(known_on) as known_on, rating") == [
            (15, "A"),
            (25, "BBB"),
            (5, "A"),
        ]
        rows = bench.rows("ratings", "company, rating, dbt_valid_from")
        assert [row[1:] for row in rows if row[0] != "Cedar"] == [
            ("AA", JAN),
            ("A", JAN),
            ("A", APR),
            ("AA", dt.datetime(2026, 5, 1)),
            ("BBB", dt.datetime(2026, 2, 15)),
            ("B", JAN),
            ("B", MAR),
        ]
