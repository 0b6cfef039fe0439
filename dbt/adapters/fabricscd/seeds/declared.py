"""Writes a seed's cells for a type from `column_types`, so that none is cut or misread."""

import re
from contextlib import suppress
from decimal import Decimal
from typing import NamedTuple

from dbt.adapters.fabricscd import csv_parser
from dbt.adapters.fabricscd.csv_parser import numbers, times
from dbt.adapters.fabricscd.csv_parser.reading import BadCell, Conventions
from dbt.adapters.fabricscd.seeds.inferred import MAX_NVARCHAR, TWO_MARKS, SeedType, mark_warning
from dbt.adapters.fabricscd.tsql import text_literal

_TYPE = re.compile(
    r"\W*(\w*(?: varying)?)[\]\"]?(?:\s*\(\s*([0-9]+|max)\s*(?:,\s*([0-9]+)\s*)?\))?(.*)",
    re.DOTALL | re.IGNORECASE,
)
_HEX = re.compile(r"0[xX](?:[0-9a-fA-F]{2})*")
_UUID = re.compile(r"\{?[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}\}?", re.IGNORECASE)
_INTEGER_LIMITS = {"smallint": 2**15, "int": 2**31, "bigint": 2**63}
_DECIMALS = ("decimal", "dec", "numeric")
_NUMBERS = (*_INTEGER_LIMITS, *_DECIMALS, "float")
DATES = ("date", "datetime", "datetime2", "datetimeoffset", "smalldatetime")
_HOLDERS = {"number": _NUMBERS, "boolean": ["bit"], "date": DATES, "datetime": ["datetime2"]}
_CHOOSE_ORDER = (
    "may have its day or its month first. Write the dates as YYYY-MM-DD, or give the seed "
    "`meta: {date_order: dmy}` or `meta: {date_order: mdy}`"
)


