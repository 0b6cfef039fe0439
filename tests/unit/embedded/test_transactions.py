"""Concurrent transactions behave as Fabric documents: conflicts are per table, found at commit."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from dbt.adapters.fabricscd.embedded import Error

CONFLICT = r"\(24556\)"
ROWS = "select id, n from t order by id"
# Each change takes a row's id, and gives what the table holds when it alone changed row 1.
CHANGES = {
    "update": ("update t set n = 9 where id = {}", [(1, 9), (2, 0)]),
    "delete": ("delete from t where id = {}", [(2, 0)]),
    "truncate": ("truncate table t -- {}", []),
    "merge that only inserts": (
        "merge t using (select 10 + {} as id) s on s.id = t.id "
        "when not matched then insert values (s.id, 0);",
        [(1, 0), (2, 0), (11, 0)],
    ),
}


@pytest.fixture
def clients(connect):
    first, second = connect(), connect()
    first("create table t (id int, n int); insert into t values (1, 0), (2, 0)")
    first("create table other (id int); insert into other values (1)")
    return first, second


@pytest.mark.parametrize("winner_writes_first", [True, False])
@pytest.mark.parametrize(
    ("winning", "losing"),
    [
        *((name, name) for name in CHANGES),
        ("update", "delete"),
        ("merge that only inserts", "update"),
    ],
)
def test_first_commit_wins_whatever_the_rows(clients, winning, losing, winner_writes_first):
    winner, loser = clients
    writes = [(winner, CHANGES[winning][0].format(1)), (loser, CHANGES[losing][0].format(2))]
    for client, sql in writes if winner_writes_first else reversed(writes):
        client(f"begin transaction; {sql}")
    winner("commit")
    with pytest.raises(Error, match=CONFLICT):
        loser("commit")
    assert loser("select @@trancount") == [(0,)]
    assert loser(ROWS) == winner(ROWS) == CHANGES[winning][1]


def test_writers_of_one_row_do_not_wait_and_either_may_win(clients, connect):
    first, second = clients
    first("begin transaction; update t set n = 1")
    second("begin transaction; update t set n = 2")
    first("rollback")
    second("commit")
    first.close()
    second.close()
    assert connect()(ROWS) == [(1, 2), (2, 2)]


def test_write_after_a_rival_committed_since_the_snapshot_conflicts(clients):
    first, second = clients
    first("begin transaction; select count(*) from other")
    second("update t set n = 2 where id = 2")
    with pytest.raises(Error, match=CONFLICT):
        first("update t set n = 1 where id = 1; commit")
    assert first(ROWS) == [(1, 0), (2, 2)]


def test_loser_keeps_none_of_its_work(clients):
    first, second = clients
    first("begin transaction; insert into other values (2); select 1 as a into made; delete t")
    second("update t set n = 2")
    with pytest.raises(Error, match=CONFLICT):
        first("commit")
    assert first("select count(*), max(object_id('made')) from other") == [(1, None)]


def test_catch_block_sees_the_conflict(clients):
    first, second = clients
    first("begin transaction; update t set n = 1")
    second("update t set n = 2")
    caught = "begin try commit end try begin catch select error_number(), @@trancount end catch"
    assert first(caught) == [(24556, 0)]


def test_inserts_both_commit_even_of_one_key(clients):
    for client in clients:
        client(
            "begin transaction; if not exists (select 1 from t where id = 3) insert t values (3, 0)"
        )
    for client in clients:
        client("commit")
    assert clients[0]("select count(*) from t where id = 3") == [(2,)]


@pytest.mark.parametrize("order", [1, -1])
def test_insert_and_update_both_commit(clients, order):
    clients[0]("begin transaction; insert into t values (3, 0)")
    clients[1]("begin transaction; update t set n = 1")
    for client in clients[::order]:
        client("commit")
    assert clients[0](ROWS) == [(1, 1), (2, 1), (3, 0)]


@pytest.mark.parametrize("order", [1, -1])
def test_insert_beside_two_updaters_is_kept_or_refused_but_never_lost(clients, connect, order):
    inserter, updater = clients
    connect()("begin transaction; update t set n = 5")
    inserter("begin transaction; insert into t values (3, 0)")
    updater("begin transaction; update t set n = 1")
    winner, loser = clients[::order]
    winner("commit")
    with pytest.raises(Error, match=CONFLICT):
        loser("commit")
    assert loser(ROWS) == ([(1, 0), (2, 0), (3, 0)] if winner is inserter else [(1, 1), (2, 1)])


@pytest.mark.parametrize(
    "rival", ["drop table t", "alter table t add extra int", "alter table t drop column n"]
)
def test_insert_into_a_table_that_was_redefined_meanwhile_conflicts(clients, rival):
    first, second = clients
    first("begin transaction; insert into t values (3, 0)")
    second(rival)
    with pytest.raises(Error, match=CONFLICT):
        first("commit")


def test_updates_of_different_tables_both_commit(clients):
    first, second = clients
    first("begin transaction; update t set n = 1")
    second("begin transaction; update other set id = 7")
    first("commit")
    second("commit")
    assert first("select sum(n), max(other.id) from t, other") == [(2, 7)]


def test_snapshot_is_fixed_at_the_first_read_not_at_begin(clients):
    reader, writer = clients
    reader("begin transaction")
    writer("update t set n = 1")
    assert reader("select sum(n) from t") == [(2,)]
    writer("update t set n = 2; drop table other")
    assert reader("select sum(n) from t, other") == [(2,)]
    assert reader("commit; select sum(n) from t") == [(4,)]


def test_uncommitted_work_is_unseen_and_ends_with_its_connection(clients):
    writer, reader = clients
    writer("begin transaction; delete from t; create table made (id int)")
    state = "select count(*), max(object_id('made')) from t"
    assert reader(state) == [(2, None)]
    writer.close()
    assert reader(f"update t set n = 1; {state}") == [(2, None)]


@pytest.mark.parametrize("order", [1, -1])
def test_of_two_creators_of_one_table_the_first_to_commit_wins(clients, order):
    for number, client in enumerate(clients):
        client(f"begin transaction; create table made as select {number} as id")
    winner, loser = clients[::order]
    winner("commit")
    with pytest.raises(Error, match=r"already an object named 'made'.*\(2714\)"):
        loser("commit")
    assert loser("select id from made") == [(clients.index(winner),)]
    assert loser("select count(*) from sys.tables where name = 'made'") == [(1,)]


def test_table_cannot_outlive_a_schema_dropped_meanwhile(clients):
    first, second = clients
    first("create schema s")
    first("begin transaction; create table s.made (id int)")
    second("drop schema s")
    with pytest.raises(Error, match=CONFLICT):
        first("commit")


def test_temporary_tables_belong_to_their_session(clients):
    for number, client in enumerate(clients):
        client(f"create table #t with (distribution = round_robin) as select {number} as id")
    assert [client("select id from #t") for client in clients] == [[(0,)], [(1,)]]


def test_threads_that_retry_lose_no_update(clients, connect):
    def count_up(client):
        done = 0
        while done < 10:
            try:
                client(
                    "begin transaction; declare @n int = (select n from t where id = 1); "
                    "update t set n = @n + 1 where id = 1; insert into other values (@n); commit"
                )
                done += 1
            except Error as error:
                if error.number != 24556:
                    raise

    with ThreadPoolExecutor() as pool:
        list(pool.map(count_up, [connect() for _ in range(4)]))
    assert clients[0](ROWS) == [(1, 40), (2, 0)]
    assert clients[0]("select count(*), count(distinct id) from other") == [(41, 40)]


def test_threads_replace_their_own_tables_side_by_side(connect):
    def rebuild(number):
        client = connect()
        for turn in range(5):
            client(
                f"begin transaction; create table new{number} as select {turn} as turn; "
                f"drop table if exists t{number}; exec sp_rename 'new{number}', 't{number}'; commit"
            )
        client.close()

    with ThreadPoolExecutor() as pool:
        list(pool.map(rebuild, range(4)))
    client = connect()
    assert client("select name from sys.tables order by 1") == [(f"t{n}",) for n in range(4)]
    assert [client(f"select turn from t{n}") for n in range(4)] == [[(4,)]] * 4
