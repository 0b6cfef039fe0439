"""Logs in, and keeps untouched sessions for the next node, since a login is slow."""

import threading
import time
from pathlib import Path
from typing import Any, NamedTuple, cast

from dbt.adapters.events.logging import AdapterLogger
from dbt.adapters.exceptions import FailedToConnectError

from dbt.adapters.fabricscd.connection import drivers, errors
from dbt.adapters.fabricscd.connection.auth import Tokens
from dbt.adapters.fabricscd.connection.credentials import FabricScdCredentials
from dbt.adapters.fabricscd.connection.session import Session

logger = AdapterLogger("fabricscd")

FABRIC_ENGINE_EDITION = 11
DESCRIBE_SERVER = (
    "select cast(serverproperty('EngineEdition') as int) as edition, collation_name "
    "from sys.databases where name = db_name()"
)
# A write is never sent twice, so it must not meet a session that was dropped while it idled.
MAX_IDLE_SECONDS = 30
# No node starts on a session whose token may have expired: tokens have 300 s left at login.
MAX_AGE_SECONDS = 280


class Server(NamedTuple):
    """What the first login learns."""

    is_fabric: bool
    collation: str

    @property
    def ignores_case(self) -> bool:
        return "_ci_" in self.collation.lower()

    @property
    def code_page(self) -> str:
        """The encoding that varchar is known to hold."""
        is_western = self.collation.lower().startswith(
            ("latin1_general", "sql_latin1_general_cp1_")
        )
        return "utf-8" if self.is_fabric else "cp1252" if is_western else "ascii"


def pause_before_retry(attempt: int, reason: object) -> None:
    # Most of Fabric's updates take under a minute, which the default three retries then cover.
    first = 10 if errors.BEING_UPDATED.search(str(reason)) else 1
    seconds = min(first * 2**attempt, 30)
    logger.info(f"Trying again in {seconds} s after: {reason}")
    time.sleep(seconds)


class SessionPool:
    def __init__(self, credentials: FabricScdCredentials, project_root: Path) -> None:
        self.credentials = credentials
        self._project_root = project_root
        self._tokens = Tokens(credentials)
        self._lock = threading.Lock()
        self._idle: list[Session] = []
        self._file_holder: Session | None = None
        self._server: Server | None = None

    def take(self) -> Session:
        while True:
            with self._lock:
                if not self._idle:
                    break
                session = self._idle.pop()
            now = time.monotonic()
            if (
                now - session.used_at < MAX_IDLE_SECONDS
                and now - session.opened_at < MAX_AGE_SECONDS
            ):
                return session
            session.close()
        return self._log_in()

    def give_back(self, session: Session) -> None:
        if not (session.pristine and self.credentials.pooling):
            session.close()
            return
        with self._lock:
            self._idle.append(session)

    def close(self) -> None:
        with self._lock:
            for session in filter(None, [*self._idle, self._file_holder]):
                session.close()
            self._idle, self._file_holder = [], None

    def rewrite_file_when_done(self) -> None:
        cast(Session, self._file_holder).handle.rewrite_file_when_done()

    @property
    def server(self) -> Server:
        if self._server is None:
            self.give_back(self.take())
        return cast(Server, self._server)

    def _log_in(self) -> Session:
        attempt = 0
        while True:
            try:
                return self._prepared(Session(self._connect()))
            except FailedToConnectError:
                raise
            except Exception as error:
                failure = errors.login_error(error, self.credentials)
                if attempt == self.credentials.retries or not errors.login_may_succeed_later(error):
                    raise failure from None
                pause_before_retry(attempt, failure.msg.splitlines()[0])
            attempt += 1

    def _connect(self) -> Any:
        credentials = self.credentials
        if not credentials.path:
            return drivers.connect_server(credentials, self._tokens)
        path = self._project_root / Path(credentials.path).expanduser()
        with self._lock:
            # The file closes with its last connection, so one stays open until dbt is done.
            if self._file_holder is None:
                self._file_holder = Session(drivers.connect_embedded(path, credentials.database))
        return drivers.connect_embedded(path, credentials.database)

    def _prepared(self, session: Session) -> Session:
        try:
            if self.credentials.lock_timeout:
                session.run(f"set lock_timeout {self.credentials.lock_timeout}")
            if self._server is None:
                edition, collation = session.run(DESCRIBE_SERVER).fetchone()
                self._server = Server(edition == FABRIC_ENGINE_EDITION, collation)
        except BaseException:
            session.close()
            raise
        return session
