"""The SQL that turns a value of one type into another."""

from collections.abc import Callable
from dataclasses import dataclass

from ..datatypes import (
    MAX,
    NUMBERS,
    SqlType,
)
from ..errors import Error, unsupported
from . import temporal
from .date_text import format_temporal, parse_temporal
from .strings import as_bytes, cut, fits, padded
from .values import Value, fail, let

GUID_PATTERN = r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}"
NUMBER_PATTERNS = {
    "integer": r"(?:[+-] *)?\d*",
    "decimal": r"[+-]? *(?:\d+\.?\d*|\.\d+)",
    "money": r"[+-]?\d*\.?\d*",
    "float": r"(?:[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)?",
}
DIGEST_LENGTHS = {"md5": 32, "sha1": 40, "sha256": 64}


def _digest_length(sql: str) -> int:
    """The hex digits of a hash, which are cheaper to cut or to show than its bytes. Else 0."""
    return DIGEST_LENGTHS.get(sql.removeprefix("unhex(").partition("(")[0], 0)


# The most characters that a value of each type takes as text.
TEXT_LENGTHS = {
    **{"null": 1, "bit": 1, "tinyint": 4, "smallint": 6, "int": 12, "bigint": 24},
    **{"decimal": 41, "numeric": 41, "real": 23, "float": 23},
}


def is_digest(value: Value) -> bool:
    """Whether the value is the result of HASHBYTES as hex digits."""
    return value.sql.startswith(tuple(f"upper({name}(" for name in DIGEST_LENGTHS))


