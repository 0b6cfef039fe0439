"""Random seeds, loaded by dbt-fabric and by this adapter.

PROPERTY_SEED=2 PROPERTY_SEEDS=300 draws other and more seeds than CI's.
"""

import datetime as dt
import os
import random
from decimal import Decimal

import pytest

from tests.functional.adapter.test_seed_files import as_csv

pytestmark = pytest.mark.embedded_only("dbt-fabric cannot sign in to the test server")

SEED, SEEDS = int(os.getenv("PROPERTY_SEED", "1")), int(os.getenv("PROPERTY_SEEDS", "24"))


def number(random):
    whole = random.choice([0, 7, 1234, 1234567, 2**31, 2**63]) + random.randrange(3)
    fraction = random.choice(["", "", ".0", ".5", ".250", ".12345678901234567891"])
    value = Decimal(f"{random.choice('++-')}{whole}{fraction}")
    cell = format(value, random.choice(["", "", "+", ",", "e", "E"]))
    if whole > 10**6:
        cell = cell.removeprefix("+")  # It would be a telephone number.
    return random.choice([cell, cell, f" {cell} ", cell.replace("-0.", "-.")]), value


def day(random):
    value = dt.datetime(random.choice([1900, 2026]), random.randint(1, 12), random.randint(1, 28))
    return random.choice([f"{value:%Y-%m-%d}", f"{value.year}-{value.month}-{value.day}"]), value


def moment(random):
    form = random.choice(["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S", "%Y%m%dT%H%M%S"] * 2 + OTHER)
    time = dt.timedelta(seconds=random.randrange(86400), microseconds=random.randrange(10**6))
    cell = (day(random)[1] + time).strftime(form)
    value = dt.datetime.strptime(cell, form)
    zone, hours = random.choice([("", 0)] * 4 + [("Z", 0), ("+00:00", 0), ("-0500", -5)])
    return cell + zone, value - dt.timedelta(hours=hours)


def boolean(random):
    cell = random.choice(["true", "false", "TRUE", "False"])
    return cell, cell.lower() == "true"


def text(random):
    cell = random.choice(TEXTS)
    return cell, cell


OTHER = ["%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M", "%Y-%m-%d %H:%M:%S.%f", "%Y-%m-%dT%H:%M:%S.%f"]
TEXTS = [
    *("007", "1,5", "$3", "20%", "+4930123", "1 234", "2026_01", "NaN", "yes", "N/A", "03:04"),
    *("01/02/2026", "2026-02-30", "Zoë 東京", " padded ", 'a "b", c', "two\nlines", "x" * 30),
]
KINDS = [number, number, day, moment, moment, boolean, text]
DECLARED = {
    number: ["bigint", "decimal(38,20)", "varchar(40)"],
    day: ["date", "datetime2(6)", "varchar(9)"],
    moment: ["datetime2(6)", "varchar(40)"],
    boolean: ["bit"],
    text: ["varchar(20)", "bit"],
}


def drawn(index):
    """A column's declared type, if any, and its cells, each with the value that it spells."""
    draw = random.Random(f"{SEED} {index}")
    kind = draw.choice(KINDS)
    cells = [kind(draw) for _ in range(draw.randint(1, 3))]
    declared = draw.choice(DECLARED[kind]) if draw.random() < 0.25 else None
    if draw.random() < 0.2 and not declared:
        cells.append(draw.choice(KINDS)(draw))
    if draw.random() < 0.4:
        cells.append((draw.choice(["", " ", "null", "NULL"]), None))
    return declared, cells


def keeps(stored, cell, value):
    if value is None or stored is None:
        return stored is value
    if isinstance(stored, str):
        return stored == cell
    if type(stored) is dt.date:
        return dt.datetime.combine(stored, dt.time()) == value
    return (Decimal(repr(stored)) if isinstance(stored, float) else stored) == value


class TestBesideDbtFabric:
    @pytest.fixture(scope="class")
    def seeds(self):
        return {
            f"s{index}.csv": as_csv([("id", "v"), *enumerate(cell for cell, _ in drawn(index)[1])])
            for index in range(SEEDS)
        }

    @pytest.fixture(scope="class")
    def project_config_update(self):
        declared = {f"s{index}": drawn(index)[0] for index in range(SEEDS)}
        types = {name: {"+column_types": {"v": kind}} for name, kind in declared.items() if kind}
        return {"seeds": {"test": types}}

    def test_what_it_builds_right_is_built_the_same(self, beside):
        theirs, ours = beside("seed")
        alike = 0
        for index in range(SEEDS):
            declared, cells = case = drawn(index)

            def is_whole(built, cells=cells):
                return all(keeps(v, *cell) for v, cell in zip(built[1], cells, strict=True))

            assert index in ours or declared, case
            assert index not in ours or is_whole(ours[index]), (case, ours[index])
            if index in theirs and is_whole(theirs[index]):
                assert ours.get(index) == theirs[index], case
                alike += 1
        assert alike >= SEEDS // 4
