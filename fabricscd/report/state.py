"""What the warehouse says of each snapshot: the macros' verdict, and its changes by day."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, field
from typing import Any

from fabricscd.progress import progress
from fabricscd.project import Parsed, refusing
from fabricscd.terminal import Refusal

VERDICTS = ("damaged", "needs attention", "sound")
SNAPSHOTS_PER_QUERY = 20


@dataclass
class State:
    name: str
    table: str
    strategy: str
    key: str = ""
    verdict: str = "needs attention"
    findings: list[dict[str, Any]] = field(default_factory=list)
    """Without their examples, which hold values."""
    error: str = ""
    was_read: bool = False
    today: dt.date = dt.date.min
    versions: int = 0
    live: int = 0
    days: dict[dt.date, Counter[str]] = field(default_factory=dict)
    """The inserts, updates and deletes of each day that has any, in order."""

    @property
    def past(self) -> dict[dt.date, Counter[str]]:
        """Those days up to tomorrow, which a source in local time may have reached."""
        return {day: each for day, each in self.days.items() if (day - self.today).days <= 1}


def _state(node: Any, findings: Sequence[dict[str, Any]]) -> State:
    state = State(node["name"], f"{node['schema']}.{node['alias']}", node["config"]["strategy"])
    for finding in findings:
        state.findings.append({key: finding[key] for key in finding if key != "examples"})
        if finding["rule"] in ("unreadable", "missing_meta_column"):
            state.error = " ".join(finding["examples"]) or finding["text"]
    return state


def _judged_state(judged: dict[str, Any]) -> State:
    history, row = judged["history"], judged["row"]
    state = _state(history["node"], judged["findings"])
    state.key, state.verdict = ", ".join(history["unique_key"]), judged["verdict"]
    state.today = dt.date.fromisoformat(history["probe"]["clock"][:10])
    if row:
        state.was_read, state.versions, state.live = True, int(row["total"]), int(row["live"])
    return state


def _count_changes(parsed: Parsed, histories: Sequence[Any], states: Sequence[State]) -> None:
    day = "cast(cast(scd_changed_at as date) as varchar(10))"
    queries = [
        f"select {day} as on_day, {place} as place, scd_change, count_big(*) as total "
        f"from {parsed.macro('scd_changes_of_sql', history, None, None, [])} "
        f"as changes group by scd_change, {day}"
        for place, history in enumerate(histories)
        if states[place].was_read
    ]
    if queries:
        _, result = parsed.adapter.add_query("\nunion all\n".join(queries), auto_begin=False)
        for on_day, place, kind, total in sorted(result.fetchall()):
            states[place].days.setdefault(dt.date.fromisoformat(on_day), Counter())[kind] = total


def _read(parsed: Parsed, nodes: Sequence[Any], source: bool) -> list[State]:
    """Snapshots share their queries, but one that is refused does not hide the others."""
    try:
        with refusing(), parsed.adapter.connection_named(nodes[0].unique_id):
            verdicts = parsed.macro("scd_verdicts", list(map(parsed.spec, nodes)), source)
            states = list(map(_judged_state, verdicts))
            _count_changes(parsed, [judged["history"] for judged in verdicts], states)
            return states
    except Refusal as refusal:
        if len(nodes) > 1:
            return [state for node in nodes for state in _read(parsed, [node], source)]
        finding = parsed.macro("scd_unreadable_finding", refusal.message)
        return [_state(nodes[0].to_dict(omit_none=False), [finding])]


def read_all(parsed: Parsed, nodes: Sequence[Any], source: bool) -> list[State]:
    """On the target's threads."""
    parsed.macro("scd_fetch", "select 1 as one")  # A failed login is the command's error.
    config = parsed.adapter.config
    # In a file, a second thread is free, and prepares a query while the first one's runs.
    threads = ThreadPoolExecutor(max(config.threads, 2 if config.credentials.path else 1))
    try:
        jobs = [
            threads.submit(
                copy_context().run, _read, parsed, nodes[first:][:SNAPSHOTS_PER_QUERY], source
            )
            for first in range(0, len(nodes), SNAPSHOTS_PER_QUERY)
        ]
        with progress() as shown:
            done = shown.track(jobs, description="Reading snapshots")
            return [state for job in done for state in job.result()]
    finally:
        threads.shutdown(cancel_futures=True)
