"""Opens a connection through pyodbc, mssql-python or the embedded engine."""

import datetime as dt
import re
import struct
from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from dbt.adapters.exceptions import FailedToConnectError

from dbt.adapters.fabricscd.auth import Tokens, login_keywords
from dbt.adapters.fabricscd.credentials import FabricScdCredentials

MSSQL_PYTHON = "mssql-python"
SQL_SS_TIMESTAMPOFFSET = -155
INSTALL_A_DRIVER = (
    "Install Microsoft's ODBC Driver 18 for SQL Server, or run "
    f'`pip install "dbt-fabricscd[mssql]"` and set `driver: {MSSQL_PYTHON}`.'
)


def connect_embedded(path: Path, database: str) -> Any:
    advice = 'Run `pip install "dbt-fabricscd[local]"`.'
    return _load("dbt.adapters.fabricscd.embedded", advice).connect(str(path), database)


def connect_server(credentials: FabricScdCredentials, tokens: Tokens) -> Any:
    """An autocommit connection. Drivers' pools are off: closing must really end the session."""
    login = login_keywords(credentials)
    keywords = {**_server_keywords(credentials), **login}
    driver = credentials.driver or _default_driver()
    if driver == MSSQL_PYTHON:
        library = _load("mssql_python", 'Run `pip install "dbt-fabricscd[mssql]"`.')
        library.pooling(enabled=False)
    else:
        library = _load("pyodbc", INSTALL_A_DRIVER)
        library.pooling = False
        keywords = {"Driver": _installed(driver, library.drivers()), "APP": "dbt", **keywords}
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


def _default_driver() -> str:
    """The newest Microsoft ODBC driver or, on a machine with none, mssql-python."""
    try:
        installed: list[str] = import_module("pyodbc").drivers()
    except ImportError:  # pyodbc does not load without a driver manager.
        installed = []
    microsoft = [
        name for name in installed if re.fullmatch(r"ODBC Driver \d+ for SQL Server", name)
    ]
    if microsoft:
        return max(microsoft)
    if find_spec("mssql_python"):
        return MSSQL_PYTHON
    raise FailedToConnectError(f"No driver for SQL Server was found. {INSTALL_A_DRIVER}")


def _installed(driver: str, installed: list[str]) -> str:
    driver = driver.strip("{}")
    if driver.lower() in map(str.lower, installed) or Path(driver).is_file():
        return driver
    raise FailedToConnectError(
        f"The driver `{driver}` is not installed (found: {', '.join(installed) or 'none'}). "
        + INSTALL_A_DRIVER
    )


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
