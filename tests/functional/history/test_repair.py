"""Repair on known damage and on random damage, and the way back."""

import itertools
import json
import random
from collections import defaultdict

import pytest

from dbt.adapters.fabricscd.session import Session
from tests.functional.adapter.support import relations
from tests.functional.history.support import META, backup_in, day, ordered, snapshot

COLUMNS = f"id varchar(30), v varchar(9), {META}, dbt_is_deleted varchar(5)"
# Versions are value, first day and last day. The value "-" is a delete marker.
KNOWN = {
    "sound": ([("a", 1, 2), ("-", 2, 3), ("a", 3, 4), ("a", 5, None)],) * 2,
    "case and padding": ([("a", 1, 2), ("A", 2, 3), ("A ", 3, 4), (None, 4, None)],) * 2,
    "exact twins": ([("a", 1, None), ("a", 1, None)], [("a", 1, None)]),
    "left open": (
        [("a", 1, None), ("b", 2, 3), ("c", 3, None)],
        [("a", 1, 2), ("b", 2, 3), ("c", 3, None)],
    ),
    "overlap": ([("a", 1, 5), ("b", 3, None)], [("a", 1, 3), ("b", 3, None)]),
    "returned with its old time": ([("a", 1, 4), ("b", 1, None)], [("a", 1, 4), ("b", 4, None)]),
    "enclosed": ([("a", 1, None), ("b", 2, 3)], [("a", 1, 2), ("b", 2, 3), ("a", 3, None)]),
    "marker left open": (
        [("a", 1, 4), ("-", 4, None), ("b", 1, None)],
        [("a", 1, 4), ("b", 4, None)],
    ),
    "empty and reversed": ([("a", 1, 1), ("b", 5, 2), ("c", 2, None)], [("c", 2, None)]),
    "phantoms": (
        [("a", 1, 2), ("a", 2, 3), ("a", 3, 4), (None, 4, 5), (None, 5, None)],
        [("a", 1, 4), (None, 4, None)],
    ),
    None: ([("a", 1, None), ("a", 2, None), ("b", 3, None)], [("a", 1, 3), ("b", 3, None)]),
}
OPEN = "9999-12-31"


def row(key, version, id_):
    value, start, end = version
    times = (day(start), day(start), day(end) if end else OPEN)
    return (key, value, id_, *times, str(value == "-"))


def random_histories(count):
    draw = random.Random(7)
    ends = [*range(1, 10), None, None, None]
    return {
        f"random {number}": [
            (draw.choice("aab-"), draw.randint(1, 8), draw.choice(ends))
            for _ in range(draw.randint(1, 6))
        ]
        for number in range(count)
    }


def versions_by_key(bench):
    found = defaultdict(list)
    for key, value, start, end in bench.rows("history", "id, v, dbt_valid_from, dbt_valid_to"):
        found[key].append((value, start.day, None if end.year == 9999 else end.day))
    return {key: sorted(versions, key=lambda v: v[1]) for key, versions in found.items()}


def values_on(versions, today):
    return [value for value, start, end in versions if start <= today < (end or 99)]


class Damaged:
    @pytest.fixture(scope="class")
    def snapshots(self):
        tests = {"snapshots": [{"name": "history", "data_tests": ["scd_sound"]}]}
        query = "select 'k' as id, 'd' as v union all select 'left open', 'd'"
        config = {"dbt_valid_to_current": f"'{OPEN}'", "updated_at": "cast('2026-01-03' as date)"}
        return {
            "history.sql": snapshot("history", query, **config),
            "tests.yml": json.dumps(tests),
        }


class TestRepair(Damaged):
    RANDOM = random_histories(400)

    @pytest.fixture(scope="class")
    def original(self, bench):
        draw = random.Random(7)
        rows = [
            row(key, version, f"{key}{number}")
            for key, (versions, _) in KNOWN.items()
            for number, version in enumerate(versions)
        ]
        rows += [
            row(key, version, draw.choice([None, "shared", f"{key}{version[1]}"]))
            for key, versions in self.RANDOM.items()
            for version in versions
        ]
        bench.create("history", COLUMNS, rows)
        assert not bench.dbt("test").success
        return bench.rows("history")

    @pytest.fixture(scope="class")
    def backup(self, bench, original):
        return backup_in(bench.operate("scd_repair", snapshot="history", apply=True))

    @pytest.fixture(scope="class")
    def repaired(self, bench, backup):
        return versions_by_key(bench)

    @pytest.mark.parametrize("key", KNOWN)
    def test_known_damage(self, repaired, key):
        assert repaired[key] == KNOWN[key][1]

    def test_each_day_keeps_one_of_its_versions(self, repaired):
        for (key, versions), today in itertools.product(self.RANDOM.items(), range(1, 11)):
            before, after = values_on(versions, today), values_on(repaired.get(key, []), today)
            assert len(after) <= 1
            assert set(after) <= set(before), (key, today)
            if before and not after:
                # Only a gap between two versions may stay one, though a third spanned it.
                assert any(start < (end or 0) <= today for _, start, end in versions), key
                assert any(today < start < (end or 99) for _, start, end in versions), key

    def test_sound_rows_stay_as_they_were(self, bench, original, backup):
        def sound(rows):
            return [row for row in rows if row[0] in ("sound", "case and padding")]

        assert sound(bench.rows("history")) == sound(original)

    def test_merged_phantoms_keep_the_first_id_and_the_last_update(self, bench, backup):
        rows = bench.rows("history", "id, v, dbt_scd_id, dbt_updated_at")
        assert ("phantoms", "a", "phantoms0", day(3)) in rows

    def test_no_damage_is_left(self, bench, backup):
        bench.succeed("test")
        assert bench.operate("scd_repair", snapshot="history") == "history: nothing to repair."

    def test_a_snapshot_run_continues_it_and_restore_undoes_both(self, bench, original, backup):
        bench.succeed("snapshot")
        bench.succeed("test")
        later = bench.rows("history")
        text = bench.operate("scd_restore", snapshot="history", backup=backup, apply=True)
        assert bench.rows("history") == original
        assert bench.rows(backup_in(text)) == later


