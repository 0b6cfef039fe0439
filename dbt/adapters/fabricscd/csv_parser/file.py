"""Cuts a CSV file into its header and rows of text."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice, takewhile, tee

from dbt.adapters.fabricscd.relation import MAX_NAME_LENGTH

MAX_COLUMNS = 1024
MAX_CELL_SIZE = 16 * 1024 * 1024
DELIMITERS = ",;\t|"
SAMPLED_LINES = 50
MAX_TITLE_LINES = 10


class BadFile(ValueError):
    """A file that is no table."""


class CsvFile:
    def __init__(
        self,
        text: Iterator[str],
        delimiter: str | None,
        title_advice: str,
        names: Sequence[str] = (),
        skip: int = 0,
    ) -> None:
        """Without a `delimiter`, it is found. `names` are for a file that has no header."""
        csv.field_size_limit(MAX_CELL_SIZE)
        lines = list(islice(text, skip, skip + SAMPLED_LINES))
        if "\0" in "".join(lines[:1]):
            raise UnicodeError  # UTF-16, without its mark.
        above = len(list(takewhile(lambda line: not line.strip(DELIMITERS + '" \r\n'), lines)))
        if excel_hint := re.fullmatch(r"sep=(.)\s*", "".join(lines[above : above + 1])):
            delimiter, above = delimiter or excel_hint[1], above + 1
        if not (lines := lines[above:]):
            raise BadFile("It is empty. Its first line must name the columns.")
        self.delimiter, self._title_advice = delimiter or _delimiter(lines), title_advice
        if len(self.delimiter) != 1 or self.delimiter in '"\r\n':
            raise BadFile(f'The "delimiter" must be a 1-character string, not {delimiter!r}.')
        header = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        cells = names or next(header)
        self.names = [cell.strip() for cell in cells]
        # If no spaces follow the header's delimiters, a cell's first spaces are its own.
        as_written = names or next(csv.reader(lines, delimiter=self.delimiter))
        self.is_spaced = cells[1:] != as_written[1:]
        self.header_end = skip + above + header.line_num
        self._lines = chain(lines[header.line_num :], text)
        require_names([name for name in self.names if name])

    def rows(self) -> Iterator[tuple[int, list[str], str]]:
        """The first line, the cells and the text of each. It may have too few or too many cells."""
        lines, again = tee(self._lines)
        reader = csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.is_spaced, strict=True
        )
        first_unnamed, line = [*self.names, ""].index(""), self.header_end + 1
        try:
            for row in reader:
                if len(row) > first_unnamed:
                    self._require_names_for(row, line)
                following = self.header_end + reader.line_num + 1
                yield line, row, "".join(islice(again, following - line))
                line = following
        except csv.Error as error:
            advice = 'Check its quotes: within them, write one as ""'
            raise BadFile(f"CSV syntax error in line {line:,}: {error}. {advice}.") from None

    def _require_names_for(self, row: list[str], line: int) -> None:
        for place, cell in enumerate(row):
            if cell.strip() and not any(self.names[place : place + 1]):
                is_early = line - self.header_end <= MAX_TITLE_LINES
                raise BadFile(
                    f"Line {line:,} has a value in column {place + 1}, which the header does not "
                    f"name. {self._title_advice if is_early else 'Check its quotes.'}"
                )


def require_names(names: Sequence[str]) -> None:
    if len(names) > MAX_COLUMNS:
        raise BadFile(f"It has {len(names):,} columns, and a table holds {MAX_COLUMNS:,}.")
    for name, count in Counter(names).items():
        if len(name) > MAX_NAME_LENGTH:
            raise BadFile(f"The name `{name[:40]}...` has over {MAX_NAME_LENGTH} characters.")
        if count > 1:
            raise BadFile(f"{count} columns are named `{name}`.")


def _delimiter(lines: list[str]) -> str:
    """The one that splits the header or, of several, the one that splits the rows as well."""
    widths = {d: [len(row) for row in csv.reader(lines, delimiter=d) if row] for d in DELIMITERS}
    found = [each for each in DELIMITERS if widths[each][0] > 1]
    if len(found) > 1:
        found = [each for each in found if len(set(widths[each][: SAMPLED_LINES // 2])) == 1]
        if len(found) != 1:
            raise BadFile("Its header can be split in several ways. Choose one with --delimiter.")
    # Below a title, only the rows show it.
    found += [each for each in DELIMITERS if len(widths[each]) > 2 and min(widths[each][-2:]) > 1]
    return [*found, ","][0]
