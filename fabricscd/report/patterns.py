"""What is unusual in a snapshot's changes by day: hints beside its verdict. See docs/cli.md."""

import datetime as dt
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import pairwise
from statistics import median

from fabricscd.report.state import State

Days = Mapping[dt.date, Counter[str]]

RECENT = dt.timedelta(days=7)
FEWEST_ROWS = 10
FEWEST_DAYS = 4
SPIKE_FACTOR = 5
DELETED_SHARE = 0.2
SILENCE_FACTOR = 3
WHOLE_SHARE = 0.9
WHOLE_DAYS = 3
LONG_WEEKEND = dt.timedelta(days=4)
RHYTHMS = (range(7, 8), range(25, 37), range(84, 99), range(175, 190), range(357, 373))
"""In days: a week, a month, a quarter, half a year and a year, give or take holidays."""


def unusual(state: State) -> list[str]:
    if not state.days:
        return ["The table is empty."] if state.was_read and not state.versions else []
    if not (days := state.past):
        return []
    is_said = any(finding["rule"] == "quiet" for finding in state.findings)
    return [
        *_surges(days),
        *_whole_changes(days),
        *([] if is_said else _silence(days, state.today)),
    ]


def _live_before(days: Days) -> dict[dt.date, int]:
    live, before = 0, {}
    for day, changes in days.items():
        before[day] = live
        live += changes["insert"] - changes["delete"]
    return before


def _is_regular(sizes: Mapping[dt.date, int], day: dt.date) -> bool:
    """Whether a day had at least half as many one rhythm earlier, as a rebalance has."""
    gaps = [(day - other).days for other, size in sizes.items() if size * 2 >= sizes[day]]
    return any(gap in rhythm for gap in gaps for rhythm in RHYTHMS)


def _surges(days: Days) -> Iterator[str]:
    """The first day is a first load, and says nothing about the usual."""
    live, later = _live_before(days), list(days)[1:]
    totals = {day: days[day].total() for day in later}
    deletes = {day: days[day]["delete"] for day in later}
    for day in later:
        if later[-1] - day >= RECENT or totals[day] < FEWEST_ROWS:
            continue
        earlier = [total for other, total in totals.items() if other < day]
        usual = median(earlier) if len(earlier) >= FEWEST_DAYS else None
        is_spike = usual is not None and totals[day] > SPIKE_FACTOR * usual
        keys = live[day] + days[day]["insert"]
        is_purge = deletes[day] >= FEWEST_ROWS and deletes[day] > DELETED_SHARE * keys
        if is_purge and (is_spike or not usual) and not _is_regular(deletes, day):
            yield f"{deletes[day]:,} of {keys:,} keys were deleted on {day}."
        elif is_spike and not _is_regular(totals, day):
            yield f"{totals[day]:,} changes on {day}, where {usual:,.0f} are usual."


def _whole_changes(days: Days) -> Iterator[str]:
    live, last = _live_before(days), list(days)[1:][-WHOLE_DAYS:]
    is_daily = all(later - earlier <= LONG_WEEKEND for earlier, later in pairwise(last))
    are_whole = all(days[day]["update"] >= max(WHOLE_SHARE * live[day], 2) for day in last)
    if len(last) == WHOLE_DAYS and is_daily and are_whole:
        yield (
            "Nearly every key changes every day. If a load time or a counter is the cause, "
            "leave it out with `check_except`."
        )


def _silence(days: Days, today: dt.date) -> Iterator[str]:
    dates = list(days)
    silent = today - dates[-1]
    if not any(changes["update"] or changes["delete"] for changes in days.values()):
        if silent > RECENT:
            yield f"No key has ever changed, and none has come since {dates[-1]}."
    elif len(dates) > FEWEST_DAYS:
        longest = max(later - earlier for earlier, later in pairwise(dates[1:]))
        if silent > SILENCE_FACTOR * longest:
            yield (
                f"No change for {silent.days:,} days, "
                f"where it never took more than {longest.days:,}."
            )
