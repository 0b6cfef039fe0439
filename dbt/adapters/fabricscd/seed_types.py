"""Chooses a seed column's type, and writes its cells as literals of that type."""

import datetime as dt
import re
from collections.abc import Callable, Collection, Iterable
from decimal import Decimal
from typing import NamedTuple

from dbt.adapters.fabricscd import seed_spellings as spellings
from dbt.adapters.fabricscd.tsql import text_literal

_INTEGER = re.compile(r"-?(0|[1-9][0-9]{0,37})")
_NUMBER = re.compile(r"[-+]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_CODE = re.compile(r"[0-9]+[eE][0-9]+")
_PHONE = re.compile(r"\+[0-9]{7,}")
# With a currency or a percent sign, an accountant's or a typographer's minus, or grouped otherwise.
_FORMATTED_NUMBER = re.compile(
    r"[-+(\u2212]?([$€£¥₹] ?-?)?\d[\d,.'\u2019\xa0\u202f]*(\s?[$€£¥₹%])?[-)]?"
)
_BARE_FIGURES = re.compile(r"[-+]?[0-9.]+")
_DATE = re.compile(r"([0-9]{4})-([0-9]{1,2})-([0-9]{1,2})")
_SECONDS = r"(?:[.,]([0-9]{1,6})0*)?)?"
_ZONE = r" ?(Z|[-+][0-9]{2}(?::?[0-9]{2})?)?"
_MOMENT = re.compile(
    rf"{_DATE.pattern}(?:[ T]([0-9]{{1,2}}):([0-9]{{1,2}})(?::([0-9]{{1,2}}){_SECONDS}{_ZONE})?"
)
_COMPACT_MOMENT = re.compile(
    rf"([0-9]{{4}})([0-9]{{2}})([0-9]{{2}})T([0-9]{{2}})([0-9]{{2}})(?:([0-9]{{2}}){_SECONDS}{_ZONE}"
)
MAX_DECIMAL_DIGITS = 38


class SeedType(NamedTuple):
    name: str
    literal: Callable[[str], str]
    warning: str | None = None


def infer(cells: Collection[str], utf8: bool) -> SeedType:
    """The type for a column's distinct, non-empty cells. Text, unless another type loses nothing.

    So `007`, `1,5` and `$3` stay text. `utf8` says whether the server's varchar holds any script.
    """
    values = [cell.strip() for cell in cells]
    for candidate in (_integer, _number, _boolean, _temporal, _grouped):
        if found := candidate(values):
            return found
    return _text(cells, utf8)._replace(warning=_text_warning(values))


def _grouped(values: list[str]) -> SeedType | None:
    if not (any("," in value for value in values) and spellings.may_group_thousands(values)):
        return None
    plain = list(map(spellings.without_commas, values))
    number = _number(plain)
    if not number:
        return None
    return SeedType(
        number.name,
        lambda cell: number.literal(spellings.without_commas(cell)),
        comma_warning(values),
    )


def _text_warning(values: list[str]) -> str | None:
    """For a column of formatted numbers. dbt reads most of them, but drops what it cannot store."""
    if not all(map(_FORMATTED_NUMBER.fullmatch, values)):
        return None
    formatted = [value for value in values if not _BARE_FIGURES.fullmatch(value)]
    if not formatted:
        return None
    # The best example is one that could not have been read.
    example = min(formatted, key=lambda value: (_grouped([value]) is not None, value))
    return (
        f"`{example}` is no plain number, so the column is text. In `column_types`, give it a "
        "decimal type if it has decimal commas, or a text type to keep it as it is."
    )


def comma_warning(values: list[str]) -> str | None:
    """For numbers whose commas are read as grouping thousands, if they may be decimal marks."""
    example = min((value for value in values if "," in value), default=None)
    if example is None or not spellings.may_have_decimal_commas(values):
        return None
    return (
        f"`{example}` is read as {spellings.without_commas(example)}, as dbt reads it, but its "
        "comma may be a decimal mark. Write the numbers without commas, or give the column an "
        "integer or text type in `column_types`."
    )


def _integer(values: list[str]) -> SeedType | None:
    if not all(map(_INTEGER.fullmatch, values)):
        return None
    bits = max((max(number, -number - 1).bit_length() for number in map(int, values)), default=0)
    return SeedType("int" if bits < 32 else "bigint" if bits < 64 else "decimal(38,0)", str.strip)


def _number(values: list[str]) -> SeedType | None:
    """`12E3` is a code unless it stands beside ordinary numbers. `1234567.0` is a whole number."""
    if not all(map(_NUMBER.fullmatch, values)) or any(map(_PHONE.fullmatch, values)):
        return None
    if all(map(_CODE.fullmatch, values)):
        return None
    if all(number == int(number) for number in map(Decimal, values)):
        whole = _integer([str(int(Decimal(value))) for value in values])
        if whole and (whole.name != "decimal(38,0)" or "e" not in "".join(values).lower()):
            return SeedType(whole.name, lambda cell: str(int(Decimal(cell))))
    if all(len(value) < 16 or Decimal(repr(float(value))) == Decimal(value) for value in values):
        # With an exponent, each literal is a float by itself, and no row's scale rounds another's.
        return SeedType("float", _float_literal)
    digits = [f"{Decimal(value).copy_abs():f}".partition(".") for value in values]
    scale = max(len(fraction) for _, _, fraction in digits)
    if scale + max(len(whole) for whole, _, _ in digits) > MAX_DECIMAL_DIGITS:
        return None
    return SeedType(f"decimal({MAX_DECIMAL_DIGITS},{scale})", lambda cell: f"'{Decimal(cell):f}'")


def _float_literal(cell: str) -> str:
    number = cell.strip().removeprefix("+")
    return number if "e" in number.lower() else f"{number}e0"


def _boolean(values: list[str]) -> SeedType | None:
    if not all(value.lower() in ("true", "false") for value in values):
        return None
    return SeedType("bit", lambda cell: "1" if cell.strip().lower() == "true" else "0")


def are_moments(values: Iterable[str]) -> bool:
    try:
        for value in values:
            _moment(value)
    except (ValueError, OverflowError):
        return False
    return True


def _temporal(values: list[str]) -> SeedType | None:
    if not are_moments(values):
        return None
    if all(map(_DATE.fullmatch, values)):
        return SeedType("date", lambda cell: f"'{_moment(cell.strip()).date()}'")
    return SeedType("datetime2(6)", moment_literal)


def _moment(value: str) -> dt.datetime:
    """An ISO 8601 date or time. One with an offset becomes UTC."""
    found = _MOMENT.fullmatch(value) or _COMPACT_MOMENT.fullmatch(value)
    if not found:
        raise ValueError(value)
    *parts, fraction, zone = found.groups("")
    year, month, day, hour, minute, second = (int(part or 0) for part in parts)
    moment = dt.datetime(year, month, day, hour, minute, second, int(f"{fraction:0<6}"))
    if zone in ("", "Z"):
        return moment
    offset = dt.timedelta(hours=int(zone[1:3]), minutes=int(zone[3:].lstrip(":") or 0))
    return moment - offset if zone[0] == "+" else moment + offset


def moment_literal(cell: str) -> str:
    return f"'{_moment(cell.strip())}'"


def _text(cells: Collection[str], utf8: bool) -> SeedType:
    national = not utf8 and not all(map(str.isascii, cells))
    if national:
        longest, limit = max(len(cell.encode("utf-16-le")) // 2 for cell in cells), 4000
    else:
        longest, limit = max(len(cell.encode()) for cell in cells), 8000
    size = max(16, longest) if longest <= limit else "max"
    return SeedType(f"{'n' if national else ''}varchar({size})", text_literal)
