"""Histories written by plain SQL, and a quick way to run dbt on them."""

import datetime as dt
import json
import re
from typing import NamedTuple

from dbt.cli.main import dbtRunner

META = (
    "dbt_scd_id varchar(32), dbt_updated_at datetime2(6), "
    "dbt_valid_from datetime2(6), dbt_valid_to datetime2(6)"
)
SHOWN = ("JinjaLogInfo", "RunningOperationCaughtError", "RunningOperationUncaughtError")


def day(number):
    return dt.datetime(2026, 1, number)


def snapshot(name, query="select 1 as id", **config):
    config = {"unique_key": "id", "strategy": "check", "check_cols": "all", **config}
    if config["strategy"] == "timestamp":
        del config["check_cols"]
    return f"{{% snapshot {name} %}}{{{{ config(**{config!r}) }}}}\n{query}\n{{% endsnapshot %}}"


def literal(value):
    if value is None:
        return "null"
    return str(value) if isinstance(value, int) else "'" + str(value).replace("'", "''") + "'"


class Outcome(NamedTuple):
    success: bool
    text: str
    results: dict


class Bench:
    """A project that is parsed once, and its warehouse."""

    def __init__(self, project):
        self.project = project
        self.schema = project.test_schema
        self._flags = ["--project-dir", str(project.project_root), "--log-level", "none"]
        self._flags += ["--profiles-dir", str(project.profiles_dir), "--no-write-json"]
        self.parse()

    def parse(self):
        parsed = dbtRunner().invoke(["parse", *self._flags])
        assert parsed.success, parsed.exception
        self.manifest = parsed.result

    def dbt(self, *args):
        lines = []

        def listen(event):
            if event.info.name in SHOWN:
                lines.append(event.info.msg)

        outcome = dbtRunner(self.manifest, [listen]).invoke([*args, *self._flags])
        results = getattr(outcome.result, "results", [])
        nodes = {result.node.name: result for result in results if hasattr(result, "node")}
        lines += [str(r.message) for r in nodes.values() if r.status in ("error", "fail")]
        text = "\n".join([*lines, str(outcome.exception or "")]).replace(self.schema + ".", "")
        return Outcome(outcome.success, text.rstrip(), nodes)

    def succeed(self, *args):
        outcome = self.dbt(*args)
        assert outcome.success, outcome.text
        return outcome

    def operate(self, name, **arguments):
        return self.succeed("run-operation", name, "--args", json.dumps(arguments)).text

    def refusal(self, name, **arguments):
        outcome = self.dbt("run-operation", name, "--args", json.dumps(arguments))
        assert not outcome.success, outcome.text
        return " ".join(outcome.text.split())

    def sql(self, statement):
        self.project.run_sql(statement)

    def create(self, name, columns, rows=()):
        self.sql(f"drop table if exists {self.schema}.{name}")
        self.sql(f"create table {self.schema}.{name} ({columns})")
        self.insert(name, rows)

    def insert(self, name, rows):
        for start in range(0, len(rows), 500):
            values = (f"({', '.join(map(literal, row))})" for row in rows[start : start + 500])
            self.sql(f"insert into {self.schema}.{name} values {', '.join(values)}")

    def rows(self, name, columns="*", schema=None):
        query = f"select {columns} from {schema or self.schema}.{name}"
        return ordered(map(tuple, self.project.run_sql(query, fetch="all")))


def backup_in(text):
    return re.search(r"Backed up .+ as (.+)", text)[1]


def ordered(rows):
    return sorted(rows, key=repr)
