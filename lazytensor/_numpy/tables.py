"""Searches in a small table, which is an ndarray at hand, and what is built on them."""

from functools import cache, reduce
from typing import Any

import numpy as np

from lazytensor._hints import Array, DType
from lazytensor._native.eager.numpy_names import CLIP
from lazytensor._native.graph import View, constant
from lazytensor._native.record.recording import looked_up, searched
from lazytensor._numpy.casts import astype
from lazytensor._numpy.elementwise import where
from lazytensor._numpy.operands import Unfused
from lazytensor._numpy.ufuncs import apply

LARGEST_TABLE = 1 << 16
_FEW_TO_COMPARE = 8


def _searched_as(values: DType, table: DType) -> DType:
    """One that the loops have, and that orders them as their common dtype does."""
    common: DType = np.result_type(values, table)
    if common.kind not in "biuf" or common.itemsize > 8:
        raise Unfused
    if common.kind == "f":
        return np.dtype(np.float64 if common.itemsize == 8 else np.float32)
    return np.dtype(np.uint64 if common == np.uint64 else np.int64)


def _is_even(table: Array) -> bool:
    if table.dtype.kind != "f" or len(table) < 3:
        return False
    with np.errstate(all="ignore"):
        distances = table.astype(np.float64) - float(table[0])
        places = distances * ((len(table) - 1) / distances[-1])
        return bool((abs(places - np.arange(len(table))) < 0.25).all())


def positions(table: Array, values: View, side: Any) -> View:
    """`np.searchsorted`. In a table that is not sorted, NumPy's result depends on its method."""
    if table.ndim != 1 or not 0 < len(table) <= LARGEST_TABLE or side not in ("left", "right"):
        raise Unfused
    table = table.astype(_searched_as(values.dtype, table.dtype))
    if not ((table[:-1] <= table[1:]).all() and table[0] == table[0]):
        raise Unfused
    values = astype(values, table.dtype)
    return searched(constant(table), values, side == "right", _is_even(table))


def digitize(x: View, bins: Array, right: Any = False) -> View:
    if type(right) is not bool or bins.ndim != 1 or bins.dtype.kind not in "iuf" or not bins.size:
        raise Unfused
    side = "left" if right else "right"
    if float(bins[0]) <= float(bins[-1]):
        return positions(bins, x, side)
    return apply(np.subtract, len(bins), positions(bins[::-1], x, side))


@cache
def _rounds_each_step() -> bool:
    """Whether NumPy's `interp` was compiled without contracting its product and sum."""
    x = np.linspace(0.1, 0.7, 999)
    wanted = (0.9 - 0.3) / (0.8 - 0.05) * (x - 0.05) + 0.3
    return np.array_equal(np.interp(x, [0.05, 0.8], [0.3, 0.9]), wanted)


def interp(x: View, xp: Array, fp: Array, left: Any = None, right: Any = None) -> View:
    if not all(each.dtype.kind in "biuf" and each.dtype.itemsize <= 8 for each in (x, xp, fp)):
        raise Unfused
    if not (xp.ndim == 1 and xp.shape == fp.shape and len(xp) > 1 and _rounds_each_step()):
        raise Unfused
    if not all(end is None or isinstance(end, int | float) for end in (left, right)):
        raise Unfused
    knots, heights, x = xp.astype(np.float64), fp.astype(np.float64), astype(x, np.float64)
    with np.errstate(all="ignore"):  # NumPy gives no warning.
        widths = np.diff(knots)
        slopes = np.diff(heights) / widths
        is_plain = (widths > 0).all() and np.isfinite(slopes * widths).all()
        if not is_plain or np.signbit(heights[heights == 0]).any():
            raise Unfused  # NumPy has rules of its own for what is not a number, and for a knot.
        inside = apply(CLIP, x, knots[0], knots[-1])
        # A place is one past its knot. Clipping leaves a NaN, whose place is the last.
        places = positions(knots, inside, "right")
        slope, start, height = (
            looked_up(constant(np.concatenate([[0.0], table])), places)
            for table in (np.append(slopes, 0.0), knots, heights)
        )
        result = apply(np.add, apply(np.multiply, slope, apply(np.subtract, inside, start)), height)
    for end, is_beyond, knot in [(left, np.less, knots[0]), (right, np.greater, knots[-1])]:
        if end is not None:
            result = where(apply(is_beyond, x, knot), float(end), result)
    return result


def isin(element: View, tested: Array, invert: Any = False) -> View:
    kinds = {element.dtype.kind, tested.dtype.kind}
    dtype = _searched_as(element.dtype, tested.dtype)
    if type(invert) is not bool or not 0 < tested.size <= LARGEST_TABLE:
        raise Unfused
    if dtype.kind == "f" and ("f" not in kinds or element.dtype.char in "lLqQ"):
        raise Unfused  # Where a float rounds an integer, NumPy's result depends on its method.
    table = np.unique(tested[tested == tested])
    if not table.size:
        raise Unfused
    if len(table) <= _FEW_TO_COMPARE:
        equals = [apply(np.equal, element, constant(np.array(entry))) for entry in table]
        found = reduce(lambda a, b: apply(np.logical_or, a, b), equals)
    else:
        table, element = table.astype(dtype), astype(element, dtype)
        nearest = looked_up(
            constant(np.append(table, table[-1])), positions(table, element, "left")
        )
        found = apply(np.equal, nearest, element)
    return apply(np.logical_not, found) if invert else found
