"""Time calls of other people's code through `lt.fuse`, as multiples of NumPy's speed."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean, median

from benchmarks import display, system
from benchmarks.calls import CASES, GROUPS
from benchmarks.calls.measure import FIRST, INEXACT, REPEAT, measure
from benchmarks.checks import describe_failure
from benchmarks.display import MILLISECOND, figure, markdown_table, median_time
from benchmarks.results import Results, Row
from benchmarks.turns import median_ratio

_Timings = dict[str, dict[str, list[float]]]
"""The seconds in each turn, by case and then by column."""

_COLUMNS = [
    "NumPy, ms",
    "through `lt.fuse`",
    "x NumPy",
    "with `exact=False`",
    "a first call adds, ms",
]


def _speedup(seconds: dict[str, list[float]], who: str = "lazytensor") -> float:
    return median_ratio(seconds["numpy"], seconds[who])


def _added(seconds: dict[str, list[float]]) -> float:
    """Return the milliseconds that a first call adds. Noise can make them negative."""
    return (median(seconds[FIRST]) - median(seconds[REPEAT])) / MILLISECOND


def _cells(seconds: dict[str, list[float]]) -> list[str]:
    times = (median_time(seconds[who], MILLISECOND) for who in ("numpy", "lazytensor"))
    speedups = (figure(_speedup(seconds, who)) for who in ("lazytensor", INEXACT))
    return [*times, *speedups, f"{_added(seconds):z.1f}"]


def _calls(timings: _Timings) -> str:
    rows = ([name, *_cells(timings[name])] for name in timings if name not in GROUPS["reported"])
    return markdown_table(["call", *_COLUMNS], rows)


def _reported(timings: _Timings) -> str:
    names = (name for name in timings if name in GROUPS["reported"])
    rows = ([name, CASES[name].follows, *_cells(timings[name])] for name in names)
    return markdown_table(["reported program", "follows", *_COLUMNS], rows)


def _summaries(timings: _Timings) -> Iterator[list[str]]:
    for group, names in GROUPS.items():
        if speedups := {name: _speedup(timings[name]) for name in names if name in timings}:
            worst = min(speedups, key=speedups.__getitem__)
            yield [
                group,
                f"{len(speedups)} of {len(names)}",
                figure(geometric_mean(speedups.values())),
                figure(median(speedups.values())),
                f"{figure(speedups[worst])} ({worst})",
                figure(geometric_mean(_speedup(timings[name], INEXACT) for name in speedups)),
                f"{median(_added(timings[name]) for name in speedups):z.1f}",
            ]


def main() -> int:
    """Run the command, and return 1 if a case failed or gave a wrong result."""
    parser = system.parser("benchmarks.calls", __doc__)
    parser.add_argument(
        "names", nargs="*", help=f"cases, or groups: {', '.join(GROUPS)}; default: the last three"
    )
    parser.add_argument("--json", type=Path, metavar="FILE", help="save the results")
    args = parser.parse_args()
    choices = args.names or ["all", "reported", "solvers"]
    names = list(dict.fromkeys(name for one in choices for name in GROUPS.get(one, [one])))
    if unknown := [name for name in names if name not in CASES]:
        parser.error(f"no case {unknown[0]!r}; choose from {', '.join([*GROUPS, *CASES])}")
    # With it, SciPy and scikit-learn take other paths than those that most people run.
    os.environ.pop("SCIPY_ARRAY_API", None)
    system.enter(args.threads, args.allocator)

    timings: _Timings = {}
    skipped, failures = [], []
    for case in display.progress([CASES[name] for name in names]):
        if not case.is_available:
            skipped.append(f"{case.name}: needs {case.needs}")
            continue
        try:
            timings[case.name] = measure(case, args.turns)
        except Exception as error:  # one failed case must not cost the whole run
            failures.append(f"{case.name}: {describe_failure(error)}")
    conditions = system.describe(args.threads, args.allocator)
    if args.json:
        rows = [Row(name, CASES[name].group, CASES[name].follows, s) for name, s in timings.items()]
        Results(conditions, args.turns, rows, skipped=skipped, failures=failures).save(args.json)
    header = [
        "group",
        "cases",
        "x NumPy, geometric mean",
        "median",
        "worst",
        "mean with `exact=False`",
        "a first call adds, median ms",
    ]
    print(
        display.paragraphs(
            f"{conditions}.",
            _calls(timings),
            _reported(timings),
            markdown_table(header, _summaries(timings)),
            display.bullets("Skipped, as not installed:", skipped),
            display.bullets("Failed, and so left out of the summaries:", failures),
        )
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
