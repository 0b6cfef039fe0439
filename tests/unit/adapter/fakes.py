"""A scripted driver: it records the batches that it is sent, and fails where a test says so."""

from pathlib import Path

from dbt.adapters.fabricscd.connection.credentials import FabricScdCredentials
from dbt.adapters.fabricscd.connection.pool import DESCRIBE_SERVER, SessionPool


def credentials(**keys):
    """As dbt loads them from a profile."""
    profile = {"server": "warehouse.invalid", "database": "wh", "schema": "dbo", **keys}
    data = FabricScdCredentials.translate_aliases(
        {key: value for key, value in profile.items() if value is not None}
    )
    FabricScdCredentials.validate(data)
    return FabricScdCredentials.from_dict(data)


def odbc_error(state, text, number=0):
    tags = "[Microsoft][ODBC Driver 18 for SQL Server][SQL Server]"
    return Exception(state, f"[{state}] {tags}{text} ({number}) (SQLExecDirectW)")


class Warehouse:
    def __init__(self):
        self.sent = []
        self.logins = 0
        self.closed = 0
        self.login_errors = []
        self.errors = []
        self.late_errors = []

    def pool(self, monkeypatch, **keys):
        monkeypatch.setattr(
            "dbt.adapters.fabricscd.connection.drivers.connect_server", self.connect
        )
        monkeypatch.setattr(
            "dbt.adapters.fabricscd.connection.pool.time.sleep", lambda seconds: None
        )
        return SessionPool(credentials(**keys), Path())

    def connect(self, *_):
        self.logins += 1
        if self.login_errors:
            raise self.login_errors.pop(0)
        return self

    def cursor(self):
        return Cursor(self)

    def close(self):
        self.closed += 1


class Cursor:
    description = None
    messages = ()
    rowcount = -1

    def __init__(self, warehouse):
        self._warehouse = warehouse

    def execute(self, sql, *_):
        if sql == DESCRIBE_SERVER:
            self.description = [("edition",), ("collation_name",)]
            return
        self._warehouse.sent.append(sql)
        if self._warehouse.errors:
            raise self._warehouse.errors.pop(0)

    def fetchall(self):
        return [(11, "Latin1_General_100_BIN2_UTF8")]

    def nextset(self):
        if self._warehouse.late_errors and not self.description:
            raise self._warehouse.late_errors.pop(0)
        return False

    def close(self):
        pass
