"""Draw saved results as an SVG chart: each case's speed-up over NumPy and over the best peer."""

import argparse
import math
from collections.abc import Iterator
from html import escape
from pathlib import Path
from typing import NamedTuple

from benchmarks.results import Results

_WIDTH, _LEFT, _RIGHT, _TOP, _ROW, _GROUP_GAP = 720, 200, 660, 62, 15, 9
_TICKS = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500)
_STYLE = (
    "text{font:11px system-ui,sans-serif;fill:#333;dominant-baseline:central}"
    ".bold{font-weight:600}.note{font-size:10px;fill:#666}"
    ".end{text-anchor:end}.middle{text-anchor:middle}"
    "line{stroke:#e6e6e6}.even{stroke:#555}.link{stroke:#c4ccd6;stroke-width:2}"
    ".peer{fill:#0b62c4}.numpy{fill:#e08a1e}"
)


class _Point(NamedTuple):
    group: str
    name: str
    over_peer: float
    over_numpy: float


class _Axis(NamedTuple):
    """A logarithmic scale of speed-ups."""

    low: float
    high: float

    def x(self, speedup: float) -> float:
        share = math.log(speedup / self.low) / math.log(self.high / self.low)
        return round(_LEFT + share * (_RIGHT - _LEFT), 1)


def render(results: Results) -> str:
    """Return the chart. Raise `ValueError` if there is nothing to compare."""
    points = [
        _Point(row.group, row.name, row.speedup, over_numpy)
        for row in results.rows
        if row.group != "small" and row.speedup and (over_numpy := row.ratio("numpy", "lazytensor"))
    ]
    if not points:
        raise ValueError("no case has times for both lazytensor and NumPy")
    axis = _Axis(
        min(1, *(point.over_peer for point in points)) / 1.6,
        max(2, *(point.over_numpy for point in points)) * 1.1,
    )
    groups = list(dict.fromkeys(point.group for point in points))
    bottom = _TOP + len(points) * _ROW + (len(groups) - 1) * _GROUP_GAP
    height = bottom + 26
    elements = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}" '
            f'width="{_WIDTH}" height="{height}" role="img">'
        ),
        "<title>lazytensor's speed-up on each benchmark case</title>",
        f"<style>{_STYLE}</style>",
        # Opaque, so that the text can be read on a dark page.
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
        *_legend(),
        *_grid(axis, bottom),
        *_rows(points, groups, axis),
        _text(12, bottom + 12, results.conditions, "note"),
        "</svg>",
    ]
    return "\n".join(elements) + "\n"


def _legend() -> Iterator[str]:
    yield _text(12, 18, "lazytensor's speed-up", "bold")
    for x, kind, label in (
        (_LEFT, "peer", "over the best peer"),
        (_LEFT + 140, "numpy", "over NumPy"),
    ):
        yield _dot(x, 18, kind)
        yield _text(x + 9, 18, label)


def _grid(axis: _Axis, bottom: int) -> Iterator[str]:
    for tick in _TICKS:
        if axis.low <= tick <= axis.high:
            x = axis.x(tick)
            yield _line(x, _TOP - 10, x, bottom - 4, "even" if tick == 1 else "")
            yield _text(x, _TOP - 19, f"{tick}\N{MULTIPLICATION SIGN}", "middle")


def _rows(points: list[_Point], groups: list[str], axis: _Axis) -> Iterator[str]:
    for index, point in enumerate(points):
        y = _TOP + index * _ROW + groups.index(point.group) * _GROUP_GAP
        if index == 0 or point.group != points[index - 1].group:
            yield _text(12, y, point.group, "bold")
        peer, numpy = axis.x(point.over_peer), axis.x(point.over_numpy)
        yield _text(_LEFT - 12, y, point.name, "end")
        yield _line(peer, y, numpy, y, "link")
        yield _dot(numpy, y, "numpy")
        yield _dot(peer, y, "peer")
        yield _text(peer - 7, y, f"{point.over_peer:.1f}", "note end")
        yield _text(numpy + 7, y, f"{point.over_numpy:.1f}", "note")


def _text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y}" class="{style}">{escape(content, quote=False)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" class="{style}"/>'


def _dot(x: float, y: float, style: str) -> str:
    return f'<circle cx="{x}" cy="{y}" r="4" class="{style}"/>'


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chart", description=__doc__)
    parser.add_argument("results", type=Path, help="a file from `python -m benchmarks --json`")
    parser.add_argument("svg", type=Path, help="the file to write")
    args = parser.parse_args()
    try:
        args.svg.write_text(render(Results.load(args.results)), encoding="utf-8")
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
