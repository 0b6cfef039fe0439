from pathlib import Path

import duckdb
import pytest

TEXT = "varchar(8000)"
# Two cells, the type that they get, and how they are stored if that differs.
COLUMNS = [
    ("1", "-2147483648", "int"),
    ("1", "2147483648", "bigint"),
    ("1", "12345678901234567890123", "decimal(38,0)"),
    ("1", "9" * 39, TEXT),
    ("1.50", "0.123456789012345678901", "decimal(38,21)",
     "1.5" + "0" * 20, "0.123456789012345678901"),
    ("1.5e-05", "2", "float", "1.5e-05", "2.0"),
    ("1.5e-05", "9007199254740993", TEXT),
    ("12E3", "5", "float", "12000.0", "5.0"),
    ("12E3", "5E5", TEXT),
    ('"1,234,567"', "+5", "int", "1234567", "5"),
    ("123 456 789", "1", TEXT),
    ("1\x002", "3", TEXT),
    ("1:05", "10:15", TEXT),
    ("007", "12", TEXT),
    ("+4930123", "+4930124", TEXT),
    ("192.168.100.200", "1.100.100.100", TEXT),
    ('"1,234.50"', " 2.25 ", "decimal(18,2)", "1234.50", "2.25"),
    ("1", "N/A", TEXT),
    ("NULL", "3", "int", "", "3"),
    ('"NULL"', '""', TEXT),
    ("TRUE", "false", "bit", "1", "0"),
    ("0001-01-01", "9999-12-31", "date"),
    ("2026-01-01", "2026-02-30", TEXT),
    ("2026-01-01", "0000-01-01", TEXT),
    ("01/02/2026", "13/02/2026", "date", "2026-02-01", "2026-02-13"),
    ("01/02/2026", "2/13/2026 1:05 PM", "datetime2(6)",
     "2026-01-02 00:00:00", "2026-02-13 13:05:00"),
    ("01/02/26", "13/02/26", TEXT),
    ("05-Jan-2026", '"March 3, 2026"', "date", "2026-01-05", "2026-03-03"),
    ("2026-01-01T00:30+02:00", "2026-01-01 10:00:00.1234560 -05:30", "datetime2(6)",
     "2025-12-31 22:30:00", "2026-01-01 15:30:00.123456"),
    ("2026-01-01T00:30:00Z", "2026-01-01 10:00:00", TEXT),
    ("2026-01-01 10:00:00.1234567", "2026-01-01 10:00:00", TEXT),
    ("23:59:59", "00:00:00.000001", "time(6)"),
]  # fmt: skip
CLEAN = "id,name,price\n1,Zoë,1.5\n2,Ada,1234.5\n"


def load(bench, file, *options):
    """The types and rows that a file gives."""
    lines = bench.run("load", "t", file, "--replace", *options).splitlines()
    return [line.split()[1] for line in lines[3:]], bench.rows("select * from t")


def parquet(bench, query):
    path = bench.folder / "a[1].parquet"
    duckdb.sql(query).write_parquet(str(path))
    return path


class TestCsv:
    def test_each_column_gets_a_type_that_loses_nothing(self, bench):
        lines = [[f"c{n}" for n in range(len(COLUMNS))], *([c[n] for c in COLUMNS] for n in (0, 1))]
        types, rows = load(bench, bench.write("f.csv", "\n".join(map(",".join, lines))))
        assert types == [column[2] for column in COLUMNS]
        assert rows == [",".join((c[3:] or c)[n] for c in COLUMNS) for n in (0, 1)]

    def test_what_sql_writes_comes_back_the_same(self, bench):
        for content in ('a,b\n"x\r\n\ny""", z \n,"NULL"\n', 'a\nx\n\n""\n'):
            bench.run("load", "t", bench.write("f.csv", content), "--replace")
            written = bench.invoke("sql", "select * from t", "--format=csv").stdout_bytes
            assert written.decode() == content

    def test_a_late_cell_counts(self, bench):
        file = bench.write("f.csv", "n,d\n" + "1,01/02/2026\n" * 30_000 + "01,01/13/2026\n")
        types, rows = load(bench, file)
        assert (types, rows[0], rows[-1]) == ([TEXT, "date"], "1,2026-01-02", "01,2026-01-13")

    @pytest.mark.parametrize(
        ("content", "options"),
        [
            ("\ufeffsep=;\r\nid; name ;price;\r\n1;Zoë;1,5;\r\n;;;\r\n2;Ada;1.234,5;\r\n\r\n", ""),
            ('id, name, price\r\n1, Zoë, 1.5\n  \n2, "Ada", 1234.5\r', ""),
            (("Report\n" + CLEAN).encode("cp1252"), "--skip 1 --encoding cp1252"),
            (
                "1\tZoë\t1.5\n2\tAda\t1234.5".encode("utf-16"),
                "--encoding utf-16 --names id,name,price",
            ),
        ],
    )
    def test_other_ways_to_save_a_file(self, bench, content, options):
        bench.run("load", "t", bench.write("f.csv", content), "--replace", *options.split())
        assert bench.run("sql", "select * from t", "--format=csv") == CLEAN

    def test_options_settle_what_is_open(self, bench):
        file = bench.write("f.csv", "a;b;c;d;e\n1.234;01/02/2026;007;12;?\n")
        options = "--decimal comma --dates dmy --type c=smallint --type d=char(3) --null ?"
        assert load(bench, file, *options.split()) == (
            ["int", "date", "smallint", "char(3)", TEXT],
            ["1234,2026-02-01,7,12 ,"],
        )

    @pytest.mark.parametrize(
        ("content", "options", "cause"),
        [
            ("d\n01/02/2026\n", "", "--dates dmy|mdy"),
            ("a;b\n1.234;1\n", "", "--decimal point|comma"),
            ('a,b\n"1,5",1\n', "", "--decimal point|comma"),
            (CLEAN.encode("cp1252"), "", "--encoding"),
            (CLEAN.encode("utf-16-le"), "", "--encoding"),
            ("Report\n" + CLEAN, "", "--skip"),
            ("Report,,\n" + CLEAN, "", "--skip"),
            ("1,Ada\n2,Zoë\n", "", "--names"),
            (CLEAN + "3,Bo\n", "", "Line 4 has 2 cells"),
            (CLEAN + '3,"Bo,1\n', "", "in line 4"),
            ("a,a\n1,2\n", "", "2 columns are named `a`"),
            ("", "", "empty"),
            (CLEAN, "--type price=int", "Line 2, column `price`: `1.5` does not fit int"),
            ('a,b\n"x\ny",1\n\nz,N/A\n', "--type b=int", "Line 5, column `b`: `N/A` is no number"),
            (CLEAN, "--type name=varchar(3)", "Line 2, column `name`: `Zoë` does not fit"),
            (CLEAN, "--type name=nvarchar(9)", "Fabric cannot store"),
            (CLEAN, "--dates ymd", "'dmy', 'mdy'"),
            (CLEAN, "--type nome=int", "id, name, price"),
        ],
    )
    def test_a_refusal_names_the_cause(self, bench, content, options, cause):
        file = bench.write("f.csv", content)
        assert cause in bench.refusal("load", "fresh.t", file, *options.split())


