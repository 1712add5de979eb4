"""Best-of-several timing, which is what a contender does with one turn."""

from collections.abc import Callable
from functools import partial
from time import perf_counter

_MIN_SECONDS_PER_BATCH = 1e-3


def time_calls(job: Callable[[], object], calls: int = 1) -> float:
    """Return the seconds that `calls` calls take in all."""
    start = perf_counter()
    for _ in range(calls):
        job()
    return perf_counter() - start


def best_per_call(time_batch: Callable[[int], float], budget: float) -> float:
    """Return the best seconds per call of the batches that fit in `budget`, two at least.

    `time_batch(n)` gives the seconds for n calls. Batches grow until the clock's cost is lost
    in them.
    """
    deadline = perf_counter() + budget
    calls = 1
    samples: list[float] = []
    while len(samples) < 2 or perf_counter() < deadline:
        seconds = time_batch(calls)
        if seconds < _MIN_SECONDS_PER_BATCH:
            calls *= 2
        else:
            samples.append(seconds / calls)
    return min(samples)


def best_time(job: Callable[[], object], budget: float) -> float:
    """Return the best seconds per call of `job`, in about `budget` seconds."""
    return best_per_call(partial(time_calls, job), budget)
