"""Audit, backup, restore, diff and timeline: what they print, and what they refuse."""

import pytest

from tests.functional.adapter.support import relations
from tests.functional.history.support import META, backup_in, day, snapshot
from tests.targets import setting

COLUMNS = f"id int, v varchar(9), {META}"


def version(key, value, start, end=None, *more):
    return (key, value, f"{key}{value}{start}", day(start), day(start), end and day(end), *more)


class TestAudit:
    @pytest.fixture(scope="class")
    def snapshots(self):
        return {f"{name}.sql": snapshot(name) for name in ("damaged", "sound", "unbuilt")}

    def test_every_snapshot_and_every_kind_of_damage(self, bench):
        bench.create("sound", COLUMNS, [version(1, "a", 1, 2), version(1, "a", 3)])
        bench.create(
            "damaged",
            COLUMNS,
            [
                *[version(None, "a", 1), version(None, "b", 2)],
                *[version(2, "a", 1, 5), version(2, "b", 3)],
                *[version(3, "a", 1, 1), version(4, "a", 2, 1)],
                *[version(5, "a", 1, 2), version(5, "a", 2)],
                *[version(6, "a", 1, 2), version(6, "b", 1, 2)],
                *[(7, "a", "x", None, None, None), (8, "a", "x", None, None, None)],
                (9, "a", None, None, None, None),
            ],
        )
        lines = bench.operate("scd_audit", limit=1, source=False).splitlines()
        repair = "`dbt run-operation scd_repair --args '{snapshot: damaged}'`"
        assert lines.count(f"    Remedy: {repair} shows a repair.") == 8
        assert [line for line in lines if "Remedy" not in line] == [
            "damaged: damaged (several open versions, overlap, empty interval, reversed interval, "
            "duplicate id, missing id, conflict, phantom); "
            "6 live keys, 13 versions, last change 2026-01-05; no journal",
            "unbuilt: needs attention (not built)",
            "sound: sound; 1 live key, 2 versions, last change 2026-01-03; no journal",
            "",
            "damaged: damaged",
            "  Open versions of a key that has several: 2",
            "    id = NULL: 2026-01-01 to open",
            "  Versions that overlap an earlier one: 2",
            "    id = 2: 2026-01-03 to open",
            "  Versions that end as they start: 1",
            "    id = 3: 2026-01-01 to 2026-01-01",
            "  Versions that end before they start: 1",
            "    id = 4: 2026-01-02 to 2026-01-01",
            "  Versions that share an id: 2",
            "    id = 7: 1900-01-01 to open",
            "  Versions without an id: 1",
            "    id = 9: 1900-01-01 to open",
            "  Versions that differ but share an interval (a repair keeps any one of them): 1",
            "    id = 6: 2026-01-01 to 2026-01-02",
            "  Phantom versions, which repeat the one before: 1",
            "    id = 5: 2026-01-02 to open",
            "",
            "unbuilt: needs attention",
            "  There is no table",
        ]

    @pytest.mark.parametrize(
        ("operation", "arguments", "words"),
        [
            ("scd_audit", {"snapshot": "typo"}, "The snapshots are damaged, sound, unbuilt."),
            ("scd_audit", {"snapshot": ["unbuilt"], "strict": True}, "Not sound: unbuilt."),
            ("scd_audit", {"limit": "1; select 1"}, "`limit` must be a whole number"),
            ("scd_repair", {}, "Name one snapshot"),
        ],
    )
    def test_refusals(self, bench, operation, arguments, words):
        assert words in bench.refusal(operation, **arguments)


