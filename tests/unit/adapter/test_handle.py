import pytest
from dbt.adapters.exceptions import FailedToConnectError
from dbt_common.exceptions import DbtDatabaseError

from dbt.adapters.fabricscd.connection.errors import ConnectionLost, WriteConflict
from dbt.adapters.fabricscd.connection.handle import BEGIN, COMMIT, ROLLBACK, Handle
from dbt.adapters.fabricscd.tsql.batch import STILL_OPEN
from tests.unit.adapter.fakes import Warehouse, odbc_error

LOST = odbc_error("08S01", "Communication link failure")


@pytest.fixture
def warehouse():
    return Warehouse()


@pytest.fixture
def pool(warehouse, monkeypatch):
    return warehouse.pool(monkeypatch)


def run_node(pool, *batches, transaction=False):
    handle = Handle(pool)
    if transaction:
        handle.begin()
    for sql in batches:
        handle.run(sql)
    handle.commit()
    handle.close()


def test_a_transaction_begins_with_its_first_write(pool, warehouse):
    run_node(pool, "select 1", "delete from t", "select 2", transaction=True)
    assert warehouse.sent == ["select 1", f"{BEGIN} delete from t", "select 2", COMMIT]


def test_a_statement_that_must_start_its_batch_does(pool, warehouse):
    run_node(pool, "create view v as select 1 a", transaction=True)
    assert warehouse.sent == [BEGIN, "create view v as select 1 a", COMMIT]


@pytest.mark.parametrize(
    "sql",
    [
        "select 'delete' as \"update\" -- insert",
        "begin try begin transaction; delete t; commit; end try begin catch throw; end catch",
        "select * into #scd_1 from t",
    ],
)
def test_nothing_is_sent_around_a_batch_that_leaves_no_transaction(pool, warehouse, sql):
    run_node(pool, sql)
    assert warehouse.sent == [sql]


def test_a_transaction_that_a_hook_began_is_committed(pool, warehouse):
    run_node(pool, "begin transaction; delete from t")
    assert COMMIT in warehouse.sent


@pytest.mark.parametrize(
    ("hook", "joined"),
    [
        ("BEGIN TRAN delete t COMMIT WORK", "* delete t *"),
        (
            "begin transaction; select 'commit', @commit; commit tran",
            "*; select 'commit', @commit; *",
        ),
        ("begin tran; if @@trancount > 0 commit -- commit", "*; if @@trancount > 0 * -- commit"),
    ],
)
def test_a_hooks_own_transaction_joins_the_nodes(pool, warehouse, hook, joined):
    run_node(pool, hook, transaction=True)
    assert warehouse.sent[:2] == [f"{BEGIN} {joined}\n;*".replace("*", STILL_OPEN), COMMIT]


@pytest.mark.parametrize(
    "sql",
    [
        "if @@trancount > 0 rollback; begin transaction; delete t; commit",
        "commit; begin transaction",
        "create procedure p as begin transaction; delete t; commit",
    ],
)
def test_a_batch_that_nests_no_transaction_is_sent_as_it_is(pool, warehouse, sql):
    run_node(pool, "delete t", sql, transaction=True)
    assert warehouse.sent[1] == sql


@pytest.mark.parametrize(
    ("sql", "transaction", "lasts"),
    [
        ("select 1", False, False),
        ("delete t", False, True),
        ("  delete t", True, False),
        ("begin tran; delete t; commit", True, False),
        ("delete t; commit", True, True),
        ("exec p", True, True),
        (" dbo.p 1", True, True),
    ],
)
def test_writes_that_may_last_are_counted(pool, sql, transaction, lasts):
    handle = Handle(pool)
    if transaction:
        handle.begin()
    handle.run(sql)
    assert handle.lasting_writes == lasts


def test_a_transaction_that_a_hook_began_never_reaches_the_next_node(pool, warehouse):
    handle = Handle(pool)
    handle.run("begin tran")
    handle.close()
    assert warehouse.sent == ["begin tran", ROLLBACK]


@pytest.mark.parametrize(
    ("sql", "logins"),
    [
        ('use "wh"; update t set a = 1', 1),
        ('select * into "#scd_1" from t', 1),
        ("select '#1'", 1),
        ('use "other"; select 1; use "wh"; /* comment */', 1),
        ('use "other"; select 1', 2),
        ('use "other"; use "wh"; use "other";', 2),
        ("set datefirst 1", 2),
        ("select * into [#mine] from t", 2),
        ("exec my_procedure", 2),
        ("/* /* */ ' */ set nocount on --'", 2),
    ],
)
def test_only_an_untouched_session_serves_the_next_node(pool, warehouse, sql, logins):
    run_node(pool, sql)
    run_node(pool, "select 1")
    assert warehouse.logins == logins


