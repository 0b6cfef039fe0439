"""One verdict, whichever way it is asked for. Each snapshot is named for its finding."""

import json
import re

import pytest

from tests.functional.history.support import META, day, snapshot

QUERY = "select * from {{ target.schema }}.feed"
FEED = "id int, v varchar(9), w int"
JOURNAL = {"journal": True}
QUIET = {"max_quiet": "3 days"}
SETTINGS = {
    "sound": {**QUIET, "first_valid_from": "1900-01-01"},
    "sound_with_a_journal": {**QUIET, **JOURNAL},
    "quiet": {"max_quiet": "23 hours"},
    "outside_write": JOURNAL,
    "lost": JOURNAL,
    "broken_journal": JOURNAL,
    "unreadable": {},
    "missing_meta_column": {},
    "missing_id": {},
    "sound_with_a_former_sentinel": {},
}
DAMAGED = ("lost", "missing_id", "missing_meta_column")
ON_THE_3RD = ("--vars", "scd_clock: 2026-01-03")


class Judged:
    HEALTHY = "scd_healthy"

    @pytest.fixture(scope="class")
    def snapshots(self):
        tests = [
            {"name": name, "data_tests": [{self.HEALTHY: {"name": f"is_{name}"}}]}
            for name in SETTINGS
        ]
        files = {
            f"{name}.sql": snapshot(name, QUERY, check_cols=["v"], meta={"scd": settings})
            for name, settings in SETTINGS.items()
        }
        return {**files, "tests.yml": json.dumps({"snapshots": tests})}

    @pytest.fixture(scope="class", autouse=True)
    def histories(self, bench):
        bench.create("feed", FEED, [(1, "a", 1), (2, "a", 1), (None, "a", 1)])
        bench.succeed("snapshot", "--vars", "scd_clock: 2026-01-01")
        bench.create("unreadable", f"other int, {META}", [(1, "a", day(1), day(1), None)])
        bench.create("missing_meta_column", FEED)
        bench.sql(
            "update {schema}.outside_write set v = 'b' where id = 1; delete from {schema}.lost; "
            "update {schema}.missing_id set dbt_scd_id = null where id = 1; "
            "update {schema}.sound_with_a_former_sentinel set dbt_valid_to = '2999-01-01'; "
            "drop table {schema}.broken_journal__scd_runs"
        )

    def test_the_test_the_audit_and_the_status_agree(self, bench):
        status = bench.succeed("run-operation", "scd_status", *ON_THE_3RD).text
        unsound = sorted(name for name in SETTINGS if not name.startswith("sound"))
        assert re.findall(r"^(\w+): ([^;\n]+)", status, re.M) == [
            *[(name, f"damaged ({name.replace('_', ' ')})") for name in DAMAGED],
            *[(n, f"needs attention ({n.replace('_', ' ')})") for n in unsound if n not in DAMAGED],
            *[(name, "sound") for name in sorted(SETTINGS) if name not in unsound],
        ]
        audit = bench.dbt("run-operation", "scd_audit", "--args", "strict: true", *ON_THE_3RD)
        assert audit.text.startswith(status)
        assert (audit.success, audit.text.count("Remedy: ")) == (False, len(unsound))
        results = bench.dbt("test", *ON_THE_3RD).results
        assert {name: results[f"is_{name}"].failures for name in SETTINGS} == {
            name: int(name in unsound) for name in SETTINGS
        }


class TestVerdict(Judged):
    def test_only_news_ends_the_quiet(self, bench):
        """The run that was undone, and the undo, are none."""
        later, selection = ("--vars", "scd_clock: 2026-01-09"), ("-s", "sound_with_a_journal")
        bench.create("feed", FEED, [(1, "b", 1)])
        bench.succeed("build", *selection, *later)
        undo = "{snapshot: sound_with_a_journal, apply: true}"
        bench.succeed("run-operation", "scd_undo", "--args", undo, *later)
        assert "Nothing new since 2026-01-01," in bench.dbt("test", *selection, *later).text

    def test_changes_that_check_cols_leaves_out(self, bench):
        bench.create("feed", FEED, [(1, "b", 2), (2, "a", 1), (None, "a", None)])
        lines = bench.operate("scd_audit", snapshot="quiet").splitlines()
        start = lines.index(
            "  Rows that changed only in columns that `check_cols` leaves out: 1 (w in 1)"
        )
        assert lines[start + 1] == "    id = NULL: 2026-01-01 to open"
