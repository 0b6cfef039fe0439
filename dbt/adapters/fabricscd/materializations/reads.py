"""Whether a query may read a table, by its name or through views. In doubt, it may."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from dbt.adapters.fabricscd.tsql import text_literal
from dbt.adapters.fabricscd.tsql.names import Mention, mentions

Catalog = Callable[[str, str], Iterable[Any]]
"""Runs a query in a database, and returns its rows."""

# By name, since on Fabric a scan of sys.objects waits for every open transaction that holds DDL.
_MODULES = """\
select schema_name(o.schema_id) as schema_name, o.name, m.definition
from sys.objects as o
left join sys.sql_modules as m on m.object_id = o.object_id
where o.name in ({names}) and o.type in ('V', 'FN', 'IF', 'TF', 'SN')"""


class Name(NamedTuple):
    database: str
    schema: str
    identifier: str


def may_read(sql: str, table: Name, catalog: Catalog) -> bool:
    """Follows each view and function that the query names, into other databases too.

    Nothing is remembered between calls: any model or hook may have changed a view.
    """
    named = {table.database: list(mentions(sql))}  # One layer of views at a time, by database.
    followed: set[Name] = set()
    while named:
        layer = [mention for group in named.values() for mention in group]
        if any(_may_mean(mention, table) for mention in layer):
            return True
        modules = list(_modules_named_in(named, catalog))
        named = defaultdict(list)
        for module, definition in modules:
            if module not in followed and any(_may_mean(mention, module) for mention in layer):
                if not definition:  # A synonym, or a definition that we may not see.
                    return True
                followed.add(module)
                named[module.database] += mentions(definition)
    return False


def _may_mean(mention: Mention, name: Name) -> bool:
    pairs = zip(reversed(mention.parts), reversed(name), strict=False)
    return all(given.rstrip().lower() in ("", part.lower()) for given, part in pairs)


def _modules_named_in(
    named: dict[str, list[Mention]], catalog: Catalog
) -> Iterator[tuple[Name, str | None]]:
    """The views and functions, in any schema, that a query names, with their text."""
    wanted: dict[str, set[str]] = defaultdict(set)
    for home, group in named.items():
        for parts in (mention.parts for mention in group if mention.is_object):
            database, _, name = ["", "", *parts][-3:]
            wanted[database or home].add(name)
    if strangers := wanted.keys() - named.keys():
        # What looks like a database may be none, as in `is distinct from dbo.t.id`.
        known = [row[0] for row in catalog(next(iter(named)), "select name from sys.databases")]
        for stranger in strangers:
            names = wanted.pop(stranger)
            for database in (each for each in known if each.lower() == stranger.lower()):
                wanted[database] |= names
    for database, names in wanted.items():
        lookup = _MODULES.format(names=", ".join(map(text_literal, sorted(names))))
        for schema, name, definition in catalog(database, lookup):
            yield Name(database, schema, name), definition
