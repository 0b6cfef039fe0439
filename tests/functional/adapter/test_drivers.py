"""Both drivers against a real server."""

import datetime as dt
import threading
import uuid
from decimal import Decimal
from pathlib import Path

import pytest
from dbt.adapters.exceptions import FailedToConnectError
from dbt_common.exceptions import DbtDatabaseError

from dbt.adapters.fabricscd.connection.handle import Handle
from dbt.adapters.fabricscd.connection.pool import SessionPool
from tests.unit.adapter.fakes import credentials

pytestmark = pytest.mark.server_only("the embedded engine needs no driver")


@pytest.fixture(params=[None, "mssql-python"], ids=["pyodbc", "mssql-python"])
def connect(request, dbt_profile_target):
    profile = {k: v for k, v in dbt_profile_target.items() if k not in ("type", "threads")}
    pools = []

    def connect(**keys):
        keys = {**profile, "driver": request.param, "retries": 0, **keys}
        pools.append(SessionPool(credentials(**keys), Path()))
        return Handle(pools[-1])

    yield connect
    for pool in pools:
        pool.close()


def test_values_arrive_unchanged(connect):
    result = connect().run(
        "select N'東京 🙂', cast('1.10' as decimal(9, 2)), cast(1 as bit), cast(null as int), "
        "cast('2026-01-02 03:04:05.678901' as datetime2(6)), "
        "cast('2026-01-02 03:04:05.678901 -03:30' as datetimeoffset(6)), cast(? as int)",
        [7],
    )
    moment = dt.datetime(2026, 1, 2, 3, 4, 5, 678901)
    aware = moment.replace(tzinfo=dt.timezone(-dt.timedelta(hours=3, minutes=30)))
    assert result.rows == [("東京 🙂", Decimal("1.10"), True, None, moment, aware, 7)]


def test_a_late_error_surfaces_with_its_number_and_ends_the_transaction(connect):
    handle = connect()
    with pytest.raises(DbtDatabaseError, match=r"too late.*\(51701\)"):
        handle.run("begin transaction; select 1; select 2; throw 51701, 'too late', 1;")
    assert handle.run("select @@trancount").rows == [(0,)]


@pytest.fixture
def blocked(connect):
    """A query that waits for another session, which gives way after three seconds."""
    table = f"dbo.held_{uuid.uuid4().hex}"
    holder = connect()
    holder.run(f"create table {table} (n int)")
    holder.begin()
    holder.run(f"truncate table {table}")
    release = threading.Timer(3, holder.rollback)

    def start_waiting():
        release.start()
        return f"select * from {table}"

    yield start_waiting
    release.join()
    holder.run(f"drop table {table}")


def test_a_running_batch_can_be_cancelled(connect, blocked):
    handle = connect()
    handle.run("select 1")
    threading.Timer(1, handle.cancel).start()
    with pytest.raises(DbtDatabaseError, match="Operation canceled"):
        handle.run(blocked())


@pytest.mark.parametrize("limit", [{"query_timeout": 1}, {"lock_timeout": 100}], ids=str)
def test_a_time_limit_stops_a_batch(connect, blocked, limit):
    handle = connect(**limit)
    handle.run("select 1")
    with pytest.raises(DbtDatabaseError, match=r"time ?out"):
        handle.run(blocked())


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"database": "no_such_warehouse"}, "`no_such_warehouse` was not found"),
        ({"authentication": "sql", "user": "nobody", "password": "wrong"}, "refused the sign-in"),
    ],
)
def test_a_failed_login_says_why(connect, keys, message):
    with pytest.raises(FailedToConnectError, match=message):
        connect(**keys).run("select 1")
