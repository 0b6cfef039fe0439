"""Here the profile is of type fabric: Microsoft's adapter, with only its `connect` replaced."""

import time
from unittest import mock

import pytest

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
