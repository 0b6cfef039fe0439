"""Date and time functions. The clock is UTC, and weeks start on Sunday."""

from ..datatypes import BIGINT, DATE, DATETIME, DATETIME2, DATETIMEOFFSET, INT, SqlType
from ..errors import Error
from ..translate import temporal
from ..translate.casts import as_bigint, coerce
from ..translate.date_text import offset_text
from ..translate.temporal import DAY, HOUR, MINUTE, SECOND
from ..translate.values import Value, fail, integer, let, text_literal
from .registry import check_count, function

ABBREVIATIONS = {
    **{"year": "yy yyyy", "quarter": "qq q", "month": "mm m", "dayofyear": "dy y", "day": "dd d"},
    **{"week": "wk ww", "weekday": "dw w", "hour": "hh", "minute": "mi n", "second": "ss s"},
    **{"millisecond": "ms", "microsecond": "mcs", "nanosecond": "ns", "tzoffset": "tz"},
    "iso_week": "isowk isoww",
}
PARTS = {name: part for part, short in ABBREVIATIONS.items() for name in (part, *short.split())}
MONTHS = {"year": 12, "quarter": 3, "month": 1}
TICKS = {
    **{"week": 7 * DAY, "day": DAY, "dayofyear": DAY, "weekday": DAY, "hour": HOUR},
    **{"minute": MINUTE, "second": SECOND, "millisecond": 10_000, "microsecond": 10},
    "nanosecond": 1,
}


def _part(name: Value, caller: str, value: Value | None = None) -> str:
    """The date part by its full name, checked against the type that it is taken from."""
    part = PARTS.get(str(name.constant))
    if part is None or (part not in MONTHS | TICKS and caller in ("dateadd", "datediff")):
        raise Error(155, f"'{name.constant}' is not a recognized {caller} option.")
    if value is None:
        return part
    source, of_time = value.type, TICKS.get(part, DAY) < DAY or part == "tzoffset"
    too_fine = source.legacy_time and caller == "dateadd" and TICKS.get(part, DAY) < 10_000
    if too_fine or source.name == ("date" if of_time else "time"):
        raise Error(
            9810,
            f"The datepart {part} is not supported by date function {caller} for data type "
            f"{source.name}.",
        )
    return part


def _moment(value: Value, text_type: SqlType = DATETIMEOFFSET) -> Value:
    if value.type.family == "temporal":
        return value
    return coerce(value, text_type if value.type.family == "text" else DATETIME)


@function("YEAR", text_literal("year"))
@function("MONTH", text_literal("month"))
@function("DAY", text_literal("day"))
@function("DATEPART")
def datepart(name: Value, value: Value) -> Value:
    value = _moment(value)
    part = _part(name, "datepart", value)
    moment = temporal.timestamp(value)
    if part == "tzoffset":
        sql = f"if({value.sql} IS NULL, NULL, {temporal.offset(value)})"
    elif part == "nanosecond":
        sql = f"{temporal.ticks(value)} % {SECOND} * 100"
    elif part in ("millisecond", "microsecond"):
        sql = f"{temporal.ticks(value)} % {SECOND} // {TICKS[part]}"
    elif part == "weekday":
        sql = f"dayofweek({moment}) + 1"
    elif part == "week":
        sql = let(lambda x: f"(dayofyear({x}) + 12 - dayofweek({x})) // 7", moment)
    else:
        sql = f"{part.removeprefix('iso_')}({moment})"
    return Value(f"CAST({sql} AS INTEGER)", INT)


@function("DATENAME")
def datename(name: Value, value: Value) -> Value:
    value = _moment(value)
    part, number = _part(name, "datename", value), datepart(name, value).sql
    forms = {
        "month": f"monthname({temporal.timestamp(value)})",
        "weekday": f"dayname({temporal.timestamp(value)})",
        "tzoffset": offset_text(number),
    }
    return Value(forms.get(part, f"CAST({number} AS VARCHAR)"), SqlType("nvarchar", 30))


@function("DATEADD")
def dateadd(name: Value, number: Value, value: Value) -> Value:
    value = _moment(value, DATETIME)
    part, result = _part(name, "dateadd", value), value.type
    overflow = fail(517, f"Adding a value to a '{result.name}' column caused an overflow.")

    def added(x: str, n: str) -> str:
        moment = Value(x, result)
        if part in MONTHS:
            day = f"CAST({temporal.timestamp(moment)} AS DATE)"
            step = f"(CAST({day} + to_months({n} * {MONTHS[part]}) AS DATE) - {day}) * {DAY}"
        elif part == "nanosecond":
            step = f"({n} + sign({n}) * 50) // 100"
        else:
            step = f"CAST({n} AS BIGINT) * {TICKS[part]}"
        total = f"({temporal.exact_ticks(moment)} + {step})"
        total = total if result.name == "time" else temporal.within(total, result, overflow)
        exact = TICKS.get(part, DAY) >= temporal.unit(result.scale)
        build = temporal.from_ticks if exact else temporal.rounding_to
        return build(total, result, temporal.offset(moment))

    return Value(let(added, value.sql, coerce(number, INT).sql), result)


