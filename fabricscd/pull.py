"""`fabricscd pull`: copies tables into the embedded warehouse. The other side gets only queries."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import click

from dbt.adapters.fabricscd.embedded.catalog import Name
from dbt.adapters.fabricscd.embedded.collations import BINARY, CASELESS
from dbt.adapters.fabricscd.embedded.transfer import insert_stream, query_stream
from dbt.adapters.fabricscd.tsql import quote, text_literal
from fabricscd import sampling
from fabricscd.destination import (
    Destination,
    Replace,
    journal_of,
    name_of,
    quoted,
    require_embedded,
    writing,
)
from fabricscd.progress import progress
from fabricscd.project import Parsed, Project
from fabricscd.terminal import Refusal, counted, printable, say

BYTES_PER_FETCH = 10_000_000
Described = Mapping[str, Any]
"""A column or a type, as the macros describe it."""


class Copy(NamedTuple):
    origin: Name
    columns: dict[str, str]
    """The type of each, as it will be stored."""
    values: Sequence[str]
    where: str
    notes: list[str]

    @property
    def rows_sql(self) -> str:
        return f"from {quoted(self.origin)} where {self.where}"

    @property
    def query(self) -> str:
        values = ", ".join(f"{value} as v{number}" for number, value in enumerate(self.values))
        return f"select {values} {self.rows_sql}"


def _describe(parsed: Parsed, name: Name) -> list[Described]:
    home = parsed.adapter.config.credentials.database
    sql = f"""use {quote(name.database)};
        select {parsed.macro("scd_catalog_columns_sql")}
        from sys.columns as c left join sys.types as t on t.user_type_id = c.system_type_id
        where c.object_id = object_id({text_literal(f"{quote(name.schema)}.{quote(name.name)}")})
        order by c.column_id;
        use {quote(home)};"""
    return list(parsed.macro("scd_read_columns", parsed.macro("scd_fetch", sql)))


def _stored(parsed: Parsed, column: Described) -> tuple[str, str, str]:
    """The type in which Fabric would store a column, the SQL that reads it, and what that loses."""
    old, value = column["type"], column["quoted"]
    new = parsed.macro("scd_storable_type", {"fabric": True, "babelfish": False}, old)
    if new["family"] == "other":
        raise Refusal(f"Fabric has no type for the {old['name']} column `{column['name']}`.")
    if new["family"] == "text":
        if old["name"] in ("char", "varchar") and not old["collation"].lower().endswith("utf8"):
            # A character of another code page takes up to three bytes of UTF-8.
            return _stored(parsed, {**column, "type": {**old, "name": "nvarchar"}})
        collation = CASELESS if "_ci_" in (old["collation"] or "").lower() else BINARY
        return f"{new['sql']} collate {collation}", value, ""
    if new["family"] == "uuid":
        return new["sql"], f"cast({value} as varchar(36))", ""
    lost = [
        *(["in UTC"] if old["name"] == "datetimeoffset" else []),
        *(
            ["cut to microseconds"]
            if old["family"] in ("moment", "time") and old["scale"] == 7
            else []
        ),
    ]
    note = f"`{column['name']}` is stored {' and '.join(lost)}" if lost else ""
    return new["sql"], parsed.macro("scd_convert_sql", value, old, new), note


def _own_columns(parsed: Parsed, name: Name) -> set[str]:
    """Those of a journal that are not the history's. Runs expect the default collation there."""
    runs, entries = parsed.macro("scd_journal_suffixes")
    if name.name.endswith(runs):
        return set(parsed.macro("scd_run_fields"))
    return set(parsed.macro("scd_entry_fields")) if name.name.endswith(entries) else set()


def _whole(parsed: Parsed, name: Name, columns: Sequence[Described]) -> Copy:
    types, values, notes = zip(*(_stored(parsed, each) for each in columns), strict=True)
    stored = {column["name"]: kind for column, kind in zip(columns, types, strict=True)}
    for own in _own_columns(parsed, name) & stored.keys():
        stored[own] = stored[own].partition(" collate ")[0]
    return Copy(name, stored, values, "1 = 1", [note for note in notes if note])


def _source(
    parsed: Parsed,
    node: Any,
    columns: Sequence[Described],
    percent: float | None,
    key: Sequence[str],
    is_given: bool,
) -> list[Copy]:
    """A key that `is_given` by --key must be there. One that a snapshot implies need not be."""
    copy = _whole(parsed, name_of(node), columns)
    if percent:
        found = [parsed.macro("scd_find_column", name, columns) for name in key]
        if is_given and None in found:
            raise Refusal(
                f"--key names `{key[found.index(None)]}`, but the columns of {node.search_name} "
                f"are {', '.join(column['name'] for column in columns)}."
            )
        if found and all(found):
            parts = [{"sql": each["quoted"], "type": each["type"]} for each in found]
            return [copy._replace(where=sampling.condition_sql(parsed, parts, percent))]
        reason = f"it has no column `{key[found.index(None)]}`" if key else "its key is unknown"
        copy.notes.append(f"not sampled, as {reason}. Name one: --key {node.search_name}=COLUMN")
    return [copy]


