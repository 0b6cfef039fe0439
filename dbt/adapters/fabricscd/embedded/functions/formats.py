"""FORMAT, for the common .NET patterns in the en-US culture."""

import re

from ..datatypes import SqlType
from ..errors import unsupported
from ..translate import temporal
from ..translate.casts import cast
from ..translate.conversions import grouped_digits
from ..translate.values import Value, let, quote
from .registry import constant_text, function, invalid_argument

DATE_PIECES = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%-m"},
    **{"dddd": "%A", "ddd": "%a", "dd": "%d", "d": "%-d", "HH": "%H", "H": "%-H"},
    **{"hh": "%I", "h": "%-I", "mm": "%M", "m": "%-M", "ss": "%S", "s": "%-S"},
    **{"fff": "%g", "ffffff": "%f", "tt": "%p"},
}
DATE_PIECE = re.compile(r"'([^']*)'|\\(.)|([yMdHhmsfFtzgK%\"'\\])\3*|(.)", re.DOTALL)
STANDARD_NUMBER = re.compile(r"([NFD])(\d?)", re.IGNORECASE)
CUSTOM_NUMBER = re.compile(r"(#,##(?=0(?!0)))?(0+)(?:\.(0+))?")


@function("FORMAT")
def format_(value: Value, pattern: Value, culture: Value | None = None) -> Value:
    form = constant_text(pattern, "a FORMAT pattern")
    if culture and constant_text(culture, "a culture").lower() != "en-us":
        raise unsupported("FORMAT in any culture but en-US")
    if value.type.family == "temporal" and value.type.name != "time":
        sql = f"strftime({temporal.timestamp(value)}, {quote(_date_form(form))})"
    elif value.type.family in ("integer", "decimal", "money", "float"):
        sql = _number(value, form)
    elif value.type.name == "time":
        raise unsupported("FORMAT of a time")
    else:
        raise invalid_argument(value, "format")
    return Value(sql, SqlType("nvarchar", 4000))


def _date_form(form: str) -> str:
    def piece(found: re.Match[str]) -> str:
        # One letter alone names a standard pattern.
        if len(form) == 1 or (found[3] and found[0] not in DATE_PIECES):
            raise unsupported(f"the FORMAT pattern '{form}'")
        if found[3]:
            return DATE_PIECES[found[0]]
        return (found[1] or found[2] or found[4] or "").replace("%", "%%")

    return DATE_PIECE.sub(piece, form)


def _number(value: Value, form: str) -> str:
    standard, custom = STANDARD_NUMBER.fullmatch(form), CUSTOM_NUMBER.fullmatch(form)
    if standard and standard[1] not in "dD":
        grouped, width, places = standard[1] in "nN", 1, int(standard[2] or 2)
    elif standard and value.type.family == "integer":
        grouped, width, places = False, int(standard[2] or 1), 0
    elif custom:
        grouped, width, places = bool(custom[1]), len(custom[2]), len(custom[3] or "")
    else:
        raise unsupported(f"the FORMAT pattern '{form}'")
    if value.type.family == "float":  # .NET rounds from 15 significant digits.
        rounded = f"CAST(printf('%.14e', CAST({value.sql} AS DOUBLE)) AS DECIMAL(38,{places}))"
    else:
        rounded = cast(value, SqlType("decimal", 38, places)).sql
    length = width + (places and places + 1)

    def padded(x: str) -> str:
        digits = f"CAST(abs({x}) AS VARCHAR)"
        return f"(if({x} < 0, '-', '') || repeat('0', {length} - strlen({digits})) || {digits})"

    text = let(padded, rounded)
    return grouped_digits(text) if grouped else text
