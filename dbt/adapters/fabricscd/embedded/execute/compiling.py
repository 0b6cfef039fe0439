"""What a server refuses when it compiles a batch, before any of it runs.

Statements here are bound one at a time, as they run. A server binds each one whose tables exist
at the start, so such a statement cannot use a column that the batch itself brings about.
"""

from collections.abc import Iterator
from dataclasses import fields, is_dataclass

from sqlglot import exp

from ..catalog import Name
from ..errors import Error, name_taken
from ..session import Session
from ..syntax import nodes
from ..syntax import statements as st

MAY_BRING_COLUMNS = (st.AddColumns, st.Drop, st.ExecuteProcedure, st.ExecuteText)


def _parts(item: object) -> Iterator[object]:
    """Every statement and expression in `item`, in order."""
    yield item
    if isinstance(item, list | tuple):
        for each in item:
            yield from _parts(each)
    elif is_dataclass(item):
        for field in fields(item):
            yield from _parts(getattr(item, field.name))


def check(batch: st.Batch, session: Session) -> None:
    statements = [each for each in _parts(batch.statements) if isinstance(each, st.Statement)]
    created = [s.table.name for s in statements if isinstance(s, st.CreateTable | st.CreateTableAs)]
    for name in created:
        if name.startswith("#") and created.count(name) > 1:
            raise name_taken(name)
    database, may_differ = session.database, False
    for each in statements:
        may_differ |= isinstance(each, MAY_BRING_COLUMNS)
        if isinstance(each, st.Use):
            database = each.database
        elif may_differ and isinstance(each, st.DataStatement):
            _check_columns(each, database, session)


def _check_columns(statement: st.DataStatement, database: str, session: Session) -> None:
    trees = [each for each in _parts(statement) if isinstance(each, exp.Expr)]
    every = [node for tree in trees for node in tree.walk()]
    labels = {node.args.get("label") for node in every}
    named = [node for node in every if isinstance(node, nodes.NamedTable)]
    target, written = _written(statement)
    if target and not target.schema:
        target = next(
            (node.this for node in named if node.args.get("label") == target.name), target
        )
    names = {node.this for node in named} | ({target} if target else set())
    ctes = {Name("", "", cte.args["label"]) for cte in statement.ctes}
    columns = {}
    for name in names - ctes:
        table = session.peek(name._replace(database=name.database or database))
        if table is None or "columns" not in table.detail:
            return  # The server binds this statement when it reaches it.
        columns[name] = table.columns.keys()
    derived = (node.this for node in every if isinstance(node, nodes.DerivedTable))
    if any(isinstance(each, nodes.Pivot | nodes.Call) for each in derived):
        return  # These make column names of their own.
    listed = [name for node in every for name in node.args.get("columns") or ()]
    known = labels.union(listed, *columns.values())
    unknown = {node.this for node in every if isinstance(node, nodes.ColumnName)} - known
    unknown |= set(written) - columns[target] if target and target in columns else set()
    if unknown:
        raise Error(
            207,
            f"Invalid column name '{min(unknown)}'. A column that a batch adds can be used only "
            "in a later batch, or in EXEC.",
        )


def _written(statement: st.DataStatement) -> tuple[Name | None, list[str]]:
    """The table that the statement changes, and the columns that it sets by name."""
    if isinstance(statement, st.Insert):
        return statement.table, statement.columns or []
    if isinstance(statement, st.Change):
        return statement.target, [name for name, _ in statement.assignments]
    if isinstance(statement, st.Merge):
        return statement.target.this, [c for each in statement.clauses for c in each.columns or ()]
    return None, []
