"""Functions on JSON text."""

import re

from ..datatypes import INT, NVARCHAR, SqlType
from ..errors import unsupported
from ..translate.casts import as_text
from ..translate.values import Value, fail, let, quote, refuse
from .registry import constant_text, function

PATH = re.compile(r'(?:lax )?(\$(?:\.\w+|\."[^"\\]*"|\[\d+\])*)')


def _is_document(x: str) -> str:
    return rf"(json_valid({x}) AND regexp_matches({x}, '^\s*[[{{]'))"


@function("ISJSON")
def isjson(text: Value) -> Value:
    return Value(f"CAST({let(_is_document, as_text(text).sql)} AS INTEGER)", INT)


@function("JSON_VALUE")
def json_value(text: Value, path: Value) -> Value:
    if not (steps := PATH.fullmatch(constant_text(path, "a JSON path"))):
        raise unsupported(f"the JSON path '{path.constant}'")
    malformed = fail(13609, "JSON text is not properly formatted.")

    def found(x: str) -> str:
        # DuckDB respells a number that is not an integer, where T-SQL keeps its text.
        place = f"{x}, {quote(steps[1])}"
        scalar = f"json_extract_string({place})"
        spelled = rf"regexp_matches({x}, '[:,[]\s*' || regexp_escape(v) || '\s*[],}}]')"
        number = f"if({spelled}, v, {refuse('JSON_VALUE of a number such as 1.50 or 1e3')})"
        return (
            f"CASE WHEN NOT {_is_document(x)} THEN {malformed} "
            f"WHEN json_type({place}) IN ('OBJECT', 'ARRAY') THEN NULL "
            f"WHEN json_type({place}) = 'DOUBLE' "
            f"THEN invoke(lambda v: {number}, {scalar}) "
            f"WHEN length({scalar}) <= 4000 THEN {scalar} END"
        )

    return Value(let(found, as_text(text).sql), SqlType("nvarchar", 4000))


@function("STRING_ESCAPE")
def string_escape(text: Value, kind: Value) -> Value:
    if constant_text(kind, "an escaping rule").lower() != "json":
        raise unsupported("STRING_ESCAPE for anything but JSON")
    escaped = f"CAST(to_json({as_text(text).sql}) AS VARCHAR)[2:-2]"
    return Value(rf"replace({escaped}, '/', '\/')", NVARCHAR)
