"""MERGE. DuckDB's own lets two source rows change one target row, so the changes are staged."""

from collections import Counter

from ..catalog import Column, Entry
from ..errors import Error
from ..results import Result
from ..session import Session
from ..syntax import statements as st
from ..translate.expressions import value
from ..translate.predicates import condition
from ..translate.queries import QueryTranslation
from ..translate.values import SIMPLE
from .changes import by_row_id, inserted, table_to_update, updated

STAGED = "fabricscd_merge"
JOINS = {
    (False, False): "INNER",
    (True, False): "LEFT",
    (False, True): "RIGHT",
    (True, True): "FULL",
}
Rows = list[dict[Column, str]]


def merge(statement: st.Merge, session: Session) -> Result:
    _check_clauses(statement.clauses)
    table = table_to_update(statement.target, statement.ctes, session)
    query, rows = _changes(statement, table, session)
    count = session.fetch_one(f"CREATE TEMP TABLE {STAGED} AS {query}")
    if count:
        _apply(statement.clauses, rows, table, session)
    session.run(f"DROP TABLE {STAGED}")
    return Result(count)


def _check_clauses(clauses: list[st.MergeClause]) -> None:
    for (case, action), count in Counter((each.case, each.action) for each in clauses).items():
        if count > 1:
            raise Error(
                10714,
                f"An action of type 'WHEN {case}' cannot appear more than once in a '{action}' "
                "clause of a MERGE statement.",
            )
    for position, clause in enumerate(clauses):
        if any(each.case == clause.case and not each.condition for each in clauses[:position]):
            raise Error(
                5324,
                f"In a MERGE statement, a 'WHEN {clause.case}' clause cannot appear after one "
                "with no search condition.",
            )


def _changes(statement: st.Merge, table: Entry, session: Session) -> tuple[str, Rows]:
    """A query of row id, clause number and new values, and the columns that each clause sets."""
    translation = QueryTranslation(session)
    outer = translation.with_ctes(statement.ctes)
    target_sql, target = translation.table(statement.target, outer)
    source_sql, source = translation.table(statement.source, outer)
    in_target, in_source = (
        f"{target.alias}.rowid IS NOT NULL",
        f"{source.alias}.present IS NOT NULL",
    )
    cases = {
        "MATCHED": (f"{in_target} AND {in_source}", outer.inner([target, source])),
        "NOT MATCHED": (f"NOT ({in_target})", outer.inner([source])),
        "NOT MATCHED BY SOURCE": (f"NOT ({in_source})", outer.inner([target])),
    }
    whens, rows = [], []
    for number, clause in enumerate(statement.clauses):
        test, scope = cases[clause.case]
        test += f" AND {condition(clause.condition, scope)}" if clause.condition else ""
        whens.append(f"WHEN {test} THEN {number}")
        values = [value(each, scope) for each in clause.values]
        if clause.action == "INSERT":
            rows.append(inserted(table, clause.columns, values, session))
        else:
            rows.append(updated(table, clause.columns or [], values))
    chosen = f"CASE {' '.join(whens)} END"
    outputs = [f"{target.alias}.rowid AS id", f"{chosen} AS clause"]
    for column in table.columns.values():
        if new := {number: row[column] for number, row in enumerate(rows) if column in row}:
            outputs.append(f"{_by_clause(chosen, new)} AS c{column.slot}")
    used = {clause.case for clause in statement.clauses}
    join = JOINS["NOT MATCHED" in used, "NOT MATCHED BY SOURCE" in used]
    query = (
        f"SELECT {', '.join(outputs)} FROM (SELECT *, true AS present FROM {source_sql}) "
        f"{source.alias} {join} JOIN {target_sql} {target.alias} "
        f"ON {condition(statement.on, cases['MATCHED'][1])} WHERE {chosen} IS NOT NULL"
    )
    return translation.prefix() + query, rows


def _by_clause(chosen: str, new: dict[int, str]) -> str:
    """A value that might fail is worked out only for the rows of its own clause."""
    first, *others = set(new.values())
    if not others and SIMPLE.fullmatch(first):
        return first
    return f"CASE {chosen} {' '.join(f'WHEN {n} THEN {sql}' for n, sql in new.items())} END"


def _apply(clauses: list[st.MergeClause], rows: Rows, table: Entry, session: Session) -> None:
    updates_matches = any((each.case, each.action) == ("MATCHED", "UPDATE") for each in clauses)
    if updates_matches and session.fetch_one(
        f"SELECT count(id) > count(DISTINCT id) FROM {STAGED}"
    ):
        raise Error(
            8672,
            "The MERGE statement attempted to UPDATE or DELETE the same row more than once. This "
            "happens when a target row matches more than one source row.",
        )
    for number, (clause, row) in enumerate(zip(clauses, rows, strict=True)):
        changes = f"FROM {STAGED} WHERE clause = {number}"
        if clause.action == "INSERT":
            slots = ", ".join(f"c{column.slot}" for column in row)
            session.transaction.will_insert(table)
            session.run(f"INSERT INTO {table.storage} ({slots}) SELECT {slots} {changes}")
        else:
            session.run(by_row_id(table, list(row), changes))
