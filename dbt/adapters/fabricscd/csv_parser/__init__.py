"""The one parser of CSV values, for seeds and for `fabricscd load`.

Each reader takes a column's cells, without NULLs or outer spaces, and raises BadCell for
one that is not of its kind. Unless the user declared the type, it also refuses what may be a code.
"""

from dbt.adapters.fabricscd.csv_parser import numbers, times
from dbt.adapters.fabricscd.csv_parser.reading import BadCell, Conventions, Reading


def booleans(cells: list[str], _: Conventions, is_declared: bool) -> Reading:
    words = {"true": "1", "false": "0", **({"1": "1", "0": "0"} if is_declared else {})}
    for cell in cells:
        if cell.lower() not in words:
            raise BadCell(cell, "is neither true nor false")
    return Reading("boolean", [words[cell.lower()] for cell in cells])


def infer(cells: list[str], conventions: Conventions) -> Reading:
    """The first kind that every cell spells without loss, or else text."""
    obstacles = []
    for read in (numbers.read, booleans, times.read):
        try:
            return read(cells, conventions, False)
        except BadCell as error:
            obstacles.append(error.cell)
    return Reading("text", cells, doubt=max(obstacles, key=cells.index))