class TestAuditOfTheSource:
    @pytest.fixture(scope="class")
    def models(self):
        start = "{{ config(materialized='ephemeral') }} with r as (select * from "
        return {
            "inner.sql": start + "{{ target.schema }}.feed) select * from r",
            "outer.sql": start + "{{ ref('inner') }}) select * from r",
        }

    @pytest.fixture(scope="class")
    def snapshots(self):
        query = "select * from {{ ref('outer') }} -- not {{ this }}"
        config = {"strategy": "timestamp", "updated_at": "u", "unique_key": "id + 0"}
        return {"timed.sql": snapshot("timed", query, meta={"scd": {"overwrite": "o"}}, **config)}

    def test_values_that_changed_while_updated_at_did_not(self, bench):
        columns = "id int, v varchar(9), w int, o int, u datetime2(6)"
        bench.create("feed", columns, [(key, "a", 1, 1, day(2)) for key in (None, 1, 2, 3, 4, 5)])
        bench.succeed("snapshot")
        assert bench.operate("scd_audit", strict=True).startswith("timed: sound;")
        changed = [
            (None, "A", 1, 1, day(2)),
            (1, "a ", None, 1, day(2)),
            (2, "b", 1, 1, day(1)),
            (3, "b", 1, 1, day(3)),
            (4, "a", 1, 2, day(2)),
            (5, "a", 1, 1, day(1)),
        ]
        bench.create("feed", columns, changed)
        assert bench.operate("scd_audit", snapshot="timed").splitlines()[3:-1] == [
            "  Rows whose values changed while updated_at did not: 3 (v in 3, w in 1)",
            "    id + 0 = NULL: 2026-01-02 to open",
            "    id + 0 = 1: 2026-01-02 to open",
            "    id + 0 = 2: 2026-01-02 to open",
        ]
        bench.sql("drop table {schema}.feed")
        assert bench.operate("scd_audit", source=False).startswith("timed: sound;")


class TestAuditOfWhatRunsLeave:
    TIMED = {"strategy": "timestamp", "updated_at": "u"}
    SETTINGS = {
        "checked": {"hard_deletes": "new_record"},
        "flagged": {**TIMED, "hard_deletes": "invalidate", "deleted_when": "v = 'x'"},
        "recent": {**TIMED, "lookback": "3 days"},
    }

    @pytest.fixture(scope="class")
    def snapshots(self):
        files = {"broken.sql": snapshot("broken", "select * from {{ target.schema }}.nothing")}
        for name, config in self.SETTINGS.items():
            own = {key: config[key] for key in config.keys() & {"deleted_when", "lookback"}}
            config = {key: config[key] for key in config.keys() - own.keys()}
            query = "select * from {{ target.schema }}.feed"
            files[f"{name}.sql"] = snapshot(name, query, meta={"scd": own}, **config)
        return files

    def test_closed_keys_and_changes_before_the_lookback(self, bench):
        def feed(*rows):
            rows = [(key, value, day(time)) for key, value, time in [(0, "a", 20), *rows]]
            bench.create("feed", "id int, v varchar(9), u datetime2(6)", rows)

        feed((1, "a", 2), (2, "a", 2), (None, "a", 2))
        bench.succeed("snapshot", "--exclude", "broken")
        feed((1, "x", 3), (2, "x", 3))
        bench.succeed("snapshot", "--exclude", "broken")
        feed((1, "a", 2), (2, "b", 4), (None, "a", 2), (7, "a", 5), (8, "a", 19))
        bench.create("broken", COLUMNS)
        lines = bench.operate("scd_audit").splitlines()
        assert lines[0].startswith("broken: needs attention (query fails)")
        assert [line.split(":")[0] for line in lines[4:] if line.startswith("    id")] == [
            *["    id = NULL", "    id = 2"],
            *["    id = 2", "    id = 7"],
        ]
        assert lines.count("  Keys that are closed but present in the source: 1") == 2
        assert "  Changes too old for the lookback to read: 2" in lines
        bench.succeed("snapshot", "--exclude", "broken", "--vars", "scd_full_scan: true")
        assert "    id" not in bench.operate("scd_audit")


