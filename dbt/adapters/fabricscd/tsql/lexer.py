"""Cuts T-SQL into tokens, for the adapter, the command and the embedded engine.

The dbt package has no Python, so the macro `scd_mask_sql` does for it what `mask` does here.
"""

import re
from collections.abc import Iterator

STRING = r"'[^']*(?:''[^']*)*'"
QUOTED_NAME = r'\[[^\]]*(?:\]\][^\]]*)*\]|"[^"]*(?:""[^"]*)*"'
NUMBER = r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_COMMENT = r"--[^\r\n]*|/\*"
_COMMENT_MARK = re.compile(r"/\*|\*/")
_NOT_CODE = re.compile(rf"""{STRING}|{QUOTED_NAME}|{_COMMENT}|['"\[].*""", re.DOTALL)
_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<comment>{_COMMENT})
      | (?P<string>[Nn]?{STRING})
      | (?P<hex>0[xX][0-9a-fA-F]*)
      | (?P<number>{NUMBER})
      | (?P<word>(?:[\w@\#]|[^\x00-\x7f\s])(?:[\w@\#$]|[^\x00-\x7f\s])*)
      | (?P<name>{QUOTED_NAME})
      | (?P<sign><[>=]|[>!]=|![<>]|\|\||\S)
    )""",
    re.VERBOSE,
)


def tokens(sql: str, position: int = 0) -> Iterator[re.Match[str]]:
    """Each has its kind in `lastgroup`. A comment is passed over, unless it is never closed."""
    while token := _TOKEN.match(sql, position):
        end = _end(sql, token)
        if token.lastgroup != "comment" or end is None:
            yield token
        position = end or len(sql)


def mask(sql: str) -> str:
    """`sql` in lower case and at the same length, with nothing that could be mistaken for code.

    Comments become spaces, strings '___' and quoted names "___". A temporary table's name keeps
    its start. What is never closed counts as a string.
    """
    pieces, position = [], 0
    while found := _NOT_CODE.search(sql, position):
        end = _end(sql, found)
        text = sql[found.start() : end]
        if text[0] in "-/" and end:
            filler = " " * len(text)
        elif text[0] in '"[':
            start = text[1:-1][:5] if text[1:2] == "#" else ""
            filler = f'"{start}'.ljust(len(text) - 1, "_") + '"'
        else:
            filler = "'".ljust(len(text) - 1, "_") + "'"
        pieces += [sql[position : found.start()], filler[: len(text)]]
        position = end or len(sql)
    # A dotted capital I is the one letter whose lower case is longer.
    return "".join([*pieces, sql[position:]]).replace("\u0130", "i").lower()


def unquoted_name(name: str) -> str:
    return name[1:-1].replace(name[-1] * 2, name[-1]) if name[0] in '"[' else name


def _end(sql: str, found: re.Match[str]) -> int | None:
    """Block comments nest, which a pattern cannot count. None if one is never closed."""
    if found[found.lastgroup or 0] != "/*":
        return found.end()
    depth = 1
    for mark in _COMMENT_MARK.finditer(sql, found.end()):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return None
