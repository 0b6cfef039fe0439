"""Connections and cursors in the shape of pyodbc's, always in autocommit mode."""

import itertools
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from . import bulk, store
from .errors import ENGINE, Error
from .execute.interpreter import Interpreter
from .execute.namespaces import ensure_database
from .results import Result, Row
from .session import Session


def connect(path: str | os.PathLike[str], database: str) -> "Connection":
    """Open `database` in the warehouse file at `path`, creating either if it is missing."""
    connection = Connection(store.acquire(os.fspath(path)), database)
    try:
        ensure_database(connection.session)
    except BaseException:
        connection.close()
        raise
    return connection


class Connection:
    autocommit = True

    def __init__(self, opened: store.Store, database: str) -> None:
        self.session = Session(opened, database)
        self._running = threading.RLock()
        self._finalizer = weakref.finalize(self, _end, self.session, self._running)

    def cursor(self) -> "Cursor":
        self._require_open()
        return Cursor(self)

    def execute(self, sql: str, *parameters: Any) -> "Cursor":
        return self.cursor().execute(sql, *parameters)

    def add_output_converter(self, sql_type: int, converter: Callable[[bytes], object]) -> None:
        """Drivers use converters on types that they cannot decode. Here there are none."""

    def close(self) -> None:
        """Stop any running batch, roll back, and drop the temporary tables."""
        self._finalizer()

    def rewrite_file_when_done(self) -> None:
        """Once the last connection has closed, the file holds nothing that was deleted."""
        self.session.store.is_to_be_rewritten = True

    def run(self, sql: str, parameters: Sequence[object]) -> Interpreter:
        with self._running:
            self.session.cancelled = False
            self._require_open()
            interpreter = Interpreter(self.session)
            interpreter.run(sql, parameters)
            return interpreter

    def cancel(self) -> None:
        self.session.cancel()

    def _require_open(self) -> None:
        if not self._finalizer.alive:
            raise Error(ENGINE, "The connection is closed.", "08003")


def _end(session: Session, running: threading.RLock) -> None:
    while not running.acquire(timeout=0.01):
        session.cancel()
    try:
        session.rollback()
        session.duck.close()
    finally:
        running.release()
        store.release(session.store)


class Cursor:
    """The batch runs to its end at once, but an error shows only after the results before it."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.description: list[Row] | None = None
        self.rowcount = -1
        self.messages: list[tuple[str, str]] = []
        self._pending: deque[Result | Error] = deque()
        self._rows: Iterator[Row] = iter(())

    def execute(self, sql: str, *parameters: Any) -> "Cursor":
        if len(parameters) == 1 and isinstance(parameters[0], list | tuple):
            parameters = tuple(parameters[0])
        self.close()
        self.rowcount = -1
        finished = self.connection.run(sql, parameters)
        self._pending.extend(finished.outcomes)
        self.messages = [("[01000] (0)", text) for text in finished.messages]
        self.nextset()
        return self

    def executemany(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        """Run the batch for each row of parameters, and stop at the first error."""
        for batch, parameters in bulk.batches(sql, list(rows)):
            self.execute(batch, parameters)
            while self.nextset():
                pass
        self.rowcount = -1

    def nextset(self) -> bool:
        self.description, self._rows = None, iter(())
        if not self._pending:
            return False
        outcome = self._pending.popleft()
        if isinstance(outcome, Error):
            self._pending.clear()
            raise outcome
        self.description, self._rows = outcome.description, iter(outcome.rows)
        self.rowcount = -1 if outcome.columns else outcome.count
        return True

    def __iter__(self) -> Iterator[Row]:
        if self.description is None:
            raise Error(ENGINE, "No results. Previous SQL was not a query.", "24000")
        return self._rows

    def fetchone(self) -> Row | None:
        return next(iter(self), None)

    def fetchmany(self, size: int = 1) -> list[Row]:
        return list(itertools.islice(self, size))

    def fetchall(self) -> list[Row]:
        return list(self)

    def cancel(self) -> None:
        """Stop the running batch, from another thread."""
        self.connection.cancel()

    def close(self) -> None:
        self._pending.clear()
        self.nextset()
