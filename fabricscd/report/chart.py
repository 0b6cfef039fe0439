"""Changes per day, as SVG that the page's style sheet colours."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Mapping

import pygal
from markupsafe import Markup
from pygal.style import Style

from fabricscd.report.state import State

KINDS = {"insert": "new", "update": "changed", "delete": "deleted"}
LABELLED_DAYS = 5
FEWEST_SLOTS = 14
DWARFING_FACTOR = 10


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


def draw(days: Mapping[dt.date, Counter[str]]) -> Markup:
    """Only dates and counts go in, so what comes out is safe as markup."""
    chart = pygal.StackedBar(
        width=660,
        height=150,
        margin=4,
        margin_right=30,
        margin_top=8,
        style=Style(label_font_size=11, major_label_font_size=11),
        css=[],
        js=[],
        show_legend=False,
        disable_xml_declaration=True,
        show_minor_x_labels=False,
        truncate_label=-1,
        min_scale=2,
        max_scale=4,
        order_min=0,
        value_formatter="{:,.0f}".format,
    )
    labels = [str(day) for day in days]
    chart.x_labels = labels + [""] * (FEWEST_SLOTS - len(labels))
    chart.x_labels_major = labels[:: -max(len(labels) // LABELLED_DAYS, 3)]
    for kind, word in KINDS.items():
        bars = [
            {"value": changes[kind], "label": f"{day}: {changes[kind]:,} {word}"}
            if changes[kind]
            else None
            for day, changes in days.items()
        ]
        chart.add(word, bars + [None] * (FEWEST_SLOTS - len(bars)))
    return Markup(_without_script(chart.render(is_unicode=True)))


def _without_script(svg: str) -> str:
    """pygal shows labels through a script, but a browser shows a title by itself."""
    svg = re.sub(r'<desc class="label">(.*?)</desc>', r"<title>\1</title>", svg)
    svg = re.sub(r"<(defs|desc)\b.*?</\1>|<title>Pygal</title>|<!--.*?-->", "", svg, flags=re.S)
    return re.sub(r'<g class="bar"><rect [^>]*height="0.0"[^>]*/></g>', "", svg)
