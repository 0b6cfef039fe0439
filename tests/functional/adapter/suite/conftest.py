from pathlib import Path

import pytest

from tests.functional.adapter.suite.respelling import respell


@pytest.fixture(scope="class", autouse=True)
def in_tsql(request, project):
    """Respell the project's files and the tests' own SQL. A class adds pairs in `RESPELL`."""
    pairs = getattr(request.cls, "RESPELL", {})
    for pattern in ("*/**/*.sql", "*/**/*.yml", "dbt_project.yml"):
        for path in Path(project.project_root).glob(pattern):
            path.write_text(respell(path.read_text("utf-8"), pairs), "utf-8")
    run_sql = project.run_sql
    project.run_sql = lambda sql, fetch=None: run_sql(respell(sql, pairs), fetch)


@pytest.fixture(scope="module", autouse=True)
def artifacts_only_where_they_are_read(request):
    """Writing manifest.json takes a sixth of a small test's time."""
    with pytest.MonkeyPatch.context() as patch:
        if request.path.stem not in ("test_basic", "test_commands"):
            patch.setenv("DBT_WRITE_JSON", "false")
        yield
