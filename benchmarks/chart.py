"""Draw saved results as an SVG chart: whole programs beside large single jobs."""

import argparse
import math
from collections.abc import Iterator
from html import escape
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks.results import Results

_PANEL, _NAMES, _BARS, _TOP, _ROW = 420, 135, 255, 76, 14
_TICKS = (0.2, 0.5, 1, 2, 5, 10, 20, 50, 100, 200)
_TIMES = "\N{MULTIPLICATION SIGN}"
_STYLE = (
    "text{font:11px system-ui,sans-serif;fill:#333;dominant-baseline:central}"
    ".title{font-size:13px;font-weight:600}.note{font-size:10px;fill:#666}"
    ".end{text-anchor:end}.middle{text-anchor:middle}"
    "line{stroke:#e6e6e6}.even{stroke:#555}"
    ".won{stroke:#0b62c4;stroke-width:9}.lost{stroke:#d9731a;stroke-width:9}"
)


class _Panel(NamedTuple):
    title: str
    baseline: str
    speedups: dict[str, float]


def render(programs: Results, jobs: Results) -> str:
    """Return the chart. Raise `ValueError` if a side has nothing to compare."""
    panels = [
        _Panel("Whole programs", "NumPy's speed", _speedups(programs)),
        _Panel("Large single jobs", "the best peer's speed", _speedups(jobs)),
    ]
    bottom = _TOP + _ROW * max(len(panel.speedups) for panel in panels)
    width, height = _PANEL * len(panels), bottom + 24
    elements = [
        (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'width="{width}" height="{height}" role="img">'
        ),
        "<title>lazytensor's speed-up on each benchmark</title>",
        f"<style>{_STYLE}</style>",
        # Opaque, so that the text can be read on a dark page.
        '<rect width="100%" height="100%" rx="6" fill="#fff"/>',
        *(shape for k, panel in enumerate(panels) for shape in _draw(panel, k * _PANEL)),
        _text(12, bottom + 10, jobs.conditions, "note"),
        "</svg>",
    ]
    return "\n".join(elements) + "\n"


def _speedups(results: Results) -> dict[str, float]:
    found = {row.name: row.speedup for row in results.rows if row.group != "small" and row.speedup}
    if not found:
        raise ValueError("no case has times for both lazytensor and a peer")
    return dict(sorted(found.items(), key=lambda item: -item[1]))


def _draw(panel: _Panel, left: int) -> Iterator[str]:
    """Bars that grow either way from a draw, on a logarithmic scale."""
    values = panel.speedups.values()
    low, high = min(0.5, *values), max(2, *values)

    def x(speedup: float) -> float:
        return round(left + _NAMES + _BARS * math.log(speedup / low) / math.log(high / low), 1)

    mean = f"{geometric_mean(values):.1f}{_TIMES} {panel.baseline} (geometric mean)"
    yield _text(left + 12, 18, panel.title, "title")
    yield _text(left + 12, 35, mean)
    for tick in _TICKS:
        if low <= tick <= high:
            end = _TOP + _ROW * len(values) - 6
            yield _line(x(tick), _TOP - 10, x(tick), end, "even" if tick == 1 else "")
            yield _text(x(tick), _TOP - 18, f"{tick}{_TIMES}", "note middle")
    for row, (name, speedup) in enumerate(panel.speedups.items()):
        y = _TOP + row * _ROW
        yield _text(left + _NAMES - 8, y, name, "end")
        yield _line(x(1), y, x(speedup), y, "won" if speedup >= 1 else "lost")
        label = f"{speedup:.{2 if speedup < 1 else 1}f}"
        yield _text(x(max(speedup, 1)) + 4, y, label, "note")


def _text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x:g}" y="{y}" class="{style}">{escape(content, quote=False)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" class="{style}"/>'


def main() -> None:
    """Run the command."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.chart", description=__doc__)
    add = parser.add_argument
    add("programs", type=Path, help="a file from `python -m benchmarks.programs --json`")
    add("jobs", type=Path, help="a file from `python -m benchmarks --json`")
    add("svg", type=Path, help="the file to write")
    args = parser.parse_args()
    try:
        chart = render(Results.load(args.programs), Results.load(args.jobs))
        args.svg.write_text(chart, encoding="utf-8")
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
