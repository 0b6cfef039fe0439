"""What the server said, on its way to run_results.json."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from dbt.adapters.contracts.connection import AdapterResponse

MAX_MESSAGES = 100
"""For one node in run_results.json. The log has them all."""

_STATEMENT_ID = re.compile(r"Statement ID: \{([^{}]+)\}", re.IGNORECASE)


@dataclass
class Response(AdapterResponse):
    messages: list[str] = field(default_factory=list)
    """The node's own list, so it also holds what later statements and hooks are told."""
    counts: dict[str, int] = field(default_factory=dict)
    """A snapshot's."""

    def __post_serialize__(self, dct: dict[str, Any], context: Any = None) -> dict[str, Any]:
        dct = super().__post_serialize__(dct, context)
        return {key: value for key, value in dct.items() if value not in ([], {})}


@dataclass
class Transcript:
    """The server's messages to one node, and the last of Fabric's statement ids among them."""

    messages: list[str] = field(default_factory=list)
    query_id: str | None = None

    def add(self, messages: Sequence[str]) -> None:
        self.messages += messages[: MAX_MESSAGES - len(self.messages)]
        self.query_id = statement_id(messages) or self.query_id


def statement_id(messages: Sequence[str]) -> str | None:
    return next(reversed(_STATEMENT_ID.findall("\n".join(messages))), None)


def status(messages: Sequence[str]) -> str:
    """A statement's result in words: as under dbt-fabric, what the server printed, or OK."""
    printed = [message for message in messages if not _STATEMENT_ID.match(message)]
    return "\n".join(printed[:MAX_MESSAGES]) or "OK"
