"""Best-of-several timing."""

from collections.abc import Callable
from time import perf_counter

_MAX_SECONDS_PER_BATCH = 5e-4


def time_once(job: Callable[[], object], calls: int = 1) -> float:
    """Return the seconds per call of one batch of calls."""
    start = perf_counter()
    for _ in range(calls):
        job()
    return (perf_counter() - start) / calls


def best_of(sample: Callable[[], float], budget: float) -> float:
    """Return the least of as many samples as fit in `budget` seconds, and of two at least."""
    deadline = perf_counter() + budget
    best = min(sample(), sample())
    while perf_counter() < deadline:
        best = min(best, sample())
    return best


def best_time(job: Callable[[], object], budget: float) -> float:
    """Return the best seconds per call, batching calls too short for the clock."""
    first = time_once(job)
    calls = max(1, int(_MAX_SECONDS_PER_BATCH / first))
    return min(first, best_of(lambda: time_once(job, calls), budget - first))
