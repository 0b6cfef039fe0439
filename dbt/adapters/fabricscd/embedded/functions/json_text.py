"""Functions on JSON text."""

import re
from collections.abc import Sequence

from ..catalog import Column
from ..datatypes import INT, NVARCHAR, SqlType
from ..errors import unsupported
from ..syntax.nodes import JsonField
from ..translate.casts import as_text, cast
from ..translate.scope import Relation
from ..translate.values import Value, fail, let, quote
from .registry import check_count, constant_text, function

PATH = re.compile(r'(?:lax )?(\$(?:\.\w+|\."[^"\\]*"|\[\d+\])*)')


def _is_document(x: str) -> str:
    return rf"(json_valid({x}) AND regexp_matches({x}, '^\s*[[{{]'))"


@function("ISJSON")
def isjson(text: Value) -> Value:
    return Value(f"CAST({let(_is_document, as_text(text).sql)} AS INTEGER)", INT)


def _document(text: Value) -> str:
    """The text with its numbers as strings, since DuckDB respells them and T-SQL does not."""
    malformed = fail(13609, "JSON text is not properly formatted.")
    string_or_number = r'"((?:[^"\\]|\\.)*)"|(-?\d[\d.eE+-]*)'
    return let(
        lambda x: (
            f"if(NOT {_is_document(x)}, {malformed}, "
            rf"""regexp_replace({x}, '{string_or_number}', '"\1\2"', 'g'))"""
        ),
        as_text(text).sql,
    )


def _path(written: str) -> str:
    if not (steps := PATH.fullmatch(written)):
        raise unsupported(f"the JSON path '{written}'")
    return quote(steps[1])


def _scalar(document: str, path: str) -> str:
    return let(
        lambda x: f"if(json_type({x}) IN ('OBJECT', 'ARRAY'), NULL, json_extract_string({x}, '$'))",
        f"json_extract({document}, {_path(path)})",
    )


@function("JSON_VALUE")
def json_value(text: Value, path: Value) -> Value:
    found = _scalar(_document(text), constant_text(path, "a JSON path"))
    return Value(
        let(lambda x: f"if(length({x}) <= 4000, {x}, NULL)", found), SqlType("nvarchar", 4000)
    )


def openjson(arguments: list[Value], fields: Sequence[JsonField]) -> Relation:
    """A row for each element of an array, or one for an object."""
    check_count("OPENJSON", len(arguments), 1, 2)
    if not fields:
        raise unsupported("OPENJSON without a WITH clause")
    path = constant_text(arguments[1], "a JSON path") if arguments[1:] else "$"
    elements = let(
        lambda x: (
            f"CASE json_type({x}) WHEN 'ARRAY' THEN json_extract({x}, '$[*]') "
            f"WHEN 'OBJECT' THEN [{x}] END"
        ),
        f"json_extract({_document(arguments[0])}, {_path(path)})",
    )
    cells = (cast(Value(_scalar("element", each.path), NVARCHAR), each.type) for each in fields)
    selected = ", ".join(f"{cell.sql} AS c{slot}" for slot, cell in enumerate(cells))
    return Relation(
        f"SELECT {selected} FROM (SELECT unnest({elements}) AS element)",
        [Column(each.name, each.type, slot) for slot, each in enumerate(fields)],
    )


@function("STRING_ESCAPE")
def string_escape(text: Value, kind: Value) -> Value:
    if constant_text(kind, "an escaping rule").lower() != "json":
        raise unsupported("STRING_ESCAPE for anything but JSON")
    escaped = f"CAST(to_json({as_text(text).sql}) AS VARCHAR)[2:-2]"
    return Value(rf"replace({escaped}, '/', '\/')", NVARCHAR)
