"""Commands that dbt's own suite leaves out."""

import json
from pathlib import Path

import pytest
import yaml
from dbt.tests.util import run_dbt

from dbt.adapters.fabricscd.credentials import FabricScdCredentials


class TestSourceFreshness:
    AGES = {
        "in_utc": ({"loaded_at_field": "moment"}, 3),
        "with_offset": ({"loaded_at_field": "convert(varchar(19), moment, 126) + '+02:00'"}, 5),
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
            "loads.sql": "select {{ dateadd('hour', -3, current_timestamp()) }} as moment",
            "sources.yml": json.dumps({"sources": [source]}),
        }

    def test_the_age_is_counted_in_utc(self, project):
        run_dbt(["run"])
        results = run_dbt(["source", "freshness"])
        assert {r.node.name: round(r.age / 3600) for r in results} == {
            name: hours for name, (_, hours) in self.AGES.items()
        }
        assert [r.node.name for r in results if r.status == "warn"] == ["with_offset"]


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
