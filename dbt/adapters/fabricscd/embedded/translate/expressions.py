"""Expressions and conditions. A node type that is not in one of the two tables is refused."""

from collections.abc import Callable
from typing import Any

from sqlglot import exp

from .. import functions
from ..catalog import Column, Entry
from ..datatypes import CODE_PAGE_COLLATION, INT, NULL, collated, common
from ..errors import Error, unsupported
from ..functions import aggregates, system
from ..functions.time_zones import at_time_zone
from ..syntax import nodes
from ..syntax.batches import parse_batch
from ..syntax.expressions import AGGREGATES
from ..syntax.statements import CreateFunction
from . import arithmetic, values
from .casts import as_text, cast, coerce
from .comparison import comparable, compare, key, like, sort_key
from .scope import Scope, Translation
from .values import Value

OPERATORS: dict[type, str] = {
    **{exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%"},
    **{exp.BitwiseAnd: "&", exp.BitwiseOr: "|", exp.BitwiseXor: "^"},
}
COMPARISONS: dict[type, str] = {
    **{exp.EQ: "=", exp.NEQ: "<>", exp.LT: "<", exp.LTE: "<=", exp.GT: ">", exp.GTE: ">="},
    **{exp.NullSafeEQ: "IS NOT DISTINCT FROM", exp.NullSafeNEQ: "IS DISTINCT FROM"},
}


def value(node: exp.Expr, scope: Scope) -> Value:
    kind = type(node)
    if scope.grouping and kind in scope.grouping.shapes and (grouped := _group_key(node, scope)):
        return grouped
    if kind in VALUES:
        return VALUES[kind](node, scope)
    if kind in CONDITIONS:
        raise Error(
            102,
            "Incorrect syntax: a condition is not a value in T-SQL. "
            "Write CASE WHEN ... THEN 1 ELSE 0 END.",
        )
    if kind is nodes.AllColumns:
        raise Error(102, "Incorrect syntax near '*'.")
    raise unsupported(f"the {'||' if kind is exp.DPipe else node.key.upper()} operator")


def condition(node: exp.Expr, scope: Scope) -> str:
    if type(node) not in CONDITIONS:
        raise Error(
            4145,
            "An expression of non-boolean type specified in a context where a condition is "
            "expected.",
        )
    return CONDITIONS[type(node)](node, scope)


def ordering(item: exp.Expr, sorted_value: Value) -> str:
    # DuckDB reads a bare constant as a position or refuses it.
    known = sorted_value.constant is not None
    return "CAST(0 AS BIGINT)" if known else sort_key(sorted_value) + " DESC" * item.args["desc"]


def _group_key(node: exp.Expr, scope: Scope) -> Value | None:
    assert scope.grouping
    try:
        found = scope.grouping.keys.get(value(node, scope.ungrouped()).sql)
    except Error:
        return None  # It holds an aggregate, or a mistake that translating its parts will report.
    return found and scope.grouping.output(found)


def _literal(node: exp.Expr, scope: Scope) -> Value:
    return (values.text_literal if node.args["is_string"] else values.number_literal)(node.this)


def _binary_literal(node: exp.Expr, scope: Scope) -> Value:
    return values.binary_literal(bytes.fromhex("0" * (len(node.this) % 2) + node.this))


def _variable(node: exp.Expr, scope: Scope) -> Value:
    return scope.translation.variables[node.this]


def _operation(node: exp.Expr, scope: Scope) -> Value:
    """A chain such as a + b + c, walked in a loop because generated SQL makes long ones."""
    steps = [node]
    while type(steps[-1].this) in OPERATORS and not scope.grouping:
        steps.append(steps[-1].this)
    pieces = [value(steps[-1].this, scope)]
    for step in reversed(steps):
        operator, right = OPERATORS[type(step)], value(step.expression, scope)
        if operator == "+" and pieces[0].type.family == right.type.family == "text":
            pieces.append(right)
        else:
            pieces = [arithmetic.operate(operator, _joined(pieces), right)]
    return _joined(pieces)


def _joined(pieces: list[Value]) -> Value:
    if len(pieces) == 1:
        return pieces[0]
    # What comes before the first max value is limited to 8,000 bytes, as if added up in turn.
    first_max = next((i for i, each in enumerate(pieces) if each.type.size < 0), 0)
    if first_max > 1:
        pieces = [arithmetic.concatenate(pieces[:first_max]), *pieces[first_max:]]
    return arithmetic.concatenate(pieces)


def _conversion(node: exp.Expr, scope: Scope) -> Value:
    given = node.args.get("style")
    style = value(given, scope).constant if given else None
    if isinstance(style, str) or (given and style is None):
        raise unsupported("a CONVERT style that is not an integer constant")
    return cast(value(node.this, scope), node.args["to"], style, bool(node.args.get("safe")))


def _collate(node: exp.Expr, scope: Scope) -> Value:
    text = value(node.this, scope)
    text = as_text(text) if text.type == NULL else text
    result = collated(text.type, node.args["expression"])
    if result.collation != CODE_PAGE_COLLATION or result.national:
        return text._replace(type=result)
    failure = values.refuse(f"varchar text beyond Latin-1 in the collation {CODE_PAGE_COLLATION}")
    sql = values.let(
        lambda x: rf"if(regexp_matches({x}, '[^\x00-\xff]'), {failure}, {x})", text.sql
    )
    return Value(sql, result, text.nullable)


def _case(node: exp.Expr, scope: Scope) -> Value:
    branches = node.args["ifs"]
    if node.this:
        subject = value(node.this, scope)
        tests = [compare("=", subject, value(each.this, scope)) for each in branches]
    else:
        tests = [condition(each.this, scope) for each in branches]
    results = [each.args["true"] for each in branches] + [node.args.get("default") or exp.Null()]
    return _choice(tests, [value(each, scope) for each in results])


def _choice(tests: list[str], results: list[Value]) -> Value:
    result = common(each.type for each in results)
    if result == NULL:
        raise Error(
            8133,
            "At least one of the result expressions in a CASE specification must be an expression "
            "other than the NULL constant.",
        )
    *chosen, default = (coerce(each, result).sql for each in results)
    whens = " ".join(f"WHEN {test} THEN {sql}" for test, sql in zip(tests, chosen, strict=True))
    return Value(f"CASE {whens} ELSE {default} END", result, any(r.nullable for r in results))


def _call(node: exp.Expr, scope: Scope) -> Value:
    name, arguments = node.this, node.expressions
    if name in AGGREGATES:
        return _aggregate(node, scope)
    if name in aggregates.WINDOW_ONLY:
        raise Error(10753, f"The function '{name}' must have an OVER clause.")
    if name == "IIF":
        functions.check_count(name, len(arguments), 3, 3)
        return _choice([condition(arguments[0], scope)], [value(a, scope) for a in arguments[1:]])
    if name in system.FUNCTIONS:
        return system.call(name, scope.translation, [value(each, scope) for each in arguments])
    return functions.find(name)([value(each, scope) for each in arguments])


def _user_call(node: exp.Expr, scope: Scope) -> Value:
    translation = scope.translation
    name = node.this._replace(database=node.this.database or translation.database)
    function = translation.environment.find(name)
    if function is None or function.kind != "function":
        raise Error(4121, f'Cannot find the user-defined function "{node.this}".')
    (definition,) = parse_batch(function.detail["definition"]).statements
    assert isinstance(definition, CreateFunction)
    count = len(definition.parameters)
    functions.check_count(name.name, len(node.expressions), count, count)
    given = [
        (parameter.default or exp.Null()) if isinstance(each, exp.Var) else each
        for each, parameter in zip(node.expressions, definition.parameters, strict=True)
    ]
    return inlined(definition, function, [value(each, scope) for each in given], translation)


def inlined(
    definition: CreateFunction, function: Entry, arguments: list[Value], translation: Translation
) -> Value:
    pairs = zip(definition.parameters, arguments, strict=True)
    variables = {parameter.name: coerce(each, parameter.type) for parameter, each in pairs}
    with translation.inside(function, variables):
        return coerce(value(definition.body, Scope(translation)), definition.returns)


def _arguments(call: exp.Expr, scope: Scope) -> list[Value]:
    return [
        values.integer(1) if isinstance(each, nodes.AllColumns) else value(each, scope)
        for each in call.expressions
    ]


def _sorted(
    order: exp.Expr | None, scope: Scope, translate: Callable[[exp.Expr, Scope], Value] = value
) -> list[str]:
    items = order.expressions if order else []
    if any(isinstance(item.this, exp.Literal) for item in items):
        raise Error(5309, "Windowed functions do not support constants as ORDER BY expressions.")
    return [ordering(item, translate(item.this, scope)) for item in items]


def _window_key(node: exp.Expr, scope: Scope) -> Value:
    found = value(node, scope)
    return found._replace(sql=values.stable(found.sql))


def _aggregate(call: exp.Expr, scope: Scope, order: exp.Expr | None = None) -> Value:
    owners = [scope.owner(c.args["qualifier"], c.this) for c in call.find_all(nodes.ColumnName)]
    if owners and all(each and each is not scope for each in owners) and not call.find(exp.Select):
        raise unsupported(f"{call.this} in a subquery over only the outer query's columns")
    if not scope.grouping:
        raise Error(
            147,
            f"The aggregate {call.this} may appear only in a select list, HAVING or ORDER BY, "
            "and not inside another aggregate.",
        )
    rows = scope.ungrouped()
    use = aggregates.Use(call.args["distinct"], _sorted(order, rows))
    return scope.grouping.output(aggregates.aggregate(call.this, _arguments(call, rows), use))


def _within_group(node: exp.Expr, scope: Scope) -> Value:
    if node.this.this != "STRING_AGG":
        raise Error(
            10753, f"The function '{node.this.this}' cannot have WITHIN GROUP without OVER."
        )
    return _aggregate(node.this, scope, node.expression)


def _window(node: exp.Expr, scope: Scope) -> Value:
    if not scope.allows_windows:
        raise Error(4108, "Windowed functions can only appear in the SELECT or ORDER BY clauses.")
    if node.args.get("alias"):
        raise unsupported("named windows")
    rows = Scope(scope.translation, scope.ctes, scope.sources, scope.outer, scope.grouping)
    call, within, nulls = node.this, None, ""
    if isinstance(call, exp.IgnoreNulls | exp.RespectNulls):
        call, nulls = call.this, " IGNORE NULLS" * isinstance(call, exp.IgnoreNulls)
    if isinstance(call, exp.WithinGroup):
        call, within = call.this, call.expression.expressions[0]
    arguments = _arguments(call, rows) + ([value(within.this, rows)] if within else [])
    partition = [key(_window_key(each, rows)) for each in node.args.get("partition_by") or []]
    order = _sorted(node.args.get("order"), rows, _window_key)
    frame = _frame(node.args["spec"]) if node.args.get("spec") else ""
    if not order and (frame or (call.this in aggregates.WINDOW_ONLY and not within)):
        raise Error(4112, f"The function '{call.this}' must have an OVER clause with ORDER BY.")
    if call.args["distinct"]:
        raise Error(10759, "Use of DISTINCT is not allowed with the OVER clause.")
    clauses = (("PARTITION BY", partition), ("ORDER BY", order))
    over = " ".join(f"{word} {', '.join(items)}" for word, items in clauses if items)
    descending = bool(within and within.args["desc"])
    use = aggregates.Use(False, [], f" OVER ({over}{frame})", nulls, descending)
    return aggregates.windowed(call.this, arguments, use)


def _frame(spec: exp.Expr) -> str:
    kind = spec.args["kind"].upper()
    bounds = []
    for end in ("start", "end"):
        bound = spec.args.get(end) or "CURRENT ROW"
        if not isinstance(bound, str):
            if kind != "ROWS" or not bound.is_int:
                raise Error(4194, "A frame needs UNBOUNDED, CURRENT ROW, or ROWS and an integer.")
            bound = bound.this
        bounds.append(f"{bound} {spec.args.get(f'{end}_side') or ''}")
    if kind == "GROUPS" or spec.args.get("exclude"):
        raise Error(102, "Incorrect syntax in the window frame.")
    return f" {kind} BETWEEN {bounds[0]} AND {bounds[1]}"


def _single_column(query: exp.Expr, scope: Scope) -> tuple[str, Column]:
    relation = scope.translation.query(query, scope)
    if len(relation.columns) != 1:
        raise Error(
            116,
            "Only one expression can be specified in the select list when the subquery is not "
            "introduced with EXISTS.",
        )
    return relation.sql, relation.columns[0]


def _subquery(node: exp.Expr, scope: Scope) -> Value:
    sql, column = _single_column(node.this, scope)
    return Value(f"({sql})", INT if column.type == NULL else column.type)


def _connective(node: exp.Expr, scope: Scope) -> str:
    kind, parts = type(node), []
    while type(node) is kind:
        parts.append(node.expression)
        node = node.this
    return values.balanced(kind.key.upper(), [condition(p, scope) for p in [node, *parts[::-1]]])


def _comparison(node: exp.Expr, scope: Scope) -> str:
    operator, left, right = COMPARISONS[type(node)], value(node.this, scope), node.expression
    if isinstance(right, exp.All | exp.Any):
        return _quantified(left, operator, right.key.upper(), right.this, scope)
    return compare(operator, left, value(right, scope))


def _quantified(left: Value, operator: str, quantifier: str, query: exp.Expr, scope: Scope) -> str:
    sql, column = _single_column(query, scope)
    alias = scope.translation.alias()
    form = key if operator in ("=", "<>") else sort_key
    first, each = map(form, comparable((left, Value(f"{alias}.c0", column.type))))
    return f"({first} {operator} {quantifier} (SELECT {each} FROM ({sql}) {alias}))"


def _in(node: exp.Expr, scope: Scope) -> str:
    subject = value(node.this, scope)
    if query := node.args.get("query"):
        return _quantified(subject, "=", "ANY", query, scope)
    first, *others = map(key, comparable([subject, *(value(e, scope) for e in node.expressions)]))
    return f"({first} IN ({', '.join(others)}))"


def _between(node: exp.Expr, scope: Scope) -> str:
    subject, low, high = (value(node.args[part], scope) for part in ("this", "low", "high"))
    return f"({compare('>=', subject, low)} AND {compare('<=', subject, high)})"


def _is(node: exp.Expr, scope: Scope) -> str:
    if not isinstance(node.expression, exp.Null):
        raise Error(102, "Incorrect syntax: only NULL, NOT NULL or DISTINCT FROM can follow IS.")
    return f"({value(node.this, scope).sql} IS {'NOT ' * bool(node.args.get('negate'))}NULL)"


def _like(node: exp.Expr, scope: Scope) -> str:
    escape = None
    if isinstance(node, exp.Escape):
        node, escape = node.this, value(node.expression, scope)
    sql = like(value(node.this, scope), value(node.expression, scope), escape)
    return f"(NOT {sql})" if node.args.get("negate") else sql


def _exists(node: exp.Expr, scope: Scope) -> str:
    return f"(EXISTS ({scope.translation.query(node.this, scope).sql}))"


VALUES: dict[type, Callable[[Any, Scope], Value]] = {
    **dict.fromkeys(OPERATORS, _operation),
    nodes.Call: _call,
    nodes.ColumnName: lambda node, scope: scope.column(node.args["qualifier"], node.this),
    nodes.Conversion: _conversion,
    nodes.UserCall: _user_call,
    nodes.Variable: _variable,
    exp.AtTimeZone: lambda n, scope: at_time_zone(
        value(n.this, scope), value(n.args["zone"], scope)
    ),
    exp.BitwiseNot: lambda node, scope: arithmetic.invert(value(node.this, scope)),
    exp.Case: _case,
    exp.Collate: _collate,
    exp.HexString: _binary_literal,
    exp.Literal: _literal,
    exp.National: lambda node, scope: values.text_literal(node.this, national=True),
    exp.Neg: lambda node, scope: arithmetic.negate(value(node.this, scope)),
    exp.Null: lambda node, scope: values.null(),
    exp.Paren: lambda node, scope: value(node.this, scope),
    exp.Subquery: _subquery,
    exp.Window: _window,
    exp.WithinGroup: _within_group,
}
CONDITIONS: dict[type, Callable[[Any, Scope], str]] = {
    **dict.fromkeys(COMPARISONS, _comparison),
    exp.And: _connective,
    exp.Between: _between,
    exp.Escape: _like,
    exp.Exists: _exists,
    exp.In: _in,
    exp.Is: _is,
    exp.Like: _like,
    exp.Not: lambda node, scope: f"(NOT {condition(node.this, scope)})",
    exp.Or: _connective,
    exp.Paren: lambda node, scope: condition(node.this, scope),
}
