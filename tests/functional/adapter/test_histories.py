"""No model, seed or clone writes over a snapshot's history."""

import shutil
from pathlib import Path

import pytest
from dbt.tests.util import run_dbt

from tests.functional.adapter.support import model, outcomes, relations, rows, write

META = "'x' as dbt_scd_id, 1 as dbt_updated_at, 1 as dbt_valid_from, 1 as dbt_valid_to"
SNAPSHOT = """
{% snapshot history %}
{{ config(unique_key='id', strategy='check', check_cols='all', alias=var('alias', 'history'),
          snapshot_meta_column_names={'dbt_valid_to': 'ends'}) }}
select 1 as id, '{{ var("alias", "history") }}' as v
{% endsnapshot %}"""


class TestNodesOfTheSameName:
    MODELS = {
        "a_view": "select 2 as id",
        "a_table": model("select 2 as id", materialized="table"),
        "an_increment": model(
            "select 1 as id",
            materialized="incremental",
            unique_key="id",
            on_schema_change="sync_all_columns",
        ),
        "own_names": model("select 2 as id", materialized="table"),
        "journalled": model(f"select 2 as id, {META}", materialized="table"),
        "derived": model(f"select 2 as id, {META}", materialized="table"),
    }

    @pytest.fixture(scope="class")
    def models(self):
        return {f"{name}.sql": sql for name, sql in self.MODELS.items()}

    @pytest.fixture(scope="class")
    def seeds(self):
        return {"a_seed.csv": "id\n2\n"}

    @pytest.fixture(scope="class")
    def snapshots(self):
        return {"history.sql": SNAPSHOT}

    def test_they_are_refused_unless_they_select_from_a_snapshot(self, project):
        names = [*self.MODELS, "a_seed"]
        for name in [*names, "journalled__scd_runs"]:
            meta = META.replace("dbt_valid_to", "ends") if name == "own_names" else META
            project.run_sql(f"select 1 as id, {meta} into {{schema}}.{name}")
        for flags in ([], ["--full-refresh"]):
            errors = outcomes("build", "--exclude", "history", *flags)
            assert errors.pop("derived") is None
            assert all("seems to hold a snapshot's history" in str(e) for e in errors.values())
        assert {name: rows(project, name, "id") for name in names} == {
            name: [(2 if name == "derived" else 1,)] for name in names
        }


class TestClone:
    @pytest.fixture(scope="class")
    def snapshots(self):
        return {"history.sql": SNAPSHOT}

    @pytest.fixture(scope="class")
    def project_config_update(self):
        return {"snapshots": {"+meta": {"scd": {"journal": True}}}}

    @pytest.fixture(scope="class", autouse=True)
    def state(self, project):
        run_dbt(["snapshot"])
        root = Path(project.project_root)
        (root / "state").mkdir()
        shutil.copy(root / "target/manifest.json", root / "state")

    def clone(self, alias):
        flags = ["--state", "state", "--full-refresh", "--vars", f"alias: {alias}"]
        return outcomes("clone", *flags)["history"]

    def test_a_replaced_history_is_kept_as_a_backup(self, project, target_name):
        run_dbt(["snapshot", "--vars", "alias: dev"])
        assert self.clone("dev") is None
        backup = min(name for name in relations(project) if name.startswith("dev__backup_"))
        assert rows(project, f"{backup}__scd_journal", "v") == [("dev",)]
        if target_name != "server":  # There a clone is a view.
            assert rows(project, "dev__scd_journal", "v") == [("history",)]
        assert (rows(project, "dev", "v"), rows(project, backup, "v")) == (
            [("history",)],
            [("dev",)],
        )

    def test_a_clone_onto_itself_is_refused(self, project):
        before = relations(project)
        assert "cannot be cloned" in self.clone("history")
        assert (relations(project), rows(project, "history", "v")) == (before, [("history",)])

    def test_so_is_a_clone_of_a_view_that_reads_it(self, project):
        run_dbt(["snapshot", "--vars", "alias: real"])
        project.run_sql("create view {schema}.mirror as select * from {schema}.real")
        manifest = Path(project.project_root, "state/manifest.json").read_text()
        mirrored = manifest.replace('"alias": "history"', '"alias": "mirror"')
        write(project, {"state/manifest.json": mirrored.replace('.\\"history\\"', '.\\"mirror\\"')})
        assert "cannot be cloned" in self.clone("real")
        assert rows(project, "real", "v") == [("real",)]
