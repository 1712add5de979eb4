"""NumPy's reductions, each as the last step of the pass that computes its input."""

import math
from functools import partial
from typing import Any

import numpy as np

from lazytensor._hints import DType
from lazytensor._native.eager.numpy_names import UNSET
from lazytensor._native.graph import View, constant
from lazytensor._numpy.casts import astype
from lazytensor._numpy.folds import drop_axes, fold, mean_dtype, reducible, result_dtype
from lazytensor._numpy.operands import Unfused
from lazytensor._numpy.ufuncs import apply

_BOOL, _INTP = np.dtype(bool), np.dtype(np.intp)

_ARITHMETIC = (np.add, np.multiply, np.maximum, np.minimum)
_LOGICAL: dict[np.ufunc, np.ufunc] = {np.logical_or: np.maximum, np.logical_and: np.minimum}


def reduce(
    ufunc: np.ufunc,
    a: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    initial: Any = UNSET,
    where: Any = True,
    **rest: Any,
) -> View:
    """`ufunc.reduce`."""
    keepdims = _check_options(out, keepdims, where)
    if ufunc in _LOGICAL and (dtype is None or np.dtype(dtype) == _BOOL):
        ufunc, dtype = _LOGICAL[ufunc], _BOOL
    if ufunc not in _ARITHMETIC or initial is not UNSET or rest:
        raise Unfused
    view, axes = reducible(a, axis)
    result = fold(ufunc, view, axes, result_dtype(ufunc, view.dtype, dtype))
    return drop_axes(result, axes, keepdims)


def _total(ufunc: np.ufunc, /, a: Any, axis: Any = None, *args: Any, **kwargs: Any) -> View:
    """`np.sum` and `np.prod`: a `ufunc.reduce` that takes every axis by default."""
    return reduce(ufunc, a, axis, *args, **kwargs)


def _extreme(ufunc: np.ufunc, /, a: Any, axis: Any = None, *args: Any, **kwargs: Any) -> View:
    """`np.min`, `np.max`, `np.any` and `np.all`: the same, without a dtype."""
    if "dtype" in kwargs:
        raise Unfused  # For NumPy's error.
    return reduce(ufunc, a, axis, None, *args, **kwargs)


def _spread(
    takes_root: bool,
    /,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    ddof: Any = 0,
    keepdims: Any = False,
    *,
    where: Any = True,
    mean: Any = UNSET,
    correction: Any = UNSET,
    **rest: Any,
) -> View:
    """`np.var` and `np.std`."""
    keepdims = _check_options(out, keepdims, where)
    if (mean is not UNSET and mean is not None) or rest:
        raise Unfused
    if correction is not UNSET:
        if ddof != 0:
            raise ValueError("ddof and correction mean the same; pass only one of them")
        ddof = correction
    view, axes = reducible(a, axis)
    result = _variance(view, axes, dtype, ddof)
    if takes_root:
        result = apply(np.sqrt, result)
    return drop_axes(_narrowed(result, view.dtype, dtype), axes, keepdims)


sum, prod = partial(_total, np.add), partial(_total, np.multiply)
min, max = partial(_extreme, np.minimum), partial(_extreme, np.maximum)
any, all = partial(_extreme, np.logical_or), partial(_extreme, np.logical_and)
var, std = partial(_spread, False), partial(_spread, True)


def count_nonzero(a: Any, axis: Any = None, *, keepdims: Any = False) -> View:
    """`np.count_nonzero`."""
    keepdims = _check_options(None, keepdims, True)
    view, axes = reducible(a, axis)
    return drop_axes(fold(np.add, astype(view, _BOOL), axes, _INTP), axes, keepdims)


def mean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = False,
    *,
    where: Any = True,
) -> View:
    """`np.mean`."""
    keepdims = _check_options(out, keepdims, where)
    view, axes = reducible(a, axis)
    result = _average(view, axes, mean_dtype(view.dtype, dtype))
    return drop_axes(_narrowed(result, view.dtype, dtype), axes, keepdims)


def _check_options(out: Any, keepdims: Any, where: Any) -> bool:
    """Returns `keepdims`, if the options are ones that the pass can honour."""
    if keepdims is UNSET:
        keepdims = False
    if out is not None or not isinstance(keepdims, int) or not (where is True or where is UNSET):
        raise Unfused
    return bool(keepdims)


def _narrowed(result: View, source: DType, requested: Any) -> View:
    """Statistics of float16 are computed in float32, and rounded only here."""
    is_half = requested is None and source.char == "e"
    return astype(result, np.dtype(np.float16)) if is_half else result


def _average(view: View, axes: tuple[int, ...], dtype: DType, ddof: Any = 0) -> View:
    count = np.intp(math.prod([view.shape[axis] for axis in axes])) - ddof
    if not count > 0:
        raise Unfused  # NumPy warns on the calling line.
    # The division is in float64, where a Python int would be rounded to float32.
    divisor = constant(np.array(count, np.float64))
    return astype(apply(np.divide, fold(np.add, view, axes, dtype), divisor), dtype)


def _variance(view: View, axes: tuple[int, ...], requested: Any, ddof: Any) -> View:
    """Takes two passes, because the one-pass formula cancels when the mean is large."""
    dtype = mean_dtype(view.dtype, requested)
    if dtype.kind != ("c" if view.dtype.kind == "c" else "f"):
        raise Unfused
    if not isinstance(ddof, int | float | np.integer | np.floating):
        raise Unfused
    deviation = apply(np.subtract, view, _average(view, axes, dtype))
    if dtype.kind == "c":
        part = np.finfo(deviation.dtype).dtype
        real, imag = (apply(np.square, deviation.field(part, at)) for at in (0, part.itemsize))
        squares = apply(np.add, real, imag)
        dtype = part if requested is None else dtype
    else:
        squares = apply(np.square, deviation)
    return _average(squares, axes, dtype, ddof)
