import pytest
from dbt_common.events.contextvars import get_node_info

from dbt.adapters.fabricscd.connection.session import Session
from dbt.adapters.fabricscd.materializations import snapshots as retrying
from tests.functional.history.conftest import bench  # noqa: F401
from tests.functional.snapshots.support import Snapshots


@pytest.fixture(scope="class")
def scd(project):
    return Snapshots(project)


@pytest.fixture
def intercept(monkeypatch):
    """Passes each batch of a node to `handler(node, sql, send, session)`, which calls `send`."""
    run = Session.run
    monkeypatch.setattr(retrying, "pause_before_retry", lambda attempt, reason: None)

    def install(handler):
        def intercepted(session, sql, *args):
            def send(text=sql):
                return run(session, text, *args)

            node = get_node_info().get("node_name")
            return handler(node, sql, send, session) if node else send()

        monkeypatch.setattr(Session, "run", intercepted)

    return install
