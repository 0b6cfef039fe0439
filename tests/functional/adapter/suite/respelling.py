"""The T-SQL for the PostgreSQL that dbt's test fixtures are written in."""

import re

RULES = {
    r"('[^']*'|[\w.]+)::(double precision|\w+(?:\([\d, ]+\))?)": r"cast(\1 as \2)",
    r"\btimestamp '([^']+?)(?:-0)?'": r"cast('\1' as datetime2(6))",
    r"\btimestamp without time zone\b": "datetime2(6)",
    r"(?<=[\w\" ] )text(?=\s*[,)])": "varchar(8000)",
    r"\bwhere false\b": "where 1 = 0",
    r"\binformation_schema\.tables\b": "INFORMATION_SCHEMA.TABLES",
    r"\btable_(name|type|schema)\b(?=[\s\S]*\bilike\b|\s+ilike)|(?<=order by )table_name": (
        lambda found: found[0].upper()
    ),
    r"\bilike\b": "like",
    r"\badd column\b": "add",
}


def respell(text, pairs=None):
    for old, new in (pairs or {}).items():
        text = text.replace(old, new)
    for pattern, replacement in RULES.items():
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return text
