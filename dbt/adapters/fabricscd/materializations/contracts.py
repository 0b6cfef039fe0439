"""A model contract as T-SQL: columns for CREATE TABLE, and keys for ALTER TABLE."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from dbt_common.contracts.constraints import ConstraintType, ModelLevelConstraint
from dbt_common.exceptions import CompilationError
from dbt_common.utils import md5

from dbt.adapters.fabricscd.tsql import quote
from dbt.adapters.fabricscd.tsql.lexer import QUOTED_NAME

KEYS = {
    ConstraintType.primary_key: ("pk", "primary key nonclustered"),
    ConstraintType.unique: ("uq", "unique nonclustered"),
    ConstraintType.foreign_key: ("fk", "foreign key"),
}
_NAME = rf"(?:{QUOTED_NAME}|\w+)"
_DATABASE = re.compile(rf"^\s*{_NAME}\.(?={_NAME}\.)")


class Identity(NamedTuple):
    sql_name: str
    generated: bool
    """Whether the warehouse numbers the rows. If not, the model's own values are inserted."""


def column_name(column: Mapping[str, Any]) -> str:
    return quote(column["name"]) if column.get("quote") else str(column["name"])


def constraints_of(model: Mapping[str, Any]) -> list[ModelLevelConstraint]:
    """The keys and checks of all columns, then the model's own constraints."""
    raw = [
        {**constraint, "columns": [column_name(column)]}
        for column in model["columns"].values()
        for constraint in column["constraints"]
        if constraint["type"] not in (ConstraintType.not_null, ConstraintType.custom)
    ]
    return [ModelLevelConstraint.from_dict(each) for each in (*raw, *model["constraints"])]


def identity_of(model: Mapping[str, Any]) -> Identity | None:
    """The column that has dbt-fabric's `meta: {identity: auto}` or `meta: {identity: insert}`."""
    marked = [column for column in model["columns"].values() if "identity" in column["meta"]]
    if not marked:
        return None
    column, config = marked[0], model["config"]
    mode = str(column["meta"]["identity"]).lower()
    if not (
        len(marked) == 1
        and mode in ("auto", "insert")
        and str(column.get("data_type")).lower() == "bigint"
        and config["materialized"] == "table"
        and config["contract"]["enforced"]
    ):
        raise CompilationError(
            f"`meta.identity` on column {column['name']} must be auto or insert, and be set on "
            "one bigint column of a table model whose contract is enforced."
        )
    return Identity(column_name(column), generated=mode == "auto")


def column_definitions(model: Mapping[str, Any]) -> Iterable[str]:
    identity = identity_of(model)
    required = {
        name.strip('"[]')
        for constraint in constraints_of(model)
        if constraint.type in (ConstraintType.primary_key, ConstraintType.not_null)
        for name in constraint.columns
    }
    for column in model["columns"].values():
        kinds = {constraint["type"]: constraint for constraint in column["constraints"]}
        words = [column_name(column), column["data_type"]]
        if identity and identity.sql_name == words[0]:
            words.append("identity")
        words += [c["expression"] for c in column["constraints"] if c["type"] == "custom"]
        if ConstraintType.not_null in kinds or column["name"] in required:
            words.append("not null")
        yield " ".join(filter(None, words))


def key_definition(constraint: ModelLevelConstraint, table: str) -> str | None:
    """What follows ADD in ALTER TABLE. Fabric wants every key named."""
    if constraint.type not in KEYS:
        return None
    prefix, keyword = KEYS[constraint.type]
    target = _referenced(constraint) if constraint.type == ConstraintType.foreign_key else ""
    definition = f"{keyword} ({', '.join(constraint.columns)}){target}"
    name = constraint.name or quote(f"{prefix}_{table[:100]}_{md5(table + definition)[:8]}")
    return f"constraint {name} {definition}"


def _referenced(constraint: ModelLevelConstraint) -> str:
    if constraint.to:
        columns = f" ({', '.join(constraint.to_columns)})" if constraint.to_columns else ""
        constraint = replace(constraint, expression=constraint.to + columns)
    if not constraint.expression:
        raise CompilationError("A foreign key needs `to` and `to_columns`, or an `expression`.")
    # T-SQL takes no database name here.
    return f" references {_DATABASE.sub('', constraint.expression)}"
