"""Late data gives the same results through the package."""

from tests.functional.snapshots.test_cases import Cases, pytest_generate_tests  # noqa: F401


class TestLate(Cases):
    files = ("late", "journal", "kept")


class TestFeeds(Cases):
    files = ("feeds",)
