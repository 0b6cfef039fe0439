"""What the journal gives a snapshot that is not a backfill: the past, the runs and an undo."""

import pytest

from tests.functional.late.support import at
from tests.functional.snapshots.support import CHECK, TIMESTAMP, day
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
            ("scd_known", {**kept, "known_at": "2026-01-02"}),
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
        names = ("kept", "checked")
        conditions = scd.render(*[("scd_valid_at", {"snapshot": n, **given}) for n in names])
        for name, condition in zip(names, conditions, strict=True):
            found = scd.sql(f"select id, v from {scd.table(name)} as t where {condition}")
            assert sorted(found) == [(1, "b"), (2, "a")]

    def test_known_at_is_refused_where_it_would_be_a_guess(self, scd):
        text = scd.refusal("scd_current", True, snapshot="timed", known_at="2026-01-13")
        assert "`known_at` needs a journal" in text
        assert "Set `journal: true`" in text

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
            "checked: 3 live keys, 5 versions, last change 2026-01-14; no journal",
            "kept: 2 live keys, 5 versions, last change 2026-01-14; "
            "run 3 (snapshot) at 2026-01-14: 1 new, 1 changed, 1 deleted",
            "timed: 3 live keys, 5 versions, last change 2026-01-04; no journal",
            "unbuilt: no table",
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
        known, valid = scd.render(
            ("scd_known", given),
            ("scd_valid_at", {**given, "alias": "t", "time": "2026-01-20"}),
        )
        assert scd.select("*", known) == tables[14]
        with pytest.raises(Exception, match="Join to scd_known"):
            scd.sql(f"select id from {scd.table('kept')} as t where {valid}")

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
        scd.operate(("scd_prune", {"snapshot": "kept", "before": "2026-01-05", "apply": True}))
        (known,) = scd.render(("scd_known", {"snapshot": "kept", "known_at": "2026-01-15"}))
        assert scd.select("id, v", known) == [(1, "bad"), (2, "a"), (3, "bad")]
        assert "since it was pruned" in scd.refusal("scd_undo", snapshot="kept")

    def test_a_write_by_something_else_is_noticed(self, scd, tables):
        scd.sql(f"update {scd.table('kept')} set v = 'A' where v = 'a'")
        assert "was changed or replaced" in scd.refusal("scd_undo", snapshot="kept")
        assert "start the journal afresh" in scd.run("kept")["kept"].message
        assert scd.rows("kept__scd_runs", "run") == [(1,)]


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

    def test_the_journal_denies_what_the_history_does(self, scd):
        scd.sql("create user journal_reader")
        scd.sql(f"deny select (v) on {scd.table('with_one')} to journal_reader")
        scd.define("with_one", TIMESTAMP, source="shared", **JOURNAL)
        scd.run("with_one")
        journal = scd.table("with_one__scd_journal")
        assert scd.sql(
            "select p.state, c.name from sys.database_permissions as p join sys.columns as c"
            " on c.object_id = p.major_id and c.column_id = p.minor_id"
            f" where p.major_id = object_id('{journal}')"
        ) == [("D", "v")]
        assert scd.rows("with_one__scd_runs", "run") == [(1,), (2,)]
