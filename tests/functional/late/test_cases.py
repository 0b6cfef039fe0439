from tests.functional.snapshots.test_cases import Cases, pytest_generate_tests  # noqa: F401


class TestLate(Cases):
    files = ("late", "backfill")


class TestFeeds(Cases):
    files = ("feeds", "feed_edges")


class TestJournal(Cases):
    files = ("journal", "kept", "amendments")
