import pytest
from dbt_common.exceptions import CompilationError

from dbt.adapters.fabricscd import seeds
from dbt.adapters.fabricscd.column import FabricScdColumn
from dbt.adapters.fabricscd.connection.pool import Server
from dbt.adapters.fabricscd.seeds import Seed


@pytest.fixture
def warnings(monkeypatch):
    monkeypatch.setattr(seeds.logger, "warning", (said := []).append)
    return said


@pytest.fixture
def read(tmp_path):
    def read(content, collation=None, stored=(), **config):
        path = tmp_path / "s.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        code_page = Server(is_fabric=not collation, collation=collation or "").code_page
        return Seed(path, config, code_page, stored, empty=False)

    return read


@pytest.fixture
def column(read):
    """The type and the literals of a seed's one column."""

    def column(cells, declared=None, **config):
        content = "v\n" + "".join(f'"{cell}"\n' for cell in cells)
        (found,) = read(content, column_types={"v": declared}, **config).columns
        return found.data_type, found.literals

    return column


@pytest.mark.parametrize(
    "content",
    [
        "a,b\n1,x\n2,\n",
        "\ufeffa,b\r\n1,x\r\n2,",
        "a,b\r1,x\r2,\r",
        '"a","b"\n"1","x"\n"2",""\n',
        "\n a , b \n1,x\n\n  \n2,NULL\n\n",
        "a,b,,\n1,x,,\n2\n",
        ',\na,b\n1,x\n,\n2,\n"",""\n , \n,,,\n',
        "sep=,\na,,b\n1,,x\n2,,\n",
        "a, b\n1, x\n2, \n",
        '"a", "b"\n"1", "x"\n"2", ""\n',
    ],
)
def test_the_way_a_file_was_saved_makes_no_difference(read, content):
    expected = """insert into t ("a", "b") values\n(1, N'x'),\n(2, null);"""
    assert list(read(content).inserts("t")) == [expected]


@pytest.mark.parametrize(
    ("cells", "data_type"),
    [
        (["-2147483648", "2147483647"], "int"),
        (["2147483648"], "bigint"),
        (["9223372036854775808"], "decimal(38,0)"),
        (["1", "1.5", "1.2E+03"], "float"),
        (["1.5", "12345678901234567.5"], "decimal(38,1)"),
        (["TRUE", "false"], "bit"),
        (["2026-01-02T03:04", "2026-01-02T03:04:05.678Z"], "datetime2(6)"),
        (["2026-01-02", "2026-01-02 03:04:05"], "varchar(19)"),
        (["2026-01-02 03:04:05.678"], "varchar(23)"),
        (["9999-12-31T23:00:00-05:00"], "varchar(25)"),
        (["9" * 5000], "varchar(5000)"),
        *(
            ([text], "varchar(16)")
            for text in ("007", "1,5", "$3", "+4930123", "1e5", "NaN", "01/02/2026", "2026-02-30")
        ),
        (["2026-01-02T03:04:05.1234567"], "varchar(27)"),
        (["é" * 4000], "varchar(8000)"),
        (["é" * 4001], "varchar(max)"),
    ],
)
def test_a_type_loses_nothing(column, cells, data_type):
    assert column(cells)[0] == data_type


def test_other_scripts_need_nvarchar_where_varchar_is_not_utf8(column):
    assert column(["東京"], collation="Latin1_General_CI_AS")[0] == "nvarchar(16)"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a;b\n1;2\n", "Set the seed's `delimiter`"),
        ("Prices\n\na,b\n1,2\n", "Line 3 .* starts with a title"),
        ("Prices, in euros,\na,b,c\n1,2,3\n", "Line 2 .* starts with a title"),
        (",Prices,\na,b,c\n1,2,3\n", "Line 2 .* starts with a title"),
        ("a,a\n", "2 columns are named `a`"),
        ("a,,c\n1,2,3\n", "column 2, which the header does not name"),
        ('a,b\n1,"open\n', "line 2"),
        ("a\né\n".encode("cp1252"), "not UTF-8"),
        ("a\n1\n".encode("utf-16"), "not UTF-8"),
        (",".join(f"c{n}" for n in range(1025)), "a table holds 1,024"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(read, content, message):
    with pytest.raises(CompilationError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "warns"),
    [
        ("Prices, in euros\na,b\n1,x\n2,y\n", True),
        ("Prices\n\nn\n1\n2\n", True),
        ("code,label\nNONE,none\n1,x\n2,y\n", False),
        ("first name,age\nAnn,1\nBo,2\nCy,3\n", False),
    ],
)
def test_a_title_as_wide_as_the_header_gets_a_warning(read, warnings, content, warns):
    read(content)
    assert ["starts with a title" in warning for warning in warnings] == [True] * warns


