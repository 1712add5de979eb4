"""Sums of products that are too thin for BLAS, and the statistics that are built like them."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from lazytensor._hints import DType
from lazytensor._native.graph import View
from lazytensor._native.run.evaluate import peek
from lazytensor._numpy import joins, reductions, views
from lazytensor._numpy.arguments import one_axis
from lazytensor._numpy.casts import astype, reversed_axes
from lazytensor._numpy.folds import drop_axes, fold, reducible
from lazytensor._numpy.operands import WEAK_SCALARS, Unfused, as_view
from lazytensor._numpy.ufuncs import apply, apply_within

LONGEST_SIDE = 4


def common_dtype(*operands: View) -> DType:
    if not all(view.size and view.ndim and view.dtype.kind in "biuf" for view in operands):
        raise Unfused
    dtype: DType = np.result_type(*[view.dtype.char for view in operands])
    if dtype.char in "e?g":
        raise Unfused
    return dtype


def _is_small(view: View) -> bool:
    return view.ndim <= 2 and max(view.shape) <= LONGEST_SIDE


def _suits_dot(out: Any) -> bool:
    if out is None:
        return True
    target = views.aliased(out)
    is_aligned = target.is_pending or target.as_array(False).flags.aligned
    return target.ndim > 0 and target.is_contiguous() and is_aligned


def _product(name: str, /, a: Any, b: Any, out: object = None) -> View:
    """As in colour and point transforms."""
    if type(a) in WEAK_SCALARS or type(b) in WEAK_SCALARS:
        raise Unfused
    left, right = as_view(a), as_view(b)
    dtype = common_dtype(left, right)
    if name == "dot" and not (left.shape[-1] > 1 and _suits_dot(out)):
        raise Unfused  # With one term it only scales, and a factor of 0 erases even a NaN.
    if _is_small(right):
        return _combined(name, astype(left, dtype), -1, astype(right, dtype))
    if _is_small(left) and (right.ndim == 2 or (right.ndim > 2 and name == "matmul")):
        return _combined(name, astype(right, dtype), -2, reversed_axes(astype(left, dtype)))
    raise Unfused


def _combined(name: str, large: View, axis: int, weights: View) -> View:
    """Replaces an axis by sums of its slices, one for each column of weights."""
    if large.shape[axis] != weights.shape[0]:
        raise Unfused
    slices = views.unstack(large, axis=axis)

    def weighted(column: View) -> View:
        terms = map(partial(apply_within, name, np.multiply), slices, views.unstack(column))
        total = reduce(partial(apply_within, name, np.add), terms)
        # NumPy's sum starts from 0, so black times negative weights is not -0.
        return apply(np.add, total, 0.0) if total.dtype.kind == "f" else total

    if weights.ndim == 1:
        return weighted(weights)
    return joins.stack([weighted(column) for column in views.unstack(weights, axis=1)], axis)


dot: Callable[..., View] = partial(_product, "dot")
matmul: Callable[..., View] = partial(_product, "matmul")


def vecdot(x1: Any, x2: Any, out: object = None, *, axis: Any = -1) -> View:
    operands = as_view(x1), as_view(x2)
    dtype = common_dtype(*operands)
    left, right = (
        views.moveaxis(view, one_axis("vecdot", axis, view.ndim), -1) for view in operands
    )
    if left.shape[-1] != right.shape[-1]:
        raise Unfused
    terms = apply_within("vecdot", np.multiply, left, right)
    return reductions.sum(terms, -1, dtype)


def vector_norm(x: Any, *, axis: Any = None, keepdims: Any = False, ord: Any = 2) -> View:
    view, axes = reducible(x, axis)
    if view.dtype.char in "eFD" or type(ord) not in (int, float) or type(keepdims) is not bool:
        raise Unfused
    view = astype(view, view.dtype.char if view.dtype.kind == "f" else np.float64)
    if ord == 2:
        result = apply(np.sqrt, fold(np.add, apply(np.multiply, view, view), axes, view.dtype))
    elif ord == 0:
        result = fold(np.add, apply(np.not_equal, view, 0), axes, view.dtype)
    elif ord == 1 or math.isinf(ord):
        ufunc = np.add if ord == 1 else np.maximum if ord > 0 else np.minimum
        result = fold(ufunc, apply(np.absolute, view), axes, view.dtype)
    else:
        raise Unfused
    return drop_axes(result, axes, keepdims)


def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: Any = False) -> View:
    view, axes = reducible(x, axis)
    if len(axes) == 1 and not isinstance(ord, str):
        return vector_norm(view, axis=axes, keepdims=keepdims, ord=2 if ord is None else ord)
    if (ord is None and axis is None) or (len(axes) == 2 and ord in (None, "fro")):
        return vector_norm(view, axis=axes, keepdims=keepdims)
    raise Unfused


def ptp(a: Any, axis: Any = None, out: object = None, keepdims: Any = False) -> View:
    view = as_view(a)
    ends = reductions.max(view, axis, None, keepdims), reductions.min(view, axis, None, keepdims)
    return apply(np.subtract, *ends)


def average(a: Any, axis: Any = None, weights: Any = None, *, keepdims: Any = False) -> View:
    view = as_view(a)
    if weights is None:
        return reductions.mean(view, axis, None, None, keepdims)
    scales = as_view(weights)
    dtype = common_dtype(view, scales)
    dtype = dtype if view.dtype.kind == "f" else np.result_type(dtype, np.float64)
    if scales.shape != view.shape:
        axis = one_axis("average", axis, view.ndim)
        if scales.shape != (view.shape[axis],):
            raise Unfused
        scales = views.reshape(scales, [n if k == axis else 1 for k, n in enumerate(view.shape)])
    totals = reductions.sum(scales, axis, dtype, None, keepdims)
    if not peek(totals).all():
        raise Unfused  # For NumPy's error.
    terms = apply(np.multiply, view, scales, dtype=dtype)
    return apply(np.divide, reductions.sum(terms, axis, None, None, keepdims), totals)
