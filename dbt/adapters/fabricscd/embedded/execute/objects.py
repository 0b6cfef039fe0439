"""What the objects in a schema share: their names, their dates and what hangs on them."""

import datetime as dt
from collections.abc import Sequence
from typing import Any

from ..catalog import DBO, Column, Entry, Name, database_key, schema_key
from ..errors import Error, invalid_object, name_taken, not_on_fabric
from ..session import Session

MAX_COLUMNS = 1024
MAX_TEMPORARY_NAME = 116


def new_object(kind: str, name: Name, session: Session, **detail: Any) -> Entry:
    """An entry for a name that is free. The caller puts it in the catalog."""
    key = session.key(name)
    schema_id = DBO
    if name.name.startswith("##"):
        raise not_on_fabric("A global temporary table")
    if name.temporary and len(name.name) > MAX_TEMPORARY_NAME:
        raise Error(193, f"The name '{name}' is over {MAX_TEMPORARY_NAME} characters long.")
    if not name.temporary:
        if database_key(key.database) not in session.catalog:
            raise Error(2702, f"Database '{key.database}' does not exist.")
        schema = session.catalog.get(schema_key(key.database, key.schema))
        if schema is None or (schema.built_in and schema.id != DBO):
            raise Error(
                2760,
                f'The specified schema name "{key.schema}" either does not exist or you do not '
                "have permission to use it.",
            )
        schema_id = schema.id
    if kind == "table":
        require_valid_name(name.name)
    if session.find(name):
        raise name_taken(name.name)
    entry = Entry(next(session.store.ids), kind, key.database, key.schema, key.name)
    created = _now()
    return entry.having(schema_id=schema_id, created=created, modified=created, **detail)


def object_to_define(kind: str, name: Name, mode: str, session: Session) -> Entry:
    """The view or function that a CREATE, ALTER or CREATE OR ALTER is about."""
    if name.temporary:
        raise Error(4103, f'"{name}": A {kind} cannot be temporary.')
    existing = session.find(name) if mode != "CREATE" else None
    if existing is None and mode == "ALTER":
        raise invalid_object(name)
    if existing and existing.kind != kind:
        raise Error(2010, f"Cannot perform alter on '{name}': it is an incompatible object type.")
    return existing or new_object(kind, name, session)


def modified(entry: Entry, **detail: Any) -> Entry:
    return entry.having(modified=_now(), **detail)


def _now() -> str:
    return dt.datetime.now(dt.timezone.utc).strftime("%Y-%m-%d %H:%M:%S.%f")[:-4]


def require_valid_name(name: str) -> None:
    """Schemas and tables are folders in Fabric's storage."""
    if "/" in name or "\\" in name or name.endswith("."):
        raise Error(24576, f"The name '{name}' may not contain / or \\, nor end with a dot.")


def require_valid_columns(columns: Sequence[Column], owner: str) -> None:
    if len(columns) > MAX_COLUMNS:
        raise Error(
            1702,
            f"Column '{columns[MAX_COLUMNS].name}' in '{owner}' exceeds the maximum of "
            f"{MAX_COLUMNS} columns.",
        )
    seen = set()
    for column in columns:
        if not column.name:
            raise Error(1038, f"A column name of '{owner}' is missing or empty. Add an alias.")
        if column.name in seen:
            raise Error(
                2705,
                f"Column names in each table must be unique. Column name '{column.name}' in "
                f"table '{owner}' is specified more than once.",
            )
        seen.add(column.name)


def pointing_at(target: Entry, link: str, session: Session) -> list[Entry]:
    """The constraints and permissions whose `link` (parent, referenced or grantee) is `target`."""
    return [
        entry
        for entry in session.catalog.values()
        if entry.kind in ("constraint", "permission")
        and entry.database == target.database
        and entry.detail.get(link) == target.id
    ]