class TestBackupAndRestore:
    @pytest.fixture(scope="class")
    def snapshots(self):
        return {"history.sql": snapshot("history", meta={"scd": {"renamed": {"v": "value"}}})}

    @pytest.fixture(scope="class")
    def backup(self, bench):
        bench.create("history", COLUMNS, [version(1, "a", 1)])
        return backup_in(bench.operate("scd_backup"))

    def test_backups_are_listed(self, bench, backup):
        assert f"  {backup}" in bench.operate("scd_restore", snapshot="history").splitlines()
        assert backup in bench.refusal("scd_restore", snapshot="history", apply=True)

    def test_nothing_is_restored_until_told(self, bench, project, backup):
        bench.create("history", COLUMNS)
        tables = relations(project)
        assert bench.operate("scd_restore", snapshot="history", backup=backup).splitlines() == [
            "Now     history: 0 versions",
            f"Backup  {backup}: 1 version, the latest from 2026-01-01",
            "Nothing was written. To restore, add `apply: true`.",
        ]
        assert (bench.rows("history"), relations(project)) == ([], tables)

    def test_into_a_table_that_has_grown(self, bench, backup):
        columns = f"id bigint, v varchar(99), {META}, w int, dbt_is_deleted varchar(5)"
        bench.create("history", columns, [version(2, "b", 2, None, 5, "True")])
        bench.operate("scd_restore", snapshot="history", backup=backup, apply=True)
        assert bench.rows("history") == [version(1, "a", 1, None, None, "False")]

    @pytest.mark.parametrize("columns", [f"id int, v varchar(8), {META}", f"id int, {META}"])
    def test_not_into_a_table_that_could_lose_values(self, bench, backup, columns):
        bench.create("history", columns)
        refusal = bench.refusal("scd_restore", snapshot="history", backup=backup, apply=True)
        assert "The column `v` of the backup" in refusal
        assert bench.rows("history") == []

    def test_from_before_a_rename(self, bench, backup):
        bench.create("history", f"value varchar(9), id int, {META}")
        bench.operate("scd_restore", snapshot="history", backup=backup, apply=True)
        assert bench.rows("history", "id, value") == [(1, "a")]

    @pytest.mark.embedded_only("it needs a role, and a catalog that shows permissions")
    def test_a_later_denial_reaches_every_backup(self, bench, project, backup):
        bench.create("history", COLUMNS)
        bench.sql("create role interns; deny select on {schema}.history to interns")
        assert f"{backup} lacks a denial" in bench.operate("scd_audit", source=False)
        newest = backup_in(bench.operate("scd_backup"))
        query = "select object_name(major_id) from sys.database_permissions where state = 'D'"
        assert {backup, newest} < {name for (name,) in project.run_sql(query, fetch="all")}
        assert "lacks" not in bench.operate("scd_audit", source=False)

    def test_after_the_table_was_dropped(self, bench, backup):
        bench.sql("drop table {schema}.history")
        bench.operate("scd_restore", snapshot="history", backup=backup, apply=True)
        assert bench.rows("history") == [version(1, "a", 1)]


class TestBackupsOfLongNames:
    NAMES = {"one": "x" * 127 + "1", "two": "x" * 127 + "2"}

    @pytest.fixture(scope="class")
    def snapshots(self):
        return {f"{name}.sql": snapshot(name, alias=alias) for name, alias in self.NAMES.items()}

    @pytest.mark.not_on_babelfish("its names stop at 63 characters")
    def test_each_snapshot_finds_its_own(self, bench):
        for alias in self.NAMES.values():
            bench.create(alias, COLUMNS, [version(1, "a", 1)])
        backup = backup_in(bench.operate("scd_backup"))
        assert bench.operate("scd_restore", snapshot="one").split()[6:] == [backup]
        bench.create(self.NAMES["one"], COLUMNS)
        bench.operate("scd_restore", snapshot="one", backup=backup, apply=True)
        assert bench.rows(self.NAMES["one"]) == [version(1, "a", 1)]


