"""Row-level security that hides rows from dbt itself stops a write, and any other does not."""

import pytest

from dbt.adapters.fabricscd.connection.session import Session
from dbt.adapters.fabricscd.embedded.translate.tables import TableTranslation
from tests.functional.snapshots.support import CHECK, TIMESTAMP, day

pytestmark = pytest.mark.embedded_only("the policy is made up, inside the embedded engine")
REFUSAL = "hides rows from the identity that dbt runs as"
CONFIGS = {
    "plain": {**TIMESTAMP, "hard_deletes": "invalidate"},
    "journalled": {**TIMESTAMP, "meta": {"scd": {"journal": True}}},
    "extracts": {**CHECK, "meta": {"scd": {"extract_time": "u"}}},
}
FIRST = [(1, "a", day(1)), (2, "secret", day(1))]
SECOND = [(1, "b", day(2)), (2, "secret", day(2))]


@pytest.fixture
def policy(monkeypatch):
    """Maps a history's name to the rows that it shows, as DuckDB's SQL, or None for all."""
    shown, run, named = {}, Session.run, TableTranslation._named

    def in_the_catalog(session, sql, *args):
        if any(f'."{name}"' in sql for name in shown):
            real = "@predicates = count(*) from sys.security_predicates where target_"
            sql = sql.replace(real, "@predicates = count(*) from sys.objects where ")
        return run(session, sql, *args)

    def filtered(translation, name, scope):
        relation, table = named(translation, name, scope)
        if table and shown.get(table.name):
            slots = {name: f"c{column.slot}" for name, column in table.columns.items()}
            rows = f"(SELECT *, rowid FROM {table.storage} WHERE {shown[table.name]})"
            relation = relation._replace(sql=rows.format(**slots))
        return relation, table

    monkeypatch.setattr(Session, "run", in_the_catalog)
    monkeypatch.setattr(TableTranslation, "_named", filtered)
    return shown


def start(scd, stem):
    names = [f"{stem}_{kind}" for kind in CONFIGS]
    scd.load("shared", FIRST)
    for name, config in zip(names, CONFIGS.values(), strict=True):
        scd.define(name, config, source="shared")
    scd.run(*names)
    scd.load("shared", SECOND)
    return names


class TestRuns:
    @pytest.mark.parametrize(
        ("stem", "predicate"), [("key", "{v} <> 'secret'"), ("past", "{dbt_valid_to} IS NULL")]
    )
    def test_a_run_that_cannot_see_what_it_writes(self, scd, policy, stem, predicate):
        names = start(scd, stem)
        before = [scd.rows(name, "*") for name in names]
        policy.update(dict.fromkeys(names, predicate))
        results = scd.attempt(*names)
        assert [name for name in names if REFUSAL not in results[name].message] == []
        policy.clear()
        assert [scd.rows(name, "*") for name in names] == before

    def test_a_policy_that_hides_none_of_the_rows(self, scd, policy):
        names = start(scd, "open")
        policy.update(dict.fromkeys(names, "{v} <> 'other'"))
        scd.run(*names)
        assert [len(scd.rows(name)) for name in names] == [4, 4, 3]


class TestOperations:
    def test_each_one_that_rewrites_rows(self, scd, policy):
        scd.load("kept", FIRST)
        scd.define("kept", CONFIGS["journalled"])
        scd.run()
        backup = scd.operate(("scd_backup", {"snapshot": "kept"}))[0].split()[-1]
        scd.load("kept", SECOND)
        scd.run()
        before = scd.rows("kept", "*")
        calls = {
            "scd_undo": {},
            "scd_repair": {"ignore": ["v", "u"]},
            "scd_prune": {"before": "2026-01-03"},
            "scd_restore": {"backup": backup},
            "scd_erase": {"keys": scd.table("requests_source")},
        }
        scd.load("kept", [])
        scd.load("requests", [(2,)], {"id": "int"})
        policy["kept"] = "{v} <> 'other'"
        for name, arguments in calls.items():
            assert REFUSAL in scd.refusal(name, snapshot="kept", apply=True, **arguments), name
        policy["kept"] = None
        assert scd.rows("kept", "*") == before
        scd.operate(("scd_erase", {"snapshot": "kept", "key": 2, "apply": True}))
        assert scd.rows("kept", "id, v") == [(1, "a"), (1, "b")]