def test_a_lone_name_may_hold_the_delimiter_in_quotes(read):
    assert [column.name for column in read('"Amount, net"\n1\n').columns] == ["Amount, net"]


def test_with_one_column_only_an_empty_line_between_values_is_a_row(read):
    assert list(read("n\n1\n\n2\n\n\n").inserts("t")) == [
        'insert into t ("n") values\n(1),\n(null),\n(2);'
    ]


@pytest.mark.parametrize(
    ("cells", "declared", "data_type", "literals", "warning"),
    [
        (["1,234.75", "34,000"], None, "float", ["1234.75e0", "34000.0e0"], None),
        (["-1,234,567", "34,000", "5"], None, "int", ["-1234567", "34000", "5"], None),
        (["12,34,567"], None, "int", ["1234567"], None),
        (["34,000", "2.5"], None, "float", ["34000.0e0", "2.5e0"], None),
        (["34,000", "5"], None, "int", ["34000", "5"], "`34,000` is read as 34000"),
        (["1,500", "2,5"], None, "varchar(16)", ["N'1,500'", "N'2,5'"], "`2,5` is no plain"),
        (["0,500"], None, "varchar(16)", ["N'0,500'"], "`0,500` is no plain"),
        (["$1,200", "5"], None, "varchar(16)", ["N'$1,200'", "N'5'"], "`$1,200` is no plain"),
        (["1,200", "many"], None, "varchar(16)", ["N'1,200'", "N'many'"], None),
        (["007", "1.2.3"], None, "varchar(16)", ["N'007'", "N'1.2.3'"], None),
        (["1234567.0", "+5", "7.", "12E3"], None, "int", ["1234567", "5", "7", "12000"], None),
        (["+.5", "1.5e3", "12.5E-1"], None, "float", ["0.5e0", "1500.0e0", "1.25e0"], None),
        (["1.2E+30"], None, "float", ["1.2e+30"], None),
        (["2026-1-2"], None, "date", ["'2026-01-02'"], None),
        (
            ["2026-01-02T03:04:05", "20260102T030405,5+0100"],
            None,
            "datetime2(6)",
            ["'2026-01-02 03:04:05'", "'2026-01-02 02:04:05.5'"],
            None,
        ),
        (["34,000", "7.0"], "int", "int", ["34000", "7"], None),
        (["34,000"], "varchar(9)", "varchar(9)", ["N'34,000'"], None),
        (["34,000"], "float", "float", ["N'34000'"], "`34,000` is read as 34000"),
        (["1,234.75"], "decimal(9,2)", "decimal(9,2)", ["N'1234.75'"], None),
        (["1.234,75", "1,500"], "decimal(9,2)", "decimal(9,2)", ["N'1234.75'", "N'1.500'"], None),
        (["1.255"], "decimal(9, 2)", "decimal(9, 2)", ["N'1.255'"], "`1.255` is finer than"),
        (["2026-01-02 03:04"], "date", "date", ["N'2026-01-02 03:04:00'"], "is finer than date"),
        (["2026-01-02 12:00 AM"], "date", "date", ["N'2026-01-02 00:00:00'"], None),
        (["03:04:05.5"], "time(0)", "time(0)", ["N'03:04:05.5'"], "is finer than time(0)"),
    ],
)
def test_a_value_that_may_not_be_what_was_meant_gets_a_warning(
    column, warnings, cells, declared, data_type, literals, warning
):
    assert column(cells, declared) == (data_type, literals)
    said = [text.startswith("s.csv, column `v`: ") and warning in text for text in warnings]
    assert said == [True] * bool(warning)


