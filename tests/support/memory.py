"""Measures what a computation allocates."""

import tracemalloc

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


def assert_no_temporaries(build, expected):
    """Recording and computing `build()` allocates its result and little else. Returns it."""
    result, peak = peak_bytes(lambda: build().materialize())
    assert result.shape == expected.shape
    assert expected.nbytes <= peak < 1.1 * expected.nbytes + 2**19
    return result
