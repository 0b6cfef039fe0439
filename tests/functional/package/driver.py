"""What dbt-fabric gets from its driver's `connect`: a session of the test target, with faults."""

import re
from collections import defaultdict
from importlib import import_module
from importlib.metadata import version

from dbt_common.events.contextvars import get_node_info
from packaging.version import Version

from dbt.adapters.fabricscd import embedded

DBT_FABRIC = Version(version("dbt-fabric"))
library = import_module("mssql_python" if Version("1.11") <= DBT_FABRIC else "pyodbc")

# How a batch can fail. dbt-fabric may send it again, on the same session.
NOT_RUN = "not_run"
ROLLED_BACK = "rolled_back"
ANSWER_LOST = "answer_lost"
DISCONNECTED = "disconnected"
FAULTS = (NOT_RUN, ROLLED_BACK, ANSWER_LOST, DISCONNECTED)


class Driver:
    def __init__(self, output):
        self._path = output.get("path")
        self._real_connect = library.connect
        self.batches = defaultdict(list)
        """What each node sent."""
        self.faults = {}
        """For a node's name: which of its batches fails, counted from 0, and how."""
        self.struck = set()
        self.rewrite = None
        """If set, a function of the node's name and a batch, which gives the batch to run."""

    def connect(self, text, **options):
        if self._path:
            return Handle(
                self, embedded.connect(self._path, re.search("Database=([^;]*)", text)[1])
            )
        sql_login = text.replace("Authentication=ActiveDirectoryPassword;", "")
        return Handle(self, self._real_connect(sql_login, **options))

    def reset(self, faults=()):
        self.batches.clear()
        self.struck.clear()
        self.faults = dict(faults)

    def fault_for(self, sql):
        node = get_node_info().get("node_name")
        position, fault = self.faults.get(node, (None, None))
        self.batches[node].append(sql)
        if position != len(self.batches[node]) - 1:
            return None
        self.struck.add(node)
        return fault


class Handle:
    def __init__(self, driver, session):
        self.driver, self.session, self.connected = driver, session, True

    def cursor(self):
        return Cursor(self)

    def add_output_converter(self, sql_type, converter):
        if self.connected:
            self.session.add_output_converter(sql_type, converter)

    def commit(self):
        """As in both drivers, this does nothing in autocommit mode."""

    rollback = commit

    def close(self):
        if self.connected:
            self.connected = False
            self.session.close()


class Cursor:
    def __init__(self, handle):
        self._handle = handle
        self._cursor = handle.session.cursor() if handle.connected else None

    def __getattr__(self, name):
        return getattr(self._cursor, name)

    def execute(self, sql, *bindings):
        handle = self._handle
        if not handle.connected:
            raise library.OperationalError("08S01", "Communication link failure")
        fault = handle.driver.fault_for(sql)
        if handle.driver.rewrite:
            sql = handle.driver.rewrite(get_node_info().get("node_name"), sql)
        if fault is None:
            return self._cursor.execute(sql, *bindings)
        if fault != NOT_RUN:
            self._cursor.execute("if @@trancount > 0 rollback" if fault == ROLLED_BACK else sql)
            while self._cursor.nextset():
                pass
        if fault == DISCONNECTED:
            handle.close()
        raise library.OperationalError("HYT00", f"Injected fault: {fault}")

    def close(self):
        if self._handle.connected:
            self._cursor.close()
