"""The results as Markdown: every case, the summaries, the losses and the other build."""

from statistics import geometric_mean

from benchmarks.cases import CASES
from benchmarks.contenders import (
    AGAINST,
    LAZYTENSOR,
    LIMIT,
    PEERS,
    with_asarray,
    with_constant,
    with_out,
)
from benchmarks.display import (
    MICROSECOND,
    MILLISECOND,
    bullets,
    figure,
    markdown_table,
    median_time,
    paragraphs,
)
from benchmarks.results import Results, Row

_SUMMARIES = {
    "relayout": ("relayout",),
    "fused": ("fused",),
    "pixel and pack": ("pixel", "pack"),
    "all but reduce": ("relayout", "fused", "pixel", "pack"),
    "reduce": ("reduce",),
}
_WAYS = (with_out, with_asarray, with_constant)
_LABELS = {
    LAZYTENSOR: "lazytensor",
    with_out(LAZYTENSOR): "with `out=`",
    with_asarray(LAZYTENSOR): "lt.asarray",
    with_constant(LAZYTENSOR): "with `constant=True`",
    AGAINST: "the other build",
    LIMIT: "the limit",
} | {name: peer.label for name, peer in PEERS.items()}


def render(results: Results) -> str:
    """Return the whole report."""
    large = [row for row in results.rows if row.group != "small"]
    small = [row for row in results.rows if row.group == "small"]
    peers = [peer for peer in PEERS if peer in results.versions]
    return paragraphs(
        _heading(results),
        _cases(large),
        _summaries(large),
        _times(large, [LAZYTENSOR, *(way(LAZYTENSOR) for way in _WAYS), LIMIT]),
        _times(large, peers) if peers else "",
        _small_jobs(small, peers),
        bullets("Lost cases:", _losses(large)),
        _other_build(results.rows),
        bullets("Skipped, as not installed:", [PEERS[peer].label for peer in results.skipped]),
        bullets("Failed, and so left out of the summaries:", results.failures),
    )


def _heading(results: Results) -> str:
    versions = "; ".join(f"{_LABELS[name]}: {text}" for name, text in results.versions.items())
    return f"{results.conditions}.\n{versions}.\nMedians over {results.turns} turn(s)."


def _cases(rows: list[Row]) -> str:
    return markdown_table(
        ["case", "job", "ms", "x NumPy", "best peer", "x best peer", "of limit"],
        (
            [
                row.name,
                row.description,
                median_time(row.seconds.get(LAZYTENSOR), MILLISECOND),
                figure(row.ratio("numpy", LAZYTENSOR)),
                PEERS[row.best_peer].label if row.best_peer else "",
                figure(row.speedup),
                _percent(row.limit_fraction),
            ]
            for row in rows
        ),
    )


def _times(rows: list[Row], columns: list[str]) -> str:
    return markdown_table(
        ["in ms", *(_LABELS[column] for column in columns)],
        (
            [row.name, *(median_time(row.seconds.get(column), MILLISECOND) for column in columns)]
            for row in rows
        ),
    )


def _summaries(rows: list[Row]) -> str:
    lines = []
    for label, groups in _SUMMARIES.items():
        timed = [row for row in rows if row.group in groups and LAZYTENSOR in row.seconds]
        if len(timed) < 2:
            continue
        speedups = [row.speedup for row in timed if row.speedup]
        fractions = [row.limit_fraction for row in timed if row.limit_fraction]
        lines.append(
            [
                label,
                f"{len(timed)} of {sum(case.group in groups for case in CASES.values())}",
                figure(_mean(speedups)),
                figure(min(speedups, default=None)),
                _percent(_mean(fractions)),
            ]
        )
    return markdown_table(["geometric means", "cases", "x best peer", "worst", "of limit"], lines)


def _small_jobs(rows: list[Row], peers: list[str]) -> str:
    columns = [LAZYTENSOR, with_asarray(LAZYTENSOR), *peers]
    return markdown_table(
        ["small job, in µs", *(_LABELS[column] for column in columns), "x best peer"],
        (
            [
                row.description,
                *(median_time(row.seconds.get(column), MICROSECOND) for column in columns),
                figure(row.speedup),
            ]
            for row in rows
        ),
    )


def _losses(rows: list[Row]) -> list[str]:
    return [
        f"{row.name} ({row.description}): {figure(row.speedup)} x {PEERS[row.best_peer].label}"
        for row in sorted(rows, key=lambda row: row.speedup or 0)
        if row.best_peer and row.speedup and row.speedup < 1
    ]


def _other_build(rows: list[Row]) -> str:
    """Return each case's speed as a multiple of the other build's, the worst first."""
    speedups = {
        row.name: (new, *(row.ratio(w(AGAINST), w(LAZYTENSOR)) for w in (with_out, with_asarray)))
        for row in rows
        if (new := row.ratio(AGAINST, LAZYTENSOR))
    }
    if not speedups:
        return ""
    ranked = sorted(speedups.items(), key=lambda item: min(filter(None, item[1])))
    means = [_mean(list(filter(None, column))) for column in zip(*speedups.values(), strict=True)]
    return markdown_table(
        ["x the other build's speed", "a new result", "with `out=`", "lt.asarray"],
        ([name, *map(figure, ratios)] for name, ratios in [*ranked, ("geometric mean", means)]),
    )


def _mean(values: list[float]) -> float | None:
    return geometric_mean(values) if values else None


def _percent(value: float | None) -> str:
    return "" if value is None else f"{value:.0%}"