@function("DATEDIFF", INT)
@function("DATEDIFF_BIG", BIGINT)
def datediff(result: SqlType, name: Value, start: Value, end: Value) -> Value:
    """The number of the part's boundaries that lie between the two moments."""
    part = _part(name, "datediff")

    def index(value: Value) -> str:
        ticks = temporal.utc_ticks(_moment(value))
        if part in MONTHS:
            moment = temporal.ticks_timestamp(ticks)
            return let(lambda x: f"((year({x}) * 12 + month({x}) - 1) // {MONTHS[part]})", moment)
        # Day 0 is a Monday.
        return (
            f"(({ticks} + {DAY}) // {7 * DAY})" if part == "week" else f"({ticks} // {TICKS[part]})"
        )

    difference = f"({index(end)} - {index(start)})"
    difference = f"(CAST({difference} AS HUGEINT) * 100)" if part == "nanosecond" else difference
    limit = 2 ** (8 * result.max_length - 1) - 1
    overflow = fail(535, "The datediff function resulted in an overflow.")
    sql = let(lambda n: f"if(abs({n}) > {limit}, {overflow}, {n})", difference)
    return Value(f"CAST({sql} AS {result.duckdb})", result)


@function("DATETRUNC")
def datetrunc(name: Value, value: Value) -> Value:
    value = _moment(value, DATETIME2)
    part = _part(name, "datetrunc", value)
    if part in ("weekday", "nanosecond", "tzoffset"):
        raise Error(9810, f"The datepart {part} is not supported by date function datetrunc.")

    def truncated(x: str) -> str:
        moment = Value(x, value.type)
        ticks = temporal.ticks(moment)
        if part in MONTHS:
            start = temporal.timestamp_ticks(f"date_trunc('{part}', {temporal.timestamp(moment)})")
        else:
            step, shift = TICKS.get(part, 7 * DAY), DAY if part == "week" else 0
            start = f"(({ticks} + {shift}) // {step} * {step} - {shift})"
        return temporal.from_ticks(start, value.type, temporal.offset(moment))

    return Value(let(truncated, value.sql), value.type)


@function("EOMONTH")
def eomonth(value: Value, months: Value | None = None) -> Value:
    day = coerce(value, DATE).sql
    return Value(
        f"last_day({day}{f' + to_months({coerce(months, INT).sql})' if months else ''})", DATE
    )


def _from_parts(result: SqlType, parts: list[Value], fraction_unit: int) -> Value:
    """From year, month, day, hour, minute, second and fraction."""
    message = f"Cannot construct data type {result.name}, some of the arguments are not valid."

    def built(year: str, month: str, day: str, *clock: str) -> str:
        midnight = temporal.timestamp_ticks(f"try(make_date({year}, {month}, {day}))")
        units = list(zip(clock, (HOUR, MINUTE, SECOND, fraction_unit), strict=False))
        limits = (24, 60, 60, SECOND // fraction_unit)
        valid = [f"{year} BETWEEN 1 AND 9999", f"{midnight} IS NOT NULL"]
        valid += [f"{n} BETWEEN 0 AND {limit - 1}" for n, limit in zip(clock, limits, strict=False)]
        total = " + ".join([midnight, *(f"{n} * {ticks}" for n, ticks in units)])
        return (
            f"CASE WHEN {' + '.join((year, month, day, *clock))} IS NULL THEN NULL "
            f"WHEN {' AND '.join(valid)} THEN {total} ELSE {fail(289, message)} END"
        )

    return Value(temporal.from_ticks(let(built, *map(as_bigint, parts)), result), result)


def _scale(precision: Value) -> int:
    if not isinstance(precision.constant, int) or not 0 <= precision.constant <= 7:
        raise Error(10760, "Scale argument is not valid. It must be an integer constant, 0 to 7.")
    return precision.constant


@function("DATEFROMPARTS")
def datefromparts(year: Value, month: Value, day: Value) -> Value:
    return _from_parts(DATE, [year, month, day], 1)


@function("DATETIMEFROMPARTS")
def datetimefromparts(*parts: Value) -> Value:
    check_count("DATETIMEFROMPARTS", len(parts), 7, 7)
    return _from_parts(DATETIME, list(parts), 10_000)


@function("DATETIME2FROMPARTS")
def datetime2fromparts(*parts: Value) -> Value:
    check_count("DATETIME2FROMPARTS", len(parts), 8, 8)
    scale = _scale(parts[7])
    return _from_parts(SqlType("datetime2", 0, scale), list(parts[:7]), temporal.unit(scale))


@function("TIMEFROMPARTS")
def timefromparts(*parts: Value) -> Value:
    check_count("TIMEFROMPARTS", len(parts), 5, 5)
    scale = _scale(parts[4])
    return _from_parts(
        SqlType("time", 0, scale), [*[integer(1)] * 3, *parts[:4]], temporal.unit(scale)
    )