class TestParquet:
    def test_types_are_those_that_fabric_stores(self, bench):
        query = """select 1::tinyint a, 18446744073709551615::ubigint b, 1.10::decimal(30,2) c,
            timestamptz '2026-01-01 00:30:00+02' d, timestamp_ns '1969-12-31 10:00:00.123456' e,
            {'k': [1]} f, '\\xFF'::blob g, 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid h,
            repeat('é', 4001) i, timetz '00:30:00+02' j, true k, null l"""
        assert load(bench, parquet(bench, query)) == (
            [
                *(
                    "smallint",
                    "decimal(20,0)",
                    "decimal(30,2)",
                    "datetime2(6)",
                    "datetime2(6)",
                    TEXT,
                ),
                *("varbinary(8000)", "uniqueidentifier", "varchar(max)", "time(6)", "bit", "int"),
            ],
            [
                "1,18446744073709551615,1.10,2025-12-31 22:30:00,1969-12-31 10:00:00.123456,"
                f'"{{""k"":[1]}}",0xFF,A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11,'
                f"{'é' * 4001},22:30:00,1,"
            ],
        )

    @pytest.mark.parametrize(
        ("value", "declared", "stored"),
        [
            (
                "timestamp_ns '2026-01-01 10:00:00.9999999'",
                "datetime2",
                "2026-01-01 10:00:00.999999",
            ),
            ("'nan'::double", "varchar", "nan"),
            ("date '10000-01-01'", "varchar", "10000-01-01"),
        ],
    )
    def test_what_fabric_cannot_store_needs_a_type(self, bench, value, declared, stored):
        file = parquet(bench, f"select {value} as v")
        assert f"--type v={declared}" in bench.refusal("load", "t", file, "--replace")
        assert load(bench, file, "--type", f"v={declared}")[1] == [stored]

    def test_int96_keeps_its_digits_and_its_range(self, bench):
        file = Path(__file__).with_name("int96.parquet")  # DuckDB cannot write this type.
        assert "10:00:00.1234567" in bench.refusal("load", "t", file, "--replace")
        assert load(bench, file, "--type", "t=datetime2")[1] == [
            "2026-01-01 10:00:00.123456,9999-12-31 00:00:00",
            ",0001-01-01 00:00:00",
        ]


class TestReplacing:
    def test_only_when_told_and_only_if_the_load_succeeds(self, bench):
        bench.run("load", "lake.raw.[my t]", bench.write("f.csv", CLEAN))
        other = parquet(bench, "select md5(range::text) as v from range(9999)")
        assert "--replace" in bench.refusal("load", "lake.raw.[my t]", other)
        whole = other.read_bytes()
        other.write_bytes(whole[:4] + bytes(200) + whole[204:])
        assert "Cannot load" in bench.refusal("load", "lake.raw.[my t]", other, "--replace")
        assert bench.rows("select count(*) from lake.raw.[my t]") == ["2"]

    @pytest.mark.parametrize(
        ("table", "columns"),
        [("declared", "id,starts"), ("orphan", "dbt_scd_id,dbt_valid_from,dbt_valid_to")],
    )
    def test_a_history_needs_more_telling(self, bench, table, columns):
        config = "{{ config(unique_key='id', strategy='check', check_cols='all') }}"
        bench.write(
            "snapshots/s.sql", f"{{% snapshot declared %}}{config}select 1 id{{% endsnapshot %}}"
        )
        file = bench.write("f.csv", columns)
        bench.run("load", table, file)
        bench.run("sql", f"create table {table}__scd_runs (n int)")
        assert "--replace-history" in bench.refusal("load", table, file, "--replace")
        bench.run("load", table, file, "--replace-history")
        assert bench.rows(f"select name from sys.tables where name like '{table}%'") == [table]

    def test_a_server_is_refused_before_any_login(self, bench):
        server = (
            "{type: fabricscd, server: 127.0.0.1, database: wh, schema: dbo, user: a, password: b}"
        )
        bench.write("profiles.yml", f"shop: {{target: t, outputs: {{t: {server}}}}}")
        assert "only to an embedded" in bench.refusal("load", "t", bench.write("f.csv", CLEAN))
