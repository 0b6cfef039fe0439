"""What the benchmarks share: running dbt's command line, and counting what it sends."""

import argparse
import json
import os
import select
import shutil
import socket
import socketserver
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from tests.statements import DATA, DDL
from tests.targets import dbt_fabric_output, profile_output

OUR_DBT = Path(sys.executable).with_name("dbt")
REPOSITORY = Path(__file__).parent.parent
WARM_UP = "a_warm_up"
"""A node of this name runs first, and is left out of the nodes' figures."""
DROP_SCHEMA = """{% macro drop_target_schema() %}
{% do adapter.drop_schema(api.Relation.create(target.database, target.schema)) %}
{% endmacro %}"""


class Measure(NamedTuple):
    command_seconds: float
    run_seconds: float
    """dbt's own figure, which leaves out start-up and parsing."""
    round_trips: int
    """On the wire, for the whole command, logins included. 0 without a relay."""
    node_seconds: float
    node_batches: int
    """The batches that dbt logged for its nodes, BEGIN and COMMIT included."""
    megabytes: int
    """dbt's peak resident memory, as Linux reports it."""
    data_statements: int | None
    """The nodes' statements that read or write rows. Only the embedded engine counts them."""
    ddl_statements: int | None


class Relay(socketserver.ThreadingTCPServer):
    """Forwards connections, and counts each time that an answer follows a request."""

    daemon_threads = True

    def __init__(self, upstream: tuple[str, int]) -> None:
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.upstream = upstream
        self.round_trips = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()


class _Forwarder(socketserver.BaseRequestHandler):
    server: Relay

    def handle(self) -> None:
        with socket.create_connection(self.server.upstream) as upstream:
            other_end = {self.request: upstream, upstream: self.request}
            for end in other_end:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            last_sender = upstream
            while data := (sender := select.select([*other_end], [], [])[0][0]).recv(1 << 16):
                self.server.round_trips += sender is upstream and last_sender is not upstream
                last_sender = sender
                other_end[sender].sendall(data)


class Watch(NamedTuple):
    """The embedded warehouse in which a runner's statements are counted."""

    path: str
    delay: float = 0
    """Seconds charged for each data statement and each DDL statement."""


class Runner(NamedTuple):
    """One installation of dbt, with the profile output that it uses."""

    executable: Path
    output: dict[str, Any]
    overlay: Path | None = None
    relay: Relay | None = None
    watch: Watch | None = None

    def write(self, files: Mapping[str, str], folder: Path, schema: str) -> None:
        profile = {"target": "t", "outputs": {"t": {**self.output, "schema": schema}}}
        project = {
            "dbt_project.yml": "{name: bench, profile: bench, config-version: 2}",
            "profiles.yml": json.dumps({"bench": profile}),
            "macros/drop.sql": DROP_SCHEMA,
            **files,
        }
        for name, text in project.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
        if self.overlay:
            shutil.copytree(self.overlay / "macros", folder / "macros", dirs_exist_ok=True)

    def dbt(self, folder: Path, command: str, **variables: str) -> None:
        """Run a command, with `variables` in its environment. A failure ends the benchmark."""
        environment = {
            **os.environ,
            **variables,
            "DO_NOT_TRACK": "1",
            "DBT_LOG_FORMAT_FILE": "json",
            "DBT_LOG_FILE_MAX_BYTES": "0",
            "PYTHONPATH": str(REPOSITORY if self.watch else self.overlay or ""),
        }
        program = [str(self.executable)]
        if self.watch:
            settings = [*map(str, self.watch), self.output["type"]]
            program = [sys.executable, "-m", "benchmarks.watched", *settings]
        result = subprocess.run(
            [*program, *command.split()],
            cwd=folder,
            env=environment,
            capture_output=True,
            text=True,
        )
        if result.returncode:
            raise SystemExit(f"dbt {command} failed.\n{result.stdout[-4000:]}{result.stderr}")

    def measure(self, folder: Path, command: str, **variables: str) -> Measure:
        log = folder / "logs/dbt.log"
        log.unlink(missing_ok=True)
        trips_before, started = self._round_trips(), time.perf_counter()
        self.dbt(folder, command, **variables)
        seconds = time.perf_counter() - started
        results = json.loads((folder / "target/run_results.json").read_text("utf-8"))
        events = [json.loads(line) for line in log.read_bytes().splitlines()]
        (resources,) = _named(events, "ResourceReport")
        seconds_by_node = {
            node["unique_id"]: node["execution_time"]
            for node in results["results"]
            if not node["unique_id"].endswith(WARM_UP)
        }
        return Measure(
            command_seconds=seconds,
            run_seconds=results["elapsed_time"],
            round_trips=self._round_trips() - trips_before,
            node_seconds=sum(seconds_by_node.values()),
            node_batches=sum(
                query.get("node_info", {}).get("unique_id") in seconds_by_node
                for query in _named(events, "SQLQuery")
            ),
            megabytes=int(resources["process_mem_max_rss"]) // 1024,
            data_statements=self._statements(folder, DATA),
            ddl_statements=self._statements(folder, DDL),
        )

    def _statements(self, folder: Path, kind: str) -> int | None:
        if not self.watch:
            return None
        counts = json.loads((folder / "target/statements.json").read_text("utf-8"))
        return sum(each.get(kind, 0) for node, each in counts.items() if node not in ("", WARM_UP))

    def _round_trips(self) -> int:
        return self.relay.round_trips if self.relay else 0


def _named(events: list[Any], name: str) -> list[Any]:
    return [event["data"] for event in events if event["info"]["name"] == name]


def add_peer_options(parser: argparse.ArgumentParser) -> None:
    def path(text: str) -> Path:
        return Path(text).absolute()

    parser.add_argument("--peer", type=path, help="the `dbt` program to compare with")
    parser.add_argument(
        "--overlay",
        type=path,
        help="a folder with `macros/` and `sitecustomize.py` that fit dbt-fabric to the server",
    )


def server_runners(options: argparse.Namespace) -> list[Runner]:
    """This adapter and, if given, dbt-fabric. Both reach the test server through one relay."""
    output = profile_output("server", None)
    relay = Relay((output["server"], output["port"]))
    output.update(zip(("server", "port"), relay.server_address, strict=True), threads=1)
    runners = [Runner(OUR_DBT, output, relay=relay)]
    if options.peer:
        runners.append(Runner(options.peer, dbt_fabric_output(output), options.overlay, relay))
    return runners


def embedded_runners(folder: Path, delay: float = 0) -> list[Runner]:
    """This adapter and the dbt-fabric installed beside it, on one embedded warehouse."""
    output = {**profile_output("embedded", folder), "threads": 1}
    watch = Watch(output["path"], delay)
    return [Runner(OUR_DBT, each, watch=watch) for each in (output, dbt_fabric_output(output))]
