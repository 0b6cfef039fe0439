"""IDENTITY columns. All draw on one sequence, since Fabric promises only distinct values."""

from ..catalog import Column, Entry, Name
from ..errors import Error, invalid_object
from ..session import Session
from ..syntax import statements as st
from ..syntax.batches import parse_name
from . import scalars


def _column(table: Entry) -> Column:
    for column in table.columns.values():
        if column.identity:
            return column
    raise Error(8106, f"Table '{table.name}' does not have the identity property.")


def allow_inserts(statement: st.SetIdentityInsert, session: Session) -> None:
    table = session.table(statement.table)
    _column(table)
    session.identity_insert = table.id if statement.on else None


def reseed(statement: st.Reseed, session: Session) -> None:
    text = scalars.text(statement.table, session)
    if not (name := Name.of(parse_name(text))):
        raise invalid_object(text)
    table = session.table(name)
    highest = f"greatest(max(c{_column(table).slot}), nextval('fabricscd_identity'))"
    session.run(f"SELECT setval('fabricscd_identity', {highest}) FROM {table.storage}")
