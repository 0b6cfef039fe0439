"""Offsets and time zones. A Windows zone follows the IANA rules of one of its cities."""

from ..datatypes import DATETIMEOFFSET, NVARCHAR, SqlType
from ..errors import unsupported
from ..translate import temporal
from ..translate.casts import as_bigint, coerce
from ..translate.date_text import offset_minutes
from ..translate.temporal import DAY, MINUTE
from ..translate.values import Value, fail, let, quote, refuse
from .registry import function, invalid_argument

# Each Windows name is followed by " Standard Time".
CITIES = {
    "Africa": "Egypt=Cairo, Morocco=Casablanca, South Africa=Johannesburg, E. Africa=Nairobi, "
    "W. Central Africa=Lagos, Libya=Tripoli, Namibia=Windhoek, Sudan=Khartoum",
    "America": "Alaskan=Anchorage, Aleutian=Adak, Pacific=Los_Angeles, US Mountain=Phoenix, "
    "Mountain=Denver, Central America=Guatemala, Central=Chicago, Canada Central=Regina, "
    "SA Pacific=Bogota, Eastern=New_York, US Eastern=Indiana/Indianapolis, Cuba=Havana, "
    "Atlantic=Halifax, Venezuela=Caracas, Paraguay=Asuncion, SA Western=La_Paz, "
    "Pacific SA=Santiago, Central Brazilian=Cuiaba, Newfoundland=St_Johns, "
    "E. South America=Sao_Paulo, SA Eastern=Cayenne, Argentina=Argentina/Buenos_Aires, "
    "Montevideo=Montevideo, Greenland=Nuuk, Bahia=Bahia, Yukon=Whitehorse",
    "Asia": "Jordan=Amman, Middle East=Beirut, Israel=Jerusalem, Arabic=Baghdad, Arab=Riyadh, "
    "Iran=Tehran, Arabian=Dubai, Azerbaijan=Baku, Georgian=Tbilisi, Caucasus=Yerevan, "
    "Afghanistan=Kabul, West Asia=Tashkent, Ekaterinburg=Yekaterinburg, Pakistan=Karachi, "
    "India=Kolkata, Sri Lanka=Colombo, Nepal=Kathmandu, Central Asia=Bishkek, Bangladesh=Dhaka, "
    "Myanmar=Yangon, SE Asia=Bangkok, North Asia=Krasnoyarsk, N. Central Asia=Novosibirsk, "
    "China=Shanghai, North Asia East=Irkutsk, Singapore=Singapore, Taipei=Taipei, "
    "Ulaanbaatar=Ulaanbaatar, Tokyo=Tokyo, Korea=Seoul, Yakutsk=Yakutsk, Vladivostok=Vladivostok",
    "Atlantic": "Azores=Azores, Cape Verde=Cape_Verde, Greenwich=Reykjavik",
    "Australia": "W. Australia=Perth, Cen. Australia=Adelaide, AUS Central=Darwin, "
    "E. Australia=Brisbane, AUS Eastern=Sydney, Tasmania=Hobart, Lord Howe=Lord_Howe",
    "Europe": "GMT=London, W. Europe=Berlin, Central Europe=Budapest, Romance=Paris, "
    "Central European=Warsaw, GTB=Bucharest, E. Europe=Chisinau, FLE=Kiev, Turkey=Istanbul, "
    "Kaliningrad=Kaliningrad, Belarus=Minsk, Russian=Moscow",
    "Indian": "Mauritius=Mauritius",
    "Pacific": "Hawaiian=Honolulu, West Pacific=Port_Moresby, Central Pacific=Guadalcanal, "
    "New Zealand=Auckland, Fiji=Fiji, Chatham Islands=Chatham, Tonga=Tongatapu, Samoa=Apia, "
    "Line Islands=Kiritimati",
}
ZONES = {
    f"{name.lower()} standard time": f"{region}/{city}"
    for region, pairs in CITIES.items()
    for name, city in (pair.split("=") for pair in pairs.split(", "))
} | {
    "utc": "UTC",
    "central standard time (mexico)": "America/Mexico_City",
    "eastern standard time (mexico)": "America/Cancun",
    "mountain standard time (mexico)": "America/Mazatlan",
    "pacific standard time (mexico)": "America/Tijuana",
    # The sign of an Etc zone is the reverse of its offset.
    **{f"utc{hours:+03}": f"Etc/GMT{-hours:+}" for hours in (-11, -9, -8, -2, 12, 13)},
}


