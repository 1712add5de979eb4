"""Reductions that leave elements out: by `where=`, or because they are NaN.

What is left out is replaced by a value that has no effect, and a second fold counts the rest.
"""

import math
import warnings
from functools import partial
from typing import Any

import numpy as np

from lazytensor._hints import DType, Ints
from lazytensor._native.eager.numpy_names import UNSET
from lazytensor._native.graph import View, constant
from lazytensor._native.run.evaluate import peek
from lazytensor._numpy import elementwise, reductions, views
from lazytensor._numpy.casts import astype
from lazytensor._numpy.folds import drop_axes, fold, mean_dtype, reducible, result_dtype
from lazytensor._numpy.operands import Unfused, as_view
from lazytensor._numpy.ufuncs import apply, apply_or_complain


def _kept(view: View, where: Any, skips_nan: bool) -> View | None:
    """Which elements count; None if all do."""
    mask = None
    if where is not True and where is not UNSET:
        mask = views.broadcast_to(as_view(where), view.shape)
        if mask.dtype != bool:
            raise Unfused
    if view.dtype.kind == "c" or view.dtype.char == "e":
        raise Unfused
    if skips_nan and view.dtype.kind == "f":
        is_number = apply(np.equal, view, view)
        mask = is_number if mask is None else apply(np.logical_and, mask, is_number)
    return mask


def _or_else(mask: View | None, view: View, filler: Any) -> View:
    return view if mask is None else elementwise.where(mask, view, np.array(filler, view.dtype))


def _count(mask: View, axes: Ints) -> View:
    most = math.prod([mask.shape[axis] for axis in axes])
    return fold(np.add, mask, axes, np.dtype(np.int32 if most < 1 << 31 else np.intp))


def _divided(top: View, bottom: View, complaint: str) -> View:
    """0 / 0 gives the warning, unless the caller has silenced it, as xarray does, for this line."""
    if not _is_silenced(complaint):
        return apply_or_complain(complaint, np.divide, top, bottom)
    with np.errstate(invalid="ignore"):
        return apply(np.divide, top, bottom)


def _is_silenced(message: str) -> bool:
    # With context-aware warnings, from Python 3.14, `filters` is not the list in force.
    filters = getattr(warnings, "_get_filters", lambda: warnings.filters)()
    for action, pattern, category, module, line in filters:
        if issubclass(RuntimeWarning, category) and (pattern is None or pattern.match(message)):
            return action == "ignore" and module is None and not line
    return False


def _finished(view: View, axes: Ints, keepdims: Any) -> View:
    if keepdims is not UNSET and not isinstance(keepdims, int):
        raise Unfused
    return drop_axes(view, axes, keepdims is not UNSET and keepdims)


def _as_initial(ufunc: np.ufunc, initial: Any, dtype: DType) -> View:
    if not np.isscalar(initial):
        raise Unfused
    return constant(np.array(ufunc.reduce(np.empty(0, dtype), dtype=dtype.type, initial=initial)))


def _total(
    ufunc: np.ufunc,
    skips_nan: bool,
    /,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: object = None,
    keepdims: Any = False,
    initial: Any = UNSET,
    where: Any = True,
) -> View:
    view, axes = reducible(a, axis)
    dtype = result_dtype(ufunc, view.dtype, dtype)
    terms = _or_else(_kept(view, where, skips_nan), view, ufunc.identity)
    result = fold(ufunc, terms, axes, dtype)
    if initial is not UNSET:
        result = apply(ufunc, _as_initial(ufunc, initial, dtype), result)
    return _finished(result, axes, keepdims)


def _extreme(
    ufunc: np.ufunc,
    skips_nan: bool,
    /,
    a: Any,
    axis: Any = None,
    out: object = None,
    keepdims: Any = False,
    initial: Any = UNSET,
    where: Any = True,
) -> View:
    view, axes = reducible(a, axis)
    dtype, mask = result_dtype(ufunc, view.dtype, None), _kept(view, where, skips_nan)
    if initial is not UNSET:
        start = _as_initial(ufunc, initial, dtype)
        if skips_nan and np.isnan(peek(start)):
            raise Unfused
        result = apply(ufunc, start, fold(ufunc, _or_else(mask, view, peek(start)), axes, dtype))
    elif where is not True and where is not UNSET:
        raise Unfused  # For NumPy's error.
    else:
        filler = np.inf if ufunc is np.minimum else -np.inf
        result = fold(ufunc, _or_else(mask, view, filler), axes, dtype)
        if mask is not None:
            has_any = astype(fold(np.maximum, mask, axes, mask.dtype), dtype)
            one_or_nan = _divided(has_any, has_any, "All-NaN slice encountered")
            result = apply(np.multiply, result, one_or_nan)
    return _finished(result, axes, keepdims)


