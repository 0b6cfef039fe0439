"""INSERT, UPDATE, DELETE and TRUNCATE."""

from collections.abc import Iterator, Sequence

from sqlglot import exp

from ..catalog import Column, Entry, Name
from ..errors import Error, unsupported
from ..results import Result
from ..session import Session
from ..syntax import nodes
from ..syntax import statements as st
from ..translate.casts import assign
from ..translate.expressions import value
from ..translate.predicates import condition
from ..translate.queries import QueryTranslation, column_values
from ..translate.rows import row_count, values_relation
from ..translate.tables import not_distributable
from ..translate.values import Value, null

MAX_VALUES_ROWS = 1000


def listed_columns(table: Entry, names: Sequence[str]) -> list[Column]:
    columns = [table.column(name) for name in names]
    if len(set(names)) < len(names):
        repeated = next(name for name in names if names.count(name) > 1)
        raise Error(264, f"The column name '{repeated}' is specified more than once.")
    return columns


def inserted(
    table: Entry, names: list[str] | None, values: list[Value], session: Session
) -> dict[Column, str]:
    """SQL for each column of a new row, except those that are simply left NULL."""
    every = list(table.columns.values())
    columns = listed_columns(table, names) if names else [c for c in every if not c.identity]
    if len(columns) != len(values):
        if not names:
            raise Error(213, "Column name or number of supplied values does not match the table.")
        number, word = (109, "more") if len(columns) > len(values) else (110, "fewer")
        raise Error(number, f"There are {word} columns in the INSERT statement than values.")
    row = {c: assign(each, c, table.name) for c, each in zip(columns, values, strict=True)}
    for column in every:
        if column.identity and (column in row) != (session.identity_insert == table.id):
            raise Error(
                544 if column in row else 545,
                f"The identity column of table '{table.name}' takes an explicit value if and "
                "only if IDENTITY_INSERT is set to ON.",
            )
        if column not in row and column.identity:
            row[column] = "nextval('fabricscd_identity')"
        elif column not in row and not column.nullable:
            row[column] = assign(null(), column, table.name)
    return row


def updated(table: Entry, names: list[str], values: list[Value]) -> dict[Column, str]:
    columns = listed_columns(table, names)
    for column in columns:
        if column.identity:
            raise Error(8102, f"Cannot update identity column '{column.name}'.")
    return {c: assign(each, c, table.name) for c, each in zip(columns, values, strict=True)}


def insert(statement: st.Insert, session: Session) -> Result:
    table = session.table(statement.table)
    translation = QueryTranslation(session)
    scope = translation.with_ctes(statement.ctes)
    if not isinstance(statement.source, exp.Values | nodes.LiteralRows):
        source = translation.query(statement.source, scope, top_level=True)
    elif row_count(statement.source) > MAX_VALUES_ROWS:
        raise Error(
            10738,
            "The number of row value expressions in the INSERT statement exceeds the maximum "
            f"allowed number of {MAX_VALUES_ROWS} row values.",
        )
    else:
        source = values_relation(statement.source, scope)
    if translation.reads_distributed and not table.distributed:
        raise not_distributable()
    translation.note_access(table)
    row = inserted(table, statement.columns, column_values(source, "source"), session)
    session.transaction.will_insert(table)
    return Result(
        session.fetch_one(
            f"{translation.prefix()}INSERT INTO {table.storage} "
            f"({', '.join(f'c{column.slot}' for column in row)}) "
            f"SELECT {', '.join(row.values())} FROM ({source.sql}) source"
        )
    )


def _leaves(tables: exp.Expr) -> Iterator[exp.Expr]:
    if isinstance(tables, nodes.JoinedTables):
        yield from _leaves(tables.this)
        yield from _leaves(tables.expression)
    else:
        yield tables


def _target_among(leaves: list[exp.Expr], target: Name, session: Session) -> exp.Expr | None:
    """The table in FROM that the statement changes: by its alias, or else by its name."""
    found = [each for each in leaves if Name("", "", each.args.get("label") or "") == target]
    found = found or [
        each
        for each in leaves
        if isinstance(each, nodes.NamedTable) and session.key(each.this) == session.key(target)
    ]
    if len(found) > 1:
        found = [each for each in found if not each.args.get("label")]
        if len(found) != 1:
            raise Error(8154, f"The table '{target}' is ambiguous.")
    return found[0] if found else None


def table_to_update(node: exp.Expr, ctes: list[exp.Expr], session: Session) -> Entry:
    cte_names = [Name("", "", cte.args["label"]) for cte in ctes]
    if not isinstance(node, nodes.NamedTable) or node.this in cte_names:
        raise unsupported("changing data through a common table expression or a derived table")
    return session.transaction.will_update(session.table(node.this))


def change(statement: st.Change, session: Session) -> Result:
    leaves = list(_leaves(statement.tables)) if statement.tables else []
    target, tables = _target_among(leaves, statement.target, session), statement.tables
    if target is None or tables is None:
        target = nodes.NamedTable(this=statement.target)
        leaves.append(target)
        # The tree is shared between threads, so FROM is copied rather than given a new parent.
        joined = tables and nodes.JoinedTables(this=tables.copy(), kind="COMMA", expression=target)
        tables = joined or target
    table = table_to_update(target, statement.ctes, session)
    translation = QueryTranslation(session)
    outer = translation.with_ctes(statement.ctes)
    from_sql, sources = translation.tables(tables, outer)
    scope = outer.inner(sources)
    where = f" WHERE {condition(statement.where, scope)}" if statement.where else ""
    names = [name for name, _ in statement.assignments]
    row = updated(table, names, [value(node, scope) for _, node in statement.assignments])
    if len(sources) > 1:
        alias = next(s.alias for s, leaf in zip(sources, leaves, strict=True) if leaf is target)
        picked = [f"{alias}.rowid AS id", *(f"{sql} AS c{c.slot}" for c, sql in row.items())]
        # A row that joins several others changes once.
        changes = f"SELECT {', '.join(picked)} FROM {from_sql}{where}"
        sql = by_row_id(table, list(row), f"SELECT DISTINCT ON (id) * FROM ({changes})")
    elif row:
        settings = ", ".join(f"c{column.slot} = {sql}" for column, sql in row.items())
        sql = f"UPDATE {from_sql} SET {settings}{where}"
    else:
        sql = f"DELETE FROM {from_sql}{where}"
    return Result(session.fetch_one(translation.prefix() + sql))


def by_row_id(table: Entry, columns: list[Column], changes: str) -> str:
    """Set `columns` from a query of row ids and new values. With no columns, delete the rows."""
    match = f"({changes}) changes WHERE {table.storage}.rowid = changes.id"
    if not columns:
        return f"DELETE FROM {table.storage} USING {match}"
    settings = ", ".join(f"c{column.slot} = changes.c{column.slot}" for column in columns)
    return f"UPDATE {table.storage} SET {settings} FROM {match}"


def truncate(statement: st.Truncate, session: Session) -> None:
    table = session.find(statement.table)
    if table is None or table.kind != "table":
        raise Error(4701, f'Cannot find the table "{statement.table}".')
    session.run(f"TRUNCATE {session.transaction.will_update(table).storage}")
