"""Turns the engine's fractions into a count of bytes, for a callable or a tqdm bar."""

import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from lazytensor._hints import Array
from lazytensor._native.graph import View, wrap
from lazytensor._native.run.evaluate import plan_for, run_passes
from lazytensor._native.run.readers import is_own_memory, share
from lazytensor._native.run.writes import assign, check_destination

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


def materialize_with_progress(
    view: View, out: Array | View | None, order: str, progress: Progress
) -> Array | None:
    """`materialize`, or with `out`, `assign`."""
    if out is not None:
        check_destination(view, out if isinstance(out, View) else wrap(out))
    with _metering(progress, view.size * view.dtype.itemsize) as meter:
        if out is not None:
            assign(view, out, meter=meter)
            return None
        if is_own_memory(view, order):
            if view.is_pending and view.size:
                plan = plan_for(view, None)
                plan.progress = meter.stage()
                run_passes(plan)
            return share(view)
        array = np.empty(view.shape, view.dtype, "F" if order == "F" else "C")
        assign(view, array, meter=meter)
        return array


@contextmanager
def _metering(progress: Progress, total: int) -> Iterator[Meter]:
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
