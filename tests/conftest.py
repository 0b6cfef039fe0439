import gc
import os

import pytest
from dbt.adapters.factory import reset_adapters

from tests.targets import TARGETS, profile_output

pytest_plugins = ["dbt.tests.fixtures.project"]

os.environ["DO_NOT_TRACK"] = "1"
# dbt makes so many objects that Python's default spends a seventh of the time collecting them.
gc.set_threshold(200_000, 20, 20)


def pytest_addoption(parser):
    parser.addoption("--target", choices=TARGETS, default="embedded", help="where SQL runs")
    parser.addoption("--babelfish", action="store_true", help="the server is Babelfish")


def pytest_collection_modifyitems(config, items):
    embedded = config.getoption("target") == "embedded"
    skipped = {
        "embedded_only": not embedded,
        "server_only": embedded,
        "not_on_babelfish": config.getoption("babelfish"),
    }
    for item in items:
        for marker in item.iter_markers():
            if marker.name in skipped:
                (reason,) = marker.args
                item.add_marker(pytest.mark.skipif(skipped[marker.name], reason=reason))


@pytest.fixture(scope="class", autouse=True)
def no_adapter_from_an_earlier_test():
    """dbt's `project` fixture would take it over, and with it that test's warehouse."""
    reset_adapters()


@pytest.fixture(scope="session")
def target_name(request):
    return request.config.getoption("target")


@pytest.fixture(scope="class")
def dbt_profile_target(target_name, tmp_path_factory):
    return {**profile_output(target_name, tmp_path_factory.mktemp("warehouse")), "threads": 2}
