"""`fabricscd report`: one HTML page that needs no network and runs no script, or JSON."""

import datetime as dt
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
import jinja2
from markupsafe import Markup, escape

from fabricscd.project import Parsed, Project
from fabricscd.report import chart, patterns, state, timeline
from fabricscd.terminal import Refusal, counted, printable, say

SUFFIXES = {"html": (".html", ".htm"), "json": (".json",)}


def _selected(parsed: Parsed, names: Sequence[str]) -> list[Any]:
    if not parsed.snapshots:
        raise Refusal("The project has no snapshots.")
    chosen = {}
    for name in names:
        found = [n for n in parsed.snapshots if name in (n.name, f"{n.package_name}.{n.name}")]
        if not found:
            known = ", ".join(sorted(node.name for node in parsed.snapshots))
            raise Refusal(f"There is no snapshot `{name}`. The snapshots are {known}.")
        chosen.update({node.unique_id: node for node in found})
    return list(chosen.values()) or parsed.snapshots


def _rank(each: state.State) -> tuple[int, bool, str]:
    return state.VERDICTS.index(each.verdict), not patterns.unusual(each), each.name


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`(.*?)`", r"<code>\1</code>", str(escape(text))))


def _page(**content: Any) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("fabricscd.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(counted=counted, number="{:,}".format, with_code=_with_code)
    templates.filters.update(window=chart.window, lay_out=chart.lay_out, unusual=patterns.unusual)
    return templates.get_template("page.html").render(content)


def _json(states: Sequence[state.State]) -> str:
    snapshots = [
        {
            "snapshot": each.name,
            "table": each.table,
            "verdict": each.verdict,
            "live_keys": each.live if each.was_read else None,
            "versions": each.versions if each.was_read else None,
            "findings": each.findings,
            "unusual": patterns.unusual(each),
        }
        for each in states
    ]
    return json.dumps(snapshots, indent=2) + "\n"


def _check_output(output: Path, form: str) -> None:
    if not output.parent.is_dir():
        raise Refusal(f"There is no folder {output.parent}.")
    if output.is_file() and output.suffix.lower() not in SUFFIXES[form]:
        raise Refusal(f"{output} exists and is not named like a report. Choose another --output.")


def run(
    project: Project,
    output: Path | None,
    form: str,
    names: Sequence[str],
    key: Sequence[str],
    days: int,
    source: bool,
    strict: bool,
) -> None:
    if key and form == "json":
        raise Refusal("--key draws a page, so it cannot go with --format json.")
    output = output or (Path("report.html") if form == "html" else None)
    if output:
        _check_output(output, form)
    project.require_warehouse()
    parsed = project.parsed
    nodes = _selected(parsed, names)
    if key and len(nodes) != 1:
        raise Refusal("--key needs exactly one --snapshot.")
    with parsed.connected():
        drawn = timeline.read(parsed, nodes[0], key) if key else None
        states = state.read_all(parsed, nodes, source)
    states.sort(key=_rank)

    if form == "json":
        text = _json(states)
    else:
        text = _page(
            project=parsed.adapter.config.project_name,
            target=project.target_name,
            written=f"{dt.datetime.now(dt.timezone.utc):%Y-%m-%d %H:%M} UTC",
            states=states,
            timeline=drawn,
            days=days,
            source=source,
        )
    unsound = sum(bool(each.findings) for each in states)
    if output:
        output.write_text(text, "utf-8")
        summary = f"Wrote {output}: {counted(len(states), 'snapshot')}, {unsound} not sound."
        click.echo(printable(summary))
    else:
        click.echo(text, nl=False)
    # An error can quote a stored value, so it stays out of the report.
    failed = [each for each in states if each.error]
    for each in failed:
        say(f"Could not read {each.name}: {each.error}")
    if failed or (strict and unsound):
        raise click.exceptions.Exit(1)
