"""Hunt for slow layouts: time seeded random jobs against NumPy and a plain copy."""

import argparse
import sys
from collections.abc import Iterable
from functools import partial
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import numpy as np

import lazytensor as lt
from benchmarks import system
from benchmarks.cases import Array
from benchmarks.checks import same_bits
from benchmarks.copy_speed import Copier
from benchmarks.display import progress
from benchmarks.random_jobs import RandomJob, draw
from benchmarks.timing import best_time, time_calls
from benchmarks.turns import median_ratio, take_turns

_SECONDS_PER_TURN = 0.01
# Smaller results stay in cache, where a copy is no fair limit and fixed costs dominate.
_MEMORY_BOUND_BYTES = 16e6
_SIZEABLE_BYTES = 1e6


class _Outcome(NamedTuple):
    job: int
    description: str
    nbytes: int
    correct: bool
    seconds: float
    speedup: float
    limit_fraction: float

    def __str__(self) -> str:
        return (
            f"#{self.job:<4}{self.nbytes / 1e6:6.1f} MB {self.seconds * 1e3:8.3f} ms "
            f"{self.limit_fraction:4.0%} of limit {self.speedup:6.2f} x NumPy | "
            f"{self.description}"
        )


def _record(job: RandomJob, x: Array, b: Array | None) -> Any:
    return job.formula.lazy(job.view(lt.asarray(x)), None if b is None else lt.asarray(b))


def _measure(seed: int, index: int, copier: Copier, turns: int, *, explain: bool) -> _Outcome:
    job = draw(seed, index)
    x, b = job.inputs()
    # Filled, so that no timing pays for page faults.
    out, expected = (np.empty(job.shape, job.formula.dtype or job.dtype) for _ in range(2))
    out.view(np.uint8).fill(0xA5)
    expected.view(np.uint8).fill(0)
    if explain:
        print(job.describe(x), lt.explain(_record(job, x, b), out=out), sep="\n", flush=True)

    def with_lazytensor() -> None:
        _record(job, x, b).materialize(out=out)

    def with_numpy() -> None:
        job.formula.into(job.view(x), b, expected)

    numpy_once = time_calls(with_numpy)
    lazytensor_once = time_calls(with_lazytensor)
    correct = same_bits(out, expected)
    budget = _SECONDS_PER_TURN * (10 if explain else 1)
    contenders = {
        "lazytensor": partial(best_time, with_lazytensor, budget),
        "limit": partial(copier.best_time, (job.bytes_read(x, b) + out.nbytes) // 2, budget),
        "numpy": partial(best_time, with_numpy, budget),
    }
    # NumPy can take seconds; one run will do where it is both long and far behind.
    if numpy_once > 3 * max(budget, lazytensor_once):
        contenders["numpy"] = lambda: numpy_once
    seconds = take_turns(contenders, turns)
    ours = seconds["lazytensor"]
    speedup, fraction = (median_ratio(seconds[other], ours) for other in ("numpy", "limit"))
    return _Outcome(index, job.describe(x), out.nbytes, correct, median(ours), speedup, fraction)


def _print_list(title: str, outcomes: Iterable[_Outcome]) -> None:
    print(f"\n{title}:", "\n".join(map(str, outcomes)) or "none", sep="\n")


def _report(outcomes: list[_Outcome], worst: int) -> None:
    ranked = sorted(outcomes, key=lambda outcome: outcome.limit_fraction)
    large = [outcome for outcome in ranked if outcome.nbytes > _MEMORY_BOUND_BYTES]
    sizeable = [outcome for outcome in ranked if outcome.nbytes > _SIZEABLE_BYTES]
    speedup = geometric_mean(outcome.speedup for outcome in outcomes)
    print(f"All {len(outcomes)} jobs: {speedup:.2f} x NumPy (geometric mean)")
    if large:
        fraction = geometric_mean(outcome.limit_fraction for outcome in large)
        print(f"The {len(large)} above 16 MB: {fraction:.0%} of the limit")
    _print_list("Above 1 MB and slower than NumPy", (o for o in sizeable if o.speedup < 1))
    _print_list("Worst against the limit, above 16 MB", large[:worst])
    _print_list(
        "Worst against the limit, 1 to 16 MB", [o for o in sizeable if o not in large][:worst]
    )


def _parser() -> argparse.ArgumentParser:
    parser = system.parser("benchmarks.sweep", __doc__)
    add = parser.add_argument
    add("--seed", type=int, default=0, help="default: 0")
    add("--jobs", type=system.positive_int, default=300, metavar="N", help="default: 300")
    add("--only", type=int, metavar="INDEX", help="rerun one job of this seed, and print its plan")
    add("--worst", type=system.positive_int, default=10, metavar="N", help="default: 10")
    return parser


def main() -> int:
    """Run the command, and return 1 if any result differs from NumPy's."""
    args = _parser().parse_args()
    system.enter(args.threads, args.allocator)
    print(f"{system.describe(args.threads, args.allocator)}. Seed {args.seed}.", flush=True)
    copier = Copier(args.threads)
    if args.only is not None:
        outcomes = [_measure(args.seed, args.only, copier, args.turns, explain=True)]
        print(outcomes[0])
    else:
        indices = progress(range(args.jobs))
        outcomes = [
            _measure(args.seed, index, copier, args.turns, explain=False) for index in indices
        ]
        _report(outcomes, args.worst)
    if wrong := [outcome for outcome in outcomes if not outcome.correct]:
        _print_list("WRONG RESULTS", wrong)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
