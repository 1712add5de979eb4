"""Shows a profile's events, grouped by line."""

import linecache
from collections.abc import Callable, Hashable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from lazytensor._inspect.summaries import counted, shortened, size_text, time_text

_KINDS = {
    "pass": ("pass", "passes"),
    "copy": ("copy", "copies"),
    "NumPy": ("call left to NumPy", "calls left to NumPy"),
    "call": ("other call", "other calls"),
}
HEADINGS = ("time", "bytes", "runs", "line, and what ran", "why then")


class Event(NamedTuple):
    kind: str
    what: str
    reason: str
    file: str
    line: int
    seconds: float
    bytes: int


class Row(NamedTuple):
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
    rows = rows_of(events)
    table = [HEADINGS] + [
        (*row.cells[:3], f"  {row.cells[3]}", row.cells[4]) if row.kind else row.cells
        for row in rows
    ]
    widths = [max(len(cells[k]) for cells in table) for k in range(4)]
    lines = [
        "  ".join([*map(str.rjust, cells[:3], widths), cells[3].ljust(widths[3]), cells[4]])
        for cells in table
    ]
    return "\n".join([headline(events, rest), *map(str.rstrip, lines if rows else [])])


def seconds_of(events: Sequence[Event]) -> float:
    return sum(event.seconds for event in events)


def _totals(events: Sequence[Event]) -> tuple[str, str, str]:
    size = sum(event.bytes for event in events)
    return time_text(seconds_of(events)), size_text(size), f"{len(events):,}"


def costliest_first(events: Sequence[Event], key: Callable[[Event], Hashable]) -> list[list[Event]]:
    groups: dict[Hashable, list[Event]] = {}
    for event in events:
        groups.setdefault(key(event), []).append(event)
    return sorted(groups.values(), key=seconds_of, reverse=True)


def place_of(event: Event) -> str:
    return f"{PurePath(event.file).name}:{event.line}"


def rows_of(events: Sequence[Event]) -> list[Row]:
    rows = []
    for line in costliest_first(events, lambda event: (event.file, event.line)):
        first = line[0]
        code = shortened(linecache.getline(first.file, first.line).strip(), 44)
        rows.append(Row(None, (*_totals(line), f"{place_of(first)}  {code}", ""), first.file))
        for same in costliest_first(line, lambda event: (event.kind, event.what, event.reason)):
            kind, what, reason, *_ = same[0]
            words = kind if kind == what else f"{kind}: {shortened(what, 48)}"
            rows.append(Row(kind, (*_totals(same), words, reason), what))
    return rows
