"""Comparison of a contender's result with NumPy's, before it is timed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.cases import Array


class WrongResultError(Exception):
    """A contender did not do the job."""


class Tolerance(NamedTuple):
    """How far a result may be from NumPy's."""

    relative: float = 0
    absolute: float = 0


# Arithmetic in another order can land on the other side of an integer.
OFF_BY_ONE = Tolerance(absolute=1)


def same_bits(a: Array, b: Array) -> bool:
    """Tell whether two C-contiguous arrays hold the same bytes."""
    return np.array_equal(a.reshape(-1).view(np.uint8), b.reshape(-1).view(np.uint8))


def check(
    result: Array, expected: Array, inputs: Sequence[Array] = (), tolerance: Tolerance | None = None
) -> None:
    """Raise `WrongResultError` unless `result` is a new C-contiguous array of the right values.

    Without a tolerance, that means NumPy's bits.
    """
    if (result.dtype, result.shape) != (expected.dtype, expected.shape):
        raise WrongResultError(
            f"got {result.dtype} {result.shape}, expected {expected.dtype} {expected.shape}"
        )
    if not result.flags.c_contiguous or any(np.may_share_memory(result, x) for x in inputs):
        raise WrongResultError("the result is not a new C-contiguous array")
    if same_bits(result, expected):
        return
    if tolerance is None or not np.allclose(result, expected, *tolerance, equal_nan=True):
        raise WrongResultError("the values differ from NumPy's")


def describe_failure(error: Exception) -> str:
    """Return an error as one line for a report."""
    return f"{type(error).__name__}: {error}".splitlines()[0]
