"""`argmax` and `argmin`: the extreme is folded first, and then the first place that holds it."""

from functools import partial
from typing import Any

import numpy as np

from lazytensor._native.graph import View, constant
from lazytensor._native.run.evaluate import peek
from lazytensor._numpy import views
from lazytensor._numpy.arguments import one_axis
from lazytensor._numpy.casts import astype, copied
from lazytensor._numpy.elementwise import where
from lazytensor._numpy.folds import drop_axes, fold, reducible
from lazytensor._numpy.operands import Unfused
from lazytensor._numpy.ufuncs import apply

_BLOCK = 4096  # In elements.
_LONG_ROW = 64


def _search(
    ufunc: np.ufunc, /, a: Any, axis: Any = None, out: object = None, *, keepdims: Any = False
) -> View:
    view, _ = reducible(a, None)
    if view.dtype.kind == "c" or type(keepdims) is not bool:
        raise Unfused
    axis = None if axis is None else one_axis("argmax", axis, view.ndim)
    has_long_rows = axis is None or (axis == view.ndim - 1 and view.shape[-1] >= _LONG_ROW)
    if has_long_rows and not view.is_pending and view.is_contiguous():
        raise Unfused  # NumPy then reads it once, at the speed of memory.
    view = astype(view, view.dtype.newbyteorder("="))
    if axis is None:
        shape = (1,) * view.ndim * keepdims
        return copied(constant(np.full(shape, _flat_position(ufunc, view), np.intp)))

    is_there = apply(np.equal, view, fold(ufunc, view, (axis,), view.dtype))
    if view.dtype.kind == "f":  # A NaN is the extreme of any row that has one.
        is_there = apply(np.logical_or, is_there, apply(np.isnan, view))
    last = view.shape[axis] - 1
    places = np.arange(last + 1, dtype=np.min_scalar_type(last))
    along = constant(places.reshape(-1, *[1] * (view.ndim - 1 - axis)))
    first = fold(np.minimum, where(is_there, along, places[-1]), (axis,), places.dtype)
    return drop_axes(astype(first, np.intp), (axis,), keepdims)


def _flat_position(ufunc: np.ufunc, view: View) -> int:
    """Finds the block of rows that holds it, and then looks in that block alone."""
    find = np.argmax if ufunc is np.maximum else np.argmin
    if view.size <= _BLOCK:
        return int(find(peek(view)))
    if view.shape[0] == 1:
        return _flat_position(ufunc, views.index(view, 0))
    row = view.size // view.shape[0]
    rows = max(1, _BLOCK // row)
    count = view.shape[0] // rows
    blocks = views.reshape(views.index(view, slice(count * rows)), (count, rows, *view.shape[1:]))
    extremes = peek(fold(ufunc, blocks, tuple(range(1, blocks.ndim)), view.dtype)).ravel()
    if count * rows < view.shape[0]:
        rest = peek(views.index(view, slice(count * rows, None)))
        extremes = np.append(extremes, ufunc.reduce(rest, None))
    start = int(find(extremes)) * rows
    return start * row + _flat_position(ufunc, views.index(view, slice(start, start + rows)))


argmax, argmin = partial(_search, np.maximum), partial(_search, np.minimum)
