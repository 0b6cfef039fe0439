"""Seeds as people save them."""

import csv
import datetime as dt
import io
from decimal import Decimal

import pytest
from dbt.tests.util import run_dbt

from tests.functional.adapter.support import column_types, relations, rows, write

TEXTS = [
    "Zoë 東京 привет 🙂",
    'it\'s "quoted", with a comma',
    "two\r\nlines",
    "ends in a backslash\\\nand goes on",
    "'); drop table t; --",
    "{{ not_jinja }} 100% ?",
    " padded ",
    "x" * 200_000,
]


def load(project, name, content, passes=True):
    write(project, {f"seeds/{name}.csv": content})
    (result,) = run_dbt(["seed", "-s", name], expect_pass=passes)
    return result


def as_csv(table):
    text = io.StringIO()
    csv.writer(text).writerows(table)
    return text.getvalue()


class TestSeeds:
    @pytest.fixture(scope="class")
    def project_config_update(self):
        declared = {
            "price": "decimal(9,2)",
            "day": "date",
            "moment": "timestamp",
            "name": "varchar(8)",
            "note": "string",
            "bytes": "varbinary(max)",
        }
        seeds = {
            "typed": {"+column_types": {"n": "int not null"}},
            "saved": {"+column_types": declared, "+meta": {"date_order": "dmy"}},
        }
        return {"seeds": {"+query_tag": "seeds", "test": seeds}}

    def test_a_file_as_a_spreadsheet_saved_it(self, project):
        long = bytes(range(256)) * 40
        load(
            project,
            "saved",
            "n, amount, price, day, moment, name, note, bytes\n"
            f'1, "1,234.75", "1.234,5", 01/02/2026, 1.2.2026 03:04, 中文, 東京, 0x{long.hex()}\n'
            ",,,,,,,\n"
            '2, "34,000", , , , Zoë, "a, b", 0X01\n',
        )
        day, moment = dt.date(2026, 2, 1), dt.datetime(2026, 2, 1, 3, 4)
        assert rows(project, "saved") == [
            (1, 1234.75, Decimal("1234.5"), day, moment, "中文", "東京", long),
            (2, 34000, None, None, None, "Zoë", "a, b", b"\x01"),
        ]
        result = load(project, "saved", "name\nninechars\n", passes=False)
        assert "Line 2, column `name`: `ninechars` has 9" in result.message

    def test_text_arrives_unchanged(self, project):
        table = [*enumerate(TEXTS), (99, None)]
        load(project, "texts", "\ufeff" + as_csv([("row id", "select"), *table]))
        assert rows(project, "texts", '"row id", "select"') == table

    def test_a_type_is_inferred_only_where_it_loses_nothing(self, project):
        load(
            project,
            "kinds",
            "n,big,zip,price,exact,flag,day,moment\n"
            "1,3000000000,007,1.5,0.12345678901234567890,true,2026-01-02,2026-01-02T03:04:05+01:00\n"
            "2,,,,,,,\n",
        )
        assert rows(project, "kinds") == [
            (
                *(1, 3_000_000_000, "007", 1.5, Decimal("0.12345678901234567890"), True),
                *(dt.date(2026, 1, 2), dt.datetime(2026, 1, 2, 2, 4, 5)),
            ),
            (2, *[None] * 7),
        ]

    def test_a_thousand_columns(self, project):
        table = [tuple(range(start, start + 1000)) for start in range(25)]
        load(project, "wide", as_csv([[f"c{n}" for n in range(1000)], *table]))
        assert rows(project, "wide") == table

    def test_values_that_outgrow_the_table_are_not_cut(self, project):
        load(project, "grows", "n,v\n1,a\n")
        load(project, "grows", f"n,v\n1.5,{'b' * 40}\n")
        assert rows(project, "grows") == [(1.5, "b" * 40)]
        assert column_types(project, "grows") == {"n": "float", "v": "varchar(40)"}
        load(project, "grows", "n,v\n2,3\n")
        assert column_types(project, "grows") == {"n": "float", "v": "varchar(40)"}
        run_dbt(["seed", "-s", "grows", "--full-refresh"])
        assert column_types(project, "grows") == {"n": "int", "v": "int"}

    @pytest.mark.parametrize("header", ["n", "n,added"])
    def test_a_late_bad_value_leaves_the_old_rows(self, project, header):
        load(project, "typed", "n\n1\n")
        load(project, "typed", header + "\n" + "2\n" * 1500 + "null\n", passes=False)
        assert rows(project, "typed") == [(1,)]
        assert "typed__dbt_tmp" not in relations(project)

    def test_a_file_that_cannot_be_read_names_its_line(self, project):
        result = load(project, "ragged", "a,b\n1,2\n1,2,3\n", passes=False)
        assert "ragged.csv. Line 3 has a value in column 3" in result.message
