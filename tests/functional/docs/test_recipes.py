"""Plays docs/recipes.md from its own text, in one project on the profile that it gives.

- A code block that starts with a comment naming a file is that file, as is a `csv` block that
  follows its name.
- A `sh` block is run. A comment such as `# 2 March` sets the clock from there on.
- A table that follows "`schema.table`:" is loaded if it is a source or nothing has run yet, and
  otherwise compared.
- A recipe that defines no new snapshot carries on from the one before it.
"""

import datetime as dt
import re
import shlex
from contextlib import chdir, closing

import pytest
import yaml
from click.testing import CliRunner
from dbt.cli.main import dbtRunner

from dbt.adapters.fabricscd import embedded
from fabricscd.commands import main
from tests.functional.docs.pages import assert_shows, page, read_table, table_sql

pytestmark = pytest.mark.embedded_only("the recipes give their own profile")

BLOCK = re.compile(
    r"^```\w*\n(?:#|--) (?P<path>\S+\.\w+)\n(?P<content>.*?)^```"
    r"|`(?P<csv>\S+)`:\n\n```csv\n(?P<cells>.*?)^```"
    r"|^```sh\n(?P<commands>.*?)^```"
    r"|`(?P<name>\w+\.\w+)`:\n\n(?P<table>(?:\|[^\n]*\n)+)",
    re.MULTILINE | re.DOTALL,
)
SETUP, *RECIPES = page("docs/recipes.md").split("\n## ")


def stories():
    """The recipes' text, with those that share a snapshot joined."""
    texts = {}
    for recipe in RECIPES:
        defined = re.search(r"# snapshots/\S+", recipe)
        current = defined[0] if defined else next(reversed(texts))
        texts[current] = texts.get(current, "") + recipe
    return texts.values()


class Player:
    def __init__(self, folder):
        self.folder, self.manifest, self.compared = folder, None, 0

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
                    if day := re.search(r"# (\d+) March$", line):
                        clock = clock.replace(day=int(day[1]))
                    program, *words = shlex.split(line, comments=True)
                    if program == "dbt":
                        yield clock, words, nodes
                    else:
                        self.fabricscd(words)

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

    def dbt(self, clock, words, nodes):
        """A command of the page acts on the stories that have come to it, and on no others."""
        given = yaml.safe_load(words[words.index("--vars") + 1]) if "--vars" in words else {}
        words = [*words, "--vars", yaml.safe_dump({"scd_clock": str(clock), **given})]
        if words[0] != "run-operation" and "--select" not in words:
            words += ["--select", *nodes]
        self.manifest = self.manifest or dbtRunner().invoke(["parse", "--quiet"]).result
        outcome = dbtRunner(self.manifest).invoke([*words, "--quiet", "--no-write-json"])
        assert outcome.success, (words, outcome.exception or [r.message for r in outcome.result])

    def play(self, texts):
        """Stories that wait for the same command share it, since starting dbt is slow."""
        waiting = {story: step for story in map(self.steps, texts) if (step := next(story, None))}
        while waiting:
            # Of one day's commands, a plain `dbt snapshot` comes last, when most have come to it.
            clock, words, _ = min(waiting.values(), key=lambda s: (s[0], s[1] == ["snapshot"]))
            ready = [story for story, step in waiting.items() if step[:2] == (clock, words)]
            self.dbt(clock, words, [node for story in ready for node in waiting.pop(story)[2]])
            waiting.update({story: step for story in ready if (step := next(story, None))})


def test_each_recipe_gives_the_tables_that_it_shows(tmp_path, monkeypatch):
    monkeypatch.setenv("DBT_PROFILES_DIR", str(tmp_path))
    (tmp_path / "dbt_project.yml").write_text("{name: shop, profile: shop, config-version: 2}")
    player = Player(tmp_path)
    player.sql("exec('create schema raw'); exec('create schema legacy')")
    with chdir(tmp_path):
        player.play([SETUP, *stories()])
    # One result in each recipe, a second for Power BI, and two more for the feeds.
    assert player.compared == len(RECIPES) + 3
