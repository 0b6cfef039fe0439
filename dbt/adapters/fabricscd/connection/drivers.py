"""Opens a connection through pyodbc, mssql-python or the embedded engine."""

import datetime as dt
import re
import struct
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dbt.adapters.events.logging import AdapterLogger
from dbt.adapters.exceptions import FailedToConnectError

from dbt.adapters.fabricscd.connection.auth import Tokens, login_keywords
from dbt.adapters.fabricscd.connection.credentials import FabricScdCredentials

logger = AdapterLogger("fabricscd")

MSSQL_PYTHON = "mssql-python"
SQL_SS_TIMESTAMPOFFSET = -155
_MICROSOFTS = re.compile(r"ODBC Driver \d+ for SQL Server")
INSTALL_A_DRIVER = (
    "Install Microsoft's ODBC Driver 18 for SQL Server, or run "
    '`pip install "dbt-fabricscd[mssql]"`.'
)


def connect_embedded(path: Path, database: str) -> Any:
    advice = 'Run `pip install "dbt-fabricscd[local]"`.'
    return _load("dbt.adapters.fabricscd.embedded", advice).connect(str(path), database)


def connect_server(credentials: FabricScdCredentials, tokens: Tokens) -> Any:
    """An autocommit connection. Drivers' pools are off: closing must really end the session."""
    login = login_keywords(credentials)
    keywords = {**_server_keywords(credentials), **login}
    driver = _choose_driver(credentials.driver)
    if driver == MSSQL_PYTHON:
        library = _load("mssql_python", 'Run `pip install "dbt-fabricscd[mssql]"`.')
        library.pooling(enabled=False)
    else:
        library = _pyodbc()
        keywords = {"Driver": driver, "APP": "dbt", **keywords}
    handle = library.connect(
        connection_string(keywords),
        autocommit=True,
        timeout=credentials.login_timeout,
        attrs_before={} if login else tokens.connection_attributes(),
    )
    handle.timeout = credentials.query_timeout
    if driver != MSSQL_PYTHON:
        handle.add_output_converter(SQL_SS_TIMESTAMPOFFSET, _datetimeoffset)
    return handle


def connection_string(keywords: Mapping[str, str | None]) -> str:
    pairs = []
    for keyword, value in keywords.items():
        if value is None:
            continue
        if "\0" in value:
            raise FailedToConnectError(f"The value for {keyword} holds a NUL character.")
        pairs.append(keyword + "={" + value.replace("}", "}}") + "}")
    return ";".join(pairs)


def _server_keywords(credentials: FabricScdCredentials) -> dict[str, str | None]:
    port = f",{credentials.port}" if credentials.port else ""
    return {
        "Server": f"{credentials.host}{port}",
        "Database": credentials.database,
        "Encrypt": "yes" if credentials.encrypt else "no",
        "TrustServerCertificate": "yes" if credentials.trust_cert else "no",
    }


def _pyodbc() -> Any:
    library: Any = import_module("pyodbc")
    library.pooling = False  # Read only once, by the first call that reaches ODBC.
    return library


def _choose_driver(named: str | None) -> str:
    """The named ODBC driver, or the newest of Microsoft's. Where it is missing, mssql-python.

    dbt-fabric ignores `driver` since 1.11, so many profiles name one that is no longer there.
    """
    if named == MSSQL_PYTHON:
        return named
    try:
        installed: list[str] = _pyodbc().drivers()
        loads = True
    except ImportError:  # pyodbc does not load without a driver manager.
        installed, loads = [], False
    if named:
        driver = named.strip("{}")
        if driver.lower() in map(str.lower, installed) or (loads and Path(driver).is_file()):
            return driver
        missing = (
            f"The driver `{driver}` is not installed (found: {', '.join(installed) or 'none'})."
        )
    elif microsoft := [name for name in installed if _MICROSOFTS.fullmatch(name)]:
        return max(microsoft)
    else:
        missing = "No driver for SQL Server was found."
    if not find_spec("mssql_python"):
        raise FailedToConnectError(f"{missing} {INSTALL_A_DRIVER}")
    logger.debug(f"{missing} Connecting with {MSSQL_PYTHON}.")
    return MSSQL_PYTHON


def _load(module: str, advice: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise FailedToConnectError(f"This profile needs a library: {error}. {advice}") from error


def _datetimeoffset(raw: bytes | None) -> dt.datetime | None:
    """Decode SQL_SS_TIMESTAMPOFFSET_STRUCT, which pyodbc has no type for."""
    if raw is None:
        return None
    year, month, day, hour, minute, second, nanoseconds, *offset = struct.unpack("<6hI2h", raw)
    zone = dt.timezone(dt.timedelta(hours=offset[0], minutes=offset[1]))
    return dt.datetime(year, month, day, hour, minute, second, nanoseconds // 1000, zone)
