"""Fits dbt-fabric's driver calls to a Babelfish test server. Python loads this at start-up."""

from typing import Any

import mssql_python

_connect, _execute = mssql_python.connect, mssql_python.Cursor.execute


def _with_sql_login(connection_string: str, **options: Any) -> Any:
    """dbt-fabric knows only Entra sign-ins."""
    plain = connection_string.replace("Authentication=ActiveDirectoryPassword;", "")
    return _connect(plain, **options)


def _without_clustering(cursor: Any, sql: str, *args: Any, **options: Any) -> Any:
    """Babelfish's catalog has no clustering column."""
    return _execute(cursor, sql.replace("data_clustering_ordinal", "key_ordinal"), *args, **options)


mssql_python.connect, mssql_python.Cursor.execute = _with_sql_login, _without_clustering
