"""Time whole NumPy programs on lazytensor, as multiples of NumPy's speed."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import geometric_mean

import lazytensor as lt
from benchmarks import display, system
from benchmarks.checks import describe_failure
from benchmarks.display import MILLISECOND, figure, markdown_table, median_time
from benchmarks.programs import GROUPS, PROGRAMS
from benchmarks.programs.measure import measure, wrapped
from benchmarks.results import Results, Row
from benchmarks.turns import median_ratio

_Timings = dict[str, dict[str, list[float]]]
"""The seconds in each turn, by program and then by contender."""


def _speedup(seconds: dict[str, list[float]]) -> float:
    return median_ratio(seconds["numpy"], seconds["lazytensor"])


def _programs(timings: _Timings) -> Iterator[list[str]]:
    for name, seconds in timings.items():
        times = (median_time(turns, MILLISECOND) for turns in seconds.values())
        yield [name, *times, figure(_speedup(seconds))]


def _summaries(timings: _Timings) -> Iterator[list[str]]:
    for group, names in GROUPS.items():
        if speedups := {name: _speedup(timings[name]) for name in names if name in timings}:
            worst = min(speedups, key=speedups.__getitem__)
            yield [
                group,
                f"{len(speedups)} of {len(names)}",
                figure(geometric_mean(speedups.values())),
                f"{figure(speedups[worst])} ({worst})",
            ]


def main() -> int:
    """Run the command, and return 1 if a program failed or gave a wrong result."""
    parser = system.parser("benchmarks.programs", __doc__)
    parser.add_argument("names", nargs="*", help=f"programs, or groups: {', '.join(GROUPS)}")
    # One way to a run: a second would find the varying programs' plans in the cache.
    parser.add_argument("--wrapped", action="store_true", help="use `lt.asarray`, not `lt.fuse`")
    parser.add_argument("--json", type=Path, metavar="FILE", help="save the results")
    args = parser.parse_args()
    names = [name for choice in args.names or ["all"] for name in GROUPS.get(choice, [choice])]
    if unknown := [name for name in names if name not in PROGRAMS]:
        parser.error(f"no program {unknown[0]!r}; choose from {', '.join([*GROUPS, *PROGRAMS])}")
    way, label = (wrapped, "wrapped") if args.wrapped else (lt.fuse, "through `lt.fuse`")
    system.enter(args.threads, args.allocator)

    timings: _Timings = {}
    failures = []
    for name in display.progress(list(dict.fromkeys(names))):
        try:
            timings[name] = measure(PROGRAMS[name], way, args.turns)
        except Exception as error:  # one failed program must not cost the whole run
            failures.append(f"{name}: {describe_failure(error)}")
    conditions = system.describe(args.threads, args.allocator)
    if args.json:
        rows = [Row(name, "program", label, seconds) for name, seconds in timings.items()]
        Results(conditions, args.turns, rows, failures=failures).save(args.json)
    header = ["geometric means", "programs", "x NumPy", "worst"]
    print(
        display.paragraphs(
            f"{conditions}.",
            markdown_table(["program", "NumPy, ms", label, "x NumPy"], _programs(timings)),
            markdown_table(header, _summaries(timings)),
            display.bullets("Failed, and so left out of the summaries:", failures),
        )
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
