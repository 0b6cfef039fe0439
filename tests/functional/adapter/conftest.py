import pytest

from dbt.adapters.fabricscd.connection.session import Session


@pytest.fixture
def sent(monkeypatch):
    """Every batch that reaches the warehouse: one for each round trip."""
    batches = []
    run = Session.run

    def record(self, sql, *args):
        batches.append(sql)
        return run(self, sql, *args)

    monkeypatch.setattr(Session, "run", record)
    return batches
