"""Runs the cases in cases/ on the target, which checks the embedded engine against a server.

A case has `value` (an expression), `holds` (a condition) or `sql` (a batch, or a list of them),
and one expected outcome:

    is       the value, or whether the condition is true
    rows     the last result set, in order
    columns  the names in the last result set
    error    the number of the error that a server raises too
    refused  words in the embedded engine's refusal of something that SQL Server may accept

`$s` is a schema that holds the file's `tables`. `babelfish` gives the reason to skip a case there,
`embedded` the reason to run it on no server, and `fabric` marks behaviour that SQL Server lacks.
"""

import datetime as dt
import uuid
from decimal import Decimal
from pathlib import Path

import pytest
import yaml

from dbt.adapters.fabricscd.connection.auth import Tokens
from dbt.adapters.fabricscd.connection.credentials import FabricScdCredentials
from dbt.adapters.fabricscd.connection.drivers import connect_embedded, connect_server
from tests.targets import profile_output

INPUTS = {"value": "select {}", "holds": "select case when {} then 1 else 0 end", "sql": "{}"}
OUTCOMES = {"is", "rows", "columns", "error", "refused"}


def load_cases():
    for path in sorted(Path(__file__).with_name("cases").glob("*.yml")):
        document = yaml.safe_load(path.read_text(encoding="utf-8"))
        for number, case in enumerate(document["cases"], 1):
            (kind,) = case.keys() & INPUTS
            assert len(case.keys() & OUTCOMES) == 1, case
            assert not case.keys() - {kind, *OUTCOMES, "babelfish", "fabric", "embedded"}, case
            texts = case[kind] if isinstance(case[kind], list) else [case[kind]]
            marks = []
            if "babelfish" in case:
                marks.append(pytest.mark.not_on_babelfish(f"Babelfish: {case['babelfish']}"))
            if "refused" in case or "embedded" in case:
                reason = case.get("embedded", "a refusal by the embedded engine")
                marks.append(pytest.mark.embedded_only(reason))
            batches = [INPUTS[kind].format(text) for text in texts]
            name = f"{path.stem}-{number}"
            yield pytest.param(case, batches, document.get("tables"), marks=marks, id=name)


@pytest.fixture(scope="module")
def connection(target_name, tmp_path_factory):
    output = profile_output(target_name, tmp_path_factory.mktemp("warehouse"))
    if target_name == "embedded":
        opened = connect_embedded(output["path"], output["database"])
    else:
        keys = FabricScdCredentials.translate_aliases({**output, "schema": "dbo"})
        credentials = FabricScdCredentials.from_dict(keys)
        opened = connect_server(credentials, Tokens(credentials))
    yield opened
    opened.close()


def run(connection, sql):
    """The column names and the rows of the batch's last result set."""
    cursor, last = connection.cursor(), (None, None)
    cursor.execute(sql)
    while True:
        if cursor.description:
            rows = [[plain(cell) for cell in row] for row in cursor.fetchall()]
            last = [column[0] for column in cursor.description], rows
        if not cursor.nextset():
            return last


def plain(cell):
    """The value as a case spells it. Exact numbers are text, so that their scale counts."""
    if isinstance(cell, Decimal):
        return format(cell, "f")
    if isinstance(cell, dt.date | dt.time | uuid.UUID):
        return str(cell).upper()
    if isinstance(cell, bytes | bytearray):
        return "0x" + cell.hex().upper()
    return int(cell) if isinstance(cell, bool) else cell


@pytest.fixture
def schema(connection, batches, tables):
    if not any("$s" in batch for batch in batches):
        yield ""
        run(connection, "if @@trancount > 0 rollback")
        return
    name = f"tsql_{uuid.uuid4().hex[:12]}"
    run(connection, f"create schema {name}")
    if tables:
        run(connection, tables.replace("$s", name))
    yield name
    run(connection, "if @@trancount > 0 rollback")
    listing = f"select type, quotename(name) from sys.objects where schema_id = schema_id('{name}')"
    objects = run(connection, listing)[1]
    for code, kind in (("V", "view"), ("FN", "function"), ("U", "table")):
        for each in (each for found, each in objects if found.strip() == code):
            run(connection, f"drop {kind} {name}.{each}")
    run(connection, f"drop schema {name}")


@pytest.mark.parametrize(("case", "batches", "tables"), list(load_cases()))
def test_case(connection, schema, target_name, pytestconfig, case, batches):
    if "fabric" in case and target_name == "server":
        pytest.skip(f"Only on Fabric: {case['fabric']}")
    *preparation, last = (batch.replace("$s", schema) for batch in batches)
    for batch in preparation:
        run(connection, batch)
    if "error" in case or "refused" in case:
        with pytest.raises(Exception) as raised:  # noqa: PT011 - each driver has its own class
            run(connection, last)
        # Babelfish has numbers of its own for most errors.
        if not pytestconfig.getoption("babelfish"):
            assert case.get("refused", f"({case.get('error')})") in raised.value.args[-1]
        return
    columns, rows = run(connection, last)
    if "columns" in case:
        assert columns == case["columns"]
    else:
        expected = case.get("rows", [[case.get("is")]])
        assert repr(rows) == repr([[plain(cell) for cell in row] for row in expected])
