"""Shows a profile as HTML: a timeline, the user's source, and the table of events."""

import linecache
from collections import Counter
from collections.abc import Iterator, Sequence

from lazytensor._inspect.markup import COLOURS, RULE, Markup, box, card, picture, tag, text
from lazytensor._inspect.summaries import time_text
from lazytensor._inspect.tables import (
    HEADINGS,
    Event,
    Row,
    costliest_first,
    headline,
    place_of,
    rows_of,
    seconds_of,
)

_WIDTH, _MOST_BARS = 800, 200
_CONTEXT = 3  # In lines, on either side of one at which something ran.
_TABLE = "border-collapse:collapse;color:inherit;font:inherit;margin:8px 0"
_SOURCE_HEADINGS = ("time", "passes", "line", "source", "why arrays were filled, and other calls")


def as_page(events: Sequence[Event], rest: float) -> str:
    head = '<!DOCTYPE html><meta charset="utf-8"><meta name="color-scheme" content="light dark">'
    return f"{head}{tag('title', 'lazytensor profile')}{as_html(events, rest)}\n"


def as_html(events: Sequence[Event], rest: float) -> str:
    if not events:
        return card(headline(events, rest))
    table = tag("table", _heading(HEADINGS), *map(_html_row, rows_of(events)), style=_TABLE)
    details = tag("details", tag("summary", "What ran, the costliest first"), table)
    files = costliest_first(events, lambda event: event.file)
    listings = [_listing(each, seconds_of(events)) for each in files]
    return card(headline(events, rest), _timeline(events), *listings, details)


def _heading(names: Sequence[str]) -> Markup:
    return tag("tr", *[_cell("th", column, name) for column, name in enumerate(names)])


def _listing(events: Sequence[Event], total: float) -> Markup:
    caption = tag("caption", events[0].file, style="text-align:left;font-weight:600;padding:8px 0")
    rows = _source_rows(events, total or 1)
    return tag("table", caption, _heading(_SOURCE_HEADINGS), *rows, style=_TABLE)


def _source_rows(events: Sequence[Event], total: float) -> Iterator[Markup]:
    source = linecache.getlines(events[0].file)
    lines = {each[0].line: each for each in costliest_first(events, lambda event: event.line)}
    near = {line + offset for line in lines for offset in range(-_CONTEXT, _CONTEXT + 1)}
    shown = {*lines, *(number for number in near if 0 < number <= len(source))}
    for number in sorted(shown):
        code = "".join(source[number - 1 : number]).rstrip()
        cells = [str(number), tag("span", code, style="white-space:pre;font-family:monospace")]
        style = "background:none"
        if ran := lines.get(number):
            passes = sum(event.kind in ("pass", "copy") for event in ran)
            cells = [time_text(seconds_of(ran)), f"{passes:,}", *cells, _causes(ran)]
            heat = round(20 + 100 * seconds_of(ran) / total)
            style = f"background:{COLOURS['pass']}{max(heat, 0):02x}"
        else:
            cells = ["", "", *cells, ""]
        style += "" if number - 1 in shown else f";border-top:{RULE}"
        yield tag("tr", *[_cell("td", k, cell) for k, cell in enumerate(cells)], style=style)


def _causes(events: Sequence[Event]) -> Markup:
    causes = Counter(
        event.reason if event.kind in ("pass", "copy") else f"{event.kind}: {event.what}"
        for event in events
    )
    words = (cause + f" ({count:,} times)" * (count > 1) for cause, count in causes.most_common())
    return tag("div", *[tag("div", each) for each in words])


def _cell(name: str, column: int, *children: str, span: int = 1) -> Markup:
    side = "right;white-space:nowrap" if column < 3 else "left"
    style = f"padding:2px 8px;vertical-align:top;text-align:{side}"
    return tag(name, *children, style=style, colspan=span)


def _html_row(row: Row) -> Markup:
    *figures, words, reason = row.cells
    cells = [_cell("td", k, figure) for k, figure in enumerate(figures)]
    if row.kind is None:
        cells.append(_cell("td", 3, tag("span", words, style="white-space:pre-wrap"), span=2))
        style = f"background:none;font-weight:600;border-top:{RULE}"
    else:
        mark = tag("span", "\N{BLACK SQUARE} ", style=f"color:{COLOURS[row.kind]}")
        cells += [_cell("td", 3, mark, words), _cell("td", 4, reason)]
        style = "background:none"
    return tag("tr", *cells, style=style, title=row.hint)


def _timeline(events: Sequence[Event]) -> Markup:
    """The events in order, each as wide as its share of the time. Many are drawn by line."""
    bars, caption = [[event] for event in events], "in the order they ran; width is time"
    if len(bars) > _MOST_BARS:
        bars = costliest_first(events, lambda event: (event.file, event.line, event.kind))
        caption = "added up by line; width is time"
    shapes, x, scale = [], 0.0, _WIDTH / (seconds_of(events) or 1)
    for bar in bars:
        first, width = bar[0], seconds_of(bar) * scale
        hint = f"{place_of(first)}, {time_text(seconds_of(bar))}: {first.what}"
        look = {"fill_opacity": 0.45, "stroke": COLOURS[first.kind]}
        shapes.append(box(x + 1, 1, max(width - 2, 0.5), 28, first.kind, hint, **look))
        for label in (place_of(first), f"line {first.line}", str(first.line)):
            if 7 * len(label) + 10 < width:
                shapes.append(text(x + 6, 19, label))
                break
        x += width
    shapes.append(text(0, 46, caption, opacity=0.75))
    return picture(headline(events), _WIDTH + 2, 52, *shapes)