def test_a_session_whose_batch_failed_serves_no_other_node(pool, warehouse):
    handle = Handle(pool)
    warehouse.errors = [odbc_error("42000", "Invalid object name 't'.", 208)]
    with pytest.raises(DbtDatabaseError):
        handle.run('use "other"; select * from t; use "wh";')
    handle.close()
    run_node(pool, "select 1")
    assert warehouse.logins == 2


def test_an_error_in_a_later_statement_surfaces_and_rolls_back(pool, warehouse):
    warehouse.late_errors = [odbc_error("22012", "Divide by zero error encountered.", 8134)]
    with pytest.raises(DbtDatabaseError, match="Divide by zero"):
        run_node(pool, "delete from t; select 1 / 0", transaction=True)
    assert warehouse.sent[1:] == [ROLLBACK]


def test_a_read_is_repeated_on_a_new_session(pool, warehouse):
    warehouse.errors = [LOST, LOST]
    run_node(pool, "select 1")
    assert (warehouse.sent, warehouse.logins) == (["select 1"] * 3, 3)


@pytest.mark.parametrize(
    ("before", "sql"),
    [
        ("select 1", "delete from t"),
        ("select 1", "select * into u from t"),
        ("select 1", "select * from #scd_1"),
        ("set datefirst 1", "select 2"),
        ("begin tran", "select 2"),
    ],
)
def test_what_writes_or_needs_its_session_is_not_repeated(pool, warehouse, before, sql):
    handle = Handle(pool)
    handle.run(before)
    warehouse.errors = [LOST]
    with pytest.raises(ConnectionLost):
        handle.run(sql)
    assert warehouse.sent == [before, sql]


def test_a_read_inside_a_transaction_is_not_repeated(pool, warehouse):
    handle = Handle(pool)
    handle.begin()
    handle.run("delete from t")
    warehouse.errors = [odbc_error("42000", "Snapshot isolation transaction aborted", 24556)]
    with pytest.raises(WriteConflict):
        handle.run("select 1")
    assert warehouse.sent[1:] == ["select 1", ROLLBACK]


def test_data_in_an_error_is_not_mistaken_for_a_transient_one(pool, warehouse):
    warehouse.errors = [odbc_error("22018", "Cannot convert 'connection is broken (1205)'.", 245)]
    with pytest.raises(DbtDatabaseError) as caught:
        run_node(pool, "select 1")
    assert type(caught.value) is DbtDatabaseError


def test_a_cancelled_node_sends_nothing_more(pool, warehouse):
    handle = Handle(pool)
    handle.cancel()
    with pytest.raises(DbtDatabaseError, match="cancelled"):
        handle.run("delete from t")
    assert warehouse.sent == []


def test_a_transient_login_error_is_retried_as_often_as_the_profile_says(warehouse, monkeypatch):
    pool = warehouse.pool(monkeypatch, retries=2)
    warehouse.login_errors = [odbc_error("42000", "Not currently available.", 40613)] * 5
    with pytest.raises(FailedToConnectError, match="Not currently available"):
        pool.take()
    assert warehouse.logins == 3
    assert pool.server.is_fabric


@pytest.mark.parametrize(
    ("error", "advice", "logins"),
    [
        (odbc_error("28000", "Login failed for user 'u', hunter2.", 18456), "refused the sign", 1),
        (odbc_error("42000", 'Cannot open database "wh". Login failed', 4060), "`wh` was not", 1),
        (odbc_error("08001", "SSL Provider: certificate verify failed"), "trust_cert", 1),
        (odbc_error("HYT00", "Login timeout expired"), "could not be reached", 4),
    ],
)
def test_each_login_failure_has_its_own_message(warehouse, monkeypatch, error, advice, logins):
    pool = warehouse.pool(monkeypatch, user="u", password="hunter2")
    warehouse.login_errors = [error] * 9
    with pytest.raises(FailedToConnectError, match=advice) as caught:
        pool.take()
    assert "hunter2" not in str(caught.value)
    assert warehouse.logins == logins
