"""dbt's connection manager: logging, transactions as dbt sees them, and result tables."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.context import SpawnContext
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from dbt.adapters.contracts.connection import AdapterResponse, Connection, ConnectionState
from dbt.adapters.events.types import ConnectionUsed, SQLCommit, SQLQuery, SQLQueryStatus
from dbt.adapters.sql import SQLConnectionManager
from dbt_common.events.contextvars import get_node_info
from dbt_common.events.functions import fire_event

from dbt.adapters.fabricscd.connection.handle import Handle
from dbt.adapters.fabricscd.connection.pool import SessionPool
from dbt.adapters.fabricscd.connection.responses import Response, Transcript, statement_id, status
from dbt.adapters.fabricscd.connection.session import Result

if TYPE_CHECKING:
    import agate

ABRIDGED_LOG_LENGTH = 512


class FabricScdConnectionManager(SQLConnectionManager):
    TYPE = "fabricscd"

    def __init__(self, profile: Any, mp_context: SpawnContext) -> None:
        super().__init__(profile, mp_context)
        self.pool = SessionPool(profile.credentials, _project_root(profile))
        self._transcripts: WeakKeyDictionary[Handle, Transcript] = WeakKeyDictionary()

    @property
    def transcript(self) -> Transcript:
        """What the server has told the running node."""
        return self._transcripts.setdefault(self.get_thread_connection().handle, Transcript())

    def open(self, connection: Connection) -> Connection:  # type: ignore[override]
        if connection.state != ConnectionState.OPEN:
            connection.handle = Handle(self.pool)
            connection.state = ConnectionState.OPEN
        return connection

    def cancel(self, connection: Connection) -> None:
        connection.handle.cancel()

    def cleanup_all(self) -> None:
        super().cleanup_all()
        self.pool.close()

    @contextmanager
    def exception_handler(self, sql: str) -> Iterator[None]:
        try:
            yield
        except BaseException:
            # The handle has translated the error and rolled back.
            self.get_thread_connection().transaction_open = False
            raise

    def begin(self) -> Connection:  # type: ignore[override]
        connection = self.get_thread_connection()
        connection.handle.begin()
        connection.transaction_open = True
        return connection

    def commit(self) -> Connection:  # type: ignore[override]
        connection = self.get_thread_connection()
        fire_event(SQLCommit(conn_name=connection.name, node_info=get_node_info()))
        with self.exception_handler("commit"):
            connection.handle.commit()
        connection.transaction_open = False
        return connection

    def add_query(
        self,
        sql: str,
        auto_begin: bool = True,
        bindings: Any = None,
        abridge_sql_log: bool = False,
        *args: Any,
        limit: int | None = None,
        **kwargs: Any,
    ) -> tuple[Connection, Result]:
        connection = self.get_thread_connection()
        if auto_begin:
            self.begin()
        name, node = connection.name or "", get_node_info()
        logged = f"{sql[:ABRIDGED_LOG_LENGTH]}..." if abridge_sql_log else sql
        fire_event(ConnectionUsed(conn_type=self.TYPE, conn_name=name, node_info=node))
        fire_event(SQLQuery(conn_name=name, sql=logged, node_info=node))
        started = time.perf_counter()
        with self.exception_handler(sql):
            result = connection.handle.run(sql, bindings, limit)
        elapsed = time.perf_counter() - started
        self.transcript.add(result.messages)
        query_id = statement_id(result.messages)
        fire_event(SQLQueryStatus(status="OK", elapsed=elapsed, node_info=node, query_id=query_id))
        return connection, result

    def execute(
        self, sql: str, auto_begin: bool = False, fetch: bool = False, limit: int | None = None
    ) -> tuple[AdapterResponse, "agate.Table"]:
        from dbt_common.clients.agate_helper import empty_table

        rows = (limit if limit and limit > 0 else None) if fetch else 0
        _, result = self.add_query(self._add_query_comment(sql), auto_begin, limit=rows)
        response = self.get_response(result)
        response.messages = self.transcript.messages
        return response, self.get_result_from_cursor(result, None) if fetch else empty_table()

    @classmethod
    def get_response(cls, cursor: Result) -> Response:
        rows = len(cursor.rows) if cursor.rowcount < 0 and cursor.rows else cursor.rowcount
        return Response(status(cursor.messages), None, rows, statement_id(cursor.messages))


def _project_root(profile: Any) -> Path:
    from dbt.flags import get_flags

    # `dbt debug` connects with a bare profile, before any project is loaded.
    root = getattr(profile, "project_root", None) or getattr(get_flags(), "PROJECT_DIR", None)
    return Path(root or ".").resolve()