@pytest.mark.parametrize(
    ("cells", "declared", "order", "texts"),
    [
        (["01/02/2026", "13/2/2026"], "date", None, ["2026-02-01", "2026-02-13"]),
        (["01/02/2026", "2/13/26"], "date", None, ["2026-01-02", "2026-02-13"]),
        (["1.2.2026", "1.2.50"], "date", "dmy", ["2026-02-01", "1950-02-01"]),
        (["01-02-2026"], "date", "mdy", ["2026-01-02"]),
        (["2/2/2026", "2026/1/2"], "date", "dmy", ["2026-02-02", "2026-01-02"]),
        (["2/2/2026", "2 Jan 2026"], "date", None, ["2026-02-02", "2026-01-02"]),
        (["02-JAN-50", "March 3, 2026"], "date", None, ["1950-01-02", "2026-03-03"]),
        (["20260102", "May 2026"], "date", None, ["2026-01-02", "2026-05-01"]),
        (["Jan 2 2026 3:04:05:060PM"], "datetime2", None, ["2026-01-02 15:04:05.06"]),
        (["2026-01-02 00:30+01"], "datetime2", None, ["2026-01-01 23:30:00"]),
        (["13/02/2026 3:04 PM"], "datetime2", None, ["2026-02-13 15:04:00"]),
        (["2026-01-02 03:04"], "datetime", None, ["20260102 03:04:00"]),
    ],
)
def test_day_and_month_keep_their_places(column, cells, declared, order, texts):
    assert column(cells, declared, meta={"date_order": order})[1] == [f"N'{t}'" for t in texts]


def test_among_semicolons_a_comma_that_may_be_either_is_refused(read):
    content = "id;kg\n1;1,250\n"
    with pytest.raises(CompilationError, match=r"Line 2, column `kg`: `1,250`.*decimal_mark"):
        read(content, delimiter=";")
    with pytest.raises(CompilationError, match=r"`2\.000` can be read in two ways"):
        read("id;n\n1;2.000\n", delimiter=";", column_types={"n": "int"})
    for mark, literal in (("comma", "1.25e0"), ("point", "1250")):
        seed = read(content, delimiter=";", meta={"decimal_mark": mark})
        assert seed.columns[1].literals == [literal]


def test_one_date_column_shows_the_order_of_another(read):
    seed = read("a,b\n1/2/2026,28/2/2026\n", column_types={"a": "date", "b": "date"})
    assert seed.columns[0].literals == ["N'2026-02-01'"]


@pytest.mark.parametrize(
    ("cells", "declared", "message"),
    [
        (["1/1/2026", "01/02/2026"], "date", "Line 3, column `v`: `01/02/2026` may have its day"),
        (["01.02.2026 10:00"], "timestamp", "may have its day"),
        (["26-01-02"], "date", "may have its day"),
        (["010226"], "date", "write it as YYYY-MM-DD"),
        (["13/01/2026", "01/13/2026"], "date", "Line 2.*day first, but `01/13/2026` its month"),
        (["31/02/2026"], "date", "is no date"),
        (["1,5", "2.5"], "decimal(9,2)", "Line 3, column `v`: `2.5` is no number"),
        (["1", "N/A"], "float", "Line 3, column `v`: `N/A` is no number"),
        (["1", "1.5"], "int", "Line 3, column `v`: `1.5` does not fit int"),
        (["-32768", "32768"], "smallint", "`32768` does not fit smallint"),
        (["99.9", "100"], "decimal(3,1)", "`100` does not fit decimal"),
        (["0", "yes"], "boolean", "`yes` is neither true nor false"),
        (["Zoe", "Zoë"], "varchar(3)", "`Zoë` has 4 bytes"),
        (["2026-01-02", "soon"], "date", "Line 3, column `v`: `soon` is no date"),
        (["25:00"], "time", "`25:00` is no date or time"),
        (["10:00"], "date", "`10:00` has no date"),
        (["12"], "uniqueidentifier", "`12` is no uniqueidentifier"),
        (["0x0102", "0x010203"], "varbinary(2)", "Line 3.*3 bytes, too many for varbinary"),
        (["0x0102"], "binary", "2 bytes, too many"),
        (["0x01); drop table t"], "varbinary", "is no binary value"),
    ],
)
def test_a_cell_that_would_be_cut_or_guessed_is_refused(column, cells, declared, message):
    with pytest.raises(CompilationError, match=message):
        column(cells, declared)


