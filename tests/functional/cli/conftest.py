import json
import uuid

import pytest
from click.testing import CliRunner
from dbt.cli.main import dbtRunner

from fabricscd.commands import main
from tests.targets import profile_output


class Workbench:
    """A project with the targets `local`, which is embedded, and `prod`, which is the suite's."""

    def __init__(self, folder, prod):
        self.folder, self.schema = folder, f"cli_{uuid.uuid4().hex[:10]}"
        outputs = {
            "local": {
                "type": "fabricscd",
                "path": "local.duckdb",
                "database": "lab",
                "schema": "dbo",
            },
            "prod": {**prod, "schema": self.schema, "threads": 2},
        }
        self.write("profiles.yml", json.dumps({"shop": {"target": "local", "outputs": outputs}}))
        self.write("dbt_project.yml", "{name: shop, profile: shop, config-version: 2}")
        self.places = ["--project-dir", str(folder), "--profiles-dir", str(folder)]

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def invoke(self, *arguments, **options):
        arguments = [*map(str, arguments), *self.places]
        return CliRunner().invoke(main, arguments, catch_exceptions=False, **options)

    def run(self, *arguments, **options):
        result = self.invoke(*arguments, **options)
        assert result.exit_code == 0, result.output
        return result.stdout

    def refusal(self, *arguments, **options):
        result = self.invoke(*arguments, **options)
        assert result.exit_code == 1, result.output
        (line,) = result.stderr.splitlines()
        return line

    def rows(self, query, target="local"):
        """As lines of CSV, without the header."""
        return self.run("sql", query, "--format=csv", "-t", target).split("\n")[1:-1]

    def dbt(self, *arguments):
        outcome = dbtRunner().invoke([*arguments, *self.places, "--quiet"])
        assert outcome.success, outcome.exception or [each.message for each in outcome.result]


@pytest.fixture(scope="class")
def bench(target_name, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbench")
    return Workbench(folder, profile_output(target_name, folder))


@pytest.fixture(scope="class")
def prod(bench):
    """The schema of the target `prod`, for as long as the class runs."""
    bench.run("sql", f"create schema {bench.schema}", "-t", "prod")
    yield bench.schema
    listing = f"select name from sys.tables where schema_id = schema_id('{bench.schema}')"
    drops = [f"drop table {bench.schema}.[{name}];" for name in bench.rows(listing, "prod")]
    bench.run("sql", f"{''.join(drops)} drop schema {bench.schema}", "-t", "prod")
