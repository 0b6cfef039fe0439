"""Defines, feeds and runs snapshots. Many go into one dbt command, since starting dbt is slow."""

import datetime as dt
import gzip
import json
from numbers import Number
from pathlib import Path

from dbt.cli.main import dbtRunner

from tests.targets import profile_output

COLUMNS = {"id": "int", "v": "varchar(20)", "u": "datetime2(6)"}
TIMESTAMP = {"unique_key": "id", "strategy": "timestamp", "updated_at": "u"}
CHECK = {"unique_key": "id", "strategy": "check", "check_cols": ["v"]}
JOURNAL = ("__scd_runs", "__scd_journal")
WRITING = "-- All or nothing"
"""What each batch that may write the history holds, and no other. Its transaction begins there."""
CLOCK_FROM_ENV = """
{% macro snapshot_get_time() %}cast('{{ env_var("TEST_CLOCK") }}' as datetime2(6)){% endmacro %}
"""
PLAY = """
{% macro play(calls) %}
  {% set scd = fabricscd if adapter.type() == 'fabric' else dbt %}
  {% for name, arguments, reads in calls %}
    {% set given = dict(arguments, snapshot=ref(arguments.snapshot)) if reads else arguments %}
    {% do log(scd[name](**given) ~ '<end>', info=true) %}
  {% endfor %}
{% endmacro %}
"""
SHOWN = ("JinjaLogInfo", "RunningOperationCaughtError", "RunningOperationUncaughtError")


def at(clock, **more):
    """The flags for a run at this time."""
    return ["--vars", json.dumps({"scd_clock": str(clock), **more})]


def day(number):
    return dt.datetime(2026, 1, 1) + dt.timedelta(days=number - 1)


def quote(name):
    return '"' + name.replace('"', '""') + '"'


def literal(value):
    if value is None:
        return "null"
    if isinstance(value, Number) or str(value).startswith("0x"):
        return str(value)
    return ("'" if str(value).isascii() else "N'") + str(value).replace("'", "''") + "'"


def pausing(sql, send, pause):
    """Sends a batch in two, and calls `pause` between its staging and its transaction."""
    start, rest = sql.split("begin try\n", 1)
    staging, transaction = rest.split(WRITING, 1)
    if staging.strip():
        send(f"{start}{staging}")
    return pause(lambda: send(f"{start}begin try\n{WRITING}{transaction}"))


def stored_warehouse(test_file, name, tmp_path_factory):
    """A profile output for a copy of the embedded file that lies beside a test, in format_1/."""
    output = profile_output("embedded", tmp_path_factory.mktemp(name))
    stored = Path(test_file).with_name("format_1") / f"{name}.duckdb.gz"
    Path(output["path"]).write_bytes(gzip.decompress(stored.read_bytes()))
    return {**output, "threads": 1}


class Snapshots:
    def __init__(self, project):
        self.project, self.schema = project, project.test_schema
        self.warnings = []

    def sql(self, statement):
        adapter = self.project.adapter
        with adapter.connection_named("test"):
            return [tuple(row) for row in adapter.execute(statement, fetch=True)[1]]

    def table(self, name):
        return f"{quote(self.schema)}.{quote(name)}"

    def write(self, path, text):
        path = Path(self.project.project_root, path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")

    def define(self, name, config=TIMESTAMP, query="select * from {source}", source=None, **more):
        """Write a snapshot of the table that `load` fills for `source`, by default for itself."""
        given = {key: value for key, value in {**config, **more}.items() if value is not None}
        query = query.replace("{source}", self.table(f"{source or name}_source"))
        self.write(
            f"snapshots/{name}.sql",
            f"{{% snapshot {name} %}}{{{{ config(**{given!r}) }}}}\n{query}\n{{% endsnapshot %}}",
        )

    def load(self, name, rows, columns=COLUMNS):
        table = self.table(f"{name}_source")
        definition = ", ".join(f"{quote(column)} {type}" for column, type in columns.items())
        self.sql(f"drop table if exists {table}; create table {table} ({definition})")
        if rows:
            values = ", ".join(f"({', '.join(map(literal, row))})" for row in rows)
            self.sql(f"insert into {table} values {values}")

    def attempt(self, *names, flags=(), command="snapshot"):
        """The results by name, failures included."""

        def note(event):
            if event.info.level == "warn":
                self.warnings.append(event.info.msg)

        self.warnings = []
        where = ["--project-dir", self.project.project_root]
        where += ["--profiles-dir", self.project.profiles_dir]
        selection = ["--select", *names] if names else []
        quiet = ["--log-level", "warn", "--no-write-json"]
        outcome = dbtRunner(callbacks=[note]).invoke(
            [command, *selection, *flags, *map(str, where), *quiet]
        )
        if outcome.exception:
            raise outcome.exception
        return {r.node.name: r for r in outcome.result if r.node.resource_type != "operation"}

    def run(self, *names, **options):
        results = self.attempt(*names, **options)
        assert results
        failures = {name: r.message for name, r in results.items() if r.status != "success"}
        assert not failures, failures
        return results

    def rows(self, name, columns="id, v, dbt_valid_from, dbt_valid_to"):
        return sorted(self.sql(f"select {columns} from {self.table(name)}"), key=repr)

    def tables(self, journals=False):
        """The schema's tables and views, other than sources and, unless asked for, journals."""
        found = self.sql(
            "select o.name from sys.objects as o join sys.schemas as s on s.schema_id = o.schema_id"
            f" where s.name = '{self.schema}' and o.type in ('U', 'V')"
        )
        left_out = ("_source", *(() if journals else JOURNAL))
        return {name for (name,) in found if not name.endswith(left_out)}

    def call(self, calls, flags=()):
        """What each macro in `calls` gives or prints. After a failure, the last holds its error."""
        self.write("macros/play.sql", PLAY)
        lines = []

        def listen(event):
            if event.info.name in SHOWN:
                lines.append(event.info.msg)

        arguments = ["run-operation", "play", "--args", json.dumps({"calls": calls}, default=str)]
        arguments += ["--project-dir", self.project.project_root, "--log-level", "none"]
        arguments += ["--profiles-dir", self.project.profiles_dir, "--no-write-json", *flags]
        outcome = dbtRunner(callbacks=[listen]).invoke(list(map(str, arguments)))
        lines += [str(outcome.exception)] if outcome.exception else []
        texts = "\n".join(lines).replace(self.schema + ".", "").split("<end>")
        return outcome.success, [text.strip() for text in texts]

    def answers(self, calls, flags=()):
        """For each call, whether it succeeded and its text. Those after a failure run as well."""
        answers = []
        while len(answers) < len(calls):
            succeeded, texts = self.call(calls[len(answers) :], flags)
            answers += [(True, text) for text in texts[:-1]] + [(False, texts[-1])] * (
                not succeeded
            )
        return answers

    def operate(self, *calls, flags=()):
        """Each call is an operation's name and its arguments."""
        succeeded, texts = self.call([(*call, False) for call in calls], flags)
        assert succeeded, texts[-1]
        return texts[:-1]

    def render(self, *calls):
        """The SQL of reading macros, each given as its name and arguments."""
        succeeded, texts = self.call([(*call, True) for call in calls])
        assert succeeded, texts[-1]
        return texts[:-1]

    def refusal(self, name, reads=False, **arguments):
        succeeded, texts = self.call([(name, arguments, reads)])
        assert not succeeded, texts
        return " ".join(texts[-1].split())

    def select(self, columns, rows):
        return sorted(self.sql(f"select {columns} from {rows} as t"), key=repr)
