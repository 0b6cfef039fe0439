import json
import signal
import subprocess
import sys
import threading
from decimal import Decimal
from unittest import mock

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput

from fabricscd import sql
from fabricscd.project import Project

VALUES = """-- a=b
select cast(12345678901234567890.10 as decimal(30,2)) as a, '' as a, null, N'é,"' as t,
    cast(1 as bit) as b, 0x0A as x, cast('2026-01-02 03:04:05.000006' as datetime2(6)) as d"""


def test_help_imports_neither_dbt_nor_duckdb():
    command = [sys.executable, "-X", "importtime", "-m", "fabricscd", "load", "--help"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in shown.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"dbt", "duckdb", "rich"}


class TestOutput:
    def test_csv_tells_null_from_empty_text(self, bench):
        assert bench.rows(VALUES, "prod") == [
            '12345678901234567890.10,"",,"é,""",1,0x0A,2026-01-02 03:04:05.000006'
        ]

    def test_json_keeps_every_digit_and_column(self, bench):
        text = bench.run("sql", VALUES, "--format", "json", "-t", "prod")
        (row,) = json.loads(text, parse_float=Decimal)
        assert list(row.values()) == [
            *(Decimal("12345678901234567890.10"), "", None, 'é,"', True, "0x0A"),
            "2026-01-02 03:04:05.000006",
        ]

    def test_a_table_shows_text_whole_and_as_text(self, bench):
        query = "select '[red]' + char(27) + replicate('x', 300) as v union all select null"
        result = bench.invoke("sql", f"{query} order by 1 desc", "--limit", 1, "-t", "prod")
        assert result.stdout.splitlines()[2:] == ["[red]\\x1b" + "x" * 300]
        assert "more rows" in result.stderr

    def test_a_script_runs_in_one_session_until_it_fails(self, bench):
        script = (
            "\ufeffcreate table #t (v varchar(9)); insert into #t values ('a\nGO\n')\r\ngo\r\n"
            "print 'hello'\nGO\nselect v from #t; select 1 / 0 as n\nGO\nselect 'never'"
        )
        result = bench.invoke("sql", "--format=csv", "-t", "prod", input=script)
        assert result.exit_code == 1
        assert result.stdout.startswith('v\n"a\nGO\n"\n')
        assert "never" not in result.stdout
        assert result.stderr.startswith("1 row affected.\nhello\nError: ")

    def test_an_open_transaction_is_no_success(self, bench):
        assert "rolled back" in bench.refusal("sql", "begin transaction; create table t (n int)")
        assert "Invalid object name 't'" in bench.refusal("sql", "select * from t")

    def test_dbt_chooses_the_target(self, bench):
        assert "nowhere" in bench.refusal("sql", "select 1", env={"DBT_TARGET": "nowhere"})


def test_the_prompt_goes_on_after_an_error_and_keeps_history(bench, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("click.get_app_dir", lambda _: tmp_path)
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    project = Project(None, None, str(bench.folder), str(bench.folder), None)
    with create_pipe_input() as keys, create_app_session(keys, DummyOutput()):
        keys.send_text(
            "select nonsense;\rselect 'a;\r' as v into #t;\rselect len(v) n from #t;\rexit\r"
        )
        sql.run(project, None, "table", None)
    shown = capsys.readouterr()
    assert "nonsense" in shown.err
    assert shown.out.split()[-1] == "3"
    assert "select len(v)" in (tmp_path / "history").read_text()


@pytest.mark.parametrize("slow", ["execute", "fetchmany", "nextset"])
def test_ctrl_c_cancels_whichever_call_is_waiting_for_the_server(slow, request):
    # A process that was started in the background ignores the signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    cancelled = threading.Event()
    cursor = mock.Mock(messages=[], description=[("n",)], cancel=cancelled.set)
    cursor.fetchmany.return_value, cursor.nextset.return_value = [], False

    def wait_for_the_server(*_):
        assert threading.current_thread() is not threading.main_thread()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        cancelled.wait(10)

    setattr(cursor, slow, wait_for_the_server)
    project = mock.MagicMock(**{"credentials.database": "wh"})
    project.connect().__enter__().cursor.return_value = cursor
    with pytest.raises(KeyboardInterrupt):
        sql.Runner(project, "csv", None).run("select 1")
    assert cancelled.is_set()


@pytest.mark.parametrize(
    ("typed", "finished"),
    [
        ("select 1; -- it's", True),
        ("select 1\ngo", True),
        ("select 1 -- ;", False),
        ("x ';", False),
    ],
)
def test_the_end_of_a_statement(typed, finished):
    assert sql.is_finished(typed) is finished
