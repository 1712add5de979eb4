"""Draws a plan: a row for each pass, with what it reads on the left and writes on the right."""

from typing import TYPE_CHECKING

from lazytensor._inspect.markup import COLOURS, Markup, box, picture, tag, text
from lazytensor._inspect.summaries import counted, shortened, size_text, steps_of
from lazytensor._native.graph import Storage

if TYPE_CHECKING:
    from lazytensor._native.plan.describe import Pass

_ARRAY_WIDTH, _PASS_WIDTH, _GAP = 220, 290, 32
_LINE, _PASS_HEIGHT = 26, 62
_MOST_ARRAYS, _MOST_PASSES = 5, 12


def draw(passes: list["Pass"]) -> str:
    names: dict[Storage, str] = {}
    shapes: list[Markup] = []
    top = 1.0
    for number, one in enumerate(passes[:_MOST_PASSES], 1):
        read = [source.storage for region in one.regions for source in region.sources]
        written = [sink.storage for region in one.regions for sink in region.sinks]
        # The scalars of an expression would crowd out its arrays.
        read = [storage for storage in read if storage.shape or storage in names]
        sources, sinks = _labels(read, names), _labels(written, names)
        height = max(_PASS_HEIGHT, _LINE * len(sources), _LINE * len(sinks))
        middle = top + height / 2
        shapes += _arrays(sources, 1, middle) + _pass(number, one, middle)
        shapes += _arrays(sinks, 1 + _ARRAY_WIDTH + _PASS_WIDTH + 2 * _GAP, middle)
        shapes += [_arrow(1 + _ARRAY_WIDTH, middle)] * bool(sources)
        shapes.append(_arrow(1 + _ARRAY_WIDTH + _GAP + _PASS_WIDTH, middle))
        top += height + 12
    if len(passes) > _MOST_PASSES:
        more = counted(len(passes) - _MOST_PASSES, "more pass", "more passes")
        shapes.append(text(_ARRAY_WIDTH + _GAP + 10, top + 10, f"and {more}"))
        top += _LINE
    width = 2 + 2 * (_ARRAY_WIDTH + _GAP) + _PASS_WIDTH
    return str(picture(counted(len(passes), "pass", "passes"), width, top, *shapes))


def _labels(storages: list[Storage], names: dict[Storage, str]) -> list[str]:
    """An array keeps its number from row to row, which shows where a result is read again."""
    distinct = list(dict.fromkeys(storages))
    shown = distinct if len(distinct) <= _MOST_ARRAYS else distinct[: _MOST_ARRAYS - 1]
    labels = [f"{names.setdefault(s, f'#{len(names) + 1}')} {s.dtype} {s.shape}" for s in shown]
    return labels + [f"and {len(distinct) - len(shown):,} more"] * (shown is not distinct)


def _arrays(labels: list[str], x: float, middle: float) -> list[Markup]:
    shapes = []
    for row, label in enumerate(labels):
        y = middle + _LINE * (row - len(labels) / 2) + 2
        shapes.append(box(x, y, _ARRAY_WIDTH, _LINE - 4, "array", label, rx=4, fill_opacity=0.2))
        shapes.append(text(x + 8, y + 15, shortened(label, 32)))
    return shapes


def _pass(number: int, one: "Pass", middle: float) -> list[Markup]:
    x, y, steps = 1 + _ARRAY_WIDTH + _GAP, middle - _PASS_HEIGHT / 2, steps_of(one)
    kind = "pass" if steps else "copy"
    look = {"rx": 6, "fill_opacity": 0.18, "stroke": COLOURS[kind]}
    cost = f"{size_text(one.bytes_moved)} moved, {counted(one.threads, 'thread', 'threads')}"
    return [
        box(x, y, _PASS_WIDTH, _PASS_HEIGHT, kind, steps or "copy", **look),
        text(x + 10, y + 18, f"pass {number}", font_weight=600),
        text(x + 10, y + 35, shortened(steps or "copy", 42)),
        text(x + 10, y + 52, cost, opacity=0.75),
    ]


def _arrow(x: float, y: float) -> Markup:
    path = f"M{x + 4} {y}h{_GAP - 8}m-6 -4l6 4l-6 4"
    return tag("path", d=path, fill="none", stroke="currentColor", opacity=0.7)
