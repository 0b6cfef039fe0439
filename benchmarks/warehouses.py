"""Direct access to the warehouses that the snapshot benchmark loads and checks."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import duckdb

from dbt.adapters.fabricscd.connection import drivers
from dbt.adapters.fabricscd.connection.auth import Tokens
from dbt.adapters.fabricscd.connection.credentials import FabricScdCredentials

ROWS_PER_FETCH = 10_000


class Warehouse(NamedTuple):
    """No connection stays open, since dbt needs a DuckDB file to itself."""

    connect: Callable[[], Any]
    time_type: str = "datetime2(6)"
    store: str = "select * into {table} from ({query}) as generated"
    later: str = "dateadd(second, {seconds}, {time})"

    def execute(self, *statements: str) -> None:
        with closing(self.connect()) as connection:
            for statement in statements:
                connection.cursor().execute(statement)

    def rows(self, query: str) -> Iterator[tuple[object, ...]]:
        with closing(self.connect()) as connection:
            cursor = connection.cursor()
            cursor.execute(query)
            while rows := cursor.fetchmany(ROWS_PER_FETCH):
                yield from map(tuple, rows)


def warehouse_of(output: dict[str, Any]) -> Warehouse:
    """The warehouse behind a profile output of type fabricscd or duckdb."""
    if output["type"] == "duckdb":
        store, later = "create table {table} as {query}", "{time} + to_seconds({seconds})"
        return Warehouse(partial(duckdb.connect, output["path"]), "timestamp", store, later)
    if "path" in output:
        return Warehouse(partial(drivers.connect_embedded, output["path"], output["database"]))
    keys = {key: value for key, value in output.items() if key not in ("type", "threads")}
    credentials = FabricScdCredentials.from_dict({**keys, "schema": "dbo"})
    return Warehouse(partial(drivers.connect_server, credentials, Tokens(credentials)))
