from tests.functional.snapshots.conftest import intercept, scd  # noqa: F401
