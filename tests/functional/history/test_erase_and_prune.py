"""What erase and prune remove, what they leave, and what does not come back."""

import json
from pathlib import Path

import pytest

from dbt.adapters.fabricscd.connection.session import Session
from tests.functional.adapter.support import relations
from tests.functional.history.faults import failing_commit, overtaken
from tests.functional.history.support import META, backup_in, day, snapshot

QUERY = "select * from {{ target.schema }}.feed"
ANN, PHONE = "ann.o'hara@example.org", "555-0100"
FEED = "email varchar(30), part int, phone varchar(9), city varchar(9)"
COLUMNS = f"{FEED}, {META}"


def version(email, phone, start, end=None):
    return (
        email,
        None,
        phone,
        "Oslo",
        f"{email[0]}{start}",
        day(start),
        day(start),
        end and day(end),
    )


def drop_all(bench):
    for name in relations(bench.project):
        bench.sql(f"drop table {{schema}}.{name}")


class Erased:
    ROWS = [version(ANN, PHONE, 1, 2), version(ANN, PHONE, 2), version("bob", "555-0199", 1)]
    KEY = {"snapshot": "people", "key": [ANN, None]}

    @pytest.fixture(scope="class")
    def snapshots(self):
        config = {"unique_key": ["email", "part"], "meta": {"scd": {"renamed": {"mail": "email"}}}}
        timed = {"strategy": "timestamp", "updated_at": "cast('2026-01-01' as date)"}
        return {
            "people.sql": snapshot("people", QUERY, hard_deletes="new_record", **config, **timed),
            "twin.sql": snapshot("twin", QUERY, unique_key="upper(email)"),
        }

    @pytest.fixture(autouse=True)
    def backup(self, bench):
        """From before the key was renamed."""
        drop_all(bench)
        bench.create("people", COLUMNS, self.ROWS)
        bench.create("feed", FEED)
        name = "people__backup_20260101_000000_000"
        bench.create(name, COLUMNS.replace("email", "mail"), self.ROWS)
        return name

    def test_a_key_goes_from_everywhere(self, bench, backup):
        repaired = backup_in(bench.operate("scd_repair", snapshot="people", apply=True))
        assert bench.rows("people__replaced_ids", "old_id, new_id") == [("a2", "a1")]
        plan = bench.operate("scd_erase", **self.KEY)
        assert plan.splitlines()[:4] == [
            *["Plan: remove 1 of 1 requested key in", "  people: 1 version"],
            *[f"  {repaired}: 2 versions", f"  {backup}: 2 versions"],
        ]
        assert len(bench.rows("people")) == 2

        assert "hara" not in bench.operate("scd_erase", apply=True, **self.KEY)
        for table in ("people", backup, repaired):
            assert bench.rows(table) == self.ROWS[2:]
        assert bench.rows("people__replaced_ids", "old_id, new_id") == []

    def test_a_table_of_requests_for_several_snapshots(self, bench, backup):
        bench.create("twin", COLUMNS, self.ROWS)
        requests = [(ANN, " "), (ANN, None), ("bob", "7"), (None, None), ("", "")]
        bench.create("requests", "email varchar(99), part varchar(9)", requests)
        given = {"snapshot": ["people", "twin"], "keys": f"{bench.schema}.[requests]"}
        bench.create("feed", FEED, [("Bob", 8, None, None)])
        refusal = bench.refusal("scd_erase", apply=True, **given)
        assert "The query of `twin` still gives rows for 1 requested key" in refusal
        assert 'not exists (select 1 from [requests] as r where r."email" = s."email")' in refusal
        assert len(bench.rows("people")) == 3

        bench.create("feed", FEED)
        text = bench.operate("scd_erase", apply=True, **given)
        assert "remove 1 of 2 requested keys in\n  people: 2" in text
        assert "remove 2 of 2 requested keys in\n  twin: 3" in text
        assert bench.rows("people") == bench.rows(backup) == self.ROWS[2:]
        assert bench.rows("twin") == []
        assert "Nothing to erase in people." in bench.operate("scd_erase", apply=True, **given)


