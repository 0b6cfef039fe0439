"""A dry run under `--defer --state`, from a target whose own schema holds no history."""

import shutil
from pathlib import Path

import pytest
from dbt.tests.util import run_dbt, update_config_file

from tests.functional.snapshots.support import CHECK, COLUMNS, Snapshots, day

JOURNAL = {"scd": {"journal": True}}
EXTRACTS = {"scd": {"extract_time": "u"}}
PRODUCTION = {
    **{name: {} for name in ("wider", "rekeyed", "aliased", "moved", "renamed", "kept")},
    "journalled": {"meta": JOURNAL},
    "extracts": {"meta": EXTRACTS},
}
FOLLOWS_TARGET = """{{% snapshot follows %}}
{{{{ config(target_schema=target.schema, unique_key='id', strategy='check', check_cols='all') }}}}
select * from {source}
{{% endsnapshot %}}"""


class TestPullRequest:
    @pytest.fixture(scope="class")
    def scd(self, project):
        return Snapshots(project)

    @pytest.fixture(scope="class")
    def elsewhere(self, project, scd, dbt_profile_data, target_name):
        """The pull request's target. Babelfish cannot select into a table from another database."""
        database = "ci" if target_name == "embedded" else project.database
        if target_name == "embedded":
            scd.sql("create database ci")
        outputs = dbt_profile_data["test"]["outputs"]
        outputs["ci"] = {**outputs["default"], "database": database, "schema": f"{scd.schema}_ci"}
        update_config_file(dbt_profile_data, project.profiles_dir, "profiles.yml")
        yield
        for schema in ("ci", "ci_other"):
            scd.sql(f"use {database}; drop schema if exists {scd.schema}_{schema}")

    @pytest.fixture(scope="class")
    def change(self, project, scd):
        """Production has run, and then the project and its source have changed."""
        source = f"{project.database}.{scd.table('shared_source')}"

        def define(name, **config):
            scd.define(name, CHECK, f"select * from {source}", **config)

        scd.load("shared", [(1, "a", day(1)), (2, "a", day(1))])
        scd.write("snapshots/follows.sql", FOLLOWS_TARGET.format(source=source))
        for name, config in PRODUCTION.items():
            define(name, **config)
        run_dbt(["snapshot"])
        root = Path(project.project_root)
        shutil.copytree(root / "target", root / "production")

        rows = [(1, "b", day(2), 5), (2, "a", day(2), 5), (3, "a", day(2), 5)]
        scd.load("shared", rows, {**COLUMNS, "w": "int"})
        define("rekeyed", unique_key="u")
        define("aliased", alias="other")
        define("moved", schema="other")
        for old, new, config in [("renamed", "new", {}), ("kept", "same", {"alias": "kept"})]:
            (root / f"snapshots/{old}.sql").unlink()
            define(new, **config)

    @pytest.mark.parametrize("in_tables", [False, True])
    def test_the_plan_is_about_productions_history(
        self, project, scd, change, elsewhere, in_tables
    ):
        def stored():
            return {name: scd.rows(name, "*") for name in scd.tables(journals=True)}

        before = stored()
        flags = ["-t", "ci", "--defer", "--state", str(Path(project.project_root, "production"))]
        flags += ["--vars", f"{{scd_dry_run: true, scd_stage_in_table: {in_tables}}}"]
        said = {name: result.message for name, result in scd.attempt(flags=flags).items()}

        for name in ("wider", "journalled", "extracts", "same"):
            table = "kept" if name == "same" else name
            assert said[name].startswith(
                f"dry run against {project.database}.{scd.schema}.{table}, nothing written: "
                "1 new, 1 changed, 0 deleted"
            )
            assert "add w int" in said[name]
        assert "1 new, 2 changed" in said["follows"]
        assert "duplicate" in said["rekeyed"]
        warned = {name for name in said if "empty history" in said[name]}
        assert warned == {"aliased", "moved", "new"}
        assert f"and leave {scd.schema}.aliased behind" in said["aliased"]
        assert "nothing written: 3 new" in said["new"]
        made = f"select name from sys.tables where schema_id = schema_id('{scd.schema}_ci')"
        assert scd.sql(made) == []
        run_dbt(["parse"])  # Back to production's target.
        assert stored() == before
