"""What one dbt node holds while it runs: a session, and the state of its transaction."""

from collections.abc import Sequence
from typing import Any

from dbt_common.exceptions import DbtDatabaseError

from dbt.adapters.fabricscd.connection.errors import ConnectionLost, WriteConflict, statement_error
from dbt.adapters.fabricscd.connection.pool import SessionPool, pause_before_retry
from dbt.adapters.fabricscd.connection.session import Result, Session
from dbt.adapters.fabricscd.tsql import quote
from dbt.adapters.fabricscd.tsql.batch import STILL_OPEN, Batch, without_its_transaction

BEGIN = "if @@trancount = 0 begin transaction;"
COMMIT = "if @@trancount > 0 commit transaction;"
ROLLBACK = "if @@trancount > 0 rollback transaction;"


class Handle:
    """A transaction begins with its first write, in the same round trip where T-SQL allows.

    So a node that only reads opens none, and reads before the first write stay outside it.
    """

    def __init__(self, pool: SessionPool) -> None:
        self._pool = pool
        self._home = f"use {quote(pool.credentials.database)};"
        self._session: Session | None = None
        self._wants_transaction = False
        self._in_transaction = False
        self._may_hold_users_transaction = False
        self._cancelled = False
        # Grows whenever something may have become permanent, so that a retry never repeats it.
        self.lasting_writes = 0

    def run(
        self, sql: str, bindings: Sequence[Any] | None = None, limit: int | None = None
    ) -> Result:
        batch = Batch.of(sql, self._home)
        self._may_hold_users_transaction |= batch.may_leave_a_transaction
        if batch.only_reads and not self._in_transaction:
            return self._read(sql, bindings, limit, batch)
        self.lasting_writes += batch.may_commit or not self._wants_transaction
        if self._wants_transaction and batch.begins_a_transaction:
            inner = without_its_transaction(sql) if self._pool.server.is_fabric else sql
            sql = f"{inner}\n;{STILL_OPEN}"
            self._in_transaction = False  # An earlier hook may have committed it.
        if self._wants_transaction and not self._in_transaction:
            self._in_transaction = True
            # With parameters the batch runs as a procedure, which may not leave a transaction open.
            if batch.may_follow_a_statement and not bindings:
                sql = f"{BEGIN} {sql}"
            else:
                self._send(BEGIN)
        return self._send(sql, bindings, limit, batch.leaves_session_state)

    def begin(self) -> None:
        self._wants_transaction = True

    def commit(self) -> None:
        if self._in_transaction or self._may_hold_users_transaction:
            self.lasting_writes += 1
            self._send(COMMIT)
        self._wants_transaction = self._in_transaction = False

    def forget_transaction(self) -> None:
        self._in_transaction = self._may_hold_users_transaction = False

    def rollback(self) -> None:
        if self._in_transaction or self._may_hold_users_transaction:
            self._abandon_transaction()
        self._wants_transaction = False

    def cancel(self) -> None:
        self._cancelled = True
        if (session := self._session) is not None:
            session.cancel()

    def close(self) -> None:
        self.rollback()
        if self._session is not None:
            self._pool.give_back(self._session)
            self._session = None

    def _read(
        self, sql: str, bindings: Sequence[Any] | None, limit: int | None, batch: Batch
    ) -> Result:
        """Run a query, and again after a transient error unless it relies on the session."""
        relies_on_session = (
            batch.names_a_temp_table
            or self._may_hold_users_transaction
            or (self._session is not None and not self._session.pristine)
        )
        retries = 0 if relies_on_session else self._pool.credentials.retries
        wants_transaction = self._wants_transaction
        for attempt in range(retries):
            try:
                return self._send(sql, bindings, limit, batch.leaves_session_state)
            except (ConnectionLost, WriteConflict) as error:
                pause_before_retry(attempt, error.msg)
                self._wants_transaction = wants_transaction
        return self._send(sql, bindings, limit, batch.leaves_session_state)

    def _send(
        self,
        sql: str,
        bindings: Sequence[Any] | None = None,
        limit: int | None = None,
        leaves_state: bool = False,
    ) -> Result:
        try:
            if self._cancelled:
                raise DbtDatabaseError("The run was cancelled.")
            if self._session is None:
                self._session = self._pool.take()
            self._session.pristine &= not leaves_state
            return self._session.run(sql, bindings, limit)
        except DbtDatabaseError:
            self._abandon_transaction()
            raise
        except Exception as error:
            failure = statement_error(error)
            if isinstance(failure, ConnectionLost):
                self._drop_session()
            elif self._session is not None:
                self._session.pristine = False  # The batch stopped before it could tidy up.
            self._abandon_transaction()
            raise failure from error
        except BaseException:
            self._drop_session()
            self._abandon_transaction()
            raise

    def _abandon_transaction(self) -> None:
        """Leave no transaction open, including one that a batch began by itself."""
        self._wants_transaction = self._in_transaction = False
        if self._session is not None:
            try:
                self._session.run(ROLLBACK)
            except Exception:
                self._drop_session()

    def _drop_session(self) -> None:
        if self._session is not None:
            self._session.close()
            self._session = None
