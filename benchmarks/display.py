"""What the commands print: tables, lists, times and progress."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from statistics import median
from typing import TypeVar

_T = TypeVar("_T")

MILLISECOND, MICROSECOND = 1e-3, 1e-6


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table whose columns line up in a terminal too, or nothing if it has no rows."""
    body = list(rows)
    if not body:
        return ""
    widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]
    lines = [header, ["-" * width for width in widths], *body]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def bullets(title: str, items: Sequence[str]) -> str:
    """Return a list under its title, or nothing if it is empty."""
    return "\n".join([title, "", *(f"- {item}" for item in items)]) if items else ""


def paragraphs(*texts: str) -> str:
    """Join the texts that are not empty."""
    return "\n\n".join(filter(None, texts))


def figure(value: float | None) -> str:
    """Return a positive number to about three digits, or nothing for `None`."""
    if value is None:
        return ""
    return f"{value:.{sum(value < bound for bound in (100, 10, 0.1))}f}"


def median_time(seconds: Sequence[float] | None, unit: float) -> str:
    """Return the median of a contender's turns in `unit`, or nothing if it had none."""
    return figure(median(seconds) / unit) if seconds else ""


def progress(items: Sequence[_T]) -> Iterator[_T]:
    """Yield the items, and count them on the terminal if there is one."""
    if not sys.stderr.isatty():
        yield from items
        return
    for index, item in enumerate(items, 1):
        print(f"{index} of {len(items)}", end="\r", file=sys.stderr, flush=True)
        yield item
    print(end="\x1b[K", file=sys.stderr, flush=True)
