"""SELECT, and the values that pass through Python: variables, conditions and arguments."""

from typing import Any

from sqlglot import exp

from ..datatypes import NULL, NVARCHAR, SqlType
from ..errors import Error, unsupported
from ..results import Result, result_set
from ..session import Session
from ..syntax import nodes
from ..syntax import statements as st
from ..translate import expressions
from ..translate.casts import coerce
from ..translate.predicates import condition
from ..translate.queries import QueryTranslation, column_values, result_columns
from ..translate.scope import Relation, Scope
from ..translate.values import Value, integer, null, quote


def translated(statement: st.Select, session: Session) -> Relation:
    translation = QueryTranslation(session)
    relation = translation.query(statement.query, translation.with_ctes(statement.ctes), True)
    return Relation(translation.prefix() + relation.sql, relation.columns)


def assigned_variables(statement: st.Select) -> list[str]:
    items = statement.query.expressions
    names = [name for item in items if (name := item.args.get("variable"))]
    if names and len(names) < len(items):
        raise Error(
            141,
            "A SELECT statement that assigns a value to a variable must not be combined with "
            "data-retrieval operations.",
        )
    return names


def select(statement: st.Select, session: Session) -> Result:
    relation = translated(statement, session)
    if names := assigned_variables(statement):
        return _assign_from(relation, names, statement.query.expressions, session)
    return result_set(result_columns(relation), session.run(relation.sql))


def _assign_from(
    relation: Relation, names: list[str], items: list[exp.Expr], session: Session
) -> Result:
    """The last row wins, and no row changes nothing."""
    if unknown := set(names) - session.variables.keys():
        raise Error(137, f'Must declare the scalar variable "{min(unknown)}".')
    types = [session.variables[name].type for name in names]
    forms = map(_text_form, map(coerce, column_values(relation, "assigned"), types))
    rows = session.run(f"SELECT {', '.join(forms)} FROM ({relation.sql}) assigned")
    for position, item in enumerate(items):
        changed = names if len(rows) > 1 else names[:position]
        if any(used.this in changed for used in item.find_all(nodes.Variable)):
            raise unsupported("a SELECT that reads a variable after assigning it")
    if rows:
        session.variables.update(zip(names, map(_from_text, rows[-1], types), strict=True))
    return Result(len(rows))


def _text_form(value: Value) -> str:
    """SQL for text from which DuckDB reads back the very same value."""
    return f"CAST({value.sql} AS VARCHAR)"


def _from_text(form: str | None, sql_type: SqlType) -> Value:
    if form is None:
        return null(sql_type)
    if sql_type.family == "text":
        return Value(quote(form), sql_type, True, form)
    if sql_type.family == "integer":
        return integer(int(form), sql_type)._replace(nullable=True)
    return Value(f"CAST({quote(form)} AS {sql_type.duckdb})", sql_type)


def scalar(node: exp.Expr, session: Session) -> Value:
    """An expression outside any query, as SQL that stands alone."""
    translation = QueryTranslation(session)
    value = expressions.value(node, Scope(translation))
    if not translation.ctes:
        return value
    return Value(f"({translation.prefix()}SELECT {value.sql})", value.type)


def settled(value: Value, sql_type: SqlType, session: Session) -> Value:
    """The value, converted and worked out once."""
    value = coerce(value, sql_type)
    if value.constant is not None:
        return _from_text(str(value.constant), sql_type)
    return _from_text(session.fetch_one(f"SELECT {_text_form(value)}"), sql_type)


def store(name: str, value: Value, session: Session) -> None:
    session.variables[name] = settled(value, session.variables[name].type, session)


def set_variable(statement: st.SetVariable, session: Session) -> Result:
    store(statement.name, scalar(statement.value, session), session)
    return Result(1)


def evaluate(node: exp.Expr, session: Session) -> Any:
    value = scalar(node, session)
    if value.constant is not None or value.type == NULL:
        return value.constant
    return session.fetch_one(f"SELECT {value.sql}")


def text(node: exp.Expr, session: Session) -> str:
    """The value as text, which is empty for NULL."""
    return str(settled(scalar(node, session), NVARCHAR, session).constant or "")


def holds(node: exp.Expr, session: Session) -> bool:
    translation = QueryTranslation(session)
    sql = condition(node, Scope(translation))
    return bool(session.fetch_one(f"{translation.prefix()}SELECT {sql}"))
