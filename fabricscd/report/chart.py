"""Changes per day, laid out as the stacked bars that chart.html draws."""

import datetime as dt
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from fabricscd.report.state import State

KINDS = {"insert": "new", "update": "changed", "delete": "deleted"}
LABELLED_DAYS = 5
FEWEST_SLOTS = 14
DWARFING_FACTOR = 10


class Bar(NamedTuple):
    """Its measures are shares of the chart's width and height, from the bottom left."""

    kind: str
    label: str
    left: float
    top: float
    height: float


class Chart(NamedTuple):
    highest: int
    slot: float
    bars: list[Bar]
    dates: list[tuple[float, dt.date]]


def window(state: State, length: int) -> tuple[dict[dt.date, Counter[str]], str]:
    """The days to draw, and a caption. They end today or, if that shows nothing, at a change."""
    if not (past := list(state.past)):
        return {}, ""
    end = max(past[-1], state.today) if (state.today - past[-1]).days < length else past[-1]
    count = min(length, (end - past[0]).days + 1)
    dates = [end - dt.timedelta(back) for back in reversed(range(count))]
    days = {day: state.days.get(day, Counter()) for day in dates}
    first_load, *later = (changes.total() for changes in days.values())
    if dates[0] == past[0] and first_load > DWARFING_FACTOR * max(later, default=0) > 0:
        del days[past[0]]
        return days, f"Too tall to draw: the first load, {first_load:,} rows on {past[0]}."
    return days, ""


def lay_out(days: Mapping[dt.date, Counter[str]]) -> Chart:
    highest = max(1, *(changes.total() for changes in days.values()))
    slot, bars = 1 / max(len(days), FEWEST_SLOTS), []
    for place, (day, changes) in enumerate(days.items()):
        top = 0.0
        for kind, word in KINDS.items():
            if count := changes[kind]:
                top += count / highest
                label = f"{day}: {count:,} {word}"
                bars.append(Bar(word, label, place * slot, top, count / highest))
    dates = [((place + 0.5) * slot, day) for place, day in enumerate(days)]
    return Chart(highest, slot, bars, dates[:: -max(len(days) // LABELLED_DAYS, 3)])
