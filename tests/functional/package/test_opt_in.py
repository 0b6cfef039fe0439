"""Setting the package up, and forgetting to."""

import shutil
from pathlib import Path

import pytest
from dbt.tests.util import run_dbt, update_config_file
from dbt_common.exceptions import CompilationError, DbtRuntimeError

from tests.functional.package.support import (
    KEEP_DBTS_SNAPSHOTS,
    OPT_IN,
    OPT_IN_FILE,
    SNAPSHOT_OPT_IN,
    versions,
)
from tests.functional.snapshots.support import day
from tests.statements import ALTER_COLUMN, TEMP_FROM_ANOTHER_DATABASE, watching

MISTAKES = {
    "no materialization": "",
    "default adapter": OPT_IN.replace("adapter='fabric'", "default"),
    "other adapter": OPT_IN.replace("'fabric'", "'sqlserver'"),
    "other body": OPT_IN.replace("fabricscd.scd_snapshot", "dbt.materialization_snapshot_fabric"),
}
STOPPED = "dbt would run history without it"


class TestMissingOptIn:
    @pytest.fixture(autouse=True)
    def without_opt_in(self, scd):
        scd.write(OPT_IN_FILE, "")
        scd.write("tests/passes.sql", "select 1 as a where 1 = 0")
        scd.load("history", [(1, "a", day(1))])
        scd.define("history")

    @pytest.mark.parametrize("mistake", MISTAKES)
    def test_snapshot_stops_before_any_write(self, scd, mistake):
        scd.write(OPT_IN_FILE, MISTAKES[mistake])
        with pytest.raises(CompilationError, match=STOPPED) as raised:
            scd.attempt()
        assert " ".join(OPT_IN.split()) in " ".join(raised.value.msg.split())
        assert scd.tables() == set()

    def test_the_opt_in_for_clones_is_asked_for_too(self, scd):
        scd.write(OPT_IN_FILE, SNAPSHOT_OPT_IN)
        with pytest.raises(CompilationError, match="`dbt clone --full-refresh` would replace"):
            scd.attempt()
        assert scd.tables() == set()

    def test_compile_refuses_a_misspelt_setting(self, scd):
        scd.define("history", meta={"scd": {"jornal": True}})
        with pytest.raises(DbtRuntimeError, match="Unknown setting `jornal`"):
            scd.run(command="compile")

    def test_build_stops_too(self, scd):
        with pytest.raises(CompilationError, match=STOPPED):
            scd.attempt(command="build")

    def test_commands_that_write_no_snapshot_run(self, scd):
        assert "history" in scd.run(command="compile")
        assert scd.attempt(command="build", flags=["--exclude", "history"])["passes"].failures == 0

    @pytest.mark.not_on_babelfish("dbt-fabric's own snapshot needs CREATE TABLE AS")
    def test_project_may_keep_dbts_snapshots(self, scd):
        assert "1 new" not in scd.run(flags=KEEP_DBTS_SNAPSHOTS)["history"].message
        assert versions(scd, "history") == [(1, "a", "open")]


class TestOtherHosts:
    def test_dbt_2_is_refused_by_name(self, scd, monkeypatch):
        scd.load("history", [(1, "a", day(1))])
        scd.define("history")
        monkeypatch.setattr("dbt.context.base.dbt_version", "2.0.0")
        with pytest.raises(CompilationError, match="does not run on dbt 2"):
            scd.attempt()
        assert scd.tables() == set()
        assert "does not run on dbt 2" in scd.refusal("scd_backup")


@pytest.mark.embedded_only("it needs Fabric's clones, and its refusals")
class TestWhatTheHostCannotDo:
    def test_clone_replaces_no_history_and_takes_the_journal_along(self, project, scd):
        scd.load("kept", [(1, "a", day(1))])
        scd.define("kept", meta={"scd": {"journal": True}})
        run_dbt(["snapshot", "--select", "kept"])
        shutil.copytree(Path(project.project_root, "target"), Path(project.project_root, "state"))
        (result,) = run_dbt(["clone", "--state", "state", "--full-refresh"], expect_pass=False)
        assert "would replace the history" in result.message
        assert versions(scd, "kept") == [(1, "a", "open")]

        scd.define("kept", alias="copy", meta={"scd": {"journal": True}})
        run_dbt(["clone", "--state", "state"])
        assert scd.rows("copy__scd_journal", "*") == scd.rows("kept__scd_journal", "*")

    def test_run_falls_back_by_itself(self, scd):
        scd.sql("create database lake")
        scd.define("far", query="select * from lake.dbo.t", pre_hook="select 1 as one")
        with watching() as watch:
            watch.refuse(TEMP_FROM_ANOTHER_DATABASE, ALTER_COLUMN)
            for number in (1, 2):
                scd.sql(
                    f"use lake; drop table if exists dbo.t; create table dbo.t as select 1 as id, "
                    f"'{'a' * number}' as v, cast('{day(number)}' as date) as u; use wh"
                )
                scd.run("far")
        assert len(watch.refused) == 3
        assert versions(scd, "far") == [(1, "a", "ended"), (1, "aa", "open")]
        assert not [name for name in scd.tables() if "scd__" in name]


class TestInstalledByDeps:
    """All of the repository is there, and the profile's type changes between runs."""

    def test_one_history_under_both_adapters(self, project, scd, adapter_output, dbt_profile_data):
        profile = dbt_profile_data["test"]
        profile["outputs"]["adapter"] = {**adapter_output, "schema": scd.schema}
        update_config_file({"test": profile}, project.profiles_dir, "profiles.yml")
        scd.define("history", hard_deletes="invalidate")
        scd.load("history", [(1, "a", day(1)), (2, "b", day(1))])
        shutil.rmtree(Path(project.project_root, "dbt_packages"))
        run_dbt(["deps"])

        assert scd.run()["history"].message.startswith("2 new")
        scd.load("history", [(1, "c", day(2))])
        # The adapter calls its own copy of a helper, whatever the project or a package defines.
        scd.write("models/copied.sql", "{{ config(materialized='table') }} select 1 as a")
        scd.write("macros/clash.sql", "{% macro scd_as_list(x) %}{{ 1 / 0 }}{% endmacro %}")
        changed = scd.run(command="build", flags=["--target", "adapter"])["history"]
        assert changed.message == "0 new, 1 changed, 1 deleted, 0 returned"
        assert scd.run()["history"].adapter_response["rows_affected"] == 0
        assert versions(scd, "history") == [(1, "a", "ended"), (1, "c", "open"), (2, "b", "ended")]
