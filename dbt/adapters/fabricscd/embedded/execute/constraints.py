"""Keys, which Fabric records but never enforces."""

from ..catalog import Entry, Name
from ..errors import Error, not_on_fabric
from ..session import Session
from ..syntax import statements as st
from .changes import listed_columns
from .columns import table_to_alter
from .objects import new_object, pointing_at


def _keys(table: Entry, session: Session) -> list[Entry]:
    owned = pointing_at(table, "parent", session)
    return [entry for entry in owned if entry.detail.get("type") in ("PK", "UQ")]


def add(statement: st.AddConstraint, session: Session) -> None:
    table = table_to_alter(statement.table, session)
    if table.temporary:
        raise not_on_fabric("A constraint on a temporary table")
    columns = listed_columns(table, statement.columns)
    if statement.type == "PK":
        if any(key.detail["type"] == "PK" for key in _keys(table, session)):
            raise Error(1779, f"Table '{table.name}' already has a primary key defined on it.")
        if any(column.nullable for column in columns):
            raise Error(
                8111,
                f"Cannot define PRIMARY KEY constraint on nullable column in table '{table.name}'.",
            )
    name = statement.name or f"{statement.type}__{table.name[:100]}__{next(session.store.ids):X}"
    constraint = new_object(
        "constraint",
        Name(table.database, table.schema, name),
        session,
        type=statement.type,
        parent=table.id,
        slots=[column.slot for column in columns],
    )
    if statement.references:
        target = statement.references._replace(
            database=statement.references.database or table.database
        )
        constraint = _referring(constraint, target, statement.referenced_columns, session)
    session.transaction.put(constraint)


def _referring(constraint: Entry, name: Name, columns: list[str], session: Session) -> Entry:
    table = session.find(name)
    if table is None or table.kind != "table" or table.database != constraint.database:
        raise Error(1767, f"Foreign key '{constraint.name}' references invalid table '{name}'.")
    slots = [column.slot for column in listed_columns(table, columns)]
    for key in _keys(table, session):
        wanted = set(key.detail["slots"]) == set(slots) if slots else key.detail["type"] == "PK"
        if wanted and len(key.detail["slots"]) == len(constraint.detail["slots"]):
            return constraint.having(
                referenced=table.id, referenced_slots=slots or key.detail["slots"], key=key.id
            )
    raise Error(
        1776,
        f"There are no primary or candidate keys in the referenced table '{name}' that match the "
        f"referencing column list in the foreign key '{constraint.name}'.",
    )


def drop(statement: st.DropConstraints, session: Session) -> None:
    table = table_to_alter(statement.table, session)
    for name in statement.names:
        constraint = session.find(Name(table.database, table.schema, name))
        if constraint is None or constraint.detail.get("parent") != table.id:
            if statement.if_exists:
                continue
            raise Error(3728, f"'{name}' is not a constraint.")
        for other in pointing_at(constraint, "key", session):
            raise Error(3725, f"The constraint '{name}' is referenced by '{other.name}'.")
        session.transaction.remove(constraint)