class TestDiff:
    @pytest.fixture(scope="class")
    def snapshots(self):
        return {"history.sql": snapshot("history")}

    @pytest.fixture(scope="class", autouse=True)
    def ours(self, bench):
        rows = [version(None, "a", 1), version(1, "a", 1), version(2, "a", 1), version(3, "a", 1)]
        bench.create("history", COLUMNS, rows)
        return rows

    def test_differences(self, bench, project):
        theirs = [
            *[version(None, "a", 1, None, 0), version(1, "A", 1, None, 0)],
            *[version(2, "a", 1, 2, 0), version(2, "a", 2, None, 0), version(4, "a", 1, None, 0)],
        ]
        bench.create("other", f"id bigint, v varchar(9), {META}, w int", theirs)
        assert bench.operate("scd_diff", snapshot="history", table="other").splitlines() == [
            f"Here   {project.database}.history: 4 versions, the latest from 2026-01-01",
            f"There  {project.database}.other: 5 versions, the latest from 2026-01-02",
            "Columns",
            "  id: int here, bigint there",
            "  w: only there, not compared",
            "Current rows, matched by key",
            "  Only here: 1",
            "    id = 3: 2026-01-01 to open",
            "  Only there: 1",
            "    id = 4: 2026-01-01 to open",
            "  Different: 1 (v in 1)",
            "    id = 1: 2026-01-01 to open",
            "All versions, matched by key and start",
            "  Only here: 1",
            "    id = 3: 2026-01-01 to open",
            "  Only there: 2",
            "    id = 2: 2026-01-02 to open",
            "    id = 4: 2026-01-01 to open",
            "  Different: 2 (v in 1, the end in 1)",
            "    id = 1: 2026-01-01 to open",
            "    id = 2: 2026-01-01 to open",
        ]

    def test_a_twin_is_a_difference(self, bench, ours):
        bench.create("other", COLUMNS, ours)
        assert bench.operate("scd_diff", snapshot="history", table="other").count("The same.") == 2
        bench.insert("other", ours[:1])
        text = bench.operate("scd_diff", snapshot="history", table="other")
        assert text.count("Only there: 1") == 2

    def test_in_another_database(self, bench, target_name, ours):
        other = "wh2" if target_name == "embedded" else setting("OTHER_DATABASE")
        if target_name == "embedded":
            bench.sql(f"create database {other}")

        def there(statements):
            bench.sql(f"use {other}; {statements}; use {{database}}")

        there("exec('create schema {schema}')")
        there(f"create table {{schema}}.history ({COLUMNS})")
        try:
            text = bench.operate("scd_diff", snapshot="history", database=other)
        finally:
            there("drop table {schema}.history; drop schema {schema}")
        assert text.count(f"Only here: {len(ours)}") == 2

    def test_the_other_table_must_be_named(self, bench):
        assert "Say where the other table is" in bench.refusal("scd_diff", snapshot="history")


class TestTimeline:
    @pytest.fixture(scope="class")
    def snapshots(self):
        return {"history.sql": snapshot("history", unique_key=["name", "part"])}

    @pytest.fixture(scope="class", autouse=True)
    def history(self, bench):
        versions = [
            ("a", "0.1", 1, 2, "False"),
            ("a ", None, 2, 3, "False"),
            ("a ", None, 3, 4, "True"),
            ("a ", None, 4, 5, "False"),
            ("b", None, 6, 7, "False"),
            ("b", None, 7, 8, "False"),
        ]
        rows = [
            ("o'b", None, value, weight, "x", None, day(start), day(end), marker)
            for value, weight, start, end, marker in versions
        ]
        rows.append(("o'b", 1, "z", None, "x", None, day(1), "2999-12-31", "False"))
        columns = (
            f"name varchar(3), part int, v varchar(9), w float, {META}, dbt_is_deleted char(5)"
        )
        bench.create("history", columns, rows)

    def test_each_step(self, bench):
        assert bench.operate(
            "scd_timeline", snapshot="history", key=["o'b", None]
        ).splitlines() == [
            'history, name = "o\'b", part = NULL: 6 versions',
            "  2026-01-01 to 2026-01-02",
            '    name: "o\'b"',
            "    part: NULL",
            "    v: 'a'",
            "    w: 0.1",
            "  2026-01-02 to 2026-01-03",
            "    v: 'a' -> 'a '",
            "    w: 0.1 -> NULL",
            "  2026-01-03 to 2026-01-04: deleted",
            "  2026-01-04 to 2026-01-05: returned",
            "  2026-01-05 to 2026-01-06: absent",
            "  2026-01-06 to 2026-01-07: returned",
            "    v: 'a ' -> 'b'",
            "  2026-01-07 to 2026-01-08: no change",
            "  from 2026-01-08: absent",
        ]

    def test_key_by_name_and_a_limit(self, bench):
        text = bench.operate("scd_timeline", snapshot="history", key={"PART": 1, "name": "o'b"})
        assert text.splitlines()[1] == "  2026-01-01 to open"
        text = bench.operate("scd_timeline", snapshot="history", key=["o'b", None], limit=2)
        assert "6 versions, of which the last 2\n  2026-01-06" in text

    def test_a_longer_text_is_another_key(self, bench):
        assert bench.operate("scd_timeline", snapshot="history", key=["o'bb", 1]).endswith(
            ": 0 versions"
        )

    def test_every_part_is_needed(self, bench):
        assert "name, part." in bench.refusal("scd_timeline", snapshot="history", key="o'b")
