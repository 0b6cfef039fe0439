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
