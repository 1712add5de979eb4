"""Time small work through `lt.fuse`, where there is little to gain, as multiples of NumPy's speed.

A first call is that of a function that was just compiled, in a process that has fused others.
"""

import inspect
import sys
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from statistics import geometric_mean, median
from typing import Any, NamedTuple

import numpy as np

import lazytensor as lt
from benchmarks import display, system
from benchmarks.cases import Array, Expression
from benchmarks.checks import check_alike, describe_failure
from benchmarks.display import MICROSECOND, figure, markdown_table, median_time
from benchmarks.timing import best_time, time_calls
from benchmarks.turns import median_ratio, take_turns

_SECONDS_PER_TURN = 0.03
_FIRST_CALLS_PER_TURN = 5
# Two, as a second call may reuse what the first one recorded.
_CHECKED_CALLS = 2

_Way = Callable[[Expression], Expression]
_WAYS: dict[str, _Way] = {"numpy": lambda function: function, "lazytensor": lt.fuse}

_Timings = dict[str, dict[str, list[float]]]
"""The seconds in each turn, by kind of work and then by contender."""


# None of these calls another, which `compiled_anew` would not renew.


def collatz(limit: int) -> int:
    """Count the steps that take every number below `limit` to 1."""
    steps = 0
    for n in range(1, limit):
        while n != 1:
            n = 3 * n + 1 if n % 2 else n // 2
            steps += 1
    return steps


def tally(keys: list[int]) -> dict[int, int]:
    """Count each key."""
    counts: dict[int, int] = {}
    for key in keys:
        counts[key] = counts.get(key, 0) + 1
    return counts


def reformat(lines: list[str]) -> str:
    """Turn lines of comma-separated pairs into settings."""
    settings = []
    for line in lines:
        name, value = line.strip().split(",")
        if not name.startswith("#"):
            settings.append(f"{name.upper()}={value.zfill(6)}")
    return "\n".join(settings)


def fibonacci(n: int) -> int:
    """Return a Fibonacci number, the slow way."""
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def sum_of_squares(limit: int) -> int:
    """Add the squares of the numbers that 3 does not divide."""
    return sum(n * n for n in range(limit) if n % 3)


def running_peak(signal: Array) -> Array:
    """Follow the peaks of a signal and decay between them, one element at a time."""
    out = signal.copy()
    for i in range(1, len(out)):
        decayed = 0.99 * out[i - 1]
        if decayed > out[i]:
            out[i] = decayed
    return out


def checksum(data: Array) -> np.uint32:
    """Return the CRC-32 of some bytes, one bit at a time."""
    one, polynomial = np.uint32(1), np.uint32(0xEDB88320)
    crc = np.uint32(0xFFFFFFFF)
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> one) ^ polynomial if crc & one else crc >> one
    return ~crc


def smooth_columns(series: Array) -> Array:
    """Smooth every row exponentially, one column at a time."""
    out = series.copy()
    for k in range(1, series.shape[1]):
        out[:, k] = 0.9 * out[:, k - 1] + 0.1 * series[:, k]
    return out


def recurrent_layer(inputs: Array, weights: Array) -> Array:
    """Return the last state of a small recurrent network."""
    state = np.zeros_like(inputs[0])
    for x in inputs:
        state = np.maximum((0.5 * state + x) @ weights * 0.1 + 0.01, 0)
    return state


def scale_then_count(samples: Array, limit: int) -> tuple[Array, int]:
    """Take one large step, whose result has to outlast a loop that does not use it."""
    scaled = samples * 2
    total = 0
    for n in range(limit):
        total += n * n % 7
    return scaled, total


def multiply_add(a: Array, b: Array) -> Array:
    """Do so little that the cost of entering a fused function shows."""
    return a * b + 1


class Work(NamedTuple):
    """A function that leaves its arguments alone, and those arguments."""

    function: Expression
    arguments: tuple[Any, ...]
    times_first_call: bool = True


