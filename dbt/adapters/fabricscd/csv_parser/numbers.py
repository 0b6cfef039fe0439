"""Numbers as people and spreadsheets write them, and the types that hold them."""

import re
from decimal import Decimal
from itertools import filterfalse

from dbt.adapters.fabricscd.csv_parser.reading import (
    BadCell,
    Conventions,
    Reading,
    shapes_of,
    translated,
)

MAX_DIGITS = 38
_SPACERS = " '\u2019\xa0\u202f"


def _pattern(mark: str, grouping: str) -> re.Pattern[str]:
    in_threes = rf"[1-9]\d{{0,2}}([{grouping}{_SPACERS}]\d{{3}})+"
    as_in_india = rf"[1-9]\d?([{grouping}]\d\d)+[{grouping}]\d{{3}}"
    unsigned = rf"(\d+|{in_threes}|{as_in_india})([{mark}]\d*)?|[{mark}]\d+"
    return re.compile(rf"[-+\u2212]?({unsigned})([eE][-+]?\d{{1,3}})?", re.ASCII)


_PATTERNS = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_RESPELLINGS = {
    "point": str.maketrans("\u2212", "-", f"+,{_SPACERS}"),
    "comma": str.maketrans("\u2212,", "-.", f"+.{_SPACERS}"),
}
# 007 and +4930123, which a number would not give back.
_CODE = re.compile(r"[-+\u2212]?0\d.*|\+\d{7,}")
# 12E3, which is a number only beside ordinary ones.
_LIKE_A_CODE = re.compile(r"\d+[eE]\d+")
# 192.168.100.200 and 123 456 789, which are numbers only beside one with a fraction.
_LIKE_AN_ADDRESS = re.compile(r"\+?\d+(\.\d+){2,}|\+?\d+( \d+)+")


def read(cells: list[str], conventions: Conventions, is_declared: bool) -> Reading:
    """The values have a point, and no grouping, plus sign or exponent."""
    shapes = shapes_of(cells)
    marks = [conventions.decimal_mark] if conventions.decimal_mark else list(_PATTERNS)
    fitting = [mark for mark in marks if all(map(_PATTERNS[mark].fullmatch, shapes))]
    if not fitting:
        misfits = [next(filterfalse(_PATTERNS[mark].fullmatch, cells)) for mark in marks]
        raise BadCell(max(misfits, key=cells.index), "is no number, or has another decimal mark")
    mark = fitting[0]
    if not is_declared:
        _refuse_codes(cells, shapes, mark, is_chosen=len(marks) == 1)

    values = translated(cells, _RESPELLINGS[mark])
    if has_exponent(cells):
        values = [f"{Decimal(value):f}" for value in values]
    # Where commas part the cells, 1,5 may be a list.
    may_be_list = mark == "comma" and conventions.delimiter == "," and not is_declared
    is_open = len(marks) > 1 and (len(fitting) > 1 or may_be_list)
    # Semicolons part the cells in countries where a point groups thousands.
    signs = "" if not is_open else ",." if conventions.delimiter == ";" else ","
    doubt = next((cell for sign in signs for cell in cells if sign in cell), None)
    return Reading("number", values, mark, doubt)


def _refuse_codes(cells: list[str], shapes: set[str], mark: str, is_chosen: bool) -> None:
    codes = [_CODE]
    if all(map(_LIKE_A_CODE.fullmatch, shapes)):
        codes.append(_LIKE_A_CODE)
    if not is_chosen and ("." if mark == "point" else ",") not in "".join(shapes):
        codes.append(_LIKE_AN_ADDRESS)
    for code in codes:
        if any(map(code.fullmatch, shapes)):
            raise BadCell(next(filter(code.fullmatch, cells)), "is a code")


def has_exponent(cells: list[str]) -> bool:
    return "e" in "".join(cells).lower()


def digits_of(values: list[str]) -> tuple[int, int]:
    """The most digits before the point, and after it."""
    parts = [shape.lstrip("-0").partition(".") for shape in shapes_of(values)] or [("", "", "")]
    return max(len(whole) for whole, _, _ in parts), max(len(places) for _, _, places in parts)


def integer_type(values: list[str]) -> str | None:
    """For whole numbers: `int`, `bigint`, or None if they need more."""
    long = [Decimal(value) for value in values if len(value) > 9]
    for name, limit in (("int", 2**31), ("bigint", 2**63)):
        if all(-limit <= number < limit for number in long):
            return name
    return None


def fit_floats(values: list[str]) -> bool:
    return all(len(value) < 16 or Decimal(repr(float(value))) == Decimal(value) for value in values)
