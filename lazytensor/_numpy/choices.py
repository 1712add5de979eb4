"""Elementwise functions that NumPy builds from comparisons and choices."""

import math
from typing import Any

import numpy as np

from lazytensor._native.eager.numpy_names import CLIP
from lazytensor._native.graph import View, constant, is_numeric
from lazytensor._numpy.casts import astype, copied
from lazytensor._numpy.elementwise import where
from lazytensor._numpy.operands import WEAK_SCALARS, Unfused, as_view
from lazytensor._numpy.ufuncs import apply


def nan_to_num(
    x: Any, copy: Any = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> View:
    view = as_view(x)
    if copy is not True or view.dtype.kind not in "biuf" or not view.dtype.isnative:
        raise Unfused
    if view.dtype.kind != "f":
        return copied(view)
    limits = np.finfo(view.dtype)
    fillers = np.array([0, limits.max, limits.min], view.dtype)
    for number, value in enumerate([nan, posinf, neginf]):
        if not (np.isscalar(value) or (value is None and number)):
            raise Unfused
        if value is not None:
            np.copyto(fillers[number, ...], value)
    if posinf is None and neginf is None:
        finite = apply(CLIP, view, limits.min, limits.max)
    else:
        finite = where(apply(np.equal, view, np.inf), fillers[1], view)
        finite = where(apply(np.equal, view, -np.inf), fillers[2], finite)
    return where(apply(np.isnan, view), fillers[0], finite)


def select(condlist: Any, choicelist: Any, default: Any = 0) -> View:
    if not isinstance(condlist, list | tuple) or not isinstance(choicelist, list | tuple):
        raise Unfused
    masks = [as_view(condition) for condition in condlist]
    choices = [c if type(c) in WEAK_SCALARS else as_view(c) for c in (*choicelist, default)]
    if not all(mask.dtype == bool for mask in masks):
        raise Unfused
    # A trial on one element of each gives NumPy's dtype, its errors and its converted scalars.
    *samples, last = [np.zeros((), c.dtype) if type(c) is View else c for c in choices]
    try:
        with np.errstate(all="raise"):
            trial = np.select(list(np.eye(len(masks), len(masks) + 1, dtype=bool)), samples, last)
    except FloatingPointError:
        raise Unfused from None  # NumPy warns of a scalar that overflows only if it is taken.
    if not is_numeric(trial.dtype):
        raise Unfused
    *values, result = [
        astype(choice, trial.dtype) if type(choice) is View else constant(trial[number, ...])
        for number, choice in enumerate(choices)
    ]
    for mask, value in reversed(list(zip(masks, values, strict=True))):
        result = where(mask, value, result)
    return result


def isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8, equal_nan: Any = False) -> View:
    if not all(type(limit) in (int, float) and math.isfinite(limit) for limit in (rtol, atol)):
        raise Unfused
    x: Any = a if isinstance(a, int | float | complex) else as_view(a)
    y: Any = float(b) if type(b) in (bool, int, float) else as_view(b)
    if type(b) is complex or not all(is_numeric(v.dtype) for v in (x, y) if type(v) is View):
        raise Unfused
    with np.errstate(invalid="ignore"):
        if type(y) is View:
            y = astype(y, np.result_type(y.dtype, 1.0))
            allowed = apply(np.add, atol, apply(np.multiply, rtol, apply(np.absolute, y)))
            is_finite, is_nan = apply(np.isfinite, y), apply(np.isnan, y)
        else:
            allowed, is_finite, is_nan = atol + rtol * abs(y), np.isfinite(y), np.isnan(y)
        is_near = apply(np.less_equal, apply(np.absolute, apply(np.subtract, x, y)), allowed)
        result = apply(
            np.logical_or, apply(np.logical_and, is_near, is_finite), apply(np.equal, x, y)
        )
        if equal_nan:
            both = apply(np.logical_and, apply(np.isnan, as_view(x)), is_nan)
            result = apply(np.logical_or, result, both)
    return result
