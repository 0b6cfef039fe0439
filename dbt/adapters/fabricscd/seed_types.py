"""Chooses a seed column's type, and writes its cells as literals of that type."""

import datetime as dt
import re
from collections.abc import Callable, Collection
from decimal import Decimal
from typing import NamedTuple

from dbt.adapters.fabricscd.tsql import text_literal

_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,37})")
_DECIMAL = re.compile(r"-?(0|[1-9][0-9]*)?(\.[0-9]+|(?<=[0-9]))")
_SCIENTIFIC = re.compile(
    r"-?[0-9](\.[0-9]+)?([eE][-+]|(?<=\.[0-9])[eE]|(?<=[0-9]{2})[eE])[0-9]{1,2}"
)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_MOMENT = re.compile(
    rf"({_DATE.pattern})(?:[ T]([0-9]{{2}}:[0-9]{{2}})(?:(:[0-9]{{2}})(?:\.([0-9]{{1,6}})0*)?)?"
    r"(Z|[-+][0-9]{2}(?::?[0-9]{2})?)?)?"
)
MAX_DECIMAL_DIGITS = 38


class SeedType(NamedTuple):
    name: str
    literal: Callable[[str], str]


def infer(cells: Collection[str], utf8: bool) -> SeedType:
    """The type for a column's distinct, non-empty cells. Text, unless another type loses nothing.

    So `007`, `1,5` and `$3` stay text. `utf8` says whether the server's varchar holds any script.
    """
    values = [cell.strip() for cell in cells]
    for candidate in (_integer, _fraction, _boolean, _temporal):
        if found := candidate(values):
            return found
    return _text(cells, utf8)


def declared(data_type: str, cells: Collection[str]) -> SeedType:
    """A type from `column_types`. The server converts the text, except where it has no rule."""
    kind = data_type.lower().partition("(")[0].strip()
    if kind in ("binary", "varbinary"):
        return SeedType(data_type, lambda cell: f"convert({data_type}, {text_literal(cell)}, 1)")
    if kind == "datetime2" and _temporal([cell.strip() for cell in cells]):
        return SeedType(data_type, _moment_literal)
    return SeedType(data_type, text_literal)


def _integer(values: list[str]) -> SeedType | None:
    if not all(map(_INTEGER.fullmatch, values)):
        return None
    bits = max((max(number, -number - 1).bit_length() for number in map(int, values)), default=0)
    return SeedType("int" if bits < 32 else "bigint" if bits < 64 else "decimal(38,0)", str.strip)


def _fraction(values: list[str]) -> SeedType | None:
    if not all(_DECIMAL.fullmatch(value) or _SCIENTIFIC.fullmatch(value) for value in values):
        return None
    if all(len(value) < 16 or Decimal(repr(float(value))) == Decimal(value) for value in values):
        # With an exponent, each literal is a float by itself, and no row's scale rounds another's.
        return SeedType("float", lambda cell: cell if "e" in cell.lower() else f"{cell.strip()}e0")
    digits = [f"{Decimal(value).copy_abs():f}".partition(".") for value in values]
    scale = max(len(fraction) for _, _, fraction in digits)
    if scale + max(len(whole) for whole, _, _ in digits) > MAX_DECIMAL_DIGITS:
        return None
    return SeedType(f"decimal({MAX_DECIMAL_DIGITS},{scale})", lambda cell: f"'{Decimal(cell):f}'")


def _boolean(values: list[str]) -> SeedType | None:
    if not all(value.lower() in ("true", "false") for value in values):
        return None
    return SeedType("bit", lambda cell: "1" if cell.strip().lower() == "true" else "0")


def _temporal(values: list[str]) -> SeedType | None:
    try:
        for value in values:
            _moment(value)
    except (ValueError, OverflowError):
        return None
    if all(map(_DATE.fullmatch, values)):
        return SeedType("date", lambda cell: f"'{cell.strip()}'")
    return SeedType("datetime2(6)", _moment_literal)


def _moment(value: str) -> dt.datetime:
    """An ISO 8601 date or time. One with an offset becomes UTC."""
    found = _MOMENT.fullmatch(value)
    if not found:
        raise ValueError(value)
    day, minute, second, fraction, zone = found.groups("")
    moment = dt.datetime.fromisoformat(f"{day} {minute or '00:00'}{second or ':00'}.{fraction:0<6}")
    if zone in ("", "Z"):
        return moment
    offset = dt.timedelta(hours=int(zone[1:3]), minutes=int(zone[3:].lstrip(":") or 0))
    return moment - offset if zone[0] == "+" else moment + offset


def _moment_literal(cell: str) -> str:
    return f"'{_moment(cell.strip())}'"


def _text(cells: Collection[str], utf8: bool) -> SeedType:
    national = not utf8 and not all(map(str.isascii, cells))
    if national:
        longest, limit = max(len(cell.encode("utf-16-le")) // 2 for cell in cells), 4000
    else:
        longest, limit = max(len(cell.encode()) for cell in cells), 8000
    # Sizes go in steps, so that most edits to a seed fit the table that is there.
    size = min(max(16, 1 << (longest - 1).bit_length()), limit) if longest <= limit else "max"
    return SeedType(f"{'n' if national else ''}varchar({size})", text_literal)
