"""The names in a query, found without parsing it."""

from collections.abc import Iterator
from typing import NamedTuple

from dbt.adapters.fabricscd.tsql import lexer

_BEFORE_AN_OBJECT = {"from", "join", "apply", "using", "exec", "execute"}
_OUTSIDE_FROM = {"select", "where", "group", "order"}


class Mention(NamedTuple):
    parts: list[str]
    """A part that is left out, as in `wh..orders`, is empty."""
    is_object: bool
    """It stands where a table can, or is called with its schema."""


def mentions(sql: str) -> Iterator[Mention]:
    """Every name but those of the query's CTEs."""
    tokens = [(token.lastgroup, token[0].lstrip()) for token in lexer.tokens(sql)]
    words = [*(text.lower() for _, text in tokens), "", ""]
    in_from, ctes, end = [False], set(), 0  # `in_from` has an entry for each open parenthesis.
    for place, (kind, _) in enumerate(tokens):
        word, before = words[place], words[place - 1]
        if place < end:
            continue
        if word == "(":
            in_from.append(in_from[-1])
        elif word == ")":
            in_from = in_from[:-1] or [False]
        elif word == "from" or word in _OUTSIDE_FROM:
            in_from[-1] = word == "from"
        elif kind in ("word", "name") or word == ".":
            # A dot after a keyword starts a name of its own, as in `from .dbo.orders`.
            parts, end = [word], place + 1
            if word not in _BEFORE_AN_OBJECT:
                parts, end = _name_at(tokens, place)
            if before in ("with", ",") and words[end : end + 2] == ["as", "("]:
                ctes.add(parts[-1])
            is_source = before in _BEFORE_AN_OBJECT or (in_from[-1] and before in (",", "("))
            # A function can also be called as in `exec @result = dbo.f`.
            is_call = words[end] == "(" or (before == "=" and words[place - 2].startswith("@"))
            if parts[-1] and (len(parts) > 1 or parts[0] not in ctes):
                yield Mention(parts, is_source or (is_call and len(parts) > 1))


def _name_at(tokens: list[tuple[str | None, str]], place: int) -> tuple[list[str], int]:
    """The name's parts, and the place of the token that follows it."""
    parts = [""]
    while place < len(tokens):
        kind, text = tokens[place]
        if text == ".":
            parts.append("")
        elif kind in ("word", "name") and not parts[-1]:
            parts[-1] = lexer.unquoted_name(text)
        else:
            break
        place += 1
    return parts, place
