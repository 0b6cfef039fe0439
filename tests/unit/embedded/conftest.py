from contextlib import ExitStack

import pytest

from dbt.adapters.fabricscd import embedded


class Client:
    """A connection that runs each batch to its end, so that a late error is raised too."""

    def __init__(self, path):
        self.connection = embedded.connect(path, "wh")

    def __call__(self, sql, *parameters):
        cursor, rows = self.connection.execute(sql, *parameters), None
        while True:
            rows = cursor.fetchall() if cursor.description else rows
            if not cursor.nextset():
                return rows

    def close(self):
        self.connection.close()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "warehouse.duckdb"


@pytest.fixture
def connect(path):
    with ExitStack() as stack:

        def opened(file=path):
            client = Client(file)
            stack.callback(client.close)
            return client

        yield opened
