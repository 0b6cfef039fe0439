"""A dbt project on one target. dbt itself finds and reads it, so the two always agree."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from json import loads
from pathlib import Path
from typing import Any

import click
from dbt.adapters.factory import get_adapter_by_type
from dbt.cli import params, requires
from dbt.cli.main import cli, dbtRunner, global_flags
from dbt.context.providers import generate_runtime_macro_context
from dbt_common.exceptions import DbtRuntimeError

from dbt.adapters.fabricscd.connection.credentials import FabricScdCredentials
from dbt.adapters.fabricscd.connection.errors import statement_error
from dbt.adapters.fabricscd.connection.pool import SessionPool
from fabricscd.terminal import Refusal, say

QUIETLY = ("--log-level", "none", "--no-write-json", "--no-send-anonymous-usage-stats")
DRIVERS = re.compile(r"pyodbc|mssql_python|_?duckdb|dbt\.adapters\.fabricscd\.embedded")


@cli.command("fabricscd-profile", hidden=True)
@click.pass_context
@global_flags  # type: ignore[untyped-decorator]
@params.profiles_dir
@params.project_dir
@params.vars
@requires.preflight  # type: ignore[untyped-decorator]
@requires.profile  # type: ignore[untyped-decorator]
def _read_profile(context: click.Context, /, **_: Any) -> tuple[Any, bool]:
    """dbt has no command that reads the profile and stops, and parsing a project takes time."""
    return (context.obj["profile"], Path(context.obj["flags"].PROJECT_DIR).resolve()), True


@contextmanager
def refusing() -> Iterator[None]:
    """Turn what dbt, a driver or the file system holds against the user's input into a Refusal."""
    try:
        yield
    except DbtRuntimeError as error:
        raise Refusal(re.sub(r"^\s*\w+ Error\n", "", error.msg)) from error
    except BrokenPipeError:
        raise  # click ends quietly, as a pipe into `head` expects.
    except OSError as error:
        raise Refusal(f"{error.filename or 'A file'}: {error.strerror or error}.") from error
    except Exception as error:
        if DRIVERS.match(type(error).__module__):
            raise Refusal(statement_error(error).msg) from error
        raise


@dataclass(frozen=True)
class Project:
    target: str | None
    profile: str | None
    project_dir: str | None
    profiles_dir: str | None
    variables: str | None

    def on(self, target: str) -> "Project":
        return replace(self, target=target)

    @cached_property
    def _found(self) -> tuple[Any, Path]:
        profile, root = self._dbt("fabricscd-profile")
        if not isinstance(profile.credentials, FabricScdCredentials):
            raise Refusal(f"The target `{profile.target_name}` needs `type: fabricscd`.")
        return profile, root

    @property
    def target_name(self) -> str:
        return str(self._found[0].target_name)

    @property
    def credentials(self) -> Any:
        return self._found[0].credentials

    @property
    def file(self) -> Path | None:
        """The warehouse, if it is an embedded one."""
        path = self.credentials.path
        return (self._found[1] / Path(path).expanduser()).resolve() if path else None

    def require_warehouse(self) -> None:
        """For a command that only reads, where connecting would create the file."""
        if self.file and not self.file.exists():
            raise Refusal(f"The target `{self.target_name}` has no warehouse yet: {self.file}.")

    @contextmanager
    def connect(self) -> Iterator[Any]:
        """A connection of the driver or of the embedded engine, in autocommit mode."""
        pool = SessionPool(self.credentials, self._found[1])
        try:
            session = pool.take()
            try:
                yield session.handle
            finally:
                session.close()
        finally:
            pool.close()

    @cached_property
    def parsed(self) -> "Parsed":
        """dbt holds one project at a time: a result's macros work only until the next parse."""
        kind = self.credentials.type
        self._dbt("parse")
        return Parsed(get_adapter_by_type(kind))

    def select(self, selection: Sequence[str], *options: str) -> tuple["Parsed", list[Any]]:
        """Parse, and find the snapshots and sources that dbt's `--select` means."""
        kind = self.credentials.type
        listing = ("--resource-type", "snapshot", "source", "--output", "json")
        lines = self._dbt("list", "--select", *selection, *listing, *options)
        parsed = Parsed(get_adapter_by_type(kind))
        return parsed, [parsed.manifest.expect(loads(line)["unique_id"]) for line in lines]

    def _dbt(self, *arguments: str) -> Any:
        options = {
            "target": self.target,
            "profile": self.profile,
            "project-dir": self.project_dir,
            "profiles-dir": self.profiles_dir,
            "vars": self.variables,
        }
        given = [f"--{name}={value}" for name, value in options.items() if value is not None]
        outcome = dbtRunner(callbacks=[_relay]).invoke([*arguments, *given, *QUIETLY])
        if isinstance(outcome.exception, DbtRuntimeError | KeyboardInterrupt):
            raise outcome.exception
        if outcome.exception:
            raise Refusal(str(outcome.exception))
        return outcome.result


def _relay(event: Any) -> None:
    if event.info.name in ("AdapterEventInfo", "AdapterEventWarning"):
        say(event.data.base_msg)


class Parsed:
    """The project's nodes, and the snapshot engine's macros, which alone know its rules."""

    def __init__(self, adapter: Any) -> None:
        self.adapter = adapter
        self.manifest = adapter.get_macro_resolver()
        nodes = self.manifest.nodes.values()
        self.snapshots = [node for node in nodes if node.resource_type == "snapshot"]

    @cached_property
    def _macros(self) -> Any:
        self.manifest.build_flat_graph()
        config = self.adapter.config
        caller = self.manifest.find_macro_by_name("scd_quote", config.project_name, None)
        return generate_runtime_macro_context(caller, config, self.manifest, None)["dbt"]

    @contextmanager
    def connected(self) -> Iterator[None]:
        """While macros run queries in this thread. Afterwards the adapter holds no session."""
        try:
            with self.adapter.connection_named("fabricscd"):
                yield
        finally:
            self.adapter.cleanup_connections()

    def macro(self, name: str, *arguments: Any, **keywords: Any) -> Any:
        return self._macros[name](*arguments, **keywords)

    def spec(self, snapshot: Any) -> Any:
        node = snapshot.to_dict(omit_none=False)
        return {**self.macro("scd_spec", node), "node": node}
