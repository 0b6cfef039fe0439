import pytest

from tests.functional.snapshots.player import play, read_cases
from tests.functional.snapshots.support import Snapshots


def pytest_generate_tests(metafunc):
    metafunc.parametrize("title", read_cases(*metafunc.cls.files))


def selected_titles(request: pytest.FixtureRequest) -> list[str]:
    """The class's cases that -k, node ids or --lf left. Every xdist worker has the whole list."""
    items = [item for item in request.session.items if item.parent is request.node]
    return [item.callspec.params["title"] for item in items]


class Cases:
    """The selected cases are played side by side, so that they share each dbt command."""

    files = ()

    @pytest.fixture(scope="class")
    def faults(self, request, project, target_name):
        left_out = {"fabric" if target_name == "server" else "server"}
        left_out |= {"needs"} if request.config.getoption("babelfish") else set()
        written = read_cases(*self.files)
        cases = {title: written[title] for title in selected_titles(request)}
        reasons = {title: case[key] for title, case in cases.items() for key in left_out & {*case}}
        playable = {title: case for title, case in cases.items() if title not in reasons}
        return {**play(Snapshots(project), playable), **reasons}

    def test_case(self, faults, title):
        if isinstance(faults[title], str):
            pytest.skip(faults[title])
        assert not faults[title], "\n".join(faults[title])


class TestHistory(Cases):
    files = ("history", "settings", "mishaps")


class TestEdges(Cases):
    files = (
        *("times", "columns", "takeover", "text", "refusals", "future", "changes", "lookback"),
        "repeats",
    )
