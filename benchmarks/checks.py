"""Comparison of a contender's result with NumPy's, before it is timed."""

import numpy as np

from benchmarks.cases import Array, Case

_PEER_TOLERANCE = 1e-4
_REDUCTION_ULPS = 256  # NumPy itself sums an outer axis term by term, and drifts by dozens


class WrongResultError(Exception):
    """A contender did not do the job."""


def same_bits(a: Array, b: Array) -> bool:
    """Tell whether two C-contiguous arrays hold the same bytes."""
    return np.array_equal(a.reshape(-1).view(np.uint8), b.reshape(-1).view(np.uint8))


def check(case: Case, result: Array, expected: Array, inputs: list[Array], *, exact: bool) -> None:
    """Raise `WrongResultError` unless `result` is a new C-contiguous array of the right values.

    `exact` asks for NumPy's bits, or for rounding error alone in a reduction.
    """
    if (result.dtype, result.shape) != (expected.dtype, expected.shape):
        raise WrongResultError(
            f"got {result.dtype} {result.shape}, expected {expected.dtype} {expected.shape}"
        )
    if not result.flags.c_contiguous or any(np.may_share_memory(result, x) for x in inputs):
        raise WrongResultError("the result is not a new C-contiguous array")
    if not (same_bits(result, expected) or _close_enough(case, result, expected, exact)):
        raise WrongResultError("the values differ from NumPy's")


def _close_enough(case: Case, result: Array, expected: Array, exact: bool) -> bool:
    if exact:
        return case.group == "reduce" and np.allclose(
            result, expected, rtol=_REDUCTION_ULPS * float(np.finfo(result.dtype).eps), atol=0
        )
    if result.dtype.kind == "f":
        return np.allclose(result, expected, rtol=_PEER_TOLERANCE, atol=_PEER_TOLERANCE)
    # Arithmetic in another order can land on the other side of an integer.
    difference = np.subtract(result, expected, dtype=np.int32)
    return case.group in ("fused", "pixel") and bool(np.abs(difference).max() <= 1)
