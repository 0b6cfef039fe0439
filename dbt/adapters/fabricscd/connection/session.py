"""One login to the warehouse, and what its batches return."""

import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from dbt.adapters.events.logging import AdapterLogger

from dbt.adapters.fabricscd.connection.errors import without_driver_tags

logger = AdapterLogger("fabricscd")

# What the server answers to the adapter's own USE and sp_rename.
_ROUTINE_MESSAGES = ("Changed database context", "Caution: Changing any part of an object name")


@dataclass
class Result:
    """A finished batch, read like a cursor: its first result set and its last count of rows."""

    description: Sequence[Any] | None = None
    rows: list[Any] = field(default_factory=list)
    rowcount: int = -1
    messages: list[str] = field(default_factory=list)

    def fetchmany(self, size: int) -> list[Any]:
        taken, self.rows = self.rows[:size], self.rows[size:]
        return taken

    def fetchall(self) -> list[Any]:
        return self.fetchmany(len(self.rows))

    def fetchone(self) -> Any:
        return next(iter(self.fetchmany(1)), None)


class Session:
    def __init__(self, handle: Any) -> None:
        self.handle = handle
        self._cursor: Any = None
        # pyodbc crashes the process if one thread closes a cursor that another is cancelling.
        self._cancelling = threading.Lock()
        self.opened_at = self.used_at = time.monotonic()
        self.pristine = True
        """False once a batch may have left something that the next node would notice."""

    def run(
        self, sql: str, bindings: Sequence[Any] | None = None, limit: int | None = None
    ) -> Result:
        """Run a batch to its end, since a later statement's error only shows with its result.

        Of the first result set, `limit` rows are kept; None keeps all.
        """
        cursor = self._cursor = self.handle.cursor()
        result = Result()
        try:
            cursor.execute(*((sql, list(bindings)) if bindings else (sql,)))
            while True:
                _collect(cursor, result, limit)
                if not cursor.nextset():
                    return result
        except KeyboardInterrupt:
            self.cancel()
            raise
        finally:
            with self._cancelling:
                self._cursor = None
            self.used_at = time.monotonic()
            with suppress(Exception):
                _take_messages(cursor, result)
            with suppress(Exception):
                cursor.close()

    def cancel(self) -> None:
        """Stop the running batch, from another thread."""
        with self._cancelling:
            if self._cursor is not None:
                with suppress(Exception):  # It may have finished in the meantime.
                    self._cursor.cancel()

    def close(self) -> None:
        with suppress(Exception):  # The server may have closed it already.
            self.handle.close()


def _take_messages(cursor: Any, result: Result) -> None:
    """Logged at once, so that a batch that goes on to fail still shows them."""
    if not cursor.messages:
        return
    for _, message in cursor.messages:
        text = without_driver_tags(message)
        if text and not text.startswith(_ROUTINE_MESSAGES):
            logger.debug(f"The server says: {text}")
            result.messages.append(text)
    cursor.messages.clear()


def _collect(cursor: Any, result: Result, limit: int | None) -> None:
    _take_messages(cursor, result)
    if not cursor.description:
        if cursor.rowcount > 0 or result.rowcount < 0:
            result.rowcount = cursor.rowcount
    elif result.description is None:
        result.description = cursor.description
        if limit != 0:
            result.rows = [
                tuple(row) for row in (cursor.fetchmany(limit) if limit else cursor.fetchall())
            ]
            _take_messages(cursor, result)
