"""The history and its journal are written together or not at all, and by one run at a time."""

import pytest

from tests.functional.history.faults import failing_commit, overtaken
from tests.functional.snapshots.support import CHECK, WRITING, at, day
from tests.functional.snapshots.test_faults import Faults
from tests.functional.snapshots.test_overlap import RIVALRY, Meeting
from tests.statements import TEMP_FROM_ANOTHER_DATABASE, watching

EXTRACTS = {**CHECK, "hard_deletes": "invalidate", "meta": {"scd": {"extract_time": "u"}}}
PLAIN = {**CHECK, "meta": {"scd": {"journal": True}}}
FIRST = [(1, "a", day(1)), (1, "b", day(3)), (1, "c", day(5))]
LATE = [(1, "z", day(2)), (1, "z", day(3)), (1, "z", day(4))]
ENTRY = "id, v, dbt_scd_id, dbt_valid_to, scd__run, scd__until, scd__state, scd__at, scd__from"
IN_ORDER = [(1, "a", day(1), day(2)), (1, "c", day(5), None), (1, "z", day(2), day(5))]


@pytest.fixture(scope="class")
def macros():
    return {"rivalry.sql": RIVALRY}


def everything(scd, name):
    return [scd.rows(name + suffix, "*") for suffix in ("", "__scd_runs", "__scd_journal")]


class Journalled(Faults):
    def stored(self, scd, name):
        runs = scd.rows(f"{name}__scd_runs", "run, action, changed, restated, versions, checksum")
        return scd.rows(name, "*"), scd.rows(f"{name}__scd_journal", ENTRY), runs


class TestPlainRun(Journalled):
    base = PLAIN


class TestLateExtracts(Journalled):
    """They add a version, move one, remove one, and leave rows that only the journal has."""

    base = EXTRACTS
    first = [*FIRST, (2, "a", day(1)), (2, "a", day(3)), (2, "b", day(5))]
    second = [*LATE, (2, "a", day(2)), (2, "a", day(3)), (2, "b", day(4))]


class TestFirstLoad:
    def test_a_failure_at_the_end_leaves_no_table(self, scd):
        for name, config, rows in [("extracts", EXTRACTS, FIRST), ("plain", PLAIN, FIRST[:1])]:
            scd.load(name, rows)
            scd.define(name, config)
        with failing_commit(WRITING):
            assert all("Injected" in result.message for result in scd.attempt().values())
        assert scd.sql(f"select object_id('{scd.table('extracts__scd_runs')}') as id") == [(None,)]
        assert scd.tables() == set()


class TestOperations:
    CALLS = {
        "undo": ("scd_undo", {}),
        "undo extract": ("scd_undo", {"extract": "2026-01-01"}),
        "correct": ("scd_correct", {"key": 1, "set": {"v": "y"}}),
        "repair": ("scd_repair", {"ignore": ["v", "u"]}),
        "restore": ("scd_restore", {"backup": "saved"}),
        "erase": ("scd_erase", {"key": 1}),
        "prune": ("scd_prune", {"before": "2026-01-03"}),
    }

    @pytest.fixture(scope="class", autouse=True)
    def loaded(self, scd):
        scd.define("extracts", EXTRACTS)
        for rows in (FIRST, LATE):
            scd.load("extracts", rows)
            scd.run()
        assert scd.rows("extracts") == IN_ORDER
        scd.sql(f"select * into {scd.table('saved')} from {scd.table('extracts')} where v = 'a'")
        scd.load("extracts", [])

    @pytest.mark.parametrize("action", CALLS)
    def test_one_that_fails_or_is_overtaken_leaves_all_as_it_was(self, scd, action):
        name, arguments = self.CALLS[action]
        given, before = (
            {"snapshot": "extracts", "apply": True, **arguments},
            everything(scd, "extracts"),
        )
        with failing_commit(f"'{action}'"):
            assert "Injected" in scd.refusal(name, **given)
        edit = f"update {scd.table('extracts')} set v = {{}} where dbt_valid_to is null"
        with overtaken(f"'{action}'", edit.format("'hand'")):
            assert "Another run changed" in scd.refusal(name, **given)
        scd.sql(edit.format("'c'"))
        assert everything(scd, "extracts") == before


class TestOverlap:
    @pytest.mark.parametrize("in_turn", [True, False])
    def test_an_extract_that_changes_no_version_is_not_missed(self, scd, intercept, in_turn):
        """One run only adds to the journal, and the other needs that to end its version."""
        name = f"raced_{in_turn}".lower()
        scd.load(name, FIRST[:1])
        scd.define(name, EXTRACTS)
        scd.run(name, flags=at(day(10)))
        scd.load(name, [(1, "b", day(2))])
        scd.load(f"{name}_rival", [(1, "a", day(3))])
        scd.define(f"{name}_rival", EXTRACTS)

        meeting = Meeting(WRITING, in_turn)
        intercept(lambda node, sql, send, _: meeting.send(node, sql, send, 120))
        scd.run(name, f"{name}_rival")
        assert len(meeting.arrived) == 2
        assert scd.rows(name) == [
            (1, "a", day(1), day(2)),
            (1, "a", day(3), None),
            (1, "b", day(2), day(3)),
        ]
        assert scd.rows(f"{name}__scd_runs", "run") == [(1,), (2,), (3,)]


class TestOrdinaryTables:
    def test_a_source_in_another_database_is_staged_without_temp_tables(self, scd, target_name):
        if target_name != "embedded":
            pytest.skip("only the embedded engine can be made to refuse a statement")
        scd.sql("create database late_lake")
        scd.load("lake", FIRST + LATE[:1])
        scd.sql(f"select * into late_lake.dbo.extracts from {scd.table('lake_source')}")
        scd.define("lake", EXTRACTS, "select * from late_lake.dbo.extracts")
        with watching() as watch:
            watch.refuse(TEMP_FROM_ANOTHER_DATABASE)
            scd.run("lake")
        assert watch.refused
        assert (len(scd.rows("lake")), scd.tables()) == (4, {"lake"})
