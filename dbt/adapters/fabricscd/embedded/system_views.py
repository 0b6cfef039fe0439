"""The views of sys and INFORMATION_SCHEMA, as DuckDB queries over the stored catalog."""

from typing import NamedTuple

from . import datatypes
from .catalog import TEMPDB, Column, Entry, Name, database_key
from .collations import BINARY
from .datatypes import (
    BIT,
    DATETIME,
    INT,
    KINDS,
    SMALLINT,
    SYSNAME,
    TINYINT,
    SqlType,
)
from .errors import invalid_object, unsupported
from .translate.scope import Environment, Relation
from .translate.values import quote

SCHEMAS = ("sys", "INFORMATION_SCHEMA")
CODE = SqlType("char", 2)
OBJECT_TYPES = {
    **{"U": "USER_TABLE", "V": "VIEW", "FN": "SQL_SCALAR_FUNCTION", "PK": "PRIMARY_KEY_CONSTRAINT"},
    **{"UQ": "UNIQUE_CONSTRAINT", "F": "FOREIGN_KEY_CONSTRAINT"},
}
PERMISSION_STATES = {"GRANT": "G", "GRANT_WITH_GRANT_OPTION": "W", "DENY": "D"}
Columns = dict[str, tuple[SqlType, str]]


class View(NamedTuple):
    """`rows` is a FROM clause, in which {entries} stands for one database's catalog."""

    rows: str
    columns: Columns


def type_code(entry: Entry) -> str:
    return {"table": "U", "view": "V"}.get(entry.kind) or str(entry.detail["type"])


def _of_kind(*kinds: str) -> str:
    return f"{{entries}} WHERE kind IN ({', '.join(map(quote, kinds))})"


def _each(key: str, element: str, *kinds: str) -> str:
    """A row for each `item` of a list in the entries' detail, with its `place` from 1."""
    items = f"from_json(detail -> '{key}', '[{element}]') AS items"
    return (
        "(SELECT *, unnest(items) AS item, generate_subscripts(items, 1) AS place "
        f"FROM (SELECT *, {items} FROM {_of_kind(*kinds)}))"
    )


def _detail(key: str) -> str:
    return f"(detail ->> '{key}')"


def _mapped(sql: str, mapping: dict[str, str]) -> str:
    return f"CASE {sql} {' '.join(f'WHEN {k!r} THEN {v!r}' for k, v in mapping.items())} END"


def _types() -> str:
    """Each type at its widest, packed into one text, which DuckDB reads faster than VALUES."""
    rows = []
    for name in [*list(KINDS)[1:], "sysname"]:
        widest = datatypes.declared(name, [38, 38] if name in ("decimal", "numeric") else [], 4000)
        system_id = KINDS[widest.name].system_id
        sized = widest.family in ("text", "binary") and name != "sysname"
        numbers = (system_id, 256 if name == "sysname" else system_id)
        sizes = (8000 if sized else widest.max_length, widest.precision, widest.scale)
        rows.append(",".join(map(str, (name, *numbers, *sizes, widest.collation_name or ""))))
    return f"(SELECT string_split(unnest(string_split('{';'.join(rows)}', ';')), ',') AS item)"


_TYPE = f"coalesce({_detail('type')}, if(kind = 'table', 'U', 'V'))"
_OBJECT: Columns = {
    "name": (SYSNAME, "name"),
    "object_id": (INT, "id"),
    "principal_id": (INT, "NULL"),
    "schema_id": (INT, _detail("schema_id")),
    "parent_object_id": (INT, f"coalesce({_detail('parent')}, '0')"),
    "type": (CODE, f"rpad({_TYPE}, 2, ' ')"),
    "type_desc": (SYSNAME, _mapped(_TYPE, OBJECT_TYPES)),
    "create_date": (DATETIME, _detail("created")),
    "modify_date": (DATETIME, _detail("modified")),
    "is_ms_shipped": (BIT, "false"),
}
_COLUMN_FIELDS = {
    **dict.fromkeys(("name", "type", "collation", "mask"), "VARCHAR"),
    **dict.fromkeys(("slot", "size", "scale", "type_id", "max_length", "precision"), "INTEGER"),
    **dict.fromkeys(("nullable", "identity"), "BOOLEAN"),
}
_COLUMNS = _each("columns", str(_COLUMN_FIELDS).replace("'", '"'), "table", "view")
_COLLATION = f"if(item.type LIKE '%char', coalesce(nullif(item.collation, ''), '{BINARY}'), NULL)"
_COLUMN: Columns = {
    "object_id": (INT, "id"),
    "name": (SYSNAME, "item.name"),
    "column_id": (INT, "item.slot + 1"),
    "system_type_id": (TINYINT, "item.type_id"),
    "user_type_id": (INT, "item.type_id"),
    "max_length": (SMALLINT, "item.max_length"),
    "precision": (TINYINT, "item.precision"),
    "scale": (TINYINT, "item.scale"),
    "collation_name": (SYSNAME, _COLLATION),
    "is_nullable": (BIT, "item.nullable"),
    "is_identity": (BIT, "item.identity"),
    **dict.fromkeys(("is_computed", "is_hidden"), (BIT, "false")),
    "is_masked": (BIT, "coalesce(item.mask <> '', false)"),
}
_IS_NUMBER = "regexp_matches(item.type, 'int$|decimal|numeric|money|float|real')"
_IS_KEY = f"{_detail('type')} <> 'F'"
_KEY_COLUMNS = _each("slots", '"INTEGER"', "constraint")
_CLUSTER_COLUMNS = _each("cluster_by", '"INTEGER"', "table")
_STATISTICS = _each(
    "statistics", '{"id": "INTEGER", "name": "VARCHAR", "slot": "INTEGER"}', "table"
)
_PLACE: Columns = {
    "TABLE_CATALOG": (SYSNAME, "database_name"),
    "TABLE_SCHEMA": (SYSNAME, "schema_name"),
    "TABLE_NAME": (SYSNAME, "name"),
}
_NAME: Columns = {"name": (SYSNAME, "name")}

