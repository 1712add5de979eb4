"""Shows a profile's events, grouped by line, as text and as HTML."""

import linecache
from collections.abc import Callable, Hashable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from lazytensor._inspect.markup import COLOURS, RULE, Markup, box, card, picture, tag, text
from lazytensor._inspect.summaries import counted, shortened, size_text, time_text

_KINDS = {
    "pass": ("pass", "passes"),
    "copy": ("copy", "copies"),
    "NumPy": ("call left to NumPy", "calls left to NumPy"),
    "call": ("other call", "other calls"),
}
_HEADINGS = ("time", "bytes", "runs", "line, and what ran", "why then")
_WIDTH, _MOST_BARS = 800, 200


class Event(NamedTuple):
    kind: str
    what: str
    reason: str
    file: str
    line: int
    seconds: float
    bytes: int


class _Row(NamedTuple):
    kind: str | None  # None for the totals of a line.
    cells: tuple[str, str, str, str, str]
    hint: str


def headline(events: Sequence[Event], rest: float = 0) -> str:
    besides = f"; the rest of the fused calls: {time_text(rest)}" if rest else ""
    if not events:
        return f"no passes{besides}" if rest else "nothing ran"
    counts = [(sum(e.kind == kind for e in events), *words) for kind, words in _KINDS.items()]
    kinds = ", ".join(counted(*count) for count in counts if count[0])
    time, size, _ = _totals(events)
    return f"{kinds}: {time}, {size}{besides}"


def as_text(events: Sequence[Event], rest: float) -> str:
    rows = _rows(events)
    table = [_HEADINGS] + [
        (*row.cells[:3], f"  {row.cells[3]}", row.cells[4]) if row.kind else row.cells
        for row in rows
    ]
    widths = [max(len(cells[k]) for cells in table) for k in range(4)]
    lines = [
        "  ".join([*map(str.rjust, cells[:3], widths), cells[3].ljust(widths[3]), cells[4]])
        for cells in table
    ]
    return "\n".join([headline(events, rest), *map(str.rstrip, lines if rows else [])])


def as_html(events: Sequence[Event], rest: float) -> str:
    if not events:
        return card(headline(events, rest))
    head = tag("tr", *[_cell("th", k, words) for k, words in enumerate(_HEADINGS)])
    style = "border-collapse:collapse;color:inherit;font:inherit;margin:8px 0 0"
    table = tag("table", head, *map(_html_row, _rows(events)), style=style)
    return card(headline(events, rest), _timeline(events), table)


def _seconds(events: Sequence[Event]) -> float:
    return sum(event.seconds for event in events)


def _totals(events: Sequence[Event]) -> tuple[str, str, str]:
    size = sum(event.bytes for event in events)
    return time_text(_seconds(events)), size_text(size), f"{len(events):,}"


def _costliest_first(
    events: Sequence[Event], key: Callable[[Event], Hashable]
) -> list[list[Event]]:
    groups: dict[Hashable, list[Event]] = {}
    for event in events:
        groups.setdefault(key(event), []).append(event)
    return sorted(groups.values(), key=_seconds, reverse=True)


def _place(event: Event) -> str:
    return f"{PurePath(event.file).name}:{event.line}"


def _rows(events: Sequence[Event]) -> list[_Row]:
    rows = []
    for line in _costliest_first(events, lambda event: (event.file, event.line)):
        first = line[0]
        code = shortened(linecache.getline(first.file, first.line).strip(), 44)
        rows.append(_Row(None, (*_totals(line), f"{_place(first)}  {code}", ""), first.file))
        for same in _costliest_first(line, lambda event: (event.kind, event.what, event.reason)):
            kind, what, reason, *_ = same[0]
            words = kind if kind == what else f"{kind}: {shortened(what, 48)}"
            rows.append(_Row(kind, (*_totals(same), words, reason), what))
    return rows


def _cell(name: str, column: int, *children: str, span: int = 1) -> Markup:
    side = "right;white-space:nowrap" if column < 3 else "left"
    style = f"padding:2px 8px;vertical-align:top;text-align:{side}"
    return tag(name, *children, style=style, colspan=span)


def _html_row(row: _Row) -> Markup:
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
        bars = _costliest_first(events, lambda event: (event.file, event.line, event.kind))
        caption = "added up by line; width is time"
    shapes, x, scale = [], 0.0, _WIDTH / (_seconds(events) or 1)
    for bar in bars:
        first, width = bar[0], _seconds(bar) * scale
        hint = f"{_place(first)}, {time_text(_seconds(bar))}: {first.what}"
        look = {"fill_opacity": 0.45, "stroke": COLOURS[first.kind]}
        shapes.append(box(x + 1, 1, max(width - 2, 0.5), 28, first.kind, hint, **look))
        for label in (_place(first), f"line {first.line}", str(first.line)):
            if 7 * len(label) + 10 < width:
                shapes.append(text(x + 6, 19, label))
                break
        x += width
    shapes.append(text(0, 46, caption, opacity=0.75))
    return picture(headline(events), _WIDTH + 2, 52, *shapes)