def _snapshot(
    parsed: Parsed, node: Any, columns: Sequence[Described], percent: float | None
) -> list[Copy]:
    """The history and, unless that is a sample, which it would not describe, its journal."""
    copy = _whole(parsed, name_of(node), columns)
    if percent:
        key = parsed.macro("scd_history_of", parsed.spec(node))["key"]
        return [copy._replace(where=sampling.condition_sql(parsed, key, percent))]
    journal = {name: _describe(parsed, name) for name in journal_of(parsed, copy.origin)}
    if not all(journal.values()):
        return [copy]
    return [copy, *(_whole(parsed, name, described) for name, described in journal.items())]


def _plans(
    origin: Project, selection: Sequence[str], percent: float | None, given_keys: Sequence[str]
) -> dict[str, list[Copy]]:
    # dbt saves a parse for one target, so the other side's gets a folder of its own.
    parsed, nodes = origin.select(selection, "--target-path=target/pull")
    if not nodes:
        raise Refusal(f"No snapshot or source matches --select {' '.join(selection)}.")
    keys = sampling.source_keys(parsed, nodes, given_keys) if percent else {}
    copies = {}
    with parsed.connected():
        for node in nodes:
            if not (columns := _describe(parsed, name_of(node))):
                raise Refusal(
                    f"The target `{origin.target_name}` has no table {name_of(node)}, or does not "
                    "show it to this identity."
                )
            if node.resource_type == "snapshot":
                copies[node.unique_id] = _snapshot(parsed, node, columns, percent)
            else:
                key = keys.get(node.unique_id, ())
                is_given = any(each.startswith(f"{node.search_name}=") for each in given_keys)
                copies[node.unique_id] = _source(parsed, node, columns, percent, key, is_given)
    return copies


def _from_a_file(reader: Any, copy: Copy, to: Destination, name: Name, _: object) -> int:
    with query_stream(reader, copy.query) as rows:
        return insert_stream(to.connection, name, rows)


def _from_a_server(
    reader: Any, copy: Copy, to: Destination, name: Name, update: Callable[..., None]
) -> int:
    insert = f"insert into {quoted(name)} values ({', '.join('?' * len(copy.values))})"
    count, size = 0, 100
    with closing(reader.cursor()) as cursor:
        update(total=cursor.execute(f"select count_big(*) {copy.rows_sql}").fetchall()[0][0])
        cursor.execute(copy.query)
        while rows := cursor.fetchmany(size):
            to.connection.cursor().executemany(insert, rows)
            count += len(rows)
            update(completed=count)
            # Wide rows come fewer at a time.
            sample = rows[:: len(rows) // 100 + 1]
            row_bytes = sum(sys.getsizeof(cell) for row in sample for cell in row) / len(sample)
            size = min(size * 10, int(BYTES_PER_FETCH / row_bytes) + 1)
    return count


def run(
    project: Project,
    origin: str,
    selection: Sequence[str],
    percent: float | None,
    keys: Sequence[str],
    replace: Replace,
) -> None:
    require_embedded(project)
    other = project.on(origin)
    if keys and not percent:
        raise Refusal("--key is only for --sample.")
    if other.target_name == project.target_name:
        raise Refusal(
            f"--from and --target are both `{origin}`. Name the embedded one with --target."
        )
    other.require_warehouse()
    copies = _plans(other, selection, percent, keys)
    names = _local_names(project, copies, same_file=other.file == project.file)
    transfer = _from_a_file if other.file else _from_a_server
    lines = []
    with writing(project, replace) as to, other.connect() as reader, progress() as shown:
        for name in names:
            to.require_room(name)
        for name, copy in names.items():
            label = printable(f"{name.schema}.{name.name}")
            update = partial(shown.update, shown.add_task(label, total=None))
            to.create(name, copy.columns)
            count = transfer(reader, copy, to, name, update)
            update(total=1, completed=1)
            lines.append("; ".join([f"{label}: {counted(count, 'row')}", *copy.notes]))
    for line in lines:
        click.echo(printable(line))


def _local_names(
    project: Project, copies: Mapping[str, list[Copy]], same_file: bool
) -> dict[Name, Copy]:
    """Where this target expects each table. Its schema and database may differ."""
    nodes = {**project.parsed.manifest.sources, **project.parsed.manifest.nodes}
    origins = {tables[0].origin for tables in copies.values()}
    names: dict[Name, Copy] = {}
    for unique_id, tables in copies.items():
        if unique_id not in nodes:
            raise Refusal(f"{unique_id} is not enabled on the target `{project.target_name}`.")
        name = name_of(nodes[unique_id])
        if same_file and name in origins:
            say(f"{name} is left as it is, since both targets share it.")
        else:
            names.update(zip([name, *journal_of(project.parsed, name)], tables, strict=False))
    return names
