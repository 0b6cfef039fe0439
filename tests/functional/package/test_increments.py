"""Random pairs of stored and incoming types, loaded by dbt-fabric and by this adapter.

PROPERTY_SEED=2 PROPERTY_PAIRS=200 draws other and more pairs than CI's.
"""

import datetime as dt
import os
import random
import re
from decimal import Decimal

import pytest

from tests.functional.adapter.test_increments import incremental, row

pytestmark = pytest.mark.embedded_only("dbt-fabric's own models need MERGE and CTAS")

SEED, PAIRS = int(os.getenv("PROPERTY_SEED", "1")), int(os.getenv("PROPERTY_PAIRS", "16"))
VALUES = {
    "smallint": ["0", "-7"],
    "int": ["1", "70000"],
    "bigint": ["5", "3000000000"],
    "decimal(9,2)": ["2.00", "1.25"],
    "decimal(18,6)": ["3.5", "0.123456", "1234567890"],
    "float": ["4", "0.5", "0.1234567891"],
    "varchar(30)": ["'6'", "' 7'", "'1.5'", "'x'", "'2026-01-02'", "'2026-01-02 03:04:05.5'"],
    "varchar(2)": ["'8'", "'ab'"],
    "date": ["'2026-01-03'"],
    "datetime2(0)": ["'2026-01-04'", "'2026-01-04 05:06:07'"],
    "datetime2(6)": ["'2026-01-05'", "'2026-01-05 06:07:08.123456'"],
}
MODES = ("ignore", "append_new_columns", "sync_all_columns", "fail")
STRATEGIES = ("merge", "append", "delete+insert")


def drawn(number):
    choose = random.Random(f"{SEED} {number}").choice
    old, new = ((choose([*VALUES[t] * 3, "null"]), t) for t in (choose([*VALUES]) for _ in "ab"))
    return old, new, {"on_schema_change": choose(MODES), "incremental_strategy": choose(STRATEGIES)}


def meaning(value):
    """What a value says, whatever its type."""
    text = str(value).strip("' ")
    if text in ("None", "null"):
        return None
    if re.fullmatch(r"\d{4}-\d\d-\d\d.*", text):
        return dt.datetime.fromisoformat(text)
    return Decimal(text) if re.fullmatch(r"-?[\d.]+(e-?\d+)?", text, re.I) else text


class TestBesideDbtFabric:
    @pytest.fixture(scope="class")
    def models(self):
        return {
            f"m{number}.sql": incremental(row(1, *old), row(2, *new), **config)
            for number, (old, new, config) in enumerate(map(drawn, range(PAIRS)))
        }

    def test_what_it_builds_right_is_built_the_same(self, beside):
        theirs, ours = beside("run", "run")
        alike = 0
        for number in range(PAIRS):
            old, new, _ = case = drawn(number)
            given = [meaning(old[0]), meaning(new[0])]
            if number in ours:
                assert list(map(meaning, ours[number][1])) == given, case
            if number in theirs and list(map(meaning, theirs[number][1])) == given:
                assert ours.get(number) == theirs[number], case
                alike += 1
        assert alike >= PAIRS // 5
