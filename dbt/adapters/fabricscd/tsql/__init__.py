"""Names and text, written so that T-SQL reads them back unchanged."""

import re

# Inside a literal, T-SQL drops a backslash together with the line break that follows it.
_AFTER_CONTINUATION = re.compile(r"(?<=\\)(?=[\r\n])")


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text_literal(text: str) -> str:
    escaped = text.replace("'", "''")
    if "\\" in text and len(pieces := _AFTER_CONTINUATION.split(escaped)) > 1:
        return " + ".join(f"cast(N'{piece}' as nvarchar(max))" for piece in pieces)
    return f"N'{escaped}'"
