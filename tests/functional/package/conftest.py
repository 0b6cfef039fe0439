"""Here the profile is of type fabric: Microsoft's adapter, with only its `connect` replaced."""

import time
from contextlib import closing
from unittest import mock

import pytest
from dbt.tests.util import run_dbt, update_config_file

from dbt.adapters.fabricscd import embedded
from tests.functional.package.driver import Driver, library
from tests.functional.package.support import OPT_IN, REPOSITORY, copy_package
from tests.functional.snapshots.support import Snapshots
from tests.targets import dbt_fabric_output, profile_output


@pytest.fixture(scope="class")
def adapter_output(target_name, tmp_path_factory):
    return {**profile_output(target_name, tmp_path_factory.mktemp("warehouse")), "threads": 1}


@pytest.fixture(scope="class")
def driver(adapter_output):
    driver = Driver(adapter_output)
    # dbt waits a second before it sends a statement again.
    with (
        mock.patch.object(library, "connect", driver.connect),
        mock.patch("dbt.adapters.sql.connections.time", wraps=time, sleep=lambda seconds: None),
    ):
        yield driver


@pytest.fixture(scope="class")
def packages():
    return {"packages": [{"local": str(REPOSITORY)}]}


@pytest.fixture(scope="class")
def dbt_profile_target(adapter_output, driver, project_root):
    copy_package(project_root)
    return dbt_fabric_output(adapter_output)


@pytest.fixture(scope="class")
def macros():
    return {"snapshot.sql": OPT_IN}


@pytest.fixture(scope="class")
def scd(project):
    return Snapshots(project)


@pytest.fixture
def beside(project, adapter_output, dbt_profile_data):
    """Runs commands under dbt-fabric, and then under this adapter.

    Gives for each, by the number of a node that the last command built, the type and the values
    of its column `v`.
    """
    outputs = dbt_profile_data["test"]["outputs"]
    outputs["ours"] = {**adapter_output, "schema": f"{project.test_schema}_ours"}
    update_config_file(dbt_profile_data, project.profiles_dir, "profiles.yml")

    def built(target, commands):
        for command in commands:
            results = run_dbt([command, "--target", target], expect_pass=None)
        nodes = [r.node for r in results if r.status == "success" and r.node.name[1:].isdigit()]
        return {int(node.name[1:]): column(node.relation_name) for node in nodes}

    def column(table):
        described = warehouse.execute(f"exec sp_describe_first_result_set N'select v from {table}'")
        kind = described.fetchone()[5]
        return kind, [v for (v,) in warehouse.execute(f"select v from {table} order by id")]

    with closing(embedded.connect(adapter_output["path"], "wh")) as warehouse:
        yield lambda *commands: (built("default", commands), built("ours", commands))
    run_dbt(["parse"])