def _truth(
    ufunc: np.ufunc,
    /,
    a: Any,
    axis: Any = None,
    out: object = None,
    keepdims: Any = False,
    *,
    where: Any = True,
) -> View:
    return _total(ufunc, False, astype(a, bool), axis, bool, out, keepdims, UNSET, where)


def reduce(ufunc: np.ufunc, /, a: Any, out: object = None, axis: Any = 0, **options: Any) -> View:
    """`ufunc.reduce`."""
    if ufunc in (np.add, np.multiply):
        return _total(ufunc, False, a, axis, **options)
    if ufunc in (np.minimum, np.maximum) and options.pop("dtype", None) is None:
        return _extreme(ufunc, False, a, axis, **options)
    if ufunc in (np.logical_or, np.logical_and) and options.pop("dtype", None) is None:
        return _truth(np.add if ufunc is np.logical_or else np.multiply, a, axis, **options)
    raise Unfused


def _require_enough(count: View, ddof: Any, skips_nan: bool) -> None:
    # With `where=`, NumPy has further warnings to give if a slice has too few.
    if not skips_nan and not peek(count).min() > ddof:
        raise Unfused


def _mean(
    skips_nan: bool,
    /,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: object = None,
    keepdims: Any = False,
    *,
    where: Any = True,
) -> View:
    view, axes = reducible(a, axis)
    mask, summed = _kept(view, where, skips_nan), mean_dtype(view.dtype, dtype)
    if mask is None:
        return reductions.mean(view, axes, dtype, None, keepdims)
    if summed.char not in "fd":
        raise Unfused
    count = _count(mask, axes)
    _require_enough(count, 0, skips_nan and view.dtype.kind == "f")
    totals = fold(np.add, _or_else(mask, view, 0), axes, summed)
    means = _divided(totals, count, "Mean of empty slice")
    return _finished(astype(means, summed), axes, keepdims)


def _spread(
    takes_root: bool,
    skips_nan: bool,
    /,
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: object = None,
    ddof: Any = 0,
    keepdims: Any = False,
    *,
    where: Any = True,
    correction: Any = UNSET,
) -> View:
    view, axes = reducible(a, axis)
    mask, summed = _kept(view, where, skips_nan), mean_dtype(view.dtype, dtype)
    if mask is None:
        plain = reductions.std if takes_root else reductions.var
        return plain(view, axes, dtype, None, ddof, keepdims, correction=correction)
    if correction is not UNSET and ddof == 0:
        ddof, correction = correction, UNSET
    if summed.char not in "fd" or correction is not UNSET or type(ddof) not in (int, float):
        raise Unfused
    count, skips_nan = _count(mask, axes), skips_nan and view.dtype.kind == "f"
    _require_enough(count, max(ddof, 0), skips_nan)
    totals = fold(np.add, _or_else(mask, view, 0), axes, summed)
    means = astype(apply(np.divide, totals, apply(np.maximum, count, 1)), summed)
    deviations = apply(np.subtract, view, means)
    if skips_nan:  # NumPy subtracts in place.
        deviations = astype(deviations, view.dtype.char)
    squares = fold(np.add, apply(np.square, _or_else(mask, deviations, 0)), axes, summed)
    freedom = apply(np.maximum, apply(np.subtract, count, float(ddof)), 0.0)
    squares = _or_else(apply(np.greater, freedom, 0), squares, 0)
    result = _divided(squares, freedom, "Degrees of freedom <= 0 for slice.")
    result = astype(result, summed)
    return _finished(apply(np.sqrt, result) if takes_root else result, axes, keepdims)


sum, nansum = partial(_total, np.add, False), partial(_total, np.add, True)
prod, nanprod = partial(_total, np.multiply, False), partial(_total, np.multiply, True)
amin, nanmin = partial(_extreme, np.minimum, False), partial(_extreme, np.minimum, True)
amax, nanmax = partial(_extreme, np.maximum, False), partial(_extreme, np.maximum, True)
any, all = partial(_truth, np.add), partial(_truth, np.multiply)
mean, nanmean = partial(_mean, False), partial(_mean, True)
var, nanvar = partial(_spread, False, False), partial(_spread, False, True)
std, nanstd = partial(_spread, True, False), partial(_spread, True, True)