class DeclaredType(NamedTuple):
    """`size` is a length or a precision, and `rest` whatever follows, such as NOT NULL."""

    text: str
    kind: str
    size: str
    scale: str
    rest: str

    @classmethod
    def of(cls, text: str) -> "DeclaredType":
        kind, size, scale, rest = _TYPE.findall(text)[0]
        kind = re.sub(r"^char(acter)? varying", "varchar", kind.lower()).replace("integer", "int")
        return cls(text, kind, size.lower(), scale, rest)

    def fitted_to(self, cells: list[str], conventions: Conventions, code_page: str) -> SeedType:
        """`code_page` is the encoding that the server's varchar is known to hold."""
        stripped = [cell.strip() for cell in cells]
        if "char" in self.kind:
            return self._text(cells, code_page)
        if self.kind in ("binary", "varbinary"):
            return self._binary(stripped)
        if self.kind in (*_NUMBERS, "real", "double"):
            return self._number(stripped, conventions)
        if self.kind in (*DATES, "time"):
            return self._temporal(stripped, conventions)
        if self.kind == "bit":
            return SeedType(self.text, csv_parser.booleans(stripped, conventions, True).values)
        for cell in stripped if self.kind == "uniqueidentifier" else ():
            if not _UUID.fullmatch(cell):
                raise BadCell(cell, "is no uniqueidentifier")
        return SeedType(self.text, list(map(text_literal, cells)))

    def if_exact(self, cells: list[str], style: Conventions, code_page: str) -> SeedType | None:
        """For the type that a column has so far, which may stay only if it changes no value."""
        plain = style._replace(decimal_mark=style.decimal_mark or "point")
        reading = csv_parser.infer([cell.strip() for cell in cells], plain)
        holds = self.kind in (*_HOLDERS.get(reading.kind, ()), "varchar", "nvarchar") or not cells
        with suppress(BadCell):
            if holds and (self.kind != "float" or numbers.fit_floats(reading.values)):
                kind = self.fitted_to(cells, style, code_page)
                return None if kind.warning else kind
        return None

    def _require_room(self, cell: str, length: int, unit: str) -> None:
        if self.size != "max" and length > int(self.size or 1):
            raise BadCell(cell, f"has {length} {unit}, too many for {self.text}")

    def _binary(self, cells: list[str]) -> SeedType:
        for cell in cells:
            if not _HEX.fullmatch(cell):
                raise BadCell(cell, "is no binary value. Write 0x and two digits for each byte")
            self._require_room(cell, len(cell) // 2 - 1, "bytes")
        return SeedType(self.text, [f"0x{cell[2:]}" for cell in cells])

    def _text(self, cells: list[str], code_page: str) -> SeedType:
        is_national, literals = self.kind.startswith("n"), list(map(text_literal, cells))
        for cell in cells:
            if code_page == "utf-8" and not is_national:
                self._require_room(cell, len(cell.encode()), "bytes")
            else:
                self._require_room(cell, len(cell), "characters")
        if code_page != "utf-8" and "collate" in self.rest.lower():
            code_page = "ascii"
        try:
            "".join(cells).encode("utf-8" if is_national else code_page)
        except UnicodeEncodeError:
            # The server would store a question mark for each character that it lacks.
            size = self.size or "1"
            if size == "max" or int(size) > MAX_NVARCHAR:
                return SeedType(f"nvarchar(max){self.rest}", literals)
            kind = "nvarchar" if self.kind == "varchar" else "nchar"
            return SeedType(f"{kind}({size}){self.rest}", literals)
        return SeedType(self.text, literals)

    def _number(self, cells: list[str], conventions: Conventions) -> SeedType:
        reading = numbers.read(cells, conventions, True)
        pairs = list(zip(cells, map(Decimal, reading.values), strict=True))
        if limit := _INTEGER_LIMITS.get(self.kind):
            for cell, number in pairs:
                if cell == reading.doubt and "." in cell:
                    raise BadCell(cell, TWO_MARKS)
                if number != int(number) or not -limit <= number < limit:
                    raise BadCell(cell, f"does not fit {self.text}")
            return SeedType(self.text, [str(int(number)) for _, number in pairs])
        warning = mark_warning(reading, conventions)
        if self.kind in _DECIMALS:
            scale = int(self.scale or 0)
            for cell, number in pairs:
                if number.copy_abs() >= 10 ** (int(self.size or 18) - scale):
                    raise BadCell(cell, f"does not fit {self.text}")
            warning = warning or self._rounding_warning(cells, reading.values, scale)
        return SeedType(self.text, list(map(text_literal, reading.values)), warning)

    def _temporal(self, cells: list[str], conventions: Conventions) -> SeedType:
        reading = times.read(cells, conventions, True)
        if reading.doubt:
            raise BadCell(reading.doubt, _CHOOSE_ORDER)
        if reading.kind == "time" and self.kind != "time":
            raise BadCell(cells[0], f"has no date, which {self.text} needs")
        values = reading.values
        if self.kind not in ("date", "datetimeoffset"):
            values = list(map(times.in_utc, values))
        digits = int(self.size or {"datetime": 3, "smalldatetime": 0}.get(self.kind, 7))
        warning = self._rounding_warning(cells, values, digits)
        if self.kind in ("datetime", "smalldatetime"):
            # In a language that puts the day first, these read 2026-01-02 as the 1st of February.
            values = [value.replace("-", "").replace("T", " ") for value in values]
        return SeedType(self.text, list(map(text_literal, values)), warning)

    def _rounding_warning(self, cells: list[str], values: list[str], digits: int) -> str | None:
        finer = r"[ T][0:.]*[1-9]" if self.kind == "date" else rf"\.\d{{{digits}}}0*[1-9]"
        for cell, value in zip(cells, values, strict=True):
            if re.search(finer, value):
                return f"`{cell}` is finer than {self.text}, which keeps only part of it."
        return None
