"""The speed limit: the fastest plain copy of contiguous bytes, split across persistent threads."""

import ctypes
import mmap
import os
import platform
import shlex
import subprocess
import tempfile
import threading
from collections.abc import Callable
from functools import cache
from itertools import pairwise, product
from pathlib import Path
from time import perf_counter

import numpy as np

from benchmarks.cases import Array
from benchmarks.timing import best_per_call

# A copy is slower between equally aligned buffers, whose loads and stores share cache sets.
_STAGGER = 21 * 1024

_Routine = Callable[[int, int, int], object]
_Share = tuple[int, int, int]
"""One thread's arguments to a routine: target, source and length."""


@cache
def copy_routines() -> dict[str, _Routine]:
    """Return libc's copy and, on x86-64, one with streaming stores that is compiled here."""
    routines: dict[str, _Routine] = {"memcpy": ctypes.memmove}
    if platform.machine() == "x86_64":
        compiler = shlex.split(os.environ.get("CC", "cc"))
        source = Path(__file__).with_name("stream_copy.c")
        with tempfile.TemporaryDirectory() as directory:
            library = Path(directory, "stream_copy.so")
            flags = ["-O2", "-march=native", "-shared", "-fPIC"]
            subprocess.run([*compiler, *flags, source, "-o", library], check=True)
            stream_copy = ctypes.CDLL(str(library)).stream_copy
        stream_copy.argtypes = (ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t)
        stream_copy.restype = None
        routines["streaming stores"] = stream_copy
    return routines


class _Helper:
    """A thread that copies one share each time it is released."""

    def __init__(self) -> None:
        self.routine: _Routine = ctypes.memmove
        self.share: _Share = (0, 0, 0)
        self.finished_at = 0.0
        # Bare locks are Python's cheapest way to wake a thread.
        self.start, self.done = threading.Lock(), threading.Lock()
        self.start.acquire()
        self.done.acquire()
        threading.Thread(target=self._serve, daemon=True).start()

    def _serve(self) -> None:
        while self.start.acquire():
            self.routine(*self.share)  # ctypes releases the GIL
            self.finished_at = perf_counter()
            self.done.release()


class Copier:
    """Times plain copies between existing buffers."""

    def __init__(self, threads: int) -> None:
        self.description = " or ".join(copy_routines())
        self._helpers = [_Helper() for _ in range(threads - 1)]
        self._source = self._target = _touched_pages(0)

    def best_time(self, nbytes: int, budget: float) -> float:
        """Return the best seconds to copy `nbytes` by any routine, on all threads or on one."""
        if nbytes > self._source.size:
            self._source = _touched_pages(nbytes)
            self._target = _touched_pages(nbytes + _STAGGER)[_STAGGER:]
        ways = list(product(copy_routines().values(), {1, len(self._helpers) + 1}))
        return min(
            self._best_time(routine, self._split(nbytes, threads), budget / len(ways))
            for routine, threads in ways
        )

    def _best_time(self, routine: _Routine, shares: list[_Share], budget: float) -> float:
        return best_per_call(lambda n: sum(self._time(routine, shares) for _ in range(n)), budget)

    def _split(self, nbytes: int, parts: int) -> list[_Share]:
        cuts = [nbytes * part // parts // mmap.PAGESIZE * mmap.PAGESIZE for part in range(parts)]
        target, source = self._target.ctypes.data, self._source.ctypes.data
        return [(target + a, source + a, b - a) for a, b in pairwise([*cuts, nbytes])]

    def _time(self, routine: _Routine, shares: list[_Share]) -> float:
        helpers = self._helpers[: len(shares) - 1]
        for helper, share in zip(helpers, shares[1:], strict=True):
            helper.routine, helper.share = routine, share
            helper.start.release()
        # The helpers need the GIL to begin, and get it only when this thread's copy does.
        started_at = perf_counter()
        routine(*shares[0])
        finished_at = perf_counter()
        for helper in helpers:
            helper.done.acquire()
        # Each thread reads the clock itself, so waking this one again is not counted.
        return max([finished_at, *(helper.finished_at for helper in helpers)]) - started_at


def _touched_pages(nbytes: int) -> Array:
    # Untouched pages would all read from the kernel's one zero page, which stays in cache.
    block = np.ones(nbytes + mmap.PAGESIZE, np.uint8)
    return block[-block.ctypes.data % mmap.PAGESIZE :][:nbytes]