class TestSafety(Damaged):
    ROWS = [row("k", ("a", 1, None), "x"), row("k", ("b", 2, None), "y")]

    @pytest.fixture(autouse=True)
    def original(self, bench):
        bench.create("history", COLUMNS, self.ROWS)
        return bench.rows("history")

    def test_the_plan_writes_nothing(self, bench, project, original):
        tables = relations(project)
        assert bench.operate("scd_repair", snapshot="history").splitlines()[-4:] == [
            "Plan: remove 1 row and add 1. The first keys:",
            "  - id = 'k': 2026-01-01 to open, id x",
            "  + id = 'k': 2026-01-01 to 2026-01-02, id x",
            "Nothing was written. To repair, add `apply: true`.",
        ]
        assert "must be true or false" in bench.refusal(
            "scd_repair", snapshot="history", apply="false"
        )
        assert (bench.rows("history"), relations(project)) == (original, tables)

    @pytest.mark.parametrize(
        "rival",
        [
            "update {schema}.history set v = 'c' where v = 'b'",
            "insert into {schema}.history select * from {schema}.history where v = 'b'",
        ],
    )
    def test_a_write_after_the_backup_stops_it(self, bench, monkeypatch, original, rival):
        run, pending = Session.run, [rival.format(schema=bench.schema)]

        def overtake(self, sql, *args):
            if "delete from" in sql and pending:
                run(self, pending.pop(), *args)
            return run(self, sql, *args)

        monkeypatch.setattr(Session, "run", overtake)
        assert "Another run changed" in bench.refusal("scd_repair", snapshot="history", apply=True)
        rows = bench.rows("history")
        assert original[0] in rows
        assert rows != original

    def test_a_run_that_it_overtakes_starts_again(self, bench, monkeypatch):
        versions = [("k", ("a", 1, 4)), ("k", ("b", 1, None)), ("l", ("a", 8, 9))]
        bench.create("history", COLUMNS, [row(*each, each[1][0] + each[0]) for each in versions])
        run, repairs = Session.run, []

        def record(self, sql, *args):
            repairs.extend([sql] if "delete from" in sql else [])
            return run(self, sql, *args)

        monkeypatch.setattr(Session, "run", record)
        backup = backup_in(bench.operate("scd_repair", snapshot="history", apply=True))
        monkeypatch.undo()
        bench.operate("scd_restore", snapshot="history", backup=backup, apply=True)

        def overtake(self, sql, *args):
            if "begin transaction" in sql and "update" in sql and repairs:
                run(self, repairs.pop(), *args)
            return run(self, sql, *args)

        monkeypatch.setattr(Session, "run", overtake)
        bench.succeed("snapshot")
        assert not repairs
        bench.succeed("test")

    def test_an_identity_column_is_refused(self, bench):
        bench.create("history", f"{COLUMNS}, n bigint identity", self.ROWS)
        refusal = bench.refusal("scd_repair", snapshot="history", apply=True)
        assert "`n` of history is an IDENTITY" in refusal

    def test_a_masked_column_is_refused(self, bench, monkeypatch):
        """No test target has masks, so the catalog is made to report one."""
        run, masked = Session.run, ", case when name = 'v' then 1 else 0 end as is_masked from"

        def report_a_mask(self, sql, *args):
            return run(self, sql.replace(", is_masked from", masked), *args)

        monkeypatch.setattr(Session, "run", report_a_mask)
        refusal = bench.refusal("scd_repair", snapshot="history", apply=True)
        assert "`v` of history is masked" in refusal

    def test_a_failure_after_the_delete_is_undone(self, bench):
        rows = [row("k", ("a", 1, None), "x"), row("l", ("a", 1, None), "x")]
        bench.create("history", COLUMNS.replace("varchar(32)", "varchar(1)"), rows)
        original = bench.rows("history")
        assert "Backed up" in bench.refusal("scd_repair", snapshot="history", apply=True)
        assert bench.rows("history") == original

    def test_a_result_that_is_still_damaged_is_undone(self, bench):
        rows = [("k", "a", "x", None, "2026-01-01 10:00:00", None, None)]
        rows += [("k", "b", "y", None, "2026-01-01 11:00:00", None, None)]
        bench.create("history", COLUMNS.replace("to datetime2(6)", "to date"), rows)
        assert "still be damaged" in bench.refusal("scd_repair", snapshot="history", apply=True)
        assert bench.rows("history", "dbt_valid_to") == [(None,), (None,)]

    def test_times_stored_as_text(self, bench):
        rows = [("k", "a", "x", None, None, None, None)]
        rows += [("k", "b", "y", None, "2026-01-02T02:00:00+02:00", None, None)]
        bench.create("history", COLUMNS.replace("datetime2(6)", "varchar(40)"), rows)
        bench.operate("scd_repair", snapshot="history", apply=True)
        assert bench.rows("history", "v, dbt_valid_from, left(dbt_valid_to, 19)") == ordered(
            [("a", None, "2026-01-02 00:00:00"), ("b", "2026-01-02T02:00:00+02:00", None)]
        )
