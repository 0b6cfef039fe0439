"""Each operation leaves the journal true, and nothing that it removed comes back through it."""

import pytest

from tests.functional.adapter.support import relations
from tests.functional.history.support import backup_in, day, snapshot

QUERY = "select * from {{ target.schema }}.feed"
FEED = "id int, v varchar(9), noise int, u datetime2(6)"
FIRST = [(1, "a", 1, day(1)), (2, "secret", 1, day(1)), (3, "a", 1, day(1))]
SECOND = [(1, "a", 2, day(2)), (2, "secret", 1, day(2))]
THIRD = [(1, "b", 2, day(4)), (2, "b", 1, day(4))]


class TestWithAJournal:
    @pytest.fixture(scope="class")
    def snapshots(self):
        def journalled(name, settings, **config):
            meta = {"scd": settings}
            return snapshot(name, QUERY, meta=meta, check_cols=["v", "noise"], **config)

        return {
            "extracts.sql": journalled(
                "extracts", {"extract_time": "u"}, hard_deletes="invalidate"
            ),
            "scoped.sql": journalled(
                "scoped", {"extract_time": "u", "delete_scope": ["v"]}, hard_deletes="invalidate"
            ),
            "log.sql": journalled("log", {"on_duplicate_key": "versions"}, updated_at="u"),
        }

    @pytest.fixture(autouse=True)
    def loaded(self, bench):
        for name in relations(bench.project):
            bench.sql(f"drop table {{schema}}.{name}")
        bench.create("feed", FEED, FIRST + SECOND)
        bench.succeed("snapshot")

    def load(self, bench, rows):
        bench.insert("feed", rows)
        return bench.succeed("snapshot")

    def test_repair_and_restore_can_be_undone(self, bench):
        before = bench.rows("log")
        self.load(bench, THIRD)
        loaded = bench.rows("log")
        text = bench.operate("scd_repair", snapshot="log", ignore=["noise", "u"], apply=True)
        backup = backup_in(text)
        assert len(bench.rows("log")) == len(loaded) - 1
        bench.operate("scd_undo", snapshot="log", apply=True)
        assert bench.rows("log") == loaded
        bench.operate("scd_restore", snapshot="log", backup=backup, apply=True)
        bench.operate("scd_undo", snapshot="log", runs=2, apply=True)
        assert bench.rows("log") == before

    def test_undoing_a_repair_rewinds_the_map_of_ids(self, bench):
        """The second repair removes the version that the first one pointed facts at."""

        def repair(*ignore):
            text = bench.operate("scd_repair", snapshot="log", ignore=[*ignore, "u"], apply=True)
            return backup_in(text), bench.rows("log__replaced_ids")

        self.load(bench, [(1, "b", 2, day(4)), (1, "b", 3, day(5))])
        first_backup, once = repair("noise")
        _, twice = repair("v", "noise")
        assert set(once) - set(twice)
        bench.operate("scd_undo", snapshot="log", apply=True)
        assert bench.rows("log__replaced_ids") == once

        bench.sql(f"exec sp_rename '{{schema}}.{first_backup}', 'aside', 'OBJECT'")
        assert "backup is gone" in bench.refusal("scd_undo", snapshot="log", apply=True)
        bench.sql(f"exec sp_rename '{{schema}}.aside', '{first_backup}', 'OBJECT'")
        bench.operate("scd_undo", snapshot="log", apply=True)
        assert bench.rows("log__replaced_ids") == []

    @pytest.mark.parametrize("columns", [None, ["v"]])
    def test_erased_values_are_in_no_table(self, bench, columns):
        dropped = backup_in(bench.operate("scd_backup", snapshot="log"))
        self.load(bench, THIRD)
        backup = backup_in(bench.operate("scd_backup", snapshot="log"))
        bench.sql(f"drop table {{schema}}.{dropped}")
        assert "still gives" in bench.refusal("scd_erase", snapshot="log", key=2, columns=columns)
        bench.sql("delete from {schema}.feed where id = 2")
        bench.operate("scd_erase", snapshot="log", key=2, columns=columns, apply=True)
        tables = [name for name in relations(bench.project) if name.startswith("log")]
        assert len(tables) == 6
        assert "secret" not in str([bench.rows(name) for name in tables])
        bench.operate("scd_restore", snapshot="log", backup=backup, apply=True)
        bench.operate("scd_undo", snapshot="log", runs=2, apply=True)
        assert bench.rows("log", "id, v") == [
            (1, "a"),
            (1, "a"),
            *[(2, None)] * bool(columns),
            (3, "a"),
        ]

    def test_erase_reaches_a_scope_and_the_journal_of_a_dropped_history(self, bench):
        bench.sql("drop table {schema}.scoped; delete from {schema}.feed where id = 2")
        bench.operate("scd_erase", snapshot="scoped", key=2, apply=True)
        assert "secret" not in str(bench.rows("scoped__scd_journal"))
        bench.operate("scd_undo", snapshot="scoped", apply=True)
        assert bench.rows("scoped", "id") == [(1,), (1,), (3,)]

    @pytest.mark.parametrize("journal", ["kept", "dropped"])
    def test_pruned_versions_stay_away(self, bench, journal):
        self.load(bench, THIRD)
        pruned = {}
        for name in ("extracts", "log"):
            if journal == "dropped":
                bench.sql(f"drop table {{schema}}.{name}__scd_runs, {{schema}}.{name}__scd_journal")
            text = bench.operate("scd_prune", snapshot=name, before="2026-01-03", apply=True)
            assert "Plan: remove 0" not in text
            pruned[name] = bench.rows(name)
        bench.succeed("snapshot")
        assert {name: bench.rows(name) for name in pruned} == pruned
