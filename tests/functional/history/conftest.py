import pytest

from tests.functional.history.support import Bench


@pytest.fixture(scope="class")
def bench(project):
    return Bench(project)
