"""Backfills that earlier releases stored carry on, with a journal or from before there was one.

Two files in format_1/ hold the `STORIES` after two runs, on 10 and 12 January 2026: one for
`FIRST` and one for `SECOND`. Commit 978771a wrote `without_journal`, and 0585bcd `with_journal`.
Commit 9eec8b2 wrote `release_0_2_0`, from random deliveries, and `instant_return`.
"""

import itertools
import json

import pytest

from tests.functional.history.faults import failing_commit, overtaken
from tests.functional.snapshots.support import (
    CHECK,
    TIMESTAMP,
    Snapshots,
    at,
    day,
    stored_warehouse,
)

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
VERSION = "a, b, v, s, dbt_valid_from, dbt_valid_to"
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
    scd = Snapshots(project)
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

    def test_late_rows_are_put_in_their_place(self, scd):
        self.check_late_rows(scd)


class TestWithJournal(Released):
    file = "with_journal"

    def test_the_journal_carries_on(self, scd):
        before = histories(scd, "*")
        results = self.check_late_rows(scd)
        assert all("upgrade the journal" in results[name].message for name in STORIES)
        scd.operate(*[("scd_undo", {"snapshot": name, "apply": True}) for name in STORIES])
        assert histories(scd, "*") == before


class TestRelease020(Released):
    """Each snapshot in `configs` ran on day 20, 21 and 22, from `<name>_<day>_source`,
    which left what `<name>_<day>_left` holds. A backup followed the second. `_23_source` is new."""

    file = "release_0_2_0"

    @pytest.fixture(scope="class")
    def configs(self, scd):
        return {name: json.loads(config) for name, config in scd.rows("configs", "name, config")}

    def run(self, scd, configs, number, *suffixes, **more):
        for name, suffix in itertools.product(configs, suffixes):
            source = f"{name}_{number}"
            scd.define(name + suffix, configs[name], source=source, target_schema="released")
        names = [name + suffix for name in configs for suffix in suffixes]
        return scd.run(*names, flags=at(day(max(number, more.pop("clock", 0))), **more))

    def test_an_upgrade_is_all_or_nothing(self, scd, configs):
        name = min(configs)
        tables = [name, f"{name}__scd_runs", f"{name}__scd_journal"]
        before = [scd.rows(table, "*") for table in tables]
        results = self.run(scd, configs, 22, "", scd_dry_run=True).values()
        assert all("0 new, 0 changed, 0 deleted" in result.message for result in results)
        assert "dbt snapshot" in scd.refusal("scd_known", True, snapshot=name, known_at=day(21))
        with failing_commit("'upgrade'"):
            assert "Injected" in scd.attempt(name)[name].message
        rival = f"update {scd.table(tables[1])} set versions = versions {{}} 1"
        with overtaken("'upgrade'", rival.format("+")):
            assert "Another run" in scd.refusal("scd_undo", snapshot=name, apply=True)
        scd.sql(rival.format("-"))
        assert [scd.rows(table, "*") for table in tables] == before

    def test_it_keeps_every_answer_delivery_and_undo(self, scd, configs):
        def differing_keys():
            both = {n: (scd.rows(n, VERSION), scd.rows(f"{n}_anew", VERSION)) for n in configs}
            return {(n, *row[:2]) for n, (old, new) in both.items() for row in {*old} ^ {*new}}

        for number in (20, 21, 22):
            self.run(scd, configs, number, "_anew")
        self.run(scd, configs, 23, "", "_anew")
        assert differing_keys() == set()
        times = list(itertools.product(configs, (20, 21, 22)))
        calls = [("scd_known", {"snapshot": name, "known_at": day(n)}) for name, n in times]
        for (name, number), known in zip(times, scd.render(*calls), strict=True):
            assert scd.select("*", known) == scd.rows(f"{name}_{number}_left", "*"), (name, number)

        names = [name + suffix for name in configs for suffix in ("", "_anew")]
        scd.operate(
            *[("scd_undo", {"snapshot": n, "runs": 2, "apply": True}) for n in names],
            flags=at(day(24)),
        )
        assert all(scd.rows(name, "*") == scd.rows(f"{name}_21_left", "*") for name in configs)
        self.run(scd, configs, 23, "", "_anew", clock=25)
        assert differing_keys() == set()

    def test_its_backups_restore(self, scd, configs):
        """One has lost its journal, so the backup's is upgraded and stands in."""
        lost, tables = min(configs), scd.tables()
        scd.sql(f"drop table {scd.table(f'{lost}__scd_runs')}, {scd.table(f'{lost}__scd_journal')}")
        for name in configs:
            backup = min(table for table in tables if table.startswith(f"{name}__backup"))
            scd.operate(("scd_restore", {"snapshot": name, "backup": backup, "apply": True}))
            assert scd.rows(name, "*") == scd.rows(f"{name}_21_left", "*")
        (known,) = scd.render(("scd_known", {"snapshot": lost, "known_at": day(20)}))
        assert scd.select("*", known) == scd.rows(f"{lost}_20_left", "*")


class TestInstantReturn(Released):
    """Key 1 was deleted as of day 3, and the extract of day 5 brought it back as of day 3."""

    file = "instant_return"

    def test_the_delete_stays_when_the_return_is_taken_back(self, scd):
        snapshots = {"missing": {}, "flagged": {"deleted_when": "v = 'gone'"}}
        for name, settings in snapshots.items():
            scd.load(name, [], {"id": "int", "v": "varchar(20)", "u": "datetime2(6)", "x": "date"})
            config = {"hard_deletes": "invalidate", "target_schema": "released"}
            scd.define(name, meta={"scd": {"extract_time": "x", **settings}}, **config)
        arguments = {"extract": day(5), "apply": True}
        scd.operate(*[("scd_undo", {"snapshot": name, **arguments}) for name in snapshots])
        for name in snapshots:
            assert scd.rows(name) == [(1, "a", day(1), day(3)), (2, "a", day(1), None)]