@pytest.mark.parametrize(
    ("cell", "declared", "collation", "data_type"),
    [
        ("中文", "varchar(9)", None, "varchar(9)"),
        ("中文", "varchar(9) not null", "SQL_Latin1_General_CP1_CI_AS", "nvarchar(9) not null"),
        ("中文", "CHAR(2)", "Latin1_General_CI_AS", "nchar(2)"),
        ("中文", "varchar(8000)", "Latin1_General_CI_AS", "nvarchar(max)"),
        ("中文", "character varying (9)", "Latin1_General_CI_AS", "nvarchar(9)"),
        ("é", "char(1) collate Greek_BIN", "Latin1_General_CI_AS", "nchar(1) collate Greek_BIN"),
        ("中文", "text", "Latin1_General_CI_AS", "nvarchar(max)"),
        ("Zoë", "varchar(9)", "Latin1_General_CI_AS", "varchar(9)"),
        ("Zoë", "varchar(9)", "SQL_Latin1_General_CP1251_CI_AS", "nvarchar(9)"),
    ],
)
def test_declared_text_widens_to_hold_its_script(column, cell, declared, collation, data_type):
    assert column([cell], declared, collation=collation)[0] == data_type


def test_bare_separators_between_rows_get_a_warning(read, warnings):
    assert read("a,b\n1,2\n,\n,\n").row_count == 1
    assert warnings == []
    assert read("a,b\n1,2\n,\n3,4\nnull,\n").row_count == 3
    assert ["line 3, holds only separators" in warning for warning in warnings] == [True]


def test_null_with_a_capital_is_a_surname_only_among_text(read):
    seed = read("name,n,code\nNull,Null,Null\nReis,2,NULL\n", column_types={"code": "text"})
    assert next(seed.inserts("t")).endswith("(N'Null', null, N'Null'),\n(N'Reis', 2, null);")


@pytest.mark.parametrize(
    ("stored", "cells", "data_type"),
    [
        ("varchar(20)", ["short"], "varchar(20)"),
        ("varchar(4)", ["short"], "varchar(16)"),
        ("varchar(16)", ["1.50", "2"], "varchar(16)"),
        ("float", ["1", "2"], "float"),
        ("float", ["9007199254740993"], "bigint"),
        ("bigint", ["1.0"], "bigint"),
        ("int", ["1.5"], "float"),
        ("int", ["007"], "varchar(16)"),
        ("bit", ["1", "2"], "int"),
        ("decimal(9,2)", ["1.25"], "decimal(9,2)"),
        ("decimal(9,2)", ["1.255"], "float"),
        ("decimal(9,2)", ["1,5"], "varchar(16)"),
        ("date", ["null"], "date"),
        ("date", ["2026-01-02 03:04:05"], "datetime2(6)"),
        ("date", ["01/02/2026"], "varchar(16)"),
        ("datetime2(6)", ["2026-01-02", "2026-01-02 03:04:05.678"], "datetime2(6)"),
        ("datetime2(6)", ["2026-01-02 03:04:05.1234567"], "varchar(27)"),
    ],
)
def test_a_column_keeps_its_type_while_that_changes_no_value(column, stored, cells, data_type):
    assert column(cells, stored=[FabricScdColumn.from_description("v", stored)])[0] == data_type


def test_a_declared_type_replaces_the_stored_one(read):
    stored = [FabricScdColumn("v", "varchar", 20)]
    assert read("v\nshort\n", stored=stored).matches(stored)
    assert not read("v\nshort\n", stored=stored, column_types={"v": "varchar(16)"}).matches(stored)
