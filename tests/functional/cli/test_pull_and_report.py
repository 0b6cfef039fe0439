import datetime as dt
import json
import re
from collections import Counter
from html import unescape

import pytest

from fabricscd.report.patterns import unusual
from fabricscd.report.state import State

SOURCES = """
sources:
  - name: crm
    schema: "{{ target.schema }}"
    tables: [{name: customers}, {name: kinds}, {name: missing}]
"""
SNAPSHOT = """
  - name: {}
    relation: source('crm', 'customers')
    config: {{unique_key: id, strategy: check, check_cols: all, {}}}"""
SNAPSHOTS = "snapshots:" + "".join(
    SNAPSHOT.format(*each)
    for each in [
        ("history", "hard_deletes: invalidate, dbt_valid_to_current: \"'9999-12-31'\""),
        (
            "marked",
            "hard_deletes: new_record, snapshot_meta_column_names: {dbt_scd_id: row_id}, "
            "meta: {scd: {journal: true}}",
        ),
        ("unbuilt", ""),
    ]
)
MARKUP = "<script>alert(1)</script>"
KINDS = """select cast(1.10 as decimal(30,2)) a, cast(0.1e0 + 0.2e0 as float) b, cast(1 as bit) c,
    cast('é ''' as varchar(4)) d, cast(0x00FF as varbinary(9)) e, cast('0001-01-01' as date) f,
    cast('2026-01-02 03:04:05.000006' as datetime2(6)) g, cast('03:04:05' as time(0)) h,
    cast('A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11' as uniqueidentifier) i, cast(null as int) j"""


@pytest.fixture(scope="class")
def played(bench, prod):
    """On `prod`, 200 keys over three days. Key 7 changes, leaves and returns."""
    bench.write("models/sources.yml", SOURCES)
    bench.write("snapshots/all.yml", SNAPSHOTS)
    rows = ", ".join(f"({number}, 'secret')" for number in range(200))
    days = [
        f"create table {prod}.customers (id int, [<i>] varchar(40)); "
        f"insert into {prod}.customers values {rows}; "
        f"{KINDS} into {prod}.kinds",
        f"delete from {prod}.customers where id = 7; "
        f"update {prod}.customers set [<i>] = 'x' where id < 3",
        f"insert into {prod}.customers values (7, '{MARKUP}')",
    ]
    for day, change in enumerate(days, 1):
        bench.run("sql", change, "-t", "prod")
        clock = f"scd_clock: 2026-03-0{day}"
        bench.dbt("snapshot", "-t", "prod", "--exclude", "unbuilt", "--vars", clock)


def report(bench, *options, status=0):
    page = bench.folder / "report.html"
    result = bench.invoke("report", "-t", "prod", "--output", page, *options)
    assert result.exit_code == status, result.output
    return page.read_text("utf-8")


def words(html):
    return " ".join(unescape(re.sub(r"<style.*?</style>|<[^>]*>", " ", html, flags=re.S)).split())


