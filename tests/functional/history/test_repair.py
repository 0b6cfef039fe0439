"""Repair on known damage and on random damage, and the way back."""

import datetime as dt
import hashlib
import itertools
import json
import random
from collections import defaultdict

import pytest

from dbt.adapters.fabricscd.connection.session import Session
from tests.functional.adapter.support import relations
from tests.functional.history.faults import overtaken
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
CI = "collate Latin1_General_100_CI_AS_KS_WS_SC_UTF8"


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

    def test_each_removed_id_leads_to_a_version_of_its_key(self, bench, original, backup):
        replaced = bench.rows("history__replaced_ids", "old_id, new_id")
        before = {(row[2], row[0]) for row in original if row[2]}
        after = dict(bench.rows("history", "dbt_scd_id, id"))
        assert [old for old, _ in replaced] == sorted({id_ for id_, _ in before} - set(after))
        for old, new in replaced:
            assert (old, after[new]) in before if new else dict(before)[old] not in after.values()
        assert {("phantoms2", "phantoms0"), ("phantoms4", "phantoms3")} < set(replaced)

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
        assert bench.rows("history__replaced_ids", "old_id, new_id") == []


class TestTheFuture(Damaged):
    CLOCK, TICK, LAST = day(20), dt.timedelta(microseconds=1), dt.datetime.max
    TYPO, END = dt.datetime(2206, 1, 1), dt.datetime(9999, 12, 31)
    CASES = {
        "mistyped, then changed": (
            [("a", day(1), TYPO), ("b", TYPO, TYPO + TICK), ("c", TYPO + TICK, END)],
            [("a", day(1), CLOCK - TICK), ("b", CLOCK - TICK, CLOCK), ("c", CLOCK, END)],
        ),
        "only at the last instant": ([("a", LAST, None)], [("a", CLOCK, None)]),
        "then at the last instant": (
            [("a", day(1), LAST), ("b", LAST, END)],
            [("a", day(1), CLOCK), ("b", CLOCK, END)],
        ),
        "at the sentinel": (
            [("a", day(1), END), ("b", END, END)],
            [("a", day(1), CLOCK), ("b", CLOCK, END)],
        ),
        "flagged delete": ([("x", day(1), TYPO + 9 * TICK)], [("x", day(1), CLOCK)]),
        "after one at the clock": (
            [("a", CLOCK, day(21)), ("b", day(21), TYPO), ("c", TYPO, END)],
            [("a", CLOCK - 2 * TICK, CLOCK - TICK), ("b", CLOCK - TICK, CLOCK), ("c", CLOCK, END)],
        ),
        "corrected under dbt-fabric, then deleted": (
            [("a", day(1), TYPO), ("b", TYPO, day(3)), ("c", day(3), day(5))],
            [("a", day(1), day(3)), ("c", day(3), day(5))],
        ),
        "sound": ([("a", day(1), day(25)), ("b", day(25), END)],) * 2,
    }

    def test_moved_back_in_order(self, bench):
        rows = [
            (key, value, key[:20] + value, end if value == "x" else start, start, end, "False")
            for key, (versions, _) in self.CASES.items()
            for value, start, end in versions
        ]
        bench.create("history", COLUMNS.replace("varchar(30)", "varchar(50)"), rows)
        arguments = ["--args", "{snapshot: history, apply: true}"]
        text = bench.succeed(
            "run-operation", "scd_repair", *arguments, "--vars", "scd_clock: 2026-01-20"
        ).text
        assert "Versions that start in the future: 7" in text
        assert bench.rows("history", "id, v, dbt_valid_from, dbt_valid_to") == ordered(
            (key, *version) for key, (_, versions) in self.CASES.items() for version in versions
        )
        assert set(bench.rows("history", "dbt_scd_id")) < {(row[2],) for row in rows}