@dataclass
class Conversion:
    """One conversion between different types, with a method for each family of target."""

    value: Value
    target: SqlType
    style: int | None
    safe: bool

    def sql(self) -> str:
        rules: dict[str, Callable[[SqlType, str], str | None]] = {
            "text": self._to_text,
            "binary": self._to_binary,
            "temporal": self._to_temporal,
            "guid": self._to_guid,
        }
        source = self.value.type
        sql = rules.get(self.target.family, self._to_number)(source, self.value.sql)
        if sql is None:
            raise Error(
                529,
                f"Explicit conversion from data type {source.name} to {self.target.name} "
                "is not allowed.",
            )
        return sql

    def _fail(self, number: int, message: str, detail: str = "''") -> str:
        return "NULL" if self.safe else fail(number, message, detail)

    def _bad_value(self) -> str:
        names = f"{self.value.type.name} to {self.target.name}".replace("decimal", "numeric")
        return self._fail(8114, f"Error converting data type {names}.")

    def _unsupported(self) -> Error:
        style = "" if self.style is None else f" in style {self.style}"
        return unsupported(f"converting {self.value.type.name} to {self.target.name}{style}")

    def _to_text(self, source: SqlType, sql: str) -> str:
        target = self.target
        if source.family == "text":
            sql = sql if fits(source, target) else cut(sql, target)
        elif source.family == "temporal":
            sql = format_temporal(self.value, self.style)
            sql = f"left({sql}, {target.size})" if 0 < target.size < 38 else sql
        elif source.family == "binary":
            sql = self._binary_text(sql)
        else:
            sql = self._number_text(source, sql)
            if 0 < target.size < TEXT_LENGTHS.get(source.name, 36):
                starred = source.name in ("tinyint", "smallint", "int") and not target.national
                overflow = f"Arithmetic overflow error converting {source.name} to {target.name}."
                failure = "'*'" if starred else self._fail(8115, overflow)
                sql = let(lambda x: f"if(strlen({x}) > {target.size}, {failure}, {x})", sql)
        return padded(sql, target) if target.padded else sql

    def _binary_text(self, sql: str) -> str:
        if self.style in (1, 2):
            digest = _digest_length(sql)
            digits = f"upper{sql.removeprefix('unhex')}" if digest else f"hex({sql})"
            digits = f"('0x' || {digits})" if self.style == 1 else digits
            size = self.target.size
            fits = size == MAX or (digest and digest + 2 * (self.style == 1) <= size)
            return digits if fits else f"left({digits}, {size // 2 * 2})"
        if self.style or self.target.national:
            raise self._unsupported()
        return cut(f"decode({sql}, 'replace')", self.target)

    def _number_text(self, source: SqlType, sql: str) -> str:
        if source.family == "guid":
            return sql
        if source.family == "bit":
            return f"CAST(CAST({sql} AS INTEGER) AS VARCHAR)"
        if source.family == "float":
            formats = {None: "%.6g", 0: "%.6g", 1: "%.7e", 2: "%.15e", 3: "%.16e", 126: "%.15e"}
            if self.style not in formats:
                raise self._unsupported()
            text = f"printf('{formats[self.style]}', CAST({sql} AS DOUBLE))"
            return rf"regexp_replace({text}, '(e[+-])(\d\d)$', '\10\2')"
        if source.family == "money" and self.style not in (2, 126):
            text = f"CAST(CAST({sql} AS DECIMAL(19,2)) AS VARCHAR)"
            return grouped_digits(text) if self.style else text
        if source.family == "decimal" and source.size == source.scale:
            # DuckDB leaves out the zero before the point when the type has no room for it.
            return rf"regexp_replace(CAST({sql} AS VARCHAR), '^(-?)\.', '\10.')"
        return f"CAST({sql} AS VARCHAR)"

    def _to_binary(self, source: SqlType, sql: str) -> str:
        target = self.target
        if source.family == "text" and self.style in (1, 2):
            prefix, failure = "0[xX]" if self.style == 1 else "", self._bad_value()
            sql = let(
                lambda x: (
                    f"CASE WHEN NOT regexp_full_match({x}, '{prefix}([0-9a-fA-F]{{2}})*') "
                    f"THEN {failure} ELSE unhex({x}[{3 if prefix else 1}:]) END"
                ),
                sql,
            )
        elif source.family == "text":
            sql = as_bytes(self.value)
        elif source.family == "guid":
            digits = f"replace({sql}, '-', '')"
            sql = f"unhex({_swap_guid_bytes(digits)})"
        elif source.family in ("integer", "bit"):
            # A number is padded and cut on the left.
            width = 2 * source.max_length
            digits = f"right(lpad(hex(CAST({sql} AS BIGINT)), 16, '0'), {width})"
            if target.padded or 0 < target.size < source.max_length:
                digits = f"right(repeat('00', {target.size}) || {digits}, {2 * target.size})"
            return f"unhex({digits})"
        elif source.family != "binary":
            raise self._unsupported()
        elif 0 < 2 * target.size < _digest_length(sql):
            return f"unhex(left({sql.removeprefix('unhex')}, {2 * target.size}))"
        sql = sql if fits(source, target) else cut(sql, target)
        return padded(sql, target) if target.padded else sql

    def _to_guid(self, source: SqlType, sql: str) -> str | None:
        if source.family == "binary":
            digits = _swap_guid_bytes(f"rpad(hex({sql}), 32, '0')")
            return rf"regexp_replace({digits}, '(.{{8}})(.{{4}})(.{{4}})(.{{4}})', '\1-\2-\3-\4-')"
        if source.family != "text":
            return None
        message = "Conversion failed when converting from a character string to uniqueidentifier."
        failure = self._fail(8169, message)
        return let(
            lambda x: f"if(NOT regexp_full_match({x}, '{GUID_PATTERN}'), {failure}, {x})",
            f"upper(left(ltrim({sql}, '{{'), 36))",
        )

    def _to_temporal(self, source: SqlType, sql: str) -> str | None:
        target = self.target
        if source.family == "text":
            return parse_temporal(self.value, target, self.style, self.safe)
        if source.family == "binary":
            raise self._unsupported()
        if source.family in NUMBERS and target.legacy_time:
            days = f"CAST(CAST({sql} AS DOUBLE) * {temporal.DAY} AS BIGINT)"
            return temporal.from_ticks(f"({days} + {temporal.BASE})", target, safe=self.safe)
        if source.family != "temporal" or {source.name, target.name} == {"date", "time"}:
            return None
        if target.name == "date" and source.duckdb == "TIMESTAMP":
            return f"CAST({sql} AS DATE)"
        widens = target.scale >= source.scale and source.name != "datetime"
        if widens and source.name == target.name and source.duckdb == target.duckdb:
            return sql
        if source.name == "date" and target.name == "datetime2" and target.scale < 7:
            return f"CAST({sql} AS TIMESTAMP)"
        build = temporal.from_ticks if widens else temporal.rounding_to
        return let(
            lambda x: build(
                temporal.exact_ticks(Value(x, source)),
                target,
                temporal.offset(Value(x, source)),
                self.safe,
            ),
            sql,
        )

    def _to_number(self, source: SqlType, sql: str) -> str | None:
        target = self.target
        if source.family == "text":
            return self._parse_number(sql)
        if source.family == "binary":
            return self._binary_number(sql)
        if source.legacy_time:
            days = f"CAST({temporal.exact_ticks(self.value)} - {temporal.BASE} AS DOUBLE)"
            sql = f"({days} / {temporal.DAY})"
            sql = f"round({sql})" if target.family == "integer" else sql
        elif source.family not in NUMBERS:
            return None
        elif target.family == "integer" and source.family in ("decimal", "float"):
            sql = f"trunc({sql})"
        elif target.family in ("decimal", "money") and source.family == "float":
            return let(self._float_to_exact, f"CAST({sql} AS DOUBLE)")
        elif source.duckdb == target.duckdb:
            return sql
        if target.family == "bit":
            return f"({sql} <> 0)"
        return self._cast(sql)

    def _cast(self, sql: str) -> str:
        return f"{'TRY_CAST' if self.safe else 'CAST'}({sql} AS {self.target.duckdb})"

    def _float_to_exact(self, x: str) -> str:
        """DuckDB's cast scales in floats, so a value that is near a half goes by its digits."""
        scale = self.target.scale
        plain = f"abs({x}) < 1e{12 - scale} AND abs(abs({x}) * 1e{scale} % 1 - 0.5) > 0.001"
        digits = f"printf('%.{scale + 20}f', {x})"
        return f"CASE WHEN {plain} THEN {self._cast(x)} ELSE {self._cast(digits)} END"

    def _binary_number(self, sql: str) -> str:
        if self.target.family not in ("integer", "bit"):
            raise self._unsupported()
        source, size = self.value.type, self.target.max_length
        if not (source.padded and source.size == size):
            sql = f"(unhex('{'00' * size}') || {sql})[-{size}:]"
        return f"CAST(CAST({sql} AS BIT) AS {self.target.duckdb})"

    def _parse_number(self, sql: str) -> str:
        target = self.target
        message = (
            f"Conversion failed when converting the {self.value.type.name} value '{{}}' "
            f"to data type {target.name}."
        )

        def parsed(x: str) -> str:
            whole = target.family in ("integer", "bit") and target.name != "bigint"
            failure = self._fail(245, message, x) if whole else self._bad_value()
            pattern = NUMBER_PATTERNS.get(target.family, NUMBER_PATTERNS["integer"])
            digits = f"if({x} IN ('', '+', '-', '.'), '0', replace({x}, ' ', ''))"
            if target.family == "bit":
                number = f"regexp_matches({x}, '[1-9]')"
                words = f"WHEN lower({x}) IN ('true', 'false') THEN lower({x}) = 'true' "
            else:
                number = self._cast(digits)
                words = ""
            valid = f"regexp_full_match({x}, '{pattern}')"
            if target.family == "float":
                valid = f"({valid} AND isinf(TRY_CAST({x} AS {target.duckdb})) IS NOT TRUE)"
            return f"CASE {words}WHEN NOT {valid} THEN {failure} ELSE {number} END"

        bare = f"translate({sql}, '$,', '')" if target.family == "money" else sql
        return let(parsed, f"trim({bare}, ' ')")


def grouped_digits(text: str) -> str:
    """The text of a number, with commas between its thousands."""

    def grouped(x: str) -> str:
        whole = (
            rf"reverse(regexp_replace(reverse(split_part({x}, '.', 1)), '(\d{{3}})', '\1,', 'g'))"
        )
        return rf"(regexp_replace({whole}, '^(-?),', '\1') || regexp_extract({x}, '\..*'))"

    return let(grouped, text)


def _swap_guid_bytes(digits: str) -> str:
    """The first three groups of a uniqueidentifier are stored little-endian."""
    return rf"regexp_replace({digits}, '{'(..)' * 8}', '\4\3\2\1\6\5\8\7')"
