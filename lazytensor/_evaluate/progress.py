"""Turns the engine's fractions into a count of bytes, for a callable or a tqdm bar."""

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

Progress = bool | Callable[[int, int], object] | None


class Meter:
    """Counts the bytes of a result. It never goes back, and reaches the total only at the end."""

    def __init__(self, callback: Callable[[int, int], object], total: int) -> None:
        self._callback, self._total, self._done = callback, total, 0

    def stage(self, share: float = 1) -> Callable[[float], None]:
        """Where to report the fraction that is done of the next `share` of the remaining work."""
        start, length = self._done, (self._total - self._done) * share
        return lambda fraction: self._reach(start + round(length * fraction))

    def _reach(self, done: int) -> None:
        done = min(done, self._total - 1)
        if done > self._done:
            self._done = done
            self._callback(done, self._total)


@contextmanager
def metering(progress: Progress, total: int) -> Iterator[Meter]:
    with _callback_for(progress, total) as callback:
        if total:
            callback(0, total)
        yield Meter(callback, total)
        callback(total, total)


@contextmanager
def _callback_for(progress: Any, total: int) -> Iterator[Callable[[int, int], object]]:
    if callable(progress):
        yield progress
        return
    if progress is not True:
        raise TypeError(
            f"materialize: progress must be True, False or a callable that takes (done, total), "
            f"got {progress!r}"
        )
    try:
        tqdm = importlib.import_module("tqdm.auto").tqdm
    except ImportError as error:
        raise ImportError(
            "materialize: progress=True needs tqdm; run `pip install tqdm`, or pass a callable "
            "that takes (done, total)"
        ) from error
    with tqdm(total=total, unit="B", unit_scale=True) as bar:
        yield lambda done, _: bar.update(done - bar.n)
