"""`fabricscd sql`: one statement, a script, or a prompt."""

import itertools
import re
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import click

from dbt.adapters.fabricscd.connection.errors import without_driver_tags
from dbt.adapters.fabricscd.tsql import quote
from dbt.adapters.fabricscd.tsql.batch import Batch
from dbt.adapters.fabricscd.tsql.lexer import mask
from fabricscd import printing
from fabricscd.project import Project, refusing
from fabricscd.terminal import Refusal, counted, say

TABLE_ROWS = 100
FETCHED_ROWS = 10_000
GO = re.compile(r"^[ \t]*go[ \t\r;]*$", re.MULTILINE)


def batches(script: str) -> list[str]:
    """The parts between lines that say GO."""
    edges = [0, *(edge for line in GO.finditer(mask(script)) for edge in line.span()), len(script)]
    parts = [script[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return [part for part in parts if part.strip()]


def is_finished(typed: str) -> bool:
    """Whether the text ends in a semicolon or GO, outside quotes and but for comments."""
    last_line = mask(typed).rstrip().rpartition("\n")[2]
    return last_line.endswith(";") or bool(GO.match(last_line))


class Runner:
    """Runs batches in one session, and prints what they return."""

    def __init__(self, project: Project, form: str, limit: int | None) -> None:
        self.project, self.print = project, printing.FORMATS[form]
        self.limit = limit or (TABLE_ROWS if form == "table" else None)
        self._opened = ExitStack()
        self._connection: Any = None
        self._holds_state = False

    def run(self, script: str) -> None:
        home = f"use {quote(self.project.credentials.database)};"
        for batch in batches(script):
            self._connection = self._connection or self._opened.enter_context(
                self.project.connect()
            )
            self._holds_state |= "#" in batch or Batch.of(batch, home).leaves_session_state
            with closing(self._connection.cursor()) as cursor:
                _cancellably(cursor, cursor.execute, batch)
                self._show(cursor)
                while _cancellably(cursor, cursor.nextset):
                    self._show(cursor)

    def _show(self, cursor: Any) -> None:
        for _, message in cursor.messages or ():
            say(without_driver_tags(message))
        if cursor.description:
            rows = _rows(cursor)
            self.print(
                [column[0] for column in cursor.description], itertools.islice(rows, self.limit)
            )
            sys.stdout.flush()
            if self.limit and next(rows, None) is not None:
                say(f"There are more rows than these {self.limit:,}. Raise --limit to see them.")
        elif cursor.rowcount >= 0:
            say(f"{counted(cursor.rowcount, 'row')} affected.")

    def _in_transaction(self) -> bool:
        return bool(
            self._connection and self._connection.execute("select @@trancount").fetchone()[0]
        )

    def rest(self) -> None:
        """Let go of an embedded warehouse's file if nothing is lost by it, so that dbt can run."""
        if self.project.file and not self._holds_state and not self._in_transaction():
            self.close()

    def require_no_transaction(self) -> None:
        if self._in_transaction():
            raise Refusal("A transaction was left open, and is rolled back. End it with COMMIT.")

    def close(self) -> None:
        self._connection = None
        self._opened.close()


def _cancellably(cursor: Any, call: Callable[..., Any], *arguments: Any) -> Any:
    """A driver blocks the thread that calls it, which then cannot hear Ctrl+C."""
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(call, *arguments).result()
        except KeyboardInterrupt:
            cursor.cancel()
            raise


def _rows(cursor: Any) -> Iterator[Any]:
    while rows := _cancellably(cursor, cursor.fetchmany, FETCHED_ROWS):
        yield from rows


def _prompt(runner: Runner) -> None:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.filters import Condition
    from prompt_toolkit.history import FileHistory
    from prompt_toolkit.lexers import PygmentsLexer
    from pygments.lexers.sql import TransactSqlLexer

    def wants_to_leave() -> bool:
        return prompt.default_buffer.text.strip("; \n").lower() in ("exit", "quit")

    history = Path(click.get_app_dir("fabricscd"), "history")
    history.parent.mkdir(parents=True, exist_ok=True)
    history.touch(mode=0o600)
    prompt: PromptSession[str] = PromptSession(
        f"{runner.project.target_name}> ",
        multiline=Condition(
            lambda: not (is_finished(prompt.default_buffer.text) or wants_to_leave())
        ),
        history=FileHistory(history),
        lexer=PygmentsLexer(TransactSqlLexer),
    )
    say("End a statement with ; or a line that says GO. Leave with exit or Ctrl+D.")
    while True:
        try:
            runner.rest()
            script = prompt.prompt()
            if wants_to_leave():
                return
            with refusing():
                runner.run(script)
        except Refusal as refusal:
            refusal.show()
        except KeyboardInterrupt:
            say("Cancelled.")
        except EOFError:
            return


def run(project: Project, statement: str | None, form: str, limit: int | None) -> None:
    if form != "table":
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # type: ignore[union-attr]
    with closing(Runner(project, form, limit)) as runner:
        if statement is None and sys.stdin.isatty():
            _prompt(runner)
        else:
            script = _standard_input() if statement is None else statement
            if not batches(script) or re.fullmatch(r"--\S*", script):
                raise Refusal('There is no SQL to run. Try: fabricscd sql "select 1"')
            runner.run(script)
        runner.require_no_transaction()


def _standard_input() -> str:
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refusal("The script is not UTF-8. Save it as UTF-8.") from None
