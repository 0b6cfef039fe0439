"""The system procedures: sp_rename, sp_describe_first_result_set and sp_executesql."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ..catalog import Column, Name
from ..datatypes import BIT, INT, KINDS, SMALLINT, SYSNAME, TINYINT, SqlType
from ..errors import Error, unsupported
from ..results import Result, Row
from ..session import Session
from ..syntax import statements as st
from ..syntax.batches import parse_batch, parse_name, parse_parameters
from ..translate.queries import result_columns
from ..translate.values import Value, null
from . import scalars
from .objects import modified, require_valid_name

DESCRIPTION = {
    **{"is_hidden": BIT, "column_ordinal": INT, "name": SYSNAME, "is_nullable": BIT},
    **{"system_type_id": INT, "system_type_name": SqlType("nvarchar", 256)},
    **{"max_length": SMALLINT, "precision": TINYINT, "scale": TINYINT},
    **{"collation_name": SYSNAME, "is_identity_column": BIT},
}


def _matched(call: st.ExecuteProcedure, names: Sequence[str]) -> dict[str, st.Argument]:
    """The arguments by the names of their parameters."""
    if len(call.arguments) > len(names):
        raise Error(8144, f"Procedure {call.procedure.name} has too many arguments specified.")
    matched = {each.name or name: each for each, name in zip(call.arguments, names, strict=False)}
    if unknown := matched.keys() - set(names):
        raise Error(8145, f"{min(unknown)} is not a parameter for procedure {call.procedure.name}.")
    return matched


def call(statement: st.ExecuteProcedure, session: Session) -> Result | None:
    name = statement.procedure
    if name.name == "sp_getapplock":
        raise Error(15871, "sp_getapplock is not supported in Fabric Warehouse.")
    if name.name not in PROCEDURES:
        raise unsupported(f"the procedure {name}")
    action, names = PROCEDURES[name.name]
    given = _matched(statement, names)
    texts = [scalars.text(given[each].value, session) if each in given else "" for each in names]
    home = session.database
    try:
        session.use(name.database or home)
        return action(session, *texts)
    finally:
        session.database = home


def _rename(session: Session, old: str, new: str, kind: str) -> None:
    parts, kind = parse_name(old), kind.upper()
    if not 0 < len(new) <= 128:
        raise Error(15004, "The new name must have 1 to 128 characters.")
    if kind not in ("", "OBJECT", "COLUMN"):
        raise unsupported(f"sp_rename of type {kind}")

    def found(path: list[str]) -> Name | None:
        name = Name.of(path)
        return name if name and session.key(name).database == session.database else None

    transaction = session.transaction
    if kind != "COLUMN" and (name := found(parts)) and (entry := session.find(name)):
        if new.startswith("#") or session.find(name._replace(name=new)):
            raise _in_use(new, "an object")
        if entry.kind == "table":
            require_valid_name(new)
        transaction.remove(entry)
        transaction.put(modified(replace(entry, name=new)))
        return
    table = session.find(name) if kind != "OBJECT" and (name := found(parts[:-1])) else None
    if table is None or table.kind != "table" or parts[-1] not in table.columns:
        raise Error(
            15248 if kind else 15225,
            f"No item by the name of '{old}' could be found in the current database "
            f"'{session.database}'.",
        )
    if new in table.columns:
        raise _in_use(new, "a column")
    columns = [c._replace(name=new) if c.name == parts[-1] else c for c in table.columns.values()]
    transaction.put(modified(transaction.will_update(table), columns=columns))


def _in_use(name: str, kind: str) -> Error:
    return Error(15335, f"The new name '{name}' is already in use as {kind} name.")


def _describe(session: Session, sql: str, declarations: str, browse: str) -> Result:
    batch, outer = parse_batch(sql), session.variables
    types = parse_parameters(declarations) | batch.variables
    if unknown := batch.inputs - types.keys():
        raise Error(137, f'Must declare the scalar variable "{min(unknown)}".')
    session.variables = {name: null(sql_type) for name, sql_type in types.items()}
    try:
        query = next(_queries(batch.statements, session), None)
        columns = result_columns(scalars.translated(query, session)) if query else []
    finally:
        session.variables = outer
    shape = [Column(name, kind, slot) for slot, (name, kind) in enumerate(DESCRIPTION.items())]
    return Result(len(columns), shape, [_description(column) for column in columns])


def _queries(statements: list[st.Statement], session: Session) -> Iterator[st.Select]:
    for each in statements:
        if isinstance(each, st.Block):
            yield from _queries(each.statements, session)
        elif isinstance(each, st.Use):
            session.use(each.database)
        elif isinstance(each, st.Select) and not scalars.assigned_variables(each):
            yield each
        elif not isinstance(each, st.Select | st.SetVariable | st.SetNoCount):
            raise unsupported("describing a batch that does more than set variables and query")


def _description(column: Column) -> Row:
    kind = column.type
    precision = 0 if kind.family in ("text", "binary") else kind.precision
    return (
        *(False, column.slot + 1, column.name or None, column.nullable),
        *(KINDS[kind.name].system_id, str(kind), kind.max_length, precision, kind.scale),
        *(kind.collation_name, column.identity),
    )


def executesql_arguments(
    call: st.ExecuteProcedure, session: Session
) -> tuple[str, dict[str, Value], dict[str, str]]:
    """The batch, its parameters, and the caller's variable for each OUTPUT parameter."""
    texts = [scalars.scalar(each.value, session) for each in call.arguments[:2]]
    if not texts or not all(each.type.national for each in texts):
        raise Error(214, "Procedure expects parameter '@statement' of type 'ntext/nchar/nvarchar'.")
    sql, declarations = [*(str(each.constant or "") for each in texts), ""][:2]
    types = parse_parameters(declarations)
    given = _matched(replace(call, arguments=call.arguments[2:]), list(types))
    if missing := types.keys() - given.keys():
        raise Error(8178, f"The parameterized query expects the parameter '{min(missing)}'.")
    inputs = {
        name: scalars.settled(scalars.scalar(each.value, session), types[name], session)
        for name, each in given.items()
    }
    return sql, inputs, {name: each.value.name for name, each in given.items() if each.output}


PROCEDURES: dict[str, tuple[Callable[..., Result | None], tuple[str, ...]]] = {
    "sp_describe_first_result_set": (_describe, ("@tsql", "@params", "@browse_information_mode")),
    "sp_rename": (_rename, ("@objname", "@newname", "@objtype")),
}
