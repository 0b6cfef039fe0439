"""Times models, tests and seeds through the dbt command line, beside dbt-fabric.

    python -m benchmarks.models --peer /path/to/dbt-fabric-venv/bin/dbt

The server is the one that the functional suite's `--target server` uses. Both adapters reach it
through a local relay that counts round trips on the wire, logins included.
"""

import argparse
import json
import os
import select
import shutil
import socket
import socketserver
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tests.targets import profile_output

DROP_SCHEMA = """{% macro drop_target_schema() %}
{% do adapter.drop_schema(api.Relation.create(target.database, target.schema)) %}
{% endmacro %}"""


class Case(NamedTuple):
    name: str
    files: dict[str, str]
    command: str
    """What is timed, after a first `dbt build`."""


class Measure(NamedTuple):
    command_seconds: float
    run_seconds: float
    """dbt's own figure, which leaves out start-up and parsing."""
    round_trips: int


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


def seed(rows: int) -> str:
    lines = (
        f"{n},name {n},{n % 977}.25,2026-01-{n % 28 + 1:02},{'true' if n % 3 else 'false'}\n"
        for n in range(rows)
    )
    return "id,name,amount,day,active\n" + "".join(lines)


def numbers(digits: int) -> str:
    """A query for 10 ** `digits` rows."""
    ten = "(values " + ", ".join(f"({n})" for n in range(10)) + ")"
    number = " + ".join(f"d{place}.n * {10**place}" for place in range(digits))
    tables = " cross join ".join(f"{ten} as d{place} (n)" for place in range(digits))
    return f"select {number} as id, cast('some text' as varchar(40)) as name from {tables}"


def models(count: int, config: str, digits: int = 2) -> dict[str, str]:
    text = f"{{{{ config({config}) }}}}\n{numbers(digits)}"
    return {f"models/m{index}.sql": text for index in range(count)}


def cases() -> Iterator[Case]:
    table = "materialized='table'"
    increment = "materialized='incremental', incremental_strategy='delete+insert', unique_key='id'"
    tested = [
        {"name": f"m{index}", "columns": [{"name": "id", "data_tests": ["unique", "not_null"]}]}
        for index in range(10)
    ]
    tests = {**models(10, table), "models/tests.yml": json.dumps({"models": tested})}
    yield Case("20 views", models(20, "materialized='view'"), "run")
    yield Case("20 tables of 100 rows", models(20, table), "run")
    yield Case("20 increments of 100 rows", models(20, increment), "run")
    yield Case("20 data tests", tests, "test")
    yield Case("docs for 20 tables", models(20, table), "docs generate")
    yield Case("20 seeds of 100 rows", {f"seeds/s{n}.csv": seed(100) for n in range(20)}, "seed")
    yield Case("table of 1,000,000 rows", models(1, table, digits=6), "run")
    yield Case("increment of 1,000,000 rows", models(1, increment, digits=6), "run")
    yield Case("seed of 100,000 rows", {"seeds/s.csv": seed(100_000)}, "seed")


class Runner:
    def __init__(self, dbt: Path, output: dict[str, Any], overlay: Path | None = None) -> None:
        self._dbt, self._output, self._overlay = dbt, output, overlay

    def write(self, case: Case, folder: Path, schema: str) -> None:
        profile = {"target": "t", "outputs": {"t": {**self._output, "schema": schema}}}
        files = {
            "dbt_project.yml": "{name: bench, profile: bench, config-version: 2}",
            "profiles.yml": json.dumps({"bench": profile}),
            "macros/drop.sql": DROP_SCHEMA,
            **case.files,
        }
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, "utf-8")
        if self._overlay:
            shutil.copytree(self._overlay / "macros", folder / "macros", dirs_exist_ok=True)

    def dbt(self, folder: Path, command: str) -> None:
        environment = {**os.environ, "DO_NOT_TRACK": "1", "PYTHONPATH": str(self._overlay or "")}
        subprocess.run(
            [self._dbt, *command.split()],
            cwd=folder,
            env=environment,
            check=True,
            capture_output=True,
            text=True,
        )

    def measure(self, folder: Path, command: str, relay: Relay) -> Measure:
        relay.round_trips, started = 0, time.perf_counter()
        self.dbt(folder, command)
        seconds = time.perf_counter() - started
        results = json.loads((folder / "target/run_results.json").read_text("utf-8"))
        return Measure(seconds, results["elapsed_time"], relay.round_trips)


def best_of(repeats: int, case: Case, runner: Runner, cleaner: Runner, relay: Relay) -> str:
    schema = f"bench_{uuid.uuid4().hex[:8]}"
    with tempfile.TemporaryDirectory() as name:
        folder, clean_up = Path(name, "project"), Path(name, "clean_up")
        runner.write(case, folder, schema)
        cleaner.write(case._replace(files={}), clean_up, schema)
        try:
            runner.dbt(folder, "build")
            best = min(runner.measure(folder, case.command, relay) for _ in range(repeats))
            return "{:.1f} s ({:.1f} s) | {}".format(*best)
        except subprocess.CalledProcessError as error:
            print(error.stdout[-1000:], file=sys.stderr)
            return "fails | -"
        finally:
            cleaner.dbt(clean_up, "run-operation drop_target_schema")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", type=Path, required=True, help="dbt, with dbt-fabric installed")
    parser.add_argument(
        "--overlay",
        type=Path,
        help="a folder with `macros/` and `sitecustomize.py` that fit dbt-fabric to the server",
    )
    parser.add_argument("--only", default="", help="run the cases whose name holds this text")
    parser.add_argument("--repeats", type=int, default=2)
    options = parser.parse_args()

    output = profile_output("server", None)
    relay = Relay((output["server"], output.pop("port")))
    output.update(server="{},{}".format(*relay.server_address), threads=1)
    ours = Runner(Path(sys.executable).with_name("dbt"), output)
    peer = Runner(
        options.peer.absolute(),
        {
            **output,
            "type": "fabric",
            "authentication": "ActiveDirectoryPassword",
            "lock_timeout": 0,
        },
        options.overlay and options.overlay.absolute(),
    )
    print("| Case | fabricscd | Round trips | dbt-fabric | Round trips |\n|---|---|---|---|---|")
    for case in cases():
        if options.only in case.name:
            cells = [best_of(options.repeats, case, each, ours, relay) for each in (ours, peer)]
            print(f"| {case.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
