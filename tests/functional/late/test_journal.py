"""What the journal gives a snapshot that is not a backfill: the past, the runs and an undo."""

import pytest

from tests.functional.snapshots.support import CHECK, TIMESTAMP, at, day
from tests.statements import watching

JOURNAL = {"meta": {"scd": {"journal": True}}, "hard_deletes": "invalidate"}
SHOWN = "id, v, dbt_valid_from, dbt_valid_to"
STATES = {
    10: [(1, "a", day(1)), (2, "a", day(3))],
    12: [(1, "b", day(2)), (2, "a", day(3))],
    14: [(1, "bad", day(4)), (3, "bad", day(4))],
}


@pytest.fixture(scope="class")
def tables(scd):
    """The table of `kept` after the run of each day. The other snapshots have no journal."""
    tables = {}
    scd.define("kept", source="shared", **JOURNAL)
    scd.define("timed", source="shared")
    scd.define("checked", CHECK, source="shared")
    for number, rows in STATES.items():
        scd.load("shared", rows)
        scd.run(flags=at(day(number)))
        tables[number] = scd.rows("kept", "*")
    return tables


@pytest.mark.usefixtures("tables")
class TestReading:
    def test_known_at(self, scd):
        kept, checked = {"snapshot": "kept"}, {"snapshot": "checked"}
        early, current, as_of, effective, clocked = scd.render(
            ("scd_known", {**kept, "known_at": "2026-01-02", "estimate": True}),
            ("scd_current", {**kept, "known_at": "2026-01-13"}),
            ("scd_as_of", {**kept, "time": "2026-01-05", "known_at": "2026-01-11"}),
            ("scd_effective", {**kept, "column": "u", "known_at": "2026-01-11"}),
            ("scd_current", {**checked, "known_at": "2026-01-13"}),
        )
        assert scd.select(SHOWN, early) == [(1, "a", day(1), None)]
        assert scd.select(SHOWN, current) == [(1, "b", day(2), None), (2, "a", day(3), None)]
        assert scd.select("id, v", as_of) == scd.select("id, v", effective) == [(1, "a"), (2, "a")]
        assert scd.select(SHOWN, clocked) == [(1, "b", day(12), None), (2, "a", day(10), None)]

    def test_known_at_in_a_join(self, scd):
        given = {"alias": "t", "time": "2026-01-20", "known_at": "2026-01-13"}
        (condition,) = scd.render(("scd_valid_at", {"snapshot": "checked", **given}))
        found = scd.sql(f"select id, v from {scd.table('checked')} as t where {condition}")
        assert sorted(found) == [(1, "b"), (2, "a")]
        assert "scd_known(ref('kept')" in scd.refusal(
            "scd_valid_at", True, snapshot="kept", **given
        )

    def test_known_at_is_refused_where_it_would_be_a_guess(self, scd):
        text = scd.refusal("scd_current", True, snapshot="timed", known_at="2026-01-13")
        assert "`known_at` needs a journal" in text
        assert "Set `journal: true`" in text
        text = scd.refusal("scd_known", True, snapshot="kept", known_at="2026-01-09")
        assert "the journal of kept begins at 2026-01-10" in text
        (known,) = scd.render(
            ("scd_known", {"snapshot": "kept", "known_at": "cast('2026-01-09' as date)"})
        )
        with pytest.raises(Exception, match="before the first run in the journal"):
            scd.select("id", known)

    def test_runs(self, scd):
        (runs,) = scd.render(("scd_runs", {"snapshot": "kept"}))
        assert scd.select('run, action, clock, "new", changed, deleted, versions', runs) == [
            (1, "first load", day(10), 2, 0, 0, 2),
            (2, "snapshot", day(12), 0, 1, 0, 3),
            (3, "snapshot", day(14), 1, 1, 1, 5),
        ]
        assert len(set(scd.select("invocation_id", runs))) == 3

    def test_status(self, scd):
        scd.define("unbuilt", source="shared")
        assert scd.operate(("scd_status", {}))[0].splitlines() == [
            "unbuilt: needs attention (not built)",
            "checked: sound; 3 live keys, 5 versions, last change 2026-01-14; no journal",
            "kept: sound; 2 live keys, 5 versions, last change 2026-01-14; "
            "run 3 (snapshot) at 2026-01-14: 1 new, 1 changed, 1 deleted",
            "timed: sound; 3 live keys, 5 versions, last change 2026-01-04; no journal",
        ]


