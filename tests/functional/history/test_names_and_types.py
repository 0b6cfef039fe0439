"""Every operation on a table with awkward names and every storable type."""

import pytest

from tests.functional.history.support import META, backup_in, snapshot

VALUES = {
    "varbinary(4)": ("0x8100", "8100"),
    "uniqueidentifier": ("'6F9619FF-8B86-D011-B42D-00C04FC964FF'",) * 2,
    "date": ("'2026-01-01'", "2026-01-01"),
    "time(3)": ("'10:00:00.5'", "10:00:00.5"),
    "bit": ("1", True),
    "decimal(9,2)": ("1.25", 1.25),
    "char(3)": ("'a'", "a"),
    "float": ("0.1", None),
    "varchar(max)": ("'long'", None),
}
KEY = [f"it's {number}" for number in range(7)]
TABLE = "{schema}.[o'd d]"


class TestNamesAndTypes:
    @pytest.fixture(scope="class")
    def snapshots(self):
        return {"history.sql": snapshot("history", unique_key=KEY, alias="o'd d")}

    @pytest.fixture(scope="class")
    def models(self):
        join = "scd_join(ref('history'), ref('history'))"
        return {"joined.sql": f"select * from {{{{ {join} }}}} as j"}

    def test_from_damage_to_restore(self, bench):
        columns = ", ".join(f"[it's {number}] {type_}" for number, type_ in enumerate(VALUES))
        bench.sql(f"create table {TABLE} ({columns}, {META})")
        for values in ([value for value, _ in VALUES.values()], ["null"] * len(VALUES)):
            row = f"({', '.join(values)}, null, null, '2026-01-01', null)"
            bench.sql(f"insert into {TABLE} values {row}, {row}")
        damaged = bench.rows("[o'd d]")

        backup = backup_in(bench.operate("scd_repair", snapshot="history", apply=True))
        assert ": sound;" in bench.operate("scd_audit", source=False, strict=True)
        key = [str(given).strip("'") for _, given in VALUES.values()][: len(KEY)]
        assert "it's 8: 'long'" in bench.operate("scd_timeline", snapshot="history", key=key)
        assert "Only there: 2" in bench.operate("scd_diff", snapshot="history", table=backup)
        bench.succeed("run")
        assert len(bench.rows("joined")) == 2

        bench.operate("scd_restore", snapshot="history", backup=backup, apply=True)
        assert bench.rows("[o'd d]") == damaged
