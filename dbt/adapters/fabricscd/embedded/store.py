"""The warehouse file: opening and releasing it, its format, and its committed state."""

import itertools
import os
import re
import shutil
import tempfile
import threading
from collections import Counter

import duckdb

from .catalog import FIRST_ID, Catalog, Entry
from .errors import ENGINE, Error

FORMAT_VERSION = 1
MEMORY_GB = 4
LAYOUT = f"""
    BEGIN;
    CREATE TABLE fabricscd_format AS SELECT {FORMAT_VERSION} AS version;
    CREATE TABLE fabricscd_catalog (
        id INTEGER, kind VARCHAR, database_name VARCHAR, schema_name VARCHAR, name VARCHAR,
        detail VARCHAR
    );
    CREATE SEQUENCE fabricscd_identity;
    COMMIT;
"""
SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "enable_external_access": False,
    "python_enable_replacements": False,
    "integer_division": True,
    "ieee_floating_point_ops": False,
    "default_null_order": "nulls_first_on_asc_last_on_desc",
    # Its time grows with the square of the columns compared, and `let` already does its work.
    "disabled_optimizers": "common_subexpressions",
    "max_expression_depth": 3000,
}


class Store:
    """One open file, shared by all of the process's connections to it."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.duck = _open(path)
        rows = self.duck.execute("SELECT * FROM fabricscd_catalog").fetchall()
        entries = [Entry(*row) for row in rows]
        self.connections = 0
        self.is_to_be_rewritten = False
        # Held while a transaction takes its snapshot or commits, so that DuckDB's state and the
        # attributes below always agree.
        self.lock = threading.RLock()
        self.catalog: Catalog = {entry.key: entry for entry in entries}
        self.commits = 0
        self.last_update: dict[int, int] = {}  # by table id, the number of the commit
        self.last_insert: dict[int, int] = {}
        self.updaters: Counter[str] = Counter()  # open transactions, by DuckDB table
        highest = "max(greatest(id, CAST(detail ->> 'storage' AS INTEGER)))"
        ((used,),) = self.duck.execute(f"SELECT {highest} FROM fabricscd_catalog").fetchall()
        self.ids = itertools.count(max(FIRST_ID, (used or 0) + 1))


_stores: dict[str, Store] = {}
# Reentrant, because the garbage collector may close a connection at any point.
_stores_lock = threading.RLock()


def acquire(path: str) -> Store:
    if path != ":memory:":
        path = os.path.realpath(os.path.expanduser(path))
    with _stores_lock:
        store = _stores[path] = _stores.get(path) or Store(path)
        store.connections += 1
        return store


def release(store: Store) -> None:
    with _stores_lock:
        store.connections -= 1
        # A warehouse in memory has no file to give up, and lasts as long as the process.
        if not store.connections and store.path != ":memory:":
            del _stores[store.path]
            store.duck.close()
            if store.is_to_be_rewritten:
                _rewrite(store.path)


def _rewrite(path: str) -> None:
    """Replace the file with a copy of its tables. DuckDB leaves deleted rows in free blocks."""
    with tempfile.TemporaryDirectory(dir=os.path.dirname(path)) as folder:
        copy = os.path.join(folder, "copy")
        with duckdb.connect(config={**_limits(), "temp_directory": folder}) as duck:
            old, new = (name.replace("'", "''") for name in (path, copy))
            duck.execute(f"ATTACH '{old}' AS used (READ_ONLY); ATTACH '{new}' AS fresh")
            duck.execute("COPY FROM DATABASE used TO fresh; DETACH fresh")
            shutil.copymode(path, copy)
            # Elsewhere the old file stays locked until it is gone, so that no write to it is lost.
            if os.name == "nt":
                duck.close()
            os.replace(copy, path)


def _open(path: str) -> duckdb.DuckDBPyConnection:
    try:
        _require_duckdb_file(path)
        duck = duckdb.connect(path, config={**SETTINGS, **_limits()})
    except (duckdb.Error, OSError) as error:
        if any(sign in str(error) for sign in ("Could not set lock", "another process")):
            raise _refusal(
                path, "another process has it open. Close that program or let it finish"
            ) from error
        raise _refusal(path, str(error).rstrip(".")) from error
    try:
        _require_format(duck, path)
    except Error:
        duck.close()
        raise
    return duck


def _limits() -> dict[str, str]:
    """What does not fit in memory goes to temporary files, which have a limit too."""
    given = os.environ.get("FABRICSCD_MEMORY_GB") or str(MEMORY_GB)
    if not re.fullmatch(r"\d*\.?\d+", given) or not float(given):
        raise Error(
            ENGINE, f"FABRICSCD_MEMORY_GB must be a number above 0, not '{given}'.", "HY000"
        )
    return {"memory_limit": f"{given}GB", "max_temp_directory_size": f"{2 * float(given):f}GB"}


def _require_duckdb_file(path: str) -> None:
    """DuckDB would open a CSV or Parquet file as a database in memory, and lose every write."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if file.read(12)[8:] != b"DUCK":
                raise _refusal(path, "it is not a DuckDB file. Choose another path")


def _require_format(duck: duckdb.DuckDBPyConnection, path: str) -> None:
    try:
        ((version,),) = duck.execute("SELECT version FROM fabricscd_format").fetchall()
    except duckdb.CatalogException:
        if duck.execute("SHOW ALL TABLES").fetchall():
            raise _refusal(
                path, "it is a DuckDB file that dbt-fabricscd did not create. Choose another path"
            ) from None
        duck.execute(LAYOUT)
        return
    if version > FORMAT_VERSION:
        raise _refusal(
            path,
            f"it has format version {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade dbt-fabricscd",
        )


def _refusal(path: str, reason: str) -> Error:
    return Error(ENGINE, f"Cannot open the warehouse file {path}: {reason}.", "HY000")