class TestErase(Erased):
    def test_a_value_that_the_source_still_holds(self, bench):
        given = {**self.KEY, "columns": ["phone"], "apply": True}
        bench.create("feed", FEED, [(ANN, None, PHONE, "Oslo")])
        refusal = bench.refusal("scd_erase", **given)
        assert 'then s."phone" end as "phone"' in refusal
        assert not [word for word in ("hara", PHONE) if word in refusal]
        bench.create("feed", FEED, [(ANN, None, "withheld", "Oslo"), ("bob", None, PHONE, "Oslo")])
        bench.operate("scd_erase", **given)
        assert PHONE not in str(bench.rows("people"))

    @pytest.mark.embedded_only("it reads the warehouse file, and needs masks")
    def test_the_tables_and_the_file_are_written_anew(
        self, bench, project, dbt_profile_target, monkeypatch
    ):
        mask = "alter column city add masked with (function = 'default()')"
        bench.sql(f"alter table {{schema}}.people {mask}")
        project.adapter.cleanup_connections()
        file = Path(dbt_profile_target["path"])
        assert b"hara" in file.read_bytes()
        run, sent = Session.run, []
        monkeypatch.setattr(Session, "run", lambda s, sql, *a: sent.append(sql) or run(s, sql, *a))
        bench.operate("scd_erase", apply=True, **self.KEY)
        assert "".join(sent).count("truncate table") == 2
        assert b"hara" not in file.read_bytes()
        assert [path.name for path in file.parent.iterdir()] == [file.name]
        assert bench.rows("people") == self.ROWS[2:]
        assert bench.rows("masked_columns", "name", "sys") == [("city",)]

    def test_columns_are_blanked_and_no_sql_holds_the_key(self, bench, backup, monkeypatch):
        run, sent = Session.run, []
        monkeypatch.setattr(Session, "run", lambda s, sql, *a: sent.append(sql) or run(s, sql, *a))
        text = bench.operate("scd_erase", columns="PHONE", apply=True, **self.KEY)
        assert "the source" in text
        assert not [word for word in ("hara", PHONE) if word in text + "".join(sent)]
        for table in ("people", backup):
            assert set(bench.rows(table)) == {
                *[version(ANN, None, 1, 2), version(ANN, None, 2), self.ROWS[2]]
            }

    def test_a_backup_with_a_former_name_for_the_column(self, bench, backup):
        bench.create(backup, COLUMNS.replace("phone", "tel"), self.ROWS)
        refusal = bench.refusal("scd_erase", columns=["phone"], apply=True, **self.KEY)
        assert "may hold it as `tel`" in refusal
        bench.sql("drop table {schema}.people")
        bench.operate("scd_erase", columns=["tel"], apply=True, **self.KEY)
        assert PHONE not in str(bench.rows(backup))

    def test_a_backup_without_the_key(self, bench, backup):
        bench.create(backup, COLUMNS.replace("email", "address"), self.ROWS)
        assert "has no column `email`" in bench.refusal("scd_erase", apply=True, **self.KEY)

    @pytest.mark.parametrize(
        ("arguments", "words"),
        [
            ({"key": [83, 1]}, "`key` must be in quotes"),
            ({"key": [ANN, "1 or 1 = 1"]}, "`key` is no value of `part`"),
            ({"key": [ANN, ""]}, "`key` is empty"),
            ({"key": ["ann", None]}, "holds that key, so nothing was erased"),
            ({"keys": "dbo.requests"}, "Give either"),
            ({"key": [], "keys": "a; drop table b"}, "`keys` must name a table"),
            ({"key": [], "keys": "dbo.nothing"}, "There is no table dbo.nothing"),
            ({"key": ANN}, "email, part."),
            ({"columns": []}, "`columns` is empty"),
            ({"columns": ["email"]}, "is in the key"),
            ({"columns": ["dbt_valid_to"]}, "is no column of `people`"),
        ],
    )
    def test_refusals(self, bench, arguments, words):
        refusal = bench.refusal("scd_erase", **{**self.KEY, **arguments, "apply": True})
        assert words in refusal
        assert "hara" not in refusal

    def test_a_failure_erases_nothing(self, bench, backup):
        with failing_commit("delete from"):
            assert "Injected" in bench.refusal("scd_erase", apply=True, **self.KEY)
        assert len(bench.rows("people") + bench.rows(backup)) == 6

    def test_a_backup_made_meanwhile_stops_it(self, bench):
        rival = "select * into {0}.people__backup_20260102_000000_000 from {0}.people"
        with overtaken("delete from", rival.format(bench.schema)):
            assert "Another run changed" in bench.refusal("scd_erase", apply=True, **self.KEY)

    def test_a_run_that_it_overtakes_copies_no_erased_value(self, bench):
        bench.create("feed", FEED, [self.ROWS[2][:4]])
        blank = f"update {bench.schema}.people set phone = null where phone = '{PHONE}'"
        with overtaken("insert", blank):
            bench.succeed("snapshot", "-s", "people")
        assert len(bench.rows("people")) == 4
        assert PHONE not in str(bench.rows("people"))


