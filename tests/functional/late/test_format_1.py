"""Backfills that earlier releases stored carry on, with a journal or from before there was one.

Each file in format_1/ holds the `STORIES` after two runs, on 10 and 12 January 2026: one for
`FIRST` and one for `SECOND`. Commit 978771a wrote `without_journal`, and 0585bcd `with_journal`.
"""

import pytest

from tests.functional.late.support import Late, at
from tests.functional.snapshots.support import CHECK, TIMESTAMP, day, stored_warehouse

pytestmark = pytest.mark.embedded_only("it opens an embedded file")

EXTRACTS = {"meta": {"scd": {"extract_time": "u"}}}
LOG = {"meta": {"scd": {"on_duplicate_key": "versions", "deleted_when": "v = 'gone'"}}}
STORIES = {
    "extracts": {**CHECK, **EXTRACTS, "hard_deletes": "invalidate"},
    "extracts_marked": {**CHECK, **EXTRACTS, "hard_deletes": "new_record"},
    "log": {**CHECK, **LOG, "updated_at": "u", "hard_deletes": "invalidate"},
    "log_marked": {**TIMESTAMP, **LOG, "hard_deletes": "new_record"},
}
# The extract of day 7 changes nothing, so only a journal remembers it.
FIRST = [(1, "a", day(1)), (2, "a", day(1)), (1, "b", day(3)), (2, "gone", day(3))]
SECOND = [(1, "c", day(5)), (2, "b", day(5)), (1, "c", day(7)), (2, "b", day(7))]
LATE = [(1, "late", day(2)), (2, "a", day(2)), (1, "late", day(6)), (2, "b", day(6))]
SHOWN = "id, v, dbt_valid_from, dbt_valid_to"


def deliver(scd, rows, names=STORIES):
    """A change log flags what an extract leaves out."""
    for name in names:
        is_log = name.startswith("log")
        scd.load(name, [row for row in rows if is_log or row[1] != "gone"])
        scd.define(name, STORIES[name.removesuffix("_anew")], target_schema="released")


def histories(scd, columns=SHOWN, suffix=""):
    return {name: scd.rows(name + suffix, columns) for name in STORIES}


@pytest.fixture(scope="class")
def scd(project):
    scd = Late(project)
    scd.schema = "released"
    return scd


class Released:
    @pytest.fixture(scope="class")
    def dbt_profile_target(self, tmp_path_factory):
        return stored_warehouse(__file__, self.file, tmp_path_factory)

    def check_late_rows(self, scd):
        """With `LATE`, the histories become those of one load, and keep their ids."""
        ids, anew = histories(scd, "dbt_scd_id"), [f"{name}_anew" for name in STORIES]
        deliver(scd, LATE)
        deliver(scd, FIRST + SECOND + LATE, anew)
        results = scd.run(flags=at(day(16)))
        assert histories(scd) == histories(scd, suffix="_anew")
        assert (1, "c", day(7), None) in scd.rows("extracts")
        assert all(set(ids[name]) < set(scd.rows(name, "dbt_scd_id")) for name in STORIES)
        return results


class TestWithoutJournal(Released):
    file = "without_journal"

    def test_a_source_that_still_holds_all_changes_nothing(self, scd):
        before = histories(scd, "*")
        deliver(scd, FIRST + SECOND)
        assert all("start the journal" in r.message for r in scd.run(flags=at(day(14))).values())
        assert histories(scd, "*") == before

    def test_late_rows_are_spliced_in(self, scd):
        self.check_late_rows(scd)


class TestWithJournal(Released):
    file = "with_journal"

    def test_the_journal_carries_on(self, scd):
        before = histories(scd, "*")
        assert not any("journal" in r.message for r in self.check_late_rows(scd).values())

        (known,) = scd.render(("scd_known", {"snapshot": "extracts", "known_at": "2026-01-11"}))
        assert scd.select(SHOWN, known) == [
            (1, "a", day(1), day(3)),
            (1, "b", day(3), None),
            (2, "a", day(1), day(3)),
        ]
        scd.operate(*[("scd_undo", {"snapshot": name, "apply": True}) for name in STORIES])
        assert histories(scd, "*") == before
