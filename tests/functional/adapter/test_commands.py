"""Commands that dbt's own suite leaves out."""

import json
from pathlib import Path

import pytest
import yaml
from dbt.tests.util import run_dbt

from dbt.adapters.fabricscd.connection.credentials import FabricScdCredentials
from tests.functional.adapter.support import model, rows


class TestSourceFreshness:
    AGES = {
        "in_utc": ({"loaded_at_field": "moment"}, 3),
        "with_offset": ({"loaded_at_field": "convert(varchar(19), moment, 126) + '+02:00'"}, 5),
        "among_other_text": ({"loaded_at_field": "note"}, 3),
        "by_query": (
            {"loaded_at_query": "with l as (select * from {{ this }}) select max(moment) from l;"},
            3,
        ),
    }

    @pytest.fixture(scope="class")
    def models(self):
        freshness = {"warn_after": {"count": 4, "period": "hour"}}
        tables = [
            {"name": name, "identifier": "loads", "config": {"freshness": freshness, **config}}
            for name, (config, _) in self.AGES.items()
        ]
        source = {"name": "raw", "schema": "{{ target.schema }}", "tables": tables}
        return {
            "loads.sql": """
                select moment, coalesce(note, convert(varchar(19), moment, 126)) as note
                from (select {{ dateadd('hour', -3, current_timestamp()) }} as moment) as m
                cross join (values (cast('n/a' as varchar(19))), (null)) as n (note)""",
            "sources.yml": json.dumps({"sources": [source]}),
        }

    def test_the_age_is_counted_in_utc(self, project):
        run_dbt(["run"])
        results = run_dbt(["source", "freshness"])
        assert {r.node.name: round(r.age / 3600) for r in results} == {
            name: hours for name, (_, hours) in self.AGES.items()
        }
        assert [r.node.name for r in results if r.status == "warn"] == ["with_offset"]


class TestEmpty:
    @pytest.fixture(scope="class")
    def models(self):
        hook = "delete t from {{ this }} as t join {{ ref('src') }} as s on s.id = t.id"
        return {
            "src.sql": model("select 1 as id", materialized="table"),
            "hooked.sql": model("select 1 as id", materialized="table").replace(
                "config(", f'config(post_hook="{hook}", '
            ),
            "lookup.sql": """
                {% set found = run_query('select count(s.id) as n from ' ~ ref('src') ~ ' s') %}
                select {{ found[0][0] if execute }} as n""",
        }

    def test_a_ref_takes_an_alias_in_a_hook_and_in_run_query(self, project):
        run_dbt(["run", "--empty"])
        assert (rows(project, "hooked"), rows(project, "lookup")) == ([(1,)], [(0,)])


class TestColumnsWithoutAName:
    @pytest.fixture(scope="class")
    def models(self):
        test = {"not_null": {"name": "expression", "arguments": {"column_name": "nullif(id, 1)"}}}
        return {
            "m.sql": "select 1 as id",
            "m.yml": json.dumps({"models": [{"name": "m", "data_tests": [test]}]}),
        }

    @pytest.fixture(scope="class")
    def tests(self):
        ids = "(values (1), (2), (2), (3), (3)) as v (id)"
        unnamed = f"with v as (select id from {ids}) select id, count(*) from v group by id"
        unnamed += " having count(*) > 1"
        return {
            "unnamed.sql": unnamed,
            "stored.sql": model(unnamed, store_failures=True, schema=None),
            "limited.sql": model(unnamed, limit=1),
            "summed.sql": model(unnamed, fail_calc="sum(id)"),
            "twice.sql": f"select id, id from {ids} where id = 1",
        }

    def test_a_test_runs_if_its_query_does(self, project):
        results = run_dbt(["build"], expect_pass=False)
        failures = {"unnamed": 2, "stored": 2, "limited": 1, "summed": 5, "twice": 1}
        assert {result.node.name: result.failures for result in results} == failures | {
            "m": None,
            "expression": 1,
        }


class TestInit:
    @pytest.mark.parametrize(
        ("answers", "method"),
        [
            ([1, "x.invalid"], "cli"),
            ([2, "x.invalid", "tenant", "client"], "service_principal"),
        ],
    )
    def test_it_writes_a_profile_that_loads(self, project, monkeypatch, answers, method):
        path = Path(project.profiles_dir, "profiles.yml")
        before = path.read_text()
        path.unlink()
        monkeypatch.setattr("dbt.task.init.InitTask.ask_for_adapter_choice", lambda _: "fabricscd")
        replies = iter([*answers, "wh", "dbo", 4])
        monkeypatch.setattr("click.prompt", lambda *_, **__: next(replies))
        try:
            run_dbt(["init", "--skip-debug"])
            output = yaml.safe_load(path.read_text())["test"]["outputs"]["dev"]
        finally:
            path.write_text(before)
        assert (output.pop("type"), output.pop("threads")) == ("fabricscd", 4)
        loaded = FabricScdCredentials.from_dict(FabricScdCredentials.translate_aliases(output))
        assert (loaded.host, loaded.database, loaded.method) == ("x.invalid", "wh", method)
