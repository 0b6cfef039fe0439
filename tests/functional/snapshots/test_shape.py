"""What a run may cost: round trips, reads of the source, and writes."""

import re
from collections import defaultdict

import pytest

from tests.functional.snapshots.support import CHECK, TIMESTAMP, WRITING, day

CONFIGS = {
    "plain": TIMESTAMP,
    "marked": {**CHECK, "hard_deletes": "new_record", "dbt_valid_to_current": "'9999-12-31'"},
    "computed": {**TIMESTAMP, "unique_key": "id + 1", "hard_deletes": "invalidate"},
    "guarded": {
        **TIMESTAMP,
        "unique_key": "id + 1",
        "hard_deletes": "invalidate",
        "meta": {"scd": {"max_delete_ratio": 0.5}},
    },
    "replayed": {**CHECK, "meta": {"scd": {"extract_time": "u"}}},
}
WRITES = re.compile(rf"\b(merge|update|insert|delete|alter) (into|history|table|from)\b|{WRITING}")


class TestShape:
    @pytest.fixture(scope="class")
    def sources(self):
        first = [(1, "a", day(1)), (2, "a", day(1))]
        changed = [(1, "b", day(2)), (3, "a", day(2))]
        return {"first": first, "same": first, "changed": changed, "deleted": changed[:1]}

    def test_round_trips_reads_and_writes(self, scd, intercept, sources):
        sent = defaultdict(list)
        intercept(lambda node, sql, send, _: sent[node].append(sql) or send())
        for name, config in CONFIGS.items():
            scd.define(name, config, source="one")
        for state, rows in sources.items():
            scd.load("one", rows)
            sent.clear()
            scd.run(flags=["--threads", "1"])
            assert sent.keys() == CONFIGS.keys()
            for name, batches in sent.items():
                assert len(batches) <= (4 if state == "same" else 6), (state, name)
                running = [sql for sql in batches if not re.search("sp_describe|top 0", sql)]
                assert sum(sql.count("one_source") for sql in running) == 1, (state, name)
                if state == "same":
                    assert not any(map(WRITES.search, batches)), name
                elif state != "deleted":
                    assert len(list(filter(WRITES.search, batches))) == 1, (state, name)

    def test_no_change_looks_at_no_closed_version(self, scd, intercept):
        scd.load("idle", [(1, "a", day(1))])
        scd.define("idle", hard_deletes="invalidate")
        scd.run("idle")
        sent = []
        intercept(lambda node, sql, send, _: sent.append(sql) or send())
        scd.run("idle")
        assert len(sent) == 3
        assert len(re.findall(r"\bjoin\b", sent[-1])) == 1

    def test_a_year_of_extracts_takes_the_trips_of_one(self, scd, intercept):
        sent = []
        intercept(lambda node, sql, send, _: sent.append(sql) or send())
        rows = [(1, str(number // 2), day(number)) for number in range(1, 366)]
        scd.load("year", rows)
        scd.define("year", CONFIGS["replayed"])
        counts = scd.run("year")["year"].adapter_response["counts"]
        assert (counts["extracts_applied"], counts["new"], counts["changed"]) == (365, 1, 182)
        assert len(sent) <= 6