class TestIgnore:
    @pytest.fixture(scope="class")
    def snapshots(self):
        query = "select * from {{ target.schema }}.feed"
        return {"history.sql": snapshot("history", query, unique_key="id + 0")}

    @pytest.fixture(autouse=True)
    def history(self, bench):
        versions = [(1, "a", 1, 1, 2), (1, "a", 2, 2, 3), (1, "b", 3, 3, 4), (1, "b", 4, 4, None)]
        versions += [(2, "a", 1, 1, 2), (2, "b", 1, 2, 3), (2, "b", 2, 5, None)]
        rows = [
            (key, v, noise, f"{key}.{start}", day(start), day(start), end and day(end))
            for key, v, noise, start, end in versions
        ]
        bench.create("history", f"id int, v varchar(9), noise int, {META}", rows)
        bench.create("feed", "id int, v varchar(9), noise int", [(1, "b", 4), (2, "b", 2)])

    def test_merged_mapped_and_continued(self, bench):
        text = bench.operate("scd_repair", snapshot="history", ignore="NOISE", apply=True)
        assert "repeat the one before but for noise: 2" in text
        assert "still covers noise" in text
        bench.succeed("snapshot")
        assert bench.rows("history", "dbt_scd_id, noise, dbt_valid_from, dbt_valid_to") == [
            *[("1.1", 2, day(1), day(3)), ("1.3", 4, day(3), None)],
            *[("2.1", 1, day(1), day(2)), ("2.2", 1, day(2), day(3)), ("2.5", 2, day(5), None)],
        ]
        once = [("1.2", "1.1"), ("1.4", "1.3")]
        assert bench.rows("history__replaced_ids", "old_id, new_id") == once
        digest = hashlib.md5(b"1.1").digest()[:8]
        assert (int.from_bytes(digest, "big") % 2**63,) in bench.rows(
            "history__replaced_ids", "new_scd_key"
        )

        text = bench.operate("scd_repair", snapshot="history", ignore=["v", "noise"], apply=True)
        twice = [("1.2", "1.1"), ("1.3", "1.1"), ("1.4", "1.1"), ("2.2", "2.1")]
        assert bench.rows("history__replaced_ids", "old_id, new_id") == twice
        bench.operate("scd_restore", snapshot="history", backup=backup_in(text), apply=True)
        assert bench.rows("history__replaced_ids", "old_id, new_id") == once

    def test_only_changed_keys_are_written(self, bench, monkeypatch):
        run = Session.run

        def mark_staged_rows(self, sql, *args):
            mark = "update #scd__difference set v = 'new';\n-- All or nothing"
            is_write = "#scd__difference" in sql
            return run(self, sql.replace("-- All or nothing", mark) if is_write else sql, *args)

        bench.sql("update {schema}.history set dbt_scd_id = '1.1' where dbt_scd_id = '2.5'")
        monkeypatch.setattr(Session, "run", mark_staged_rows)
        bench.operate("scd_repair", snapshot="history", apply=True)
        assert {key for key, v in bench.rows("history", "id, v") if v == "new"} == {2}

    @pytest.mark.parametrize(
        ("ignore", "words"),
        [("id", "in the key"), (["typo"], "It has id, v, noise."), ({"a": 1}, "a list of names")],
    )
    def test_refusals(self, bench, ignore, words):
        assert words in bench.refusal("scd_repair", snapshot="history", ignore=ignore)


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
            "update {schema}.history set v = 'B' where v = 'b'",
            "update {schema}.history set v = 'b ' where v = 'b'",
            "insert into {schema}.history select * from {schema}.history where v = 'b'",
            "alter table {schema}.history add w int",
        ],
    )
    def test_a_write_after_the_backup_stops_it(self, bench, target_name, rival):
        blind = f"varchar(9) {CI if target_name == 'embedded' else ''}"
        bench.create("history", COLUMNS.replace("varchar(9)", blind), self.ROWS)
        original = bench.rows("history")
        with overtaken("scd__difference", rival.format(schema=bench.schema)):
            refusal = bench.refusal("scd_repair", snapshot="history", apply=True)
        assert "Another run changed" in refusal
        rows = bench.rows("history")
        assert original[0] in [row[:7] for row in rows]
        assert rows != original

    def test_a_restore_notices_which_row_is_repeated(self, bench):
        bench.insert("history", self.ROWS[:1])
        bench.create("other", COLUMNS, self.ROWS + self.ROWS[1:])
        rival = "delete from {0}.history; insert into {0}.history select * from {0}.other"
        with overtaken("scd__difference", rival.format(bench.schema)):
            refusal = bench.refusal("scd_restore", snapshot="history", backup="other", apply=True)
        assert "Another run changed" in refusal

    @pytest.mark.parametrize(
        ("ends", "continued", "step"),
        [
            (["2026-01-01", "2026-01-04"], 0, "a day"),
            (["2026-01-01", "2026-01-04"], 3, "a day"),
            (["2026-01-01 23:59:59", "2026-01-04 23:59:59"], 0, "a second"),
        ],
    )
    def test_inclusive_ends_are_refused(self, bench, ends, continued, step):
        rows = [("k", "a", "x", None, day(1), ends[0], None)]
        rows += [("k", "b", "y", None, day(2), ends[1], None)]
        rows += [row("k", (str(n), 5 + n, 6 + n), str(n)) for n in range(continued + 1)]
        bench.create("history", COLUMNS, rows)
        refusal = bench.refusal("scd_repair", snapshot="history", apply=True)
        assert f"look inclusive: versions end {step} before" in refusal
        assert len(bench.rows("history")) == len(rows)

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
        run, masked = Session.run, "case when c.name = 'v' then 1 else 0 end as is_masked,"

        def report_a_mask(self, sql, *args):
            return run(self, sql.replace("c.is_masked,", masked), *args)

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
