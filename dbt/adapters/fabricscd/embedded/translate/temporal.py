"""Dates and times as ticks of 100 nanoseconds since 0001-01-01, which hold every T-SQL value.

Types that a table can store use DuckDB's DATE, TIME and TIMESTAMP. datetime2(7) and time(7) are
BIGINT ticks. datetimeoffset is one HUGEINT: UTC ticks * 2048 + offset in minutes + 1024.
"""

import datetime as dt
from typing import Any

from ..datatypes import SqlType
from .values import Value, fail, let

SECOND = 10_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
LAST_TICK = dt.date.max.toordinal() * DAY - 1


def midnight(day: dt.date) -> int:
    return (day.toordinal() - 1) * DAY


UNIX_MICROSECONDS = midnight(dt.date(1970, 1, 1)) // 10
BASE = midnight(dt.date(1900, 1, 1))  # the date of a bare time, and day 0 of datetime
LEGACY_RANGES = {
    "datetime": (midnight(dt.date(1753, 1, 1)), LAST_TICK),
    "smalldatetime": (BASE, midnight(dt.date(2079, 6, 7)) - 1),
}


def unit(scale: int) -> int:
    return int(10 ** (7 - scale))


def ticks(value: Value) -> str:
    """What the value's own clock reads, whatever its offset."""
    sql, sql_type = value.sql, value.type
    if sql_type.name == "date":
        return f"(({sql} - DATE '0001-01-01') * {DAY})"
    if sql_type.name == "datetimeoffset":
        return let(lambda x: f"({utc_part(x)} + {offset_part(x)} * {MINUTE})", sql)
    if sql_type.name == "time":
        return f"({sql if sql_type.scale == 7 else f'epoch_us({sql}) * 10'} + {BASE})"
    if sql_type.scale == 7:
        return sql
    return timestamp_ticks(sql)


def exact_ticks(value: Value) -> str:
    """As `ticks`, except that a datetime's .003 becomes the 1/300 of a second that it means."""
    if value.type.name != "datetime":
        return ticks(value)
    return let(
        lambda t: f"({t} - {t} % {SECOND} + ({_three_hundredths(t)} * 100000 + 1) // 3)",
        ticks(value),
    )


def _three_hundredths(t: str) -> str:
    return f"(({t} % {SECOND} * 3 + 50000) // 100000)"


def utc_ticks(value: Value) -> str:
    return utc_part(value.sql) if value.type.name == "datetimeoffset" else ticks(value)


def utc_part(sql: str) -> str:
    return f"CAST({sql} >> 11 AS BIGINT)"


def offset_part(sql: str) -> str:
    return f"(CAST({sql} & 2047 AS BIGINT) - 1024)"


def offset(value: Value) -> str:
    return offset_part(value.sql) if value.type.name == "datetimeoffset" else "0"


def with_offset(utc: str, minutes: str) -> str:
    return f"(CAST({utc} AS HUGEINT) * 2048 + {minutes} + 1024)"


def timestamp_ticks(sql: str) -> str:
    return f"((epoch_us({sql}) + {UNIX_MICROSECONDS}) * 10)"


def ticks_timestamp(sql: str) -> str:
    return f"make_timestamp({sql} // 10 - {UNIX_MICROSECONDS})"


def timestamp(value: Value) -> str:
    """The value for DuckDB's calendar functions, without any seventh digit."""
    if value.type.duckdb == "TIMESTAMP":
        return value.sql
    if value.type.name == "date":
        return f"CAST({value.sql} AS TIMESTAMP)"
    return ticks_timestamp(ticks(value))


def rounded(sql: str, scale: int) -> str:
    """Ticks to `scale` digits. The last instant of 9999 rounds down rather than overflow."""
    step = unit(scale)
    if step == 1:
        return sql
    return let(
        lambda t: (
            f"(CASE WHEN {t} > {LAST_TICK - step // 2} THEN {t} ELSE {t} + {step // 2} END"
            f" // {step} * {step})"
        ),
        sql,
    )


def from_ticks(sql: str, target: SqlType, minutes: str = "0", safe: bool = False) -> str:
    """A value of type `target` whose clock reads these ticks, already rounded to its scale."""
    if target.name == "date":
        return f"(DATE '0001-01-01' + CAST({sql} // {DAY} AS INTEGER))"
    if target.name == "time":
        of_day = f"({sql} % {DAY})"
        return of_day if target.scale == 7 else f"CAST(make_timestamp({of_day} // 10) AS TIME)"
    if target.name == "datetimeoffset":
        return let(lambda t, m: with_offset(f"{t} - {m} * {MINUTE}", m), sql, minutes)
    if target.legacy_time:
        return _legacy_from_ticks(sql, target, safe)
    return sql if target.scale == 7 else ticks_timestamp(sql)


def _legacy_from_ticks(sql: str, target: SqlType, safe: bool) -> str:
    if target.name == "datetime":
        nearest = let(
            lambda t: f"({t} - {t} % {SECOND} + ({_three_hundredths(t)} * 10 + 1) // 3 * 10000)",
            sql,
        )
    else:
        nearest = f"(({sql} + {MINUTE // 2 + 15000}) // {MINUTE} * {MINUTE})"
    message = f"The conversion to a {target.name} data type resulted in an out-of-range value."
    failure = "NULL" if safe else fail(242, message)
    return ticks_timestamp(within(nearest, target, failure))


def within(sql: str, target: SqlType, failure: str) -> str:
    low, high = LEGACY_RANGES.get(target.name, (0, LAST_TICK))
    return let(lambda t: f"CASE WHEN {t} < {low} OR {t} > {high} THEN {failure} ELSE {t} END", sql)


def rounding_to(sql: str, target: SqlType, minutes: str = "0", safe: bool = False) -> str:
    exact = target.name == "date" or target.legacy_time
    return from_ticks(sql if exact else rounded(sql, target.scale), target, minutes, safe)


def python_ticks(moment: dt.datetime) -> int:
    return (moment.replace(tzinfo=None) - dt.datetime.min) // dt.timedelta(microseconds=1) * 10


def to_python(stored: int, sql_type: SqlType) -> Any:
    """A value held as an integer, cut to the microseconds that Python has."""
    zone = None
    if sql_type.name == "datetimeoffset":
        minutes = (stored & 2047) - 1024
        stored, zone = (stored >> 11) + minutes * MINUTE, dt.timezone(dt.timedelta(minutes=minutes))
    moment = dt.datetime.min + dt.timedelta(microseconds=stored // 10)
    return moment.time() if sql_type.name == "time" else moment.replace(tzinfo=zone)
