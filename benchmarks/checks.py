"""Comparison of a contender's result with NumPy's, before it is timed."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from types import GeneratorType
from typing import Any, NamedTuple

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


def check_alike(
    result: Any, expected: Any, tolerance: Tolerance | None = None, where: str = "result"
) -> None:
    """Raise `WrongResultError` unless the two have the same types and values, all the way down.

    Generators are consumed. Layouts may differ, and the tolerance applies only to floats.
    """
    if type(result) is not type(expected):
        raise WrongResultError(
            f"{where}: got {type(result).__name__}, expected {type(expected).__name__}"
        )
    if (wanted := _parts(expected)) is not None:
        got = _parts(result) or {}
        if list(got) != list(wanted):
            raise WrongResultError(f"{where}: got the parts {list(got)}, expected {list(wanted)}")
        for name, part in wanted.items():
            check_alike(got[name], part, tolerance, where + name)
    elif isinstance(expected, np.ndarray | np.generic | float | complex):
        result, expected = np.asarray(result, order="C"), np.asarray(expected, order="C")
        try:
            check(result, expected, tolerance=tolerance if expected.dtype.kind in "fc" else None)
        except WrongResultError as error:
            raise WrongResultError(f"{where}: {error}") from None
    elif result != expected:
        raise WrongResultError(f"{where}: got {result!r:.80}, expected {expected!r:.80}")


def _parts(value: Any) -> dict[str, Any] | None:
    """Return what a container holds, by the code that reaches it, or `None` for anything else."""
    if isinstance(value, tuple | list | GeneratorType):
        return {f"[{index}]": item for index, item in enumerate(value)}
    if isinstance(value, dict):
        return {f"[{key!r}]": item for key, item in value.items()}
    if isinstance(value, np.ma.MaskedArray):
        return {".data": value.data, ".mask": value.mask, ".fill_value": value.fill_value}
    if is_dataclass(value):
        return {f".{field.name}": getattr(value, field.name) for field in fields(value)}
    return None


def describe_failure(error: Exception) -> str:
    """Return an error as one line for a report."""
    return f"{type(error).__name__}: {error}".splitlines()[0]
