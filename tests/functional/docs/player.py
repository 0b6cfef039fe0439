"""Plays a page of the docs from its own text.

- A code block that starts with a comment naming a file is that file, as is a `csv` block that
  follows its name.
- A `sh` block is run. A comment that ends as `# 2 March` sets the clock from there on, and one
  that says "fails" means it. The lines of a plain block right after it must be in the output.
- A table that follows "`schema.table`:" is loaded if it is a source or nothing has run yet, and
  otherwise compared.
"""

import datetime as dt
import re
import shlex
from contextlib import closing

import yaml
from click.testing import CliRunner
from dbt.cli.main import dbtRunner

from dbt.adapters.fabricscd import embedded
from fabricscd.commands import main
from tests.functional.docs.pages import assert_shows, read_table, table_sql

BLOCK = re.compile(
    r"^```\w*\n(?:#|--) (?P<path>\S+\.\w+)\n(?P<content>.*?)^```"
    r"|`(?P<csv>\S+)`:\n\n```csv\n(?P<cells>.*?)^```"
    r"|^```sh\n(?P<commands>.*?)^```(?:\n```\n(?P<output>.*?)^```)?"
    r"|`(?P<name>\w+\.\w+)`:\n\n(?P<table>(?:\|[^\n]*\n)+)",
    re.MULTILINE | re.DOTALL,
)


class Player:
    def __init__(self, folder):
        self.folder, self.manifest, self.compared, self.output = folder, None, 0, ""

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(content, "utf-8")

    def sql(self, statement):
        with closing(embedded.connect(self.folder / "warehouse.duckdb", "wh")) as connection:
            cursor = connection.execute(statement)
            rows = cursor.fetchall() if cursor.description else None
            while cursor.nextset():
                pass
            return rows

    def steps(self, text):
        """Does all but dbt's commands, which it yields with their clock and the story's nodes."""
        clock, nodes, has_run = dt.datetime(2026, 3, 1, 23), [], False
        for block in BLOCK.finditer(text):
            if block["path"]:
                self.write(block["path"], block["content"])
                self.manifest = None
                nodes.append(f"path:{block['path']}")
            elif block["csv"]:
                self.write(block["csv"], block["cells"])
            elif block["name"]:
                self.table(block["name"], *read_table(block["table"]), has_run)
            else:
                has_run = True
                for line in block["commands"].replace("\n  ", " ").splitlines():
                    if day := re.search(r"#.* (\d+) March$", line):
                        clock = clock.replace(day=int(day[1]))
                    program, *words = shlex.split(line, comments=True)
                    if program == "dbt":
                        yield clock, words, nodes, "# fails" in line
                    else:
                        self.fabricscd(words)
                for line in (block["output"] or "").splitlines():
                    assert line in self.output
                self.compared += bool(block["output"])

    def table(self, name, header, rows, has_run):
        if name.startswith("raw.") or not has_run:
            self.sql(table_sql(name, header, rows))
        else:
            assert_shows(rows, self.sql(f"select {', '.join(header)} from {name}"), name)
            self.compared += 1

    def fabricscd(self, words):
        is_compared = words[-4:-2] == ["|", "diff"]
        result = CliRunner().invoke(main, words[:-4] if is_compared else words)
        assert result.exit_code == 0, result.output
        if is_compared:
            assert result.stdout == (self.folder / words[-2]).read_text("utf-8")
            self.compared += 1

    def dbt(self, clock, words, nodes=(), fails=False):
        """A command of the page acts on the stories that have come to it, and on no others."""
        given = yaml.safe_load(words[words.index("--vars") + 1]) if "--vars" in words else {}
        words = [*words, "--vars", yaml.safe_dump({"scd_clock": str(clock), **given})]
        if nodes and words[0] != "run-operation" and "--select" not in words:
            words += ["--select", *nodes]
        said = []
        if words[0] == "parse" or "--target" in words:
            self.manifest = None
        else:
            self.manifest = self.manifest or dbtRunner().invoke(["parse", "--quiet"]).result
            words.append("--no-write-json")
        runner = dbtRunner(self.manifest, [lambda event: said.append(event.info.msg)])
        outcome = runner.invoke([*words, "--log-level", "none"])
        self.output = "\n".join(said)
        assert outcome.success != fails, (words, self.output[-3000:])

    def play(self, texts):
        """Stories that wait for the same command share it, since starting dbt is slow."""
        waiting = {story: step for story in map(self.steps, texts) if (step := next(story, None))}
        while waiting:
            # Of one day's commands, a plain `dbt snapshot` comes last, when most have come to it.
            clock, words, *_ = min(waiting.values(), key=lambda s: (s[0], s[1] == ["snapshot"]))
            ready = [story for story, step in waiting.items() if step[:2] == (clock, words)]
            self.dbt(clock, words, [node for story in ready for node in waiting.pop(story)[2]])
            waiting.update({story: step for story in ready if (step := next(story, None))})