VIEWS = {
    "sys.databases": View(
        "fabricscd_catalog WHERE kind = 'database'",
        {
            **_NAME,
            "database_id": (INT, "id"),
            "collation_name": (SYSNAME, f"coalesce({_detail('collation')}, '{BINARY}')"),
        },
    ),
    "sys.schemas": View(
        _of_kind("schema"),
        {**_NAME, "schema_id": (INT, "id"), "principal_id": (INT, _detail("owner"))},
    ),
    "sys.objects": View(_of_kind("table", "view", "function", "constraint"), _OBJECT),
    "sys.tables": View(_of_kind("table"), _OBJECT),
    "sys.views": View(_of_kind("view"), _OBJECT),
    "sys.sql_modules": View(
        _of_kind("view", "function"),
        {"object_id": (INT, "id"), "definition": (datatypes.NVARCHAR, _detail("definition"))},
    ),
    "sys.sql_expression_dependencies": View(
        _each("reads", '["VARCHAR"]', "view"),
        {
            "referencing_id": (INT, "id"),
            "referencing_class": (TINYINT, "1"),
            "referenced_database_name": (SYSNAME, "nullif(item[1], '')"),
            "referenced_schema_name": (SYSNAME, "nullif(item[2], '')"),
            "referenced_entity_name": (SYSNAME, "item[3]"),
        },
    ),
    "sys.columns": View(_COLUMNS, _COLUMN),
    "sys.masked_columns": View(
        f"{_COLUMNS} WHERE item.mask <> ''",
        {**_COLUMN, "masking_function": (SqlType("nvarchar", 4000), "item.mask")},
    ),
    "sys.types": View(
        _types(),
        {
            "name": (SYSNAME, "item[1]"),
            "system_type_id": (TINYINT, "item[2]"),
            "user_type_id": (INT, "item[3]"),
            "max_length": (SMALLINT, "item[4]"),
            "precision": (TINYINT, "item[5]"),
            "scale": (TINYINT, "item[6]"),
            "collation_name": (SYSNAME, "nullif(item[7], '')"),
            "is_user_defined": (BIT, "false"),
        },
    ),
    "sys.key_constraints": View(
        f"{_of_kind('constraint')} AND {_IS_KEY}",
        {**_OBJECT, "unique_index_id": (INT, "id"), "is_enforced": (BIT, "false")},
    ),
    "sys.foreign_keys": View(
        f"{_of_kind('constraint')} AND NOT {_IS_KEY}",
        {**_OBJECT, "referenced_object_id": (INT, _detail("referenced"))},
    ),
    "sys.foreign_key_columns": View(
        f"{_KEY_COLUMNS} WHERE NOT {_IS_KEY}",
        {
            "constraint_object_id": (INT, "id"),
            "constraint_column_id": (INT, "place"),
            "parent_object_id": (INT, _detail("parent")),
            "parent_column_id": (INT, "item + 1"),
            "referenced_object_id": (INT, _detail("referenced")),
            "referenced_column_id": (
                INT,
                "CAST(detail -> 'referenced_slots' AS INTEGER[])[place] + 1",
            ),
        },
    ),
    "sys.index_columns": View(
        f"(FROM {_KEY_COLUMNS} WHERE {_IS_KEY} UNION ALL FROM {_CLUSTER_COLUMNS})",
        {
            "object_id": (INT, f"coalesce(CAST({_detail('parent')} AS INTEGER), id)"),
            "index_id": (INT, "if(kind = 'table', 1, id)"),
            "index_column_id": (INT, "place"),
            "column_id": (INT, "item + 1"),
            "key_ordinal": (TINYINT, "if(kind = 'table', 0, place)"),
            "data_clustering_ordinal": (TINYINT, "if(kind = 'table', place, 0)"),
        },
    ),
    "sys.stats": View(
        _STATISTICS,
        {
            "object_id": (INT, "id"),
            "name": (SYSNAME, "item.name"),
            "stats_id": (INT, "item.id"),
            "auto_created": (BIT, "false"),
            "user_created": (BIT, "true"),
        },
    ),
    "sys.stats_columns": View(
        _STATISTICS,
        {
            "object_id": (INT, "id"),
            "stats_id": (INT, "item.id"),
            "stats_column_id": (INT, "1"),
            "column_id": (INT, "item.slot + 1"),
        },
    ),
    # No security policy can be created here.
    "sys.security_predicates": View(
        "{entries} WHERE false",
        dict.fromkeys(("object_id", "security_predicate_id", "target_object_id"), (INT, "id")),
    ),
    "sys.database_principals": View(
        _of_kind("user", "role"),
        {
            **_NAME,
            "principal_id": (INT, "id"),
            "type": (SqlType("char", 1), _mapped("kind", {"user": "S", "role": "R"})),
            "type_desc": (SYSNAME, _mapped("kind", {"user": "SQL_USER", "role": "DATABASE_ROLE"})),
        },
    ),
    "sys.database_permissions": View(
        _of_kind("permission"),
        {
            "class": (TINYINT, f"if({_detail('on_schema')} = 'true', 3, 1)"),
            "major_id": (INT, _detail("parent")),
            "minor_id": (INT, f"coalesce({_detail('column_id')}, '0')"),
            "grantee_principal_id": (INT, _detail("grantee")),
            "type": (SqlType("char", 4), f"{_detail('code')} || '  '"),
            "permission_name": (SYSNAME, "name"),
            "state": (SqlType("char", 1), _mapped(_detail("state"), PERMISSION_STATES)),
            "state_desc": (SYSNAME, _detail("state")),
        },
    ),
    "INFORMATION_SCHEMA.SCHEMATA": View(
        f"(FROM {_of_kind('schema')}) LEFT JOIN "
        f"(SELECT id AS owner_id, name AS owner FROM {_of_kind('user', 'role')}) "
        f"ON owner_id = CAST({_detail('owner')} AS INTEGER)",
        {
            "CATALOG_NAME": (SYSNAME, "database_name"),
            "SCHEMA_NAME": (SYSNAME, "name"),
            "SCHEMA_OWNER": (SYSNAME, "owner"),
        },
    ),
    "INFORMATION_SCHEMA.TABLES": View(
        _of_kind("table", "view"),
        {
            **_PLACE,
            "TABLE_TYPE": (SqlType("varchar", 10), "if(kind = 'view', 'VIEW', 'BASE TABLE')"),
        },
    ),
    "INFORMATION_SCHEMA.VIEWS": View(
        _of_kind("view"),
        {
            **_PLACE,
            "VIEW_DEFINITION": (SqlType("nvarchar", 4000), f"{_detail('definition')}[:4000]"),
        },
    ),
    "INFORMATION_SCHEMA.COLUMNS": View(
        _COLUMNS,
        {
            **_PLACE,
            "COLUMN_NAME": (SYSNAME, "item.name"),
            "ORDINAL_POSITION": (INT, "place"),
            "COLUMN_DEFAULT": (SqlType("nvarchar", 4000), "NULL"),
            "IS_NULLABLE": (SqlType("varchar", 3), "if(item.nullable, 'YES', 'NO')"),
            "DATA_TYPE": (SYSNAME, "item.type"),
            "CHARACTER_MAXIMUM_LENGTH": (INT, "if(item.precision = 0, nullif(item.size, 0), NULL)"),
            "NUMERIC_PRECISION": (TINYINT, f"if({_IS_NUMBER}, item.precision, NULL)"),
            "NUMERIC_SCALE": (
                INT,
                f"if({_IS_NUMBER} AND item.type NOT IN ('float', 'real'), item.scale, NULL)",
            ),
            "DATETIME_PRECISION": (
                SMALLINT,
                "if(regexp_matches(item.type, 'date|time'), item.scale, NULL)",
            ),
            "COLLATION_NAME": (SYSNAME, _COLLATION),
        },
    ),
}


