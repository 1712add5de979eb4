"""Measures what a computation allocates."""

import re
import tracemalloc
from pathlib import Path

import lazytensor as lt


def peak_bytes(function):
    """What `function` returns, and the most memory that it held at once, its result included."""
    lt.empty_cache()  # A recycled buffer would go unseen.
    tracemalloc.start()
    try:
        result = function()
        return result, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _kibibytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def peak_touched_bytes(function):
    """The same for a fused function, some of whose arrays are allocated but never touched.

    It sees only arrays that are too large for the C library to reuse: those of over 32 MiB.
    """
    lt.empty_cache()
    Path("/proc/self/clear_refs").write_text("5")  # Resets the high-water mark.
    before = _kibibytes("VmRSS")
    result = function()
    return result, 1024 * (_kibibytes("VmHWM") - before)


def assert_no_temporaries(build, expected):
    """Recording and computing `build()` allocates its result and little else. Returns it."""
    result, peak = peak_bytes(lambda: build().materialize())
    assert result.shape == expected.shape
    assert expected.nbytes <= peak < 1.1 * expected.nbytes + 2**19
    return result