@pytest.mark.usefixtures("played")
class TestOnRealHistory:
    def test_a_pull_is_all_or_nothing(self, bench):
        assert "no table" in bench.refusal("pull", "--from", "prod", "-s", "history source:crm")
        bench.run("sql", "create table kinds (n int)")
        selection = ("-s", "history", "-s", "source:crm.kinds")
        assert "--replace" in bench.refusal("pull", "--from", "prod", *selection)
        assert bench.rows("select name from sys.tables") == ["kinds"]

    def test_a_pull_is_exact_and_brings_the_journal(self, bench, prod):
        bench.run("pull", "--from", "prod", "-s", "marked source:crm.kinds", "--replace")
        for table in ("marked", "kinds", "marked__scd_journal", "marked__scd_runs"):
            there = bench.rows(f"select * from {prod}.{table}", "prod")
            assert sorted(bench.rows(f"select * from {table}")) == sorted(there)
        bench.run(
            "sql", "update marked__scd_runs set checksum = checksum + 1"
        )  # As on another server.
        bench.dbt("run-operation", "scd_undo", "--args", "{snapshot: marked, apply: true}")
        assert bench.rows("select count(*) from marked") == ["204"]

    def test_a_sample_keeps_the_same_keys_everywhere(self, bench):
        pull = ("pull", "--from", "prod", "-s", "+marked history", "--sample", 25)
        assert "--replace-history" in bench.refusal(*pull, "--replace")
        mistyped = bench.refusal(*pull, "--replace-history", "--key", "crm.customers=idd")
        assert "--key names `idd`" in mistyped
        bench.run(*pull, "--replace-history")
        keys = bench.rows("select id from customers order by id")
        assert 30 < len(keys) < 70
        assert bench.rows("select distinct id from history order by id") == keys
        assert bench.rows("select name from sys.tables where name like 'marked%'") == ["marked"]
        before = bench.rows("select * from marked")
        bench.dbt("snapshot", "-s", "marked")
        assert bench.rows("select * from marked") == before

    @pytest.mark.server_only("Fabric cannot store these types")
    def test_a_pull_says_what_it_converts(self, bench, prod):
        old = """cast('2026-01-01 00:30 +02:00' as datetimeoffset(0)) a,
            cast(N'日本' as nchar(2)) b,
            cast(1.5 as money) c, cast('é' as char(1)) d, cast(2 as tinyint) e"""
        bench.run("sql", f"select {old} into {prod}.missing", "-t", "prod")
        assert "`a` is stored in UTC" in bench.run(
            "pull", "--from", "prod", "-s", "source:crm.missing"
        )
        assert bench.rows("select * from missing") == ["2025-12-31 22:30:00,日本,1.5000,é,2"]

    def test_the_page_counts_and_holds_no_values(self, bench):
        page = report(bench)
        assert "Live keys 200 Versions 204 Last change 2026-03-03" in words(page)
        assert "Live keys 200 Versions 205" in words(page)
        assert page.count("the first load, 200 rows on 2026-03-01") == 2
        for bar in ("02: 3 changed", "02: 1 deleted", "03: 1 new"):
            assert page.count(f"<title>2026-03-{bar}</title>") == 2
        assert "unbuilt Needs attention" in words(page)
        assert not re.search(r"secret|alert|<script|<link|src=|href=|url\(", page)

    @pytest.mark.parametrize(
        ("snapshot", "leaving"), [("history", "Absent"), ("marked", "Deleted")]
    )
    def test_one_key(self, bench, snapshot, leaving):
        page = report(bench, "--snapshot", snapshot, "--key", 7)
        assert (
            f"2026-03-01 to 2026-03-02 First seen id 7 <i> 'secret' 2026-03-02 to 2026-03-03 "
            f"{leaving} 2026-03-03 until now Returned <i> 'secret' → '{MARKUP}'"
        ) in words(page)
        assert "<script" not in page

    def test_the_worst_come_first(self, bench, prod):
        damage = f"""update {prod}.marked set dbt_valid_to = null where id = 0;
            select 'secret' as id into {prod}.unbuilt"""
        bench.run("sql", damage, "-t", "prod")
        page = report(bench, status=1)
        assert re.findall(r"<h2>(\w+) <[^>]*>(\w+)", page) == [
            ("marked", "Damaged"),
            ("unbuilt", "Damaged"),
            ("history", "Sound"),
        ]
        assert "Open versions of a key that has several: 2" in page
        assert "dbt run-operation scd_repair --args '{snapshot: marked}' shows" in words(page)

    def test_json_with_the_source_and_strict(self, bench, prod):
        closing = f"update {prod}.history set dbt_valid_to = '2026-03-04' where id = 9"
        bench.run("sql", closing, "-t", "prod")
        command = ("report", "-t", "prod", "--snapshot", "history", "--format", "json", "--strict")
        result = bench.invoke(*command, "--source")
        (shown,) = json.loads(result.stdout)
        assert (result.exit_code, shown["verdict"], shown["live_keys"]) == (
            1,
            "needs attention",
            199,
        )
        assert [(f["rule"], f["count"]) for f in shown["findings"]] == [("closed_but_present", 1)]
        assert "id = 9" not in result.stdout


MONTH = [20] * 29


@pytest.mark.parametrize(
    ("daily", "idle", "hint"),
    [
        ([20, 25, 15, 20, 99], 0, None),
        ([20, 25, 15, 20, 101], 0, "101 changes on 2026-03-06, where 20 are usual."),
        ([20, 25, 15, 20, 101, *[20] * 7], 0, None),
        ([1, 1, 1, 1, 9], 0, None),
        ([-300], 0, "300 of 1,000 keys were deleted on 2026-03-02."),
        ([20, 25, 15, 20], 3, None),
        ([20, 25, 15, 20], 4, "No change for 4 days, where it never took more than 1."),
        ([700, *MONTH, 1000], 0, None),
        ([-250, *MONTH, -250], 0, None),
        ([700, *MONTH, -400], 0, "400 of 1,000 keys were deleted"),
        ([700, *MONTH[:14], 1000], 0, "1,000 changes"),
        ([], 7, None),
        ([], 8, "No key has ever changed"),
        ([1000, 990, 1000], 0, "Nearly every key changes every day."),
        ([1000, 500, 1000], 0, None),
    ],
)
def test_what_is_unusual(daily, idle, hint):
    changes = [Counter(update=n) if n > 0 else Counter(delete=-n) for n in daily]
    first = dt.date(2026, 3, 1)
    days = {first + dt.timedelta(n): c for n, c in enumerate([Counter(insert=1000), *changes])}
    state = State("s", "dbo.s", "check", today=max(days) + dt.timedelta(idle), days=days)
    assert [text[: len(hint or text)] for text in unusual(state)] == ([hint] if hint else [])
