"""The speed limit: libc's copy of contiguous bytes, split across persistent threads."""

import ctypes
import mmap
import threading
from itertools import pairwise
from time import perf_counter

import numpy as np

from benchmarks.cases import Array
from benchmarks.timing import best_of

# A copy is slower between equally aligned buffers, whose loads and stores share cache sets.
_STAGGER = 21 * 1024

_Share = tuple[int, int, int]
"""One thread's arguments to memmove: target, source and length."""


class _Helper:
    """A thread that copies one share each time it is released."""

    def __init__(self) -> None:
        self.share: _Share = (0, 0, 0)
        self.finished_at = 0.0
        # Bare locks are Python's cheapest way to wake a thread.
        self.start, self.done = threading.Lock(), threading.Lock()
        self.start.acquire()
        self.done.acquire()
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while self.start.acquire():
            ctypes.memmove(*self.share)  # ctypes releases the GIL
            self.finished_at = perf_counter()
            self.done.release()


class Copier:
    """Times plain copies between existing buffers."""

    def __init__(self, threads: int) -> None:
        self._helpers = [_Helper() for _ in range(threads - 1)]
        self._source = self._target = _touched_pages(0)

    def best_time(self, nbytes: int, budget: float) -> float:
        """Return the best seconds to copy `nbytes`: on all threads, or on one if that is faster."""
        if nbytes > self._source.size:
            self._source = _touched_pages(nbytes)
            self._target = _touched_pages(nbytes + _STAGGER)[_STAGGER:]
        shared, whole = self._split(nbytes, len(self._helpers) + 1), self._split(nbytes, 1)
        return min(
            best_of(lambda: self._time(shared), budget * 0.8),
            best_of(lambda: self._time(whole), budget * 0.2),
        )

    def _split(self, nbytes: int, parts: int) -> list[_Share]:
        cuts = [nbytes * part // parts // mmap.PAGESIZE * mmap.PAGESIZE for part in range(parts)]
        target, source = self._target.ctypes.data, self._source.ctypes.data
        return [(target + a, source + a, b - a) for a, b in pairwise([*cuts, nbytes])]

    def _time(self, shares: list[_Share]) -> float:
        helpers = self._helpers[: len(shares) - 1]
        for helper, share in zip(helpers, shares[1:], strict=True):
            helper.share = share
            helper.start.release()
        # The helpers need the GIL to begin, and get it only when this thread's copy does.
        started_at = perf_counter()
        ctypes.memmove(*shares[0])
        finished_at = perf_counter()
        for helper in helpers:
            helper.done.acquire()
        # Each thread reads the clock itself, so waking this one again is not counted.
        return max([finished_at, *(helper.finished_at for helper in helpers)]) - started_at


def _touched_pages(nbytes: int) -> Array:
    # Untouched pages would all read from the kernel's one zero page, which stays in cache.
    block = np.ones(nbytes + mmap.PAGESIZE, np.uint8)
    return block[-block.ctypes.data % mmap.PAGESIZE :][:nbytes]
