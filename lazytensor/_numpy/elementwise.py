"""Elementwise functions that are not ufuncs themselves: where, clip, round and `**`."""

import operator
from typing import Any

import numpy as np

from lazytensor._native.eager.numpy_names import CLIP
from lazytensor._native.graph import View, constant, is_numeric, operations
from lazytensor._native.record.recording import record
from lazytensor._numpy.casts import astype, copied
from lazytensor._numpy.operands import WEAK_SCALARS, Unfused, as_view
from lazytensor._numpy.ufuncs import apply

# Whether `**` squares booleans and integers, which shows in the dtype, depends on NumPy's release.
_NEVER_SQUARED = "O" if (np.ones(1, bool) ** 2).dtype == np.int8 else "Obiu"


def where(condition: Any, /, *choices: Any) -> View:
    if len(choices) != 2:
        raise Unfused
    mask = as_view(condition)
    x, y = (c if type(c) in WEAK_SCALARS else as_view(c) for c in choices)
    if not all(is_numeric(v.dtype) for v in (mask, x, y) if type(v) is View):
        raise Unfused
    # np.where has its own rules for Python scalars, so it converts them itself.
    samples = [np.zeros((), v.dtype) if type(v) is View else v for v in (x, y)]
    converted = np.where([True, False], samples[0], samples[1])
    if not is_numeric(converted.dtype):
        raise Unfused
    x, y = (v if type(v) is View else constant(converted[i, ...]) for i, v in enumerate((x, y)))
    return record(operations.where(converted.dtype), (mask, x, y))


def clip_call(a: Any, low: Any, high: Any) -> tuple[np.ufunc, tuple[Any, ...]]:
    """The ufunc and the operands that clip anything with a `dtype`."""
    if a.dtype.kind in "iu":
        # A Python integer beyond the dtype's range bounds nothing, and must not overflow.
        limits = np.iinfo(a.dtype)
        low = None if type(low) is int and low <= limits.min else low
        high = None if type(high) is int and high >= limits.max else high
    if low is None:
        return (np.positive, (a,)) if high is None else (np.minimum, (a, high))
    return (np.maximum, (a, low)) if high is None else (CLIP, (a, low, high))


def power_call(base: Any, exponent: Any) -> tuple[np.ufunc, tuple[Any, ...]]:
    """The ufunc and the operands that `ndarray.__pow__` would use."""
    kind = base.dtype.kind
    if type(exponent) is int and exponent == 2 and kind not in _NEVER_SQUARED:
        return np.square, (base,)
    if type(exponent) is int and exponent == -1 and kind in "fc":
        return np.reciprocal, (base,)
    if type(exponent) is float and exponent == 0.5 and kind in "fc":
        return np.sqrt, (base,)
    return np.power, (base, exponent)


def round(a: Any, decimals: int = 0, out: Any = None) -> View:
    view, decimals = as_view(a), operator.index(decimals)
    dtype = view.dtype
    if out is not None or not is_numeric(dtype) or not dtype.isnative:
        raise Unfused
    if dtype.kind in "iu" and decimals >= 0:
        return copied(view)
    if decimals == 0:
        return apply(np.rint, view)
    if dtype.kind in "bc" or abs(decimals) > 308:
        raise Unfused
    scale = _power_of_ten(abs(decimals))
    there, back = (np.multiply, np.divide) if decimals > 0 else (np.divide, np.multiply)
    return astype(apply(back, apply(np.rint, apply(there, view, scale)), scale), dtype)


def _power_of_ten(exponent: int) -> float:
    # By repeated products, which from 1e23 on round differently from 10.0**exponent.
    power = 1.0
    for _ in range(exponent):
        power *= 10.0
    return power
