"""Tells code from strings, quoted names and comments.

The adapter, the command and the embedded engine all read T-SQL by these rules.
The dbt package has no Python, so the macro `scd_mask_sql` does for it what `mask` does here.
"""

import re

STRING = r"'[^']*(?:''[^']*)*'"
QUOTED_NAME = r'\[[^\]]*(?:\]\][^\]]*)*\]|"[^"]*(?:""[^"]*)*"'
COMMENT = r"--[^\r\n]*|/\*"
_COMMENT_MARK = re.compile(r"/\*|\*/")
_NOT_CODE = re.compile(rf"""{STRING}|{QUOTED_NAME}|{COMMENT}|['"\[].*""", re.DOTALL)


def mask(sql: str) -> str:
    """`sql` in lower case and at the same length, with nothing that could be mistaken for code.

    Comments become spaces, strings '___' and quoted names "___". A temporary table's name keeps
    its start. What is never closed counts as a string.
    """
    pieces, position = [], 0
    while found := _NOT_CODE.search(sql, position):
        end = end_of_comment(sql, found.end()) if found[0] == "/*" else found.end()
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
    return name[1:-1].replace(name[-1] * 2, name[-1]) if name[:1] in ('"', "[") else name


def end_of_comment(sql: str, position: int) -> int | None:
    """Of the block comment that is open at `position`, since they nest. None if it never closes."""
    depth = 1
    for mark in _COMMENT_MARK.finditer(sql, position):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return None
