"""Things that happen just before an operation's transaction, or at its end."""

from contextlib import contextmanager
from unittest import mock

from dbt.adapters.fabricscd.connection.session import Session


@contextmanager
def failing_commit(word):
    """The transaction that holds `word` does all its work, and then fails."""
    run = Session.run

    def fail(self, sql, *args):
        if word in sql and "All or nothing" in sql:
            sql = sql.replace("commit transaction;", "throw 50001, 'Injected', 1;")
        return run(self, sql, *args)

    with mock.patch.object(Session, "run", fail):
        yield


@contextmanager
def overtaken(word, rival):
    """The statement `rival` runs just before the first transaction that holds `word`."""
    run, pending = Session.run, [rival]

    def overtake(self, sql, *args):
        if word in sql and "All or nothing" in sql and pending:
            run(self, pending.pop(), *args)
        return run(self, sql, *args)

    with mock.patch.object(Session, "run", overtake):
        yield
    assert not pending
