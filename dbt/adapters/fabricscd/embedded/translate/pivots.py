"""PIVOT and UNPIVOT, as the plain queries that they abbreviate."""

from sqlglot import exp

from ..errors import Error
from ..syntax import nodes
from .scope import Source


def _column(name: str) -> exp.Expr:
    return nodes.ColumnName(this=name, qualifier=())


def _select(items: list[exp.Expr], tables: exp.Expr, **clauses: exp.Expr | None) -> exp.Expr:
    empty = dict.fromkeys(("distinct", "where", "group", "having"))
    query = exp.Select(expressions=items, from_=tables, **{**empty, **clauses})
    query.meta["aggregates"] = "group" in clauses
    return query


def plain_query(node: exp.Expr, sources: list[Source]) -> exp.Expr:
    """`sources` are those of the table before the operator."""
    node = node.copy()
    cell, key, names = node.args["cell"], node.args["key"], node.args["names"]
    types = {name: each.type for source in sources for name, each in source.columns.items()}
    if isinstance(cell, str):
        if len({types[name] for name in names if name in types}) > 1:
            raise Error(8167, "The types of the columns in the UNPIVOT list conflict.")
        rows = [exp.Tuple(expressions=[_column(name), exp.National(this=name)]) for name in names]
        pairs = nodes.DerivedTable(
            this=exp.Values(expressions=rows), label=" ", columns=[cell, key]
        )
        kept = [name for name in types if name not in names]
        return _select(
            [nodes.Projection(this=_column(name)) for name in (*kept, cell, key)],
            nodes.JoinedTables(this=node.this, kind="CROSS APPLY", expression=pairs),
            where=exp.Is(this=_column(cell), expression=exp.Null(), negate=True),
        )
    measured = cell.expressions[0] if isinstance(cell, nodes.Call) and cell.expressions else None
    if not isinstance(measured, nodes.ColumnName):
        raise Error(102, "Incorrect syntax: PIVOT takes an aggregate of one column.")
    kept = [name for name in types if name not in (key, measured.this)]
    items: list[exp.Expr] = [nodes.Projection(this=_column(name)) for name in kept]
    for name in names:
        branch = exp.If(this=exp.National(this=name), true=measured.copy())
        total = cell.copy()
        total.set("expressions", [exp.Case(this=_column(key), ifs=[branch])])
        items.append(nodes.Projection(this=total, label=name))
    return _select(items, node.this, group=exp.Group(expressions=list(map(_column, kept))))
