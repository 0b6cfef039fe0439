"""Mathematical functions."""

import random

from ..datatypes import FLOAT, INT, MONEY, SqlType
from ..errors import unsupported
from ..translate.casts import coerce
from ..translate.values import Value, finite, let
from .registry import function

OF_ONE_FLOAT = {
    **{name: name for name in ("ACOS", "ASIN", "ATAN", "COS", "COT", "EXP", "SIN", "SQRT", "TAN")},
    "LOG10": "log10",
}


def _number(value: Value) -> Value:
    """The argument in the type that most of these functions also return."""
    source = value.type
    if source.family == "decimal" or source.name == "bigint":
        return value
    return coerce(value, {"integer": INT, "null": INT, "money": MONEY}.get(source.family, FLOAT))


def _float(value: Value) -> str:
    return coerce(value, FLOAT).sql


def _typed(sql: str, result: SqlType) -> Value:
    # Adding zero turns a float's -0 into 0.
    return Value(f"CAST({sql}{' + 0' * (result == FLOAT)} AS {result.duckdb})", result)


def of_one_float(name: str, value: Value) -> Value:
    return finite(Value(f"{name}({_float(value)})", FLOAT))


for tsql_name, duckdb_name in OF_ONE_FLOAT.items():
    function(tsql_name, duckdb_name)(of_one_float)


@function("ABS", "abs")
@function("SIGN", "sign")
def same_type(name: str, value: Value) -> Value:
    value = _number(value)
    return _typed(f"{name}({value.sql})", value.type)


@function("CEILING", "ceil")
@function("FLOOR", "floor")
def to_whole(name: str, value: Value) -> Value:
    value = _number(value)
    if value.type.family == "integer":
        return value
    result = value.type._replace(scale=0) if value.type.family == "decimal" else value.type
    return _typed(f"{name}({value.sql})", result)


@function("ROUND")
def round_(value: Value, length: Value, truncate: Value | None = None) -> Value:
    value = _number(value)
    if truncate and not isinstance(truncate.constant, int):
        raise unsupported("a third argument of ROUND that is not an integer constant")
    if value.type.scale and not isinstance(length.constant, int):
        raise unsupported("ROUND of a decimal to a length that is not a constant")
    name = "trunc" if truncate and truncate.constant else "round"
    return _typed(f"{name}({value.sql}, {coerce(length, INT).sql})", value.type)


def _like_argument(sql: str, argument: SqlType) -> Value:
    result = argument._replace(size=38) if argument.family == "decimal" else argument
    sql = finite(Value(sql, FLOAT)).sql
    return _typed(f"trunc({sql})" if result.family == "integer" else sql, result)


@function("POWER")
def power(base: Value, exponent: Value) -> Value:
    return _like_argument(f"pow({_float(base)}, {_float(exponent)})", _number(base).type)


@function("DEGREES", "degrees")
@function("RADIANS", "radians")
def angle(name: str, value: Value) -> Value:
    result = _number(value).type
    result = result._replace(scale=18) if result.family == "decimal" else result
    return _like_argument(f"{name}({_float(value)})", result)


@function("SQUARE")
def square(value: Value) -> Value:
    return finite(Value(let(lambda x: f"({x} * {x})", _float(value)), FLOAT))


@function("LOG")
def log(value: Value, base: Value | None = None) -> Value:
    natural = f"ln({_float(value)})"
    return Value(f"({natural} / ln({_float(base)}))" if base else natural, FLOAT)


@function("ATN2")
def atn2(y: Value, x: Value) -> Value:
    return Value(f"atan2({_float(y)}, {_float(x)})", FLOAT)


@function("PI")
def pi() -> Value:
    return Value("pi()", FLOAT)


@function("RAND")
def rand(seed: Value | None = None) -> Value:
    """One number for all the rows of a statement, as in T-SQL."""
    if seed:
        raise unsupported("RAND with a seed")
    return Value(f"CAST('{random.random()!r}' AS DOUBLE)", FLOAT)