def _result(value: Value) -> SqlType:
    return DATETIMEOFFSET._replace(scale=value.type.scale if value.type.family == "temporal" else 7)


def _minutes(offset: Value) -> str:
    failure = fail(9812, "The timezone provided to the builtin function is invalid.")
    if offset.type.family != "text":
        return let(lambda m: f"if(abs({m}) > 840, {failure}, {m})", as_bigint(offset))
    return let(
        lambda x: (
            rf"if(NOT regexp_full_match({x}, 'Z|[+-]((0\d|1[0-3]):[0-5]\d|14:00)'), {failure}, "
            f"{offset_minutes(x)})"
        ),
        offset.sql,
    )


@function("SWITCHOFFSET")
def switchoffset(value: Value, offset: Value) -> Value:
    result = _result(value)
    utc = temporal.utc_ticks(coerce(value, result))
    return Value(temporal.with_offset(utc, _minutes(offset)), result)


@function("TODATETIMEOFFSET")
def todatetimeoffset(value: Value, offset: Value) -> Value:
    result = _result(value)
    local = temporal.ticks(coerce(value, result._replace(name="datetime2")))
    return Value(temporal.from_ticks(local, result, _minutes(offset)), result)


def _iana_name(zone: Value) -> str:
    if isinstance(zone.constant, str):
        if zone.constant.lower() not in ZONES:
            raise unsupported(f"the time zone '{zone.constant}'. AT TIME ZONE takes Windows names")
        return quote(ZONES[zone.constant.lower()])
    failure = refuse("one of the time zones given to AT TIME ZONE")
    return let(
        lambda x: (
            f"CASE WHEN {x} IS NOT NULL THEN coalesce(MAP {ZONES}[lower({x})], {failure}) END"
        ),
        coerce(zone, NVARCHAR).sql,
    )


def _offset_at(zone: str, utc: str) -> str:
    # Earlier dates take the offset of 1970, since Windows has no local mean times.
    instant = f"greatest({utc} // 10 - {temporal.UNIX_MICROSECONDS}, 0)"
    return let(
        lambda us: f"((epoch_us(timezone({zone}, make_timestamptz({us}))) - {us}) // 60000000)",
        instant,
    )


def _local_to_utc(zone: str, local: str) -> str:
    """A time that a change of offset skips or repeats takes the offset from before the change."""

    def chosen(before: str, after: str) -> str:
        early, late = f"({local} - {before} * {MINUTE})", f"({local} - {after} * {MINUTE})"
        return (
            f"CASE WHEN {before} = {after} OR {_offset_at(zone, early)} = {before} THEN {early} "
            f"WHEN {_offset_at(zone, late)} = {after} THEN {late} ELSE {early} END"
        )

    return let(
        chosen, _offset_at(zone, f"({local} - {DAY})"), _offset_at(zone, f"({local} + {DAY})")
    )


def at_time_zone(value: Value, zone: Value) -> Value:
    if value.type.family not in ("temporal", "null") or value.type.name in ("date", "time"):
        raise invalid_argument(value, "AT TIME ZONE")
    result, name = _result(value), _iana_name(zone)
    ticks = temporal.utc_ticks(value if value.type.family == "temporal" else coerce(value, result))
    if name == "'UTC'":
        return Value(temporal.with_offset(ticks, "0"), result)

    def zoned(z: str, t: str) -> str:
        utc = t if value.type.name == "datetimeoffset" else _local_to_utc(z, t)
        return let(lambda u: temporal.with_offset(u, _offset_at(z, u)), utc)

    return Value(let(zoned, name, ticks), result)
