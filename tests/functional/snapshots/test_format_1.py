"""What release 0.1.2 stored opens whole, and is continued with no version lost or reopened.

format_1/warehouse.duckdb.gz is the embedded file that commit 978771a wrote from `STORIES`:
one run for each list of rows but the last, at midnight on 10, 11 and 12 January 2026.
"""

import datetime as dt

import pytest

from tests.functional.snapshots.support import CHECK, TIMESTAMP, Snapshots, day, stored_warehouse

AHEAD, SENTINEL = dt.datetime(2090, 1, 1), dt.datetime(2036, 1, 1)
TICK = dt.timedelta(microseconds=1)
DELETES = {**TIMESTAMP, "hard_deletes": "invalidate"}
ONE, TWO, CHANGED = (1, "a", day(1)), (2, "a", day(1)), (1, "b", day(20))
MISDATED, FLAGGED = (2, "b", AHEAD), (2, "gone", AHEAD)
# Each snapshot's config, and its source's rows: three times for 0.1.2, and once for this release.
STORIES = {
    "future_start": (
        TIMESTAMP,
        [[ONE, TWO], [ONE, MISDATED], [ONE, MISDATED], [CHANGED, MISDATED]],
    ),
    "future_start_deleted": (DELETES, [[ONE, TWO], [ONE, MISDATED], [ONE], [CHANGED]]),
    "future_flag": (
        {**DELETES, "meta": {"scd": {"deleted_when": "v = 'gone'"}}},
        [[ONE, TWO], [FLAGGED], [FLAGGED], [CHANGED, FLAGGED]],
    ),
    "markers": (
        {**CHECK, "updated_at": "u", "hard_deletes": "new_record"},
        [[ONE, TWO], [ONE, MISDATED], [ONE], [CHANGED]],
    ),
    "near_sentinel": (
        {**DELETES, "dbt_valid_to_current": f"'{SENTINEL}'"},
        [[ONE, TWO], [ONE], [ONE], [CHANGED]],
    ),
}
SECOND_KEY = {
    "future_start": [(2, "a", day(1), AHEAD), (2, "b", AHEAD, None)],
    "future_start_deleted": [(2, "a", day(1), AHEAD), (2, "b", AHEAD, AHEAD + TICK)],
    "future_flag": [(2, "a", day(1), AHEAD)],
    "markers": [
        (2, "a", day(1), AHEAD),
        (2, "b", AHEAD, AHEAD + TICK),
        (2, "b", AHEAD + TICK, None),
    ],
    "near_sentinel": [(2, "a", day(1), day(11))],
}


@pytest.mark.embedded_only("it opens an embedded file")
class TestFormat1:
    @pytest.fixture(scope="class")
    def dbt_profile_target(self, tmp_path_factory):
        return stored_warehouse(__file__, "warehouse", tmp_path_factory)

    def test_histories_carry_on(self, project):
        scd = Snapshots(project)
        scd.schema = "released"
        ids = {name: scd.rows(name, "dbt_scd_id") for name in STORIES}
        for name, (config, sources) in STORIES.items():
            scd.load(name, sources[-1])
            scd.define(name, config, target_schema="released", dbt_valid_to_current=None)
        scd.run()
        for name, versions in SECOND_KEY.items():
            first_key = [(1, "a", day(1), day(20)), (1, "b", day(20), None)]
            assert set(scd.rows(name)) == {*first_key, *versions}, name
            assert len(set(scd.rows(name, "dbt_scd_id")) - set(ids[name])) == 1
        assert {result.adapter_response["rows_affected"] for result in scd.run().values()} == {0}
