"""Whether a query may read a table, by its name or through views. In doubt, it may."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from dbt.adapters.fabricscd.object_names import object_names
from dbt.adapters.fabricscd.tsql import text_literal

Catalog = Callable[[str, str], Iterable[Any]]
"""Runs a query in a database, and returns its rows."""

# By name, since on Fabric a scan of sys.objects waits for every open transaction that holds DDL.
_MODULES = """\
select schema_name(o.schema_id) as schema_name, o.name, m.definition
from sys.objects as o
left join sys.sql_modules as m on m.object_id = o.object_id
where o.name in ({names}) and o.type in ('V', 'FN', 'IF', 'TF', 'SN')"""
_DEFINES_A_CTE = re.compile(r" +as\s*\(")


class Name(NamedTuple):
    database: str
    schema: str
    identifier: str


def may_read(sql: str, table: Name, catalog: Catalog) -> bool:
    """Follows each view and function that the query names, into other databases too.

    Nothing is remembered between calls: any model or hook may have changed a view.
    """
    queries = {table.database: [sql]}  # One layer of views at a time, by their database.
    followed: set[Name] = set()
    while queries:
        texts = [query.lower() for group in queries.values() for query in group]
        if any(_names(text, table) for text in texts):
            return True
        modules = list(_modules_named_in(queries, catalog))
        queries = defaultdict(list)
        for module, definition in modules:
            if module not in followed and any(_names(text, module) for text in texts):
                if not definition:  # A synonym, or a definition that we may not see.
                    return True
                followed.add(module)
                queries[module.database].append(definition)
    return False


def _modules_named_in(
    queries: dict[str, list[str]], catalog: Catalog
) -> Iterator[tuple[Name, str | None]]:
    """The views and functions, in any schema, that have a name in the queries, with their text."""
    wanted: dict[str, set[str]] = defaultdict(set)
    for home, group in queries.items():
        for parts in (parts for query in group for parts in object_names(query)):
            database, _, name = ["", "", *parts][-3:]
            wanted[database or home].add(name)
    if strangers := wanted.keys() - queries.keys():
        # What looks like a database may be none, as in `is distinct from dbo.t.id`.
        known = [row[0] for row in catalog(next(iter(queries)), "select name from sys.databases")]
        for stranger in strangers:
            names = wanted.pop(stranger)
            for database in (each for each in known if each.lower() == stranger.lower()):
                wanted[database] |= names
    for database, names in wanted.items():
        lookup = _MODULES.format(names=", ".join(map(text_literal, sorted(names))))
        for schema, name, definition in catalog(database, lookup):
            yield Name(database, schema, name), definition


def _names(text: str, name: Name) -> bool:
    """Whether `text`, in lower case, may mean `name`."""
    is_a_cte = False
    for found in _find(name.identifier, text):
        before = text[: found.start()]
        if _ends_in_qualifier(before):
            rest = _without_qualifier(before, name.schema)
            if rest is not None and (
                not _ends_in_qualifier(rest) or _without_qualifier(rest, name.database) is not None
            ):
                return True
        elif _DEFINES_A_CTE.match(text, found.end()):
            is_a_cte |= not _ends_in_comment(before)
        elif not is_a_cte or before.rstrip().endswith("."):
            return True
    return False


def _ends_in_qualifier(text: str) -> bool:
    """True of `schema.`, but not where a part is left out or stands apart from its dot."""
    return bool(re.fullmatch(r'[\w@#$"\]]\.', text[-2:]))


def _without_qualifier(text: str, part: str) -> str | None:
    endings = (f"{spelling}." for spelling in _spellings(part))
    return next((text.removesuffix(each) for each in endings if text.endswith(each)), None)


def _ends_in_comment(text: str) -> bool:
    return "--" in text.rpartition("\n")[2] or text.count("/*") > text.count("*/")


def _spellings(identifier: str) -> tuple[str, ...]:
    word = identifier.lower()
    return '"' + word.replace('"', '""') + '"', "[" + word.replace("]", "]]") + "]", word


def _find(identifier: str, text: str) -> list[re.Match[str]]:
    *quoted, bare = spellings = _spellings(identifier)
    if not any(spelling in text for spelling in spellings):
        return []
    patterns = [*map(re.escape, quoted), rf"(?<![\w@#$]){re.escape(bare)}(?![\w@#$])"]
    return list(re.finditer("|".join(patterns), text))
