"""Dates and times as people and spreadsheets write them."""

import calendar
import datetime as dt
import re
from contextlib import suppress
from functools import lru_cache

from dbt.adapters.fabricscd.csv_parser.reading import BadCell, Conventions, Reading, shapes_of

LAST_TWO_DIGIT_YEAR = 2049  # As in T-SQL.
ZONE = re.compile(r"(Z|[-+]\d\d:\d\d)$")
_FLAGS = re.VERBOSE | re.IGNORECASE | re.ASCII
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T]\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[-+]\d\d:\d\d)?)?")
_DAY_AND_CLOCK = re.compile(
    r"""(.{0,24}?)
    (?: (?: (?<=\d)T | (?:^|,?\ +)(?=\d\d?(?::|\ ?[AP]M)) )
        (\d\d?) (?: :?(\d\d?) (?: :?(\d\d?) (?: (?:[.,]|:(?=\d{3})) (\d+) )? )? )?
        [\ \u202f]?([AP]M)? \ ?(Z|UTC|[-+]\d\d(?::?\d\d)?)?
    )?""",
    _FLAGS,
)
_YEAR_LAST = re.compile(r"(?P<m>\d\d?) ?[-/.] ?(?P<d>\d\d?) ?[-/.] ?(?P<y>\d{4}|\d\d)", re.ASCII)
_OTHER_DAYS = [
    re.compile(pattern, _FLAGS)
    for pattern in (
        r"(?P<y>\d{4}) [-/.] (?P<m>\d\d?) [-/.] (?P<d>\d\d?)",
        r"(?P<y>[1-9]\d{3}) (?: (?P<m>\d\d) (?P<d>\d\d) )?",
        r"(?P<y>\d{4}) [-/ ] (?P<m>[a-z]+) (?: [-/ ] (?P<d>\d\d?) )?",
        r"(?P<d>\d\d?) [-/. ]* (?P<m>[a-z]+) [-/., ]* (?P<y>\d{4}|\d\d)",
        r"(?P<m>[a-z]+) [-/. ]* (?P<d>\d\d?) [-/, ]+ (?P<y>\d{4}|\d\d)",
        r"(?P<m>[a-z]+) [-/., ]+ (?P<d>) (?P<y>\d{4})",
    )
]
_MONTHS = {
    name.lower(): number
    for names in (calendar.month_name, calendar.month_abbr)
    for number, name in enumerate(names)
}
# Too fine for Fabric, or as likely a score or a length of time: 1:05.
_UNSURE = re.compile(r"[.,]\d{6}0*[1-9]|^(\d:[\d:.]+|\d+:\d)$")


def read(cells: list[str], conventions: Conventions, is_declared: bool) -> Reading:
    """The values are ISO 8601, with seconds wherever there is a time, and with their offsets."""
    shapes, order, doubt = shapes_of(cells), None, None
    if not is_declared and any(map(_UNSURE.search, shapes)):
        raise BadCell(next(filter(_UNSURE.search, cells)), "may be no time")
    if _are_iso(cells, shapes):
        values = cells
    else:
        if any(map(_YEAR_LAST.match, shapes)):
            order = conventions.date_order or date_order(cells)
            doubt = None if order else next(filter(_depends_on_order, cells), None)
        values = [_respelled(cell, order, is_declared) for cell in cells]
        shapes = shapes_of(values)
    for cell, value in zip(cells, values, strict=True):
        if (value[2] == ":") != (values[0][2] == ":"):
            raise BadCell(cell, "mixes dates and times of day in one column")
        if value.startswith(("0001-01-01", "9999-12-31")):
            try:
                in_utc(value)
            except OverflowError:
                raise BadCell(cell, "is outside the years 1 to 9999 in UTC") from None
    has_clock = any(":" in shape for shape in shapes)
    kind = "date" if not has_clock else "time" if values[0][2] == ":" else "datetime"
    return Reading(kind, values, order, doubt)


def _are_iso(cells: list[str], shapes: set[str]) -> bool:
    with suppress(ValueError):
        return all(map(_ISO.fullmatch, shapes)) and all(map(dt.datetime.fromisoformat, cells))
    return False


def date_order(cells: list[str]) -> str | None:
    """Whether the day or the month comes first, if a day above 12 shows it."""
    shown: dict[str, str] = {}
    for found in filter(None, map(_YEAR_LAST.match, cells)):
        first, second, year = found.groups()
        # 26-01-02 shows nothing, since it may start with its year.
        if int(first) > 12 and len(year) == 4:
            shown.setdefault("dmy", found.string)
        elif int(first) <= 12 < int(second):
            shown.setdefault("mdy", found.string)
    if len(shown) > 1:
        reason = f"has its day first, but `{shown['mdy']}` its month. Write the dates as YYYY-MM-DD"
        raise BadCell(shown["dmy"], reason)
    return next(iter(shown), None)


def _depends_on_order(cell: str) -> bool:
    found = _YEAR_LAST.match(cell)
    return found is not None and (int(found["d"]) != int(found["m"]) or len(found["y"]) < 4)


@lru_cache(100_000)
def _respelled(cell: str, order: str | None, is_declared: bool) -> str:
    if not (found := _DAY_AND_CLOCK.fullmatch(cell)):
        raise BadCell(cell, "is no date or time")
    day, hour, minute, second, fraction, half, zone = found.groups("")
    try:
        day = day and _day(day, order, is_declared)
        if not hour:
            return day
        clock, offset = _clock(hour, minute, second, half.upper()), _offset(zone.upper())
        if not day and offset.strip("+-0:"):
            raise ValueError("an offset needs a date")
    except ValueError as error:
        raise BadCell(cell, f"is no date or time: {error}") from None
    clock += f".{fraction}".rstrip("0").rstrip(".")
    return f"{day} {clock}{offset}" if day else clock


@lru_cache(100_000)
def _day(text: str, order: str | None, is_declared: bool) -> str:
    found = next(filter(None, (each.fullmatch(text) for each in (_YEAR_LAST, *_OTHER_DAYS))), None)
    if not found or not (is_declared or (found["d"] and len(found["y"]) == 4)):
        raise ValueError("write it as YYYY-MM-DD")
    year, month, day = int(found["y"]), found["m"] or "1", int(found["d"] or 1)
    number = int(month) if month.isdigit() else _MONTHS.get(month.lower(), 0)
    if found.re is _YEAR_LAST and (order == "dmy" if order else number > 12):
        number, day = day, number
    if len(found["y"]) == 2:
        year = LAST_TWO_DIGIT_YEAR - (LAST_TWO_DIGIT_YEAR - year) % 100
    return str(dt.date(year, number, day))


@lru_cache(100_000)
def _clock(hour: str, minute: str, second: str, half: str) -> str:
    hours = int(hour)
    if half and hours <= 12:
        hours = hours % 12 + (12 if half == "PM" else 0)
    return str(dt.time(hours, int(minute or 0), int(second or 0)))


@lru_cache
def _offset(zone: str) -> str:
    if zone in ("", "Z", "UTC"):
        return zone and "+00:00"
    return f"{zone[0]}{dt.time(int(zone[1:3]), int(zone[3:].lstrip(':') or 0)):%H:%M}"


def in_utc(value: str) -> str:
    """One of `read`'s values, without its offset."""
    if not (zone := ZONE.search(value, 19)):
        return value
    moment = dt.datetime.fromisoformat(value[:19] + zone[0].replace("Z", "+00:00"))
    return str(moment.astimezone(dt.timezone.utc))[:19] + value[19 : zone.start()]
