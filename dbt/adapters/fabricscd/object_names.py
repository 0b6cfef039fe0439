"""The names in a query that may be tables, views or functions, found without parsing it."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    r"""
      (?P<skipped> \s+ | --[^\r\n]* )
    | /\*
    | '[^']*'
    | \d+(?:e\d*)?
    | (?P<name> "(?:[^"]|"")*" | \[(?:[^\]]|\]\])*\] | (?:[\w@#$]|[^\s\x00-\x7f])+ )
    | .
    """,
    re.VERBOSE | re.IGNORECASE,
)
_COMMENT_MARK = re.compile(r"/\*|\*/")
_BEFORE_AN_OBJECT = {"from", "join", "apply", "using", "exec", "execute"}
_OUTSIDE_FROM = {"select", "where", "group", "order"}


def object_names(sql: str) -> Iterator[list[str]]:
    """The parts of each name that stands where a table can, or is called with its schema."""
    tokens = list(_tokens(sql))
    in_from = [False]  # One entry for each open parenthesis.
    for place, token in enumerate(tokens):
        word, before = token[0].lower(), tokens[place - 1][0].lower() if place else ""
        if word == "(":
            in_from.append(in_from[-1])
        elif word == ")":
            in_from = in_from[:-1] or [False]
        elif word == "from" or word in _OUTSIDE_FROM:
            in_from[-1] = word == "from"
        elif token["name"] or word == ".":
            parts, after = _name_at(tokens, place)
            is_source = before in _BEFORE_AN_OBJECT or (in_from[-1] and before in (",", "("))
            # A function can also be called as in `exec @result = dbo.f`.
            is_call = after == "(" or (before == "=" and tokens[place - 2][0].startswith("@"))
            if is_source or (is_call and len(parts) > 1 and "." not in (before, word)):
                yield parts


def _tokens(sql: str) -> Iterator[re.Match[str]]:
    position = 0
    while token := _TOKEN.match(sql, position):
        position = token.end()
        if token[0] == "/*":
            position = _end_of_comment(sql, token.start())
        elif not token["skipped"]:
            yield token


def _end_of_comment(sql: str, start: int) -> int:
    depth = 0
    for mark in _COMMENT_MARK.finditer(sql, start):
        depth += 1 if mark[0] == "/*" else -1
        if not depth:
            return mark.end()
    return len(sql)


def _name_at(tokens: list[re.Match[str]], start: int) -> tuple[list[str], str]:
    """The name's parts, where one that is left out is empty, and the token that follows it."""
    parts = [""]
    for place in range(start, len(tokens)):
        token = tokens[place]
        if token[0] == ".":
            parts.append("")
        elif token["name"] and not parts[-1]:
            parts[-1] = _unquoted(token[0])
        else:
            return parts, token[0]
    return parts, ""


def _unquoted(name: str) -> str:
    return name[1:-1].replace(name[-1] * 2, name[-1]) if name[0] in '"[' else name
