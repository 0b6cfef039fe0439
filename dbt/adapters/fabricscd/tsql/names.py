"""The names in a query, found without parsing it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dbt.adapters.fabricscd.tsql.lexer import mask, unquoted_name

_BEFORE_AN_OBJECT = ("from", "join", "apply", "using", "exec", "execute")
_OUTSIDE_FROM = ("select", "where", "group", "order")
_PART = r'(?:"[^"]*"|(?:[\w@#$]|[^\x00-\x7f\s])+)'
_TOKEN = re.compile(
    rf"""'_*' | \d+(?:e\d*)? | (?:{"|".join(_BEFORE_AN_OBJECT)})(?=\s)
    | (?P<name> \.? {_PART} (?:(?:\s*\.)+\s*{_PART})* ) | \S""",
    re.VERBOSE,
)
_EACH_PART = re.compile(r"(?:^|\.)\s*([^.\s]*)")


class Mention(NamedTuple):
    parts: list[str]
    """A part that is left out, as in `wh..orders`, is empty."""
    is_object: bool
    """It stands where a table can, or is called with its schema."""


def mentions(sql: str) -> Iterator[Mention]:
    """Every name but those of the query's CTEs."""
    tokens = list(_TOKEN.finditer(mask(sql)))
    words = [*(token[0] for token in tokens), "", ""]
    in_from, ctes = [False], []  # `in_from` has an entry for each open parenthesis.
    for place, token in enumerate(tokens):
        word, before, after = words[place], words[place - 1], words[place + 1 : place + 3]
        if word == "(":
            in_from.append(in_from[-1])
        elif word == ")":
            in_from = in_from[:-1] or [False]
        elif word == "from" or word in _OUTSIDE_FROM:
            in_from[-1] = word == "from"
        elif token["name"]:
            written = sql[token.start() : token.end()]
            parts = [unquoted_name(written[slice(*p.span(1))]) for p in _EACH_PART.finditer(word)]
            if before in ("with", ",") and after == ["as", "("]:
                ctes.append(parts)
            is_source = before in _BEFORE_AN_OBJECT or (in_from[-1] and before in (",", "("))
            # A function can also be called as in `exec @result = dbo.f`.
            is_call = after[0] == "(" or (before == "=" and words[place - 2].startswith("@"))
            if parts not in ctes:
                yield Mention(parts, is_source or (is_call and len(parts) > 1))
