"""Jinja takes a misspelt name for false, so the engine's shape is checked from its text."""

import re
from pathlib import Path

import pytest

from dbt.include.fabricscd import PACKAGE_PATH

ENGINE = Path(PACKAGE_PATH, "macros/scd")
TEXTS = {path: path.read_text() for path in Path(PACKAGE_PATH).rglob("*.sql")}
CODE = {path: re.sub(r"(?s)\{#.*?#\}", "", text) for path, text in TEXTS.items()}
# Each folder may call those before it.
LAYERS = [
    *("base", "config", "history", "journal", "plan", "sql", "backfill", "run"),
    *("read", "checks", "operations", "verdict", "doctor", "package"),
    *("overrides.sql", "snapshot.sql"),
]


def layer(path):
    return LAYERS.index(path.relative_to(ENGINE).parts[0]) if ENGINE in path.parents else None


def reach(path):
    """The last layer that a file may call. Outside the engine, only a clone needs the journal."""
    outside = "journal" if path.name in ("clone.sql", "histories.sql") else "base"
    return LAYERS.index(outside) if layer(path) is None else layer(path)


HOMES = {
    name: path for path, code in CODE.items() for name in re.findall(r"\{%-? macro (scd_\w+)", code)
}


def calls(code):
    return set(re.findall(r"(?:\bscd|\bdbt|fabricscd\))\.(scd_\w+)", code))


def test_every_call_goes_downwards():
    upward = [
        (path.name, name)
        for path, code in CODE.items()
        for name in calls(code) - {"scd_snapshot"}
        if name not in HOMES or (layer(HOMES[name]) or 0) > reach(path)
    ]
    assert upward == []


@pytest.mark.parametrize("record", ["plan", "summary", "probe"])
def test_only_listed_fields_are_read_and_none_is_changed(record):
    macro = f"scd_{record}"
    maker = re.search(rf"(?s)macro {macro}\(.*?endmacro", CODE[HOMES[macro]])[0]
    listed = set(re.findall(r"'(\w+)'[:,\]]", maker))
    unlisted = [
        (path.name, field)
        for path, code in CODE.items()
        if layer(path) is not None
        for field in re.findall(rf"(?<!\w){record}\.(\w+)", code)
        if field not in listed and (field != "update" or path != HOMES[macro])
    ]
    assert unlisted == []


def test_lines_fit_in_120_characters():
    long = [
        f"{path.relative_to(PACKAGE_PATH)}:{number}"
        for path, text in TEXTS.items()
        for number, line in enumerate(text.splitlines(), 1)
        if len(line) > 120
    ]
    assert long == []
