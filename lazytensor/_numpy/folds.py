"""Records one reduction node: the step that every function in `reductions` is built from."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from lazytensor._hints import DType
from lazytensor._native.graph import View, is_numeric, warning_flags
from lazytensor._native.record.recording import folded
from lazytensor._numpy.casts import astype, drops_imaginary_part
from lazytensor._numpy.operands import Unfused, as_view

_SINGLE = np.dtype(np.float32)
_ON_BOOL: dict[np.ufunc, np.ufunc] = {np.add: np.maximum, np.multiply: np.minimum}


def reducible(a: Any, axis: Any) -> tuple[View, tuple[int, ...]]:
    """The view of `a` and the sorted axes to reduce.

    With no elements or no axes there is nothing to fuse, and NumPy has many rules for those cases.
    """
    view = as_view(a)
    if view.size == 0 or view.ndim == 0 or not is_numeric(view.dtype):
        raise Unfused
    if axis is None:
        return view, tuple(range(view.ndim))
    given = axis if isinstance(axis, tuple) else (axis,)
    if not given or not all(type(item) is int or isinstance(item, np.integer) for item in given):
        raise Unfused
    axes = normalize_axis_tuple(given, view.ndim)
    return view, tuple(sorted(axes))


def result_dtype(ufunc: np.ufunc, source: DType, requested: Any) -> DType:
    """The dtype of `ufunc.reduce` on `source`, given its `dtype` argument."""
    if requested is not None:
        dtype: DType = np.dtype(requested)
        if not is_numeric(dtype) or not dtype.isnative:
            raise Unfused
        return dtype
    if ufunc in _ON_BOOL and source.kind in "biu" and source.itemsize < np.intp().itemsize:
        return np.dtype(np.uintp if source.kind == "u" else np.intp)
    return np.dtype(source.char)


def mean_dtype(source: DType, requested: Any) -> DType:
    """The dtype in which a mean is summed."""
    if requested is None and source.kind in "biu":
        return np.dtype(np.float64)
    if requested is None and source.char == "e":
        return _SINGLE
    return result_dtype(np.add, source, requested)


def fold(ufunc: np.ufunc, view: View, axes: tuple[int, ...], dtype: DType) -> View:
    """Reduces by add, multiply, maximum or minimum to `dtype`. The axes stay, with length 1."""
    warn = warning_flags()
    if warn < 0:
        raise Unfused
    if dtype.kind == "c" and ufunc is not np.add:
        raise Unfused
    if drops_imaginary_part(view.dtype, dtype):
        raise Unfused  # NumPy warns on the calling line.
    if dtype.kind == "b":
        ufunc = _ON_BOOL.get(ufunc, ufunc)
    if dtype.char == "e":
        return astype(fold(ufunc, astype(view, dtype), axes, _SINGLE), dtype)
    if ufunc not in _ON_BOOL:
        # Comparing a NaN raises a flag that NumPy never reports, but a lossy cast's are reported.
        warn = 0
        if dtype.kind != "b" and not np.can_cast(view.dtype, dtype):
            view = astype(view, dtype)
    return folded(ufunc, view, axes, dtype, warn)


def drop_axes(view: View, axes: tuple[int, ...], keepdims: object) -> View:
    """The result of a fold, without its reduced axes unless `keepdims`."""
    return view if keepdims else view.with_phantom(view.phantom.squeeze(axes))
