"""Errors and messages, as Fabric words them."""

import pytest
from dbt.adapters.exceptions import FailedToConnectError
from dbt_common.exceptions import DbtDatabaseError

from dbt.adapters.fabricscd.connection.errors import ConnectionLost, WriteConflict, statement_error
from dbt.adapters.fabricscd.connection.manager import FabricScdConnectionManager
from dbt.adapters.fabricscd.connection.session import Session
from tests.unit.adapter.fakes import Cursor, Warehouse, odbc_error

UPDATE = (
    "Couldn't complete the operation due to a system update. "
    "Close out this connection, sign in again, and retry the operation."
)
TAGS = "[Microsoft][ODBC Driver 18 for SQL Server][SQL Server]"
STATEMENT = "Statement ID: {1AF6F23F} | Query hash: 0x16A8 | Distributed request ID: {12048D04}"


def with_notes(error):
    state, text = error.args
    notes = f"; [01000] {TAGS}{STATEMENT} (24528); [01000] {TAGS}Scanned 0 MB. (15885)"
    return Exception(state, text + notes)


def as_mssql_python(text, number):
    error = Exception(f"Driver Error: General error; DDBC Error: {text}")
    error.ddbc_error, error.sqlstate, error.native_error = f"[Microsoft]{text}", "42000", number
    return error


@pytest.mark.parametrize(
    "report",
    [
        lambda text, number: odbc_error("42000", text, number),
        lambda text, number: with_notes(odbc_error("42000", text, number)),
        as_mssql_python,
    ],
    ids=["pyodbc", "pyodbc with notes", "mssql-python"],
)
@pytest.mark.parametrize(
    ("text", "number", "kind"),
    [
        (UPDATE, 24804, ConnectionLost),
        ("The operation was interrupted by a system update.", 24804, ConnectionLost),
        ("SHUTDOWN is in progress.", 6005, ConnectionLost),
        ("The connection is broken and recovery is not possible.", 0, ConnectionLost),
        ("Snapshot isolation transaction aborted.", 24556, WriteConflict),
        ("The number's other meaning.", 24804, DbtDatabaseError),
        ("Cannot convert 'due to a system update'.", 245, DbtDatabaseError),
        (UPDATE, 50000, DbtDatabaseError),
    ],
)
def test_an_error_is_told_by_its_own_number_and_words(report, text, number, kind):
    assert type(statement_error(report(text, number))) is kind


@pytest.mark.parametrize("number", [18456, 24804])
def test_a_login_waits_a_minute_for_a_system_update(monkeypatch, number):
    warehouse = Warehouse()
    pool = warehouse.pool(monkeypatch)
    monkeypatch.setattr("dbt.adapters.fabricscd.connection.pool.time.sleep", (pauses := []).append)
    warehouse.login_errors = [odbc_error("28000", f"Login failed. {UPDATE}", number)] * 5
    with pytest.raises(FailedToConnectError, match="unavailable during a system update"):
        pool.take()
    assert pauses == [10, 20, 30]
    assert pool.server.is_fabric


def test_a_response_has_what_the_server_printed_and_its_statement_id(monkeypatch):
    said = ["Changed database context to 'wh'.", "10 rows were skipped", STATEMENT]
    monkeypatch.setattr(Cursor, "messages", [("[01000] (0)", TAGS + text) for text in said])
    response = FabricScdConnectionManager.get_response(Session(Warehouse()).run("exec load"))
    assert response.to_dict(omit_none=True) == {
        "_message": "10 rows were skipped",
        "rows_affected": -1,
        "query_id": "1AF6F23F",
    }