class Pruned:
    TIMED = {"strategy": "timestamp", "updated_at": "u", "hard_deletes": "invalidate"}
    SOUND = "scd_sound"
    FEED = "id int, v varchar(9), u datetime2(6)"

    @pytest.fixture(scope="class")
    def snapshots(self):
        flagged = {"scd": {"deleted_when": "v = 'x'"}}
        tests = [{"name": name, "data_tests": [self.SOUND]} for name in ("plain", "flagged")]
        return {
            "plain.sql": snapshot(
                "plain", QUERY, dbt_valid_to_current="'2999-01-01'", **self.TIMED
            ),
            "flagged.sql": snapshot("flagged", QUERY, meta=flagged, **self.TIMED),
            "tests.yml": json.dumps({"snapshots": tests}),
        }

    @pytest.fixture(autouse=True)
    def histories(self, bench):
        drop_all(bench)
        versions = [(1, "a", 1, 2), (1, "b", 2, 5), (1, "c", 5, None), (2, "a", 1, None)]
        versions += [(None, "a", 1, 2), (None, "b", 2, 3)]
        rows = [
            (key, v, day(start), f"{key}{v}", day(start), day(start), end and day(end))
            for key, v, start, end in versions
        ]
        for name in ("plain", "flagged", "plain__backup_20260104_235959_999"):
            bench.create(name, f"{self.FEED}, {META}", rows)
        bench.create("plain__backup_20260105_000000_000", f"{self.FEED}, {META}", rows)
        bench.create("plain__backup_mine", "n int")

    def test_what_ended_and_older_backups(self, bench, project):
        tables = set(relations(project))
        assert bench.operate("scd_prune", snapshot="plain", before="2026-01-05").splitlines()[
            1:
        ] == [
            "Plan: remove 3 versions that ended before 2026-01-05",
            "  drop plain__backup_20260104_235959_999",
            "  keep 1 newer backup, from which these versions can still be restored.",
            "Facts older than 2026-01-05 lose their version if it is among these, "
            "and `scd_stale_facts` lists them.",
            "Nothing was written. To prune, add `apply: true`.",
        ]
        assert (len(bench.rows("plain")), set(relations(project))) == (6, tables)
        bench.operate("scd_prune", snapshot="plain", before="2026-01-05", apply=True)
        assert tables - set(relations(project)) == {"plain__backup_20260104_235959_999"}
        bench.create("feed", self.FEED, [(1, "c", day(5)), (2, "a", day(1))])
        bench.succeed("build", "-s", "plain")
        assert bench.rows("plain", "dbt_scd_id") == [("1b",), ("1c",), ("2a",)]


class TestPrune(Pruned):
    def test_an_old_row_does_not_revive_a_flagged_key(self, bench):
        text = bench.operate("scd_prune", snapshot="flagged", before="2026-01-09", apply=True)
        assert "keep the last version of 1 deleted key" in text
        bench.create("feed", self.FEED, [(1, "a", day(1)), (None, "a", day(1))])
        bench.succeed("build", "-s", "flagged")
        assert bench.rows("flagged", "dbt_scd_id") == [("1c",), ("2a",), ("Noneb",)]

    def test_several_snapshots_and_an_age(self, bench):
        given = "{snapshot: [plain, flagged], before: 2 months, apply: true}"
        clock = "scd_clock: 2026-03-03"
        text = bench.succeed("run-operation", "scd_prune", "--args", given, "--vars", clock).text
        assert text.count("remove 2 versions that ended before 2026-01-03") == 2
        assert len(bench.rows("plain")) == len(bench.rows("flagged")) == 4

    def test_a_sentinel_that_has_passed_is_no_end(self, bench):
        bench.sql(
            "update {schema}.plain set dbt_valid_to = '2026-01-08' where dbt_valid_to is null"
        )
        refusal = bench.refusal("scd_prune", snapshot="plain", before="2026-01-09", apply=True)
        assert "No version of plain is open" in refusal

    @pytest.mark.parametrize(
        ("before", "words"),
        [(None, "must be a date"), ("last year", "must be a date"), ("2206-01-01", "the future")],
    )
    def test_refusals(self, bench, before, words):
        assert words in bench.refusal("scd_prune", snapshot="plain", before=before, apply=True)

    def test_a_failure_removes_nothing(self, bench, project):
        tables = relations(project)
        with failing_commit("delete from"):
            refusal = bench.refusal("scd_prune", snapshot="plain", before="2026-01-05", apply=True)
        assert "Injected" in refusal
        assert (len(bench.rows("plain")), relations(project)) == (6, tables)
