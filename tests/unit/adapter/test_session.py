"""Cancelling a session's batch from another thread."""

import threading
from types import SimpleNamespace

import pytest

from dbt.adapters.fabricscd.connection.session import Session


class SlowToCancel:
    """A cursor whose batch fails at once when cancelled, while the call that cancels it lingers."""

    def __init__(self):
        self.running, self.stopped, self.closed = (threading.Event() for _ in range(3))
        self.closed_while_cancelling = None

    def execute(self, sql):
        self.running.set()
        self.stopped.wait(10)
        raise OSError("Operation canceled")

    def cancel(self):
        self.stopped.set()
        self.closed_while_cancelling = self.closed.wait(0.2)

    def close(self):
        self.closed.set()


def test_a_cursor_is_not_closed_while_it_is_being_cancelled():
    cursor = SlowToCancel()
    session = Session(SimpleNamespace(cursor=lambda: cursor))
    canceller = threading.Thread(target=lambda: cursor.running.wait(10) and session.cancel())
    canceller.start()
    with pytest.raises(OSError, match="canceled"):
        session.run("select 1")
    canceller.join()
    assert cursor.closed_while_cancelling is False
    assert cursor.closed.is_set()