def kinds() -> dict[str, Work]:
    """Return each kind of work by its label. All but the single calls take a few milliseconds."""
    rng = np.random.default_rng(0)
    gauss = rng.standard_normal
    return {
        "Python: loops": Work(collatz, (800,)),
        "Python: dicts": Work(tally, (rng.integers(500, size=40_000).tolist(),)),
        "Python: strings": Work(reformat, ([f" key{n},{7 * n}\n" for n in range(8000)],)),
        "Python: recursion": Work(fibonacci, (22,)),
        "Python: a generator expression": Work(sum_of_squares, (50_000,)),
        "a loop over elements": Work(running_peak, (gauss(10_000),)),
        "bit twiddling on scalars": Work(checksum, (rng.integers(0, 256, 2000, np.uint8),)),
        "a recurrence over columns": Work(smooth_columns, (gauss((300, 600)),)),
        "a matrix product between small steps": Work(
            recurrent_layer, (gauss((300, 16, 32)), gauss((32, 32)))
        ),
        "a Python loop after a large step": Work(scale_then_count, (gauss(500_000), 40_000)),
        "`a * b + 1` on 10 elements": Work(multiply_add, (gauss(10), gauss(10)), False),
        "`a * b + 1` on 64 x 64": Work(multiply_add, (gauss((64, 64)), gauss((64, 64))), False),
    }


def compiled_anew(function: Expression) -> Expression:
    """Return a copy that shares no code object with `function`, and recurses into itself."""
    names = dict(function.__globals__)
    exec(inspect.getsource(function), names)
    return names[function.__name__]


def check_work(work: Work) -> None:
    """Raise `WrongResultError` unless the work gives the same bits fused as plain."""
    lazy, arguments = lt.fuse(compiled_anew(work.function)), deepcopy(work.arguments)
    for _ in range(_CHECKED_CALLS):
        check_alike(lazy(*arguments), work.function(*work.arguments))
        check_alike(arguments, work.arguments, where="args")


def _job(work: Work, way: _Way) -> Callable[[], object]:
    return partial(way(compiled_anew(work.function)), *work.arguments)


def _time_repeats(work: Work, turns: int) -> dict[str, list[float]]:
    jobs = {who: _job(work, way) for who, way in _WAYS.items()}
    return take_turns(
        {who: partial(best_time, job, _SECONDS_PER_TURN) for who, job in jobs.items()}, turns
    )


def _time_first_calls(work: Work, turns: int) -> dict[str, list[float]]:
    # The plain side is new too, since Python itself is slower until it has specialised the code.
    def turn(way: _Way) -> float:
        return median(time_calls(_job(work, way)) for _ in range(_FIRST_CALLS_PER_TURN))

    return take_turns({who: partial(turn, way) for who, way in _WAYS.items()}, turns)


def _speedup(seconds: dict[str, list[float]]) -> float:
    return median_ratio(seconds["numpy"], seconds["lazytensor"])


def _table(title: str, timings: _Timings) -> str:
    rows = (
        [label, *(median_time(s, MICROSECOND) for s in times.values()), figure(_speedup(times))]
        for label, times in timings.items()
    )
    return markdown_table([title, "NumPy, µs", "through `lt.fuse`", "x NumPy"], rows)


def _summaries(tables: dict[str, _Timings]) -> Iterator[list[str]]:
    for title, timings in tables.items():
        if speedups := {label: _speedup(seconds) for label, seconds in timings.items()}:
            worst = min(speedups, key=speedups.__getitem__)
            mean = geometric_mean(speedups.values())
            yield [title, str(len(speedups)), figure(mean), f"{figure(speedups[worst])} ({worst})"]


def main() -> int:
    """Run the command, and return 1 if some work failed or gave a wrong result."""
    args = system.parser("benchmarks.small_work", __doc__).parse_args()
    system.enter(args.threads, args.allocator)
    repeats: _Timings = {}
    first_calls: _Timings = {}
    failures = []
    for label, work in display.progress(list(kinds().items())):
        try:
            check_work(work)
            repeats[label] = _time_repeats(work, args.turns)
            if work.times_first_call:
                first_calls[label] = _time_first_calls(work, args.turns)
        except Exception as error:  # one failed kind must not cost the whole run
            failures.append(f"{label}: {describe_failure(error)}")
    tables = {"on repeats": repeats, "on a first call": first_calls}
    print(
        display.paragraphs(
            f"{system.describe(args.threads, args.allocator)}.",
            *(_table(title, timings) for title, timings in tables.items()),
            markdown_table(["geometric means", "kinds", "x NumPy", "worst"], _summaries(tables)),
            display.bullets("Failed, and so left out of the summaries:", failures),
        )
    )
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
