"""The doctor's verdicts, where all holds and where the warehouse refuses or errs."""

import re
from pathlib import Path

import pytest

from dbt.adapters.fabricscd.connection.session import Session
from tests.statements import ALTER_COLUMN, TEMP_FROM_ANOTHER_DATABASE, Refusal, watching

DOCS = Path(__file__).parents[3] / "docs" / "doctor.md"
KINDS = ("a table", "#temp")


def verdicts(text):
    return {name: word for word, name in re.findall(r"^  (\w+) +([^:\n]+)", text, re.MULTILINE)}


def listed(heading):
    table = DOCS.read_text().split(f"| {heading} | ")[-1].split("\n\n")[0]
    return re.findall(r"^\| (.+?) \|", table.replace("`", ""), re.MULTILINE)


def scratch_schemas(project):
    return project.run_sql("select name from sys.schemas where name like 'scd_doc%'", fetch="all")


class Refused:
    @pytest.mark.embedded_only("makes the engine refuse")
    def test_a_refusal_stops_nothing_else(self, bench, project):
        bench.sql("create database lake")
        bench.sql("create table lake.dbo.people (n int)")
        with watching() as watch:
            watch.refuse(ALTER_COLUMN, TEMP_FROM_ANOTHER_DATABASE)
            text = bench.operate("scd_doctor", database="lake", table="people")
        assert [name for name, word in verdicts(text).items() if word != "holds"] == [
            *["ALTER COLUMN in a transaction", "ALTER COLUMN to allow NULL"],
            "DROP STATISTICS in a transaction",
        ]
        assert "refused with 15816, which TRY catches" in text
        assert "(24585)" in text
        assert "3 did not hold" in text
        assert scratch_schemas(project) == []


class TestDoctor(Refused):
    def test_each_construct_in_the_docs_against_its_answer(self, bench, project, monkeypatch):
        run = Session.run

        def miscount(self, sql, *args):
            return run(self, sql.replace("datediff_big(micro", "datediff_big(milli"), *args)

        bench.sql("create schema scd_doctor_20260101000000_abcdef")
        monkeypatch.setattr(Session, "run", miscount)
        text = bench.operate("scd_doctor")
        found = verdicts(text)
        played = [f"{name}, staged in {kind}" for kind in KINDS for name in listed("Snapshot")]
        assert list(found) == listed("Construct") + played
        assert {found[name] for name in played} == {"holds"}
        assert found.pop("DATEDIFF_BIG") == "WRONG"
        assert set(found.values()) == {"holds", "skipped"}
        assert re.search(r"counts three rows takes \d+ ms", text)
        assert scratch_schemas(project) == []

    @pytest.mark.embedded_only("makes the engine refuse")
    def test_a_snapshot_that_fails_or_errs(self, bench, project, monkeypatch):
        """No #temp table may be joined, and a lookback reads nothing."""
        run = Session.run

        def blind(self, sql, *args):
            return run(self, sql.replace('where ("stamp" >= ', 'where ("stamp" < '), *args)

        def joins_temp(statement):
            return len({table.temporary for table in statement.tables}) == 2

        monkeypatch.setattr(Session, "run", blind)
        with watching() as watch:
            watch.refuse(Refusal(joins_temp, 15871, "No such join."))
            text = bench.operate("scd_doctor")
        found = verdicts(text)
        assert found["a run with changes, staged in a table"] == "holds"
        assert found["a run with lookback, staged in a table"] == "WRONG"
        assert "a run with changes, staged in #temp: No such join. (15871)" in text
        assert found["extracts out of order, staged in #temp"] == "skipped"
        assert scratch_schemas(project) == []