def _entries(name: Name, environment: Environment) -> str:
    if name.database == TEMPDB:
        rows = "".join(f", {entry.row}" for entry in environment.temporary.values())
        columns = "id, kind, database_name, schema_name, name, detail"
        return f"(FROM (VALUES (0, '', '', '', '', '{{}}'){rows}) temporary({columns}))"
    if database_key(name.database) not in environment.catalog:
        raise invalid_object(name)
    return f"(FROM fabricscd_catalog WHERE database_name = {quote(name.database)})"


def relation(name: Name, environment: Environment) -> Relation:
    path = f"{name.schema}.{name.name}"
    if path not in VIEWS:
        if path.lower() in map(str.lower, VIEWS):
            raise invalid_object(name._replace(database=""))
        raise unsupported(f"the system view {path}")
    view = VIEWS[path]
    collation = environment.collation(name.database)
    columns = [
        Column(each, sql_type.of_column(collation), slot)
        for slot, (each, (sql_type, _)) in enumerate(view.columns.items())
    ]
    selected = ", ".join(
        f"CAST({sql} AS {sql_type.duckdb}) AS c{slot}"
        for slot, (sql_type, sql) in enumerate(view.columns.values())
    )
    rows = view.rows.replace("{entries}", _entries(name, environment))
    return Relation(f"(SELECT {selected} FROM {rows})", columns)