class TestUndo:
    def test_a_bad_load_is_taken_back(self, scd, tables):
        undo = ("scd_undo", {"snapshot": "kept"})
        assert scd.operate(undo)[0].splitlines() == [
            "kept: undo 1 run",
            "  run 3 (snapshot) at 2026-01-14: 1 new, 1 changed, 1 deleted",
            "That removes 2 versions, and puts 2 back as they were.",
            "Nothing was written. To undo, add `apply: true`.",
        ]
        assert scd.rows("kept", "*") == tables[14]
        scd.operate(("scd_undo", {"snapshot": "kept", "apply": True}), flags=at(day(16)))
        assert scd.rows("kept", "*") == tables[12]

        scd.load("shared", [(1, "good", day(3)), (2, "a", day(3))])
        scd.run("kept", flags=at(day(18)))
        assert (1, "good", day(3), None) in scd.rows("kept")
        assert "has 3 runs to undo" in scd.refusal("scd_undo", snapshot="kept", runs=4)

    def test_what_was_undone_was_still_known(self, scd, tables):
        given = {"snapshot": "kept", "known_at": "2026-01-15"}
        assert scd.select("*", *scd.render(("scd_known", given))) == tables[14]

    def test_changes_by_when_they_were_recorded(self, scd, tables):
        recorded, everything, changes = scd.render(
            (
                "scd_changes",
                {"snapshot": "kept", "recorded_since": "2026-01-14", "previous": ["v"]},
            ),
            ("scd_changes", {"snapshot": "kept", "recorded_since": "null"}),
            ("scd_changes", {"snapshot": "kept"}),
        )
        shown = "scd_change, scd_changed_at, id, v"
        assert scd.select(f"{shown}, previous_v, scd_recorded_at", recorded) == [
            ("retract", day(14), 2, "a", "a", day(18)),
            ("retract", day(4), 1, "bad", "b", day(18)),
            ("retract", day(4), 3, "bad", None, day(18)),
            ("update", day(3), 1, "good", "b", day(18)),
        ]
        assert scd.select(shown, everything) == scd.select(shown, changes)

    def test_a_prune_forgets_only_what_had_ended(self, scd, tables):
        scd.operate(("scd_prune", {"snapshot": "kept", "before": "2026-01-13", "apply": True}))
        (known,) = scd.render(("scd_known", {"snapshot": "kept", "known_at": "2026-01-15"}))
        assert scd.select("id, v", known) == [(1, "bad"), (2, "a"), (3, "bad")]
        assert "has 1 run to undo since it was pruned" in scd.refusal(
            "scd_undo", snapshot="kept", runs=2
        )
        assert "pruned up to" in scd.refusal(
            "scd_known", True, snapshot="kept", known_at="2026-01-12"
        )

    def test_a_write_by_something_else_is_noticed(self, scd, tables):
        scd.sql(f"update {scd.table('kept')} set v = 'A' where v = 'a'")
        runs = scd.rows("kept__scd_runs", "*")
        status, plan = scd.operate(
            ("scd_status", {"snapshot": "kept"}), ("scd_undo", {"snapshot": "kept"})
        )
        assert "needs attention (outside write)" in status
        assert "run 7 (outside)" in plan
        scd.run("kept", flags=["--vars", "scd_dry_run: true"])
        assert scd.rows("kept__scd_runs", "*") == runs
        scd.run("kept")
        assert (7, "outside", 1) in scd.rows("kept__scd_runs", "run, action, changed")


class TestOnFabric:
    @pytest.fixture(scope="class", autouse=True)
    def embedded_only(self, target_name):
        if target_name != "embedded":
            pytest.skip("only the embedded engine shows its statements and its permissions")

    def test_a_journal_adds_two_data_statements(self, scd):
        scd.define("with_one", source="shared", **JOURNAL)
        scd.define("without", source="shared", hard_deletes="invalidate")
        added = []
        for rows in (STATES[10], STATES[10], STATES[14]):
            scd.load("shared", rows)
            with watching() as watch:
                scd.run("with_one", "without")
            added.append(len(watch.data("with_one")) - len(watch.data("without")))
        assert added[1:] == [0, 2]

    def test_a_late_extract_takes_eight_data_statements(self, scd):
        scd.define("late", CHECK, hard_deletes="invalidate", meta={"scd": {"extract_time": "u"}})
        scd.load("late", [(1, "a", day(1)), (2, "a", day(1)), (1, "a", day(3)), (2, "b", day(3))])
        scd.run("late")
        scd.load("late", [(1, "b", day(2)), (3, "a", day(2))])
        with watching() as watch:
            scd.run("late")
        assert (len(watch.data("late")), watch.ddl("late")) == (8, [])

    def test_so_does_a_batch_of_a_change_log(self, scd):
        settings = {"sequence_by": "u", "carry_forward": "all", "truncated_when": "v = 'T'"}
        settings |= {"on_duplicate_key": "versions"}
        scd.define("feed", hard_deletes="invalidate", meta={"scd": settings})
        scd.load("feed", [(1, "a", day(1)), (2, "a", day(1)), (1, None, day(4))])
        scd.run("feed")
        scd.load("feed", [(1, "b", day(2)), (None, "T", day(3))])
        with watching() as watch:
            scd.run("feed")
        assert (len(watch.data("feed")), watch.ddl("feed")) == (8, [])

    def test_a_dropped_history_comes_back_with_its_protection(self, scd):
        def hidden(name):
            id = f"object_id('{scd.table(name)}')"
            return scd.sql(
                "select p.state, c.name from sys.database_permissions as p join sys.columns as c"
                f" on c.object_id = p.major_id and c.column_id = p.minor_id where p.major_id = {id}"
            ) + scd.sql(
                f"select 'mask' as kind, name from sys.masked_columns where object_id = {id}"
            )

        scd.load("denied", STATES[10])
        scd.define("denied", TIMESTAMP, **JOURNAL)
        scd.run("denied")
        table, rows = scd.table("denied"), scd.rows("denied", "*")
        scd.sql(f"create user journal_reader; deny select (v) on {table} to journal_reader")
        scd.sql(f"alter table {table} alter column u add masked with (function = 'default()')")
        scd.run("denied")
        assert hidden("denied__scd_journal") == [("D", "v"), ("mask", "u")]
        assert scd.rows("denied__scd_runs", "run") == [(1,)]
        scd.sql(f"drop table {table}")
        assert "damaged (lost)" in scd.operate(("scd_status", {"snapshot": "denied"}))[0]
        assert "is gone" in scd.refusal("scd_import", snapshot="denied", table="denied_source")
        scd.operate(("scd_undo", {"snapshot": "denied", "apply": True}))
        assert (scd.rows("denied", "*"), hidden("denied")) == (rows, [("D", "v"), ("mask", "u")])
