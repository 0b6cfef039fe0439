"""What the readers of numbers and times take, give and share."""

from collections.abc import Mapping
from typing import NamedTuple

_AS_ONES = str.maketrans("23456789", "11111111")


class Conventions(NamedTuple):
    """How a file is written, as far as the user has said."""

    delimiter: str = ","
    decimal_mark: str | None = None
    """`point` or `comma`."""
    date_order: str | None = None
    """`dmy` or `mdy`."""


class Reading(NamedTuple):
    kind: str
    """`number`, `boolean`, `date`, `time`, `datetime` or `text`."""
    values: list[str]
    """Each cell in a spelling that every server reads alike."""
    convention: str | None = None
    """The decimal mark or the date order that was used."""
    doubt: str | None = None
    """A cell that the other convention would read otherwise, or the one that makes it text."""


class BadCell(ValueError):
    """A cell that cannot be stored as it is written."""

    def __init__(self, cell: str, reason: str) -> None:
        super().__init__(f"`{cell if len(cell) <= 40 else cell[:40] + '...'}` {reason}")
        self.cell = cell


def translated(cells: list[str], table: Mapping[int, int | None]) -> list[str]:
    """One call for a whole column is ten times as fast as one for each cell."""
    parts = "\0".join(cells).translate(table).split("\0")
    return parts if len(parts) == len(cells) else [cell.translate(table) for cell in cells]


def shapes_of(cells: list[str]) -> set[str]:
    """The cells with 1 for every digit but 0. A million numbers have a few hundred shapes."""
    return set(translated(cells, _AS_ONES))
