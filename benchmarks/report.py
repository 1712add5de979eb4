"""The results as Markdown: every case, the summaries against their targets, and the losses."""

from collections.abc import Iterable, Sequence
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks.cases import CASES
from benchmarks.contenders import PEERS
from benchmarks.results import Results, Row


class _Target(NamedTuple):
    label: str
    groups: tuple[str, ...]
    speedup: float
    worst: float
    copy_fraction: float | None
    counts_torch_compile: bool = False


_TARGETS = (
    _Target("relayout", ("relayout",), 1.6, 0.8, 0.60),
    _Target("fused", ("fused",), 1.1, 0.7, 0.70),
    _Target("pixel and pack", ("pixel", "pack"), 1.2, 0.8, 0.75),
    _Target("reduce", ("reduce",), 2.0, 0.8, None),
    _Target(
        "all but reduce, against every peer",
        ("relayout", "fused", "pixel", "pack"),
        1.6,
        0.9,
        0.85,
        counts_torch_compile=True,
    ),
)
_SMALL_JOB_LIMIT = 1.5


def render(results: Results) -> str:
    """Return the whole report."""
    large = [row for row in results.rows if row.group != "small"]
    small = [row for row in results.rows if row.group == "small"]
    peers = [peer for peer in PEERS if peer in results.versions]
    sections = [
        _heading(results),
        _cases(large, peers),
        _summaries(large),
        _small_jobs(small),
        _bullets("Lost cases:", _losses(large)),
        _bullets("Skipped, as not installed:", [PEERS[peer].label for peer in results.skipped]),
        _bullets("Failed, and so left out of the summaries:", results.failures),
    ]
    return "\n\n".join(filter(None, sections))


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return a table whose columns line up in a terminal too, or nothing if it has no rows."""
    body = list(rows)
    if not body:
        return ""
    widths = [max(3, *map(len, column)) for column in zip(header, *body, strict=True)]
    lines = [header, ["-" * width for width in widths], *body]
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def _heading(results: Results) -> str:
    versions = ", ".join(
        f"{PEERS[name].label if name in PEERS else name} {version}"
        for name, version in results.versions.items()
    )
    return f"{results.conditions}.\n{versions}.\nBest times over {results.rounds} round(s)."


def _cases(rows: list[Row], peers: list[str]) -> str:
    header = ["group", "case", "job", "copy, ms", "lazytensor", "with `out=`"]
    header += [*(PEERS[peer].label for peer in peers), "x best peer", "of copy speed"]
    columns = ["copy", "lazytensor", "out", *peers]
    return markdown_table(
        header,
        (
            [
                row.group,
                row.name,
                row.description,
                *(_time(row.seconds.get(column), 1e-3) for column in columns),
                _number(row.speedup, ".2f"),
                _number(row.copy_fraction, ".0%"),
            ]
            for row in rows
        ),
    )


def _summaries(rows: list[Row]) -> str:
    lines = []
    for target in _TARGETS:
        timed = [row for row in rows if row.group in target.groups and "lazytensor" in row.seconds]
        total = sum(case.group in target.groups for case in CASES.values())
        if len(timed) < 2:
            continue
        if not target.counts_torch_compile:
            timed = [row.without("torch_compile") for row in timed]
        speedups = [row.speedup for row in timed if row.speedup]
        fractions = [row.copy_fraction for row in timed if row.copy_fraction]
        # A target is about a whole group, so a part of one gets no verdict.
        whole = len(timed) == total
        lines.append(
            [
                target.label,
                f"{len(timed)} of {total}",
                _verdict(_mean(speedups), target.speedup if whole else None, ".2f"),
                _verdict(min(speedups, default=None), target.worst if whole else None, ".2f"),
                _verdict(_mean(fractions), target.copy_fraction if whole else None, ".0%"),
            ]
        )
    return markdown_table(
        ["geometric means", "cases", "x best peer", "worst case", "of copy speed"], lines
    )


def _small_jobs(rows: list[Row]) -> str:
    lines = []
    for row in rows:
        times = [_time(row.seconds.get(name), 1e-6) for name in ("lazytensor", "numpy", "torch")]
        ratio = row.ratio("lazytensor", "torch")
        verdict = "" if ratio is None else "met" if ratio <= _SMALL_JOB_LIMIT else "**missed**"
        lines.append([row.description, *times, _number(ratio, ".2f"), verdict])
    header = ["small job", "lazytensor, µs", "NumPy", "PyTorch", "of PyTorch's time"]
    return markdown_table([*header, f"at most {_SMALL_JOB_LIMIT}"], lines)


def _losses(rows: list[Row]) -> list[str]:
    return [
        f"{row.name} ({row.description}): {row.speedup:.2f} x {PEERS[row.best_peer].label}"
        for row in sorted(rows, key=lambda row: row.speedup or 0)
        if row.best_peer and row.speedup and row.speedup < 1
    ]


def _bullets(title: str, items: list[str]) -> str:
    return "\n".join([title, "", *(f"- {item}" for item in items)]) if items else ""


def _mean(values: list[float]) -> float | None:
    return geometric_mean(values) if values else None


def _verdict(value: float | None, target: float | None, spec: str) -> str:
    if value is None or target is None:
        return _number(value, spec)
    return f"{value:{spec}} ({target:{spec}} {'met' if value >= target else '**missed**'})"


def _number(value: float | None, spec: str) -> str:
    return "" if value is None else format(value, spec)


def _time(seconds: float | None, unit: float) -> str:
    if seconds is None:
        return ""
    value = seconds / unit
    return f"{value:.{2 if value < 10 else 1 if value < 100 else 0}f}"
