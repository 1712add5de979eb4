"""The `__array_ufunc__` protocol."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from lazytensor._native.front.dispatch import try_ufunc
from lazytensor._native.front.fallback import run_in_numpy
from lazytensor._native.graph import Handle, result_of
from lazytensor._numpy import reductions, views
from lazytensor._numpy.operands import Unfused, as_view
from lazytensor._numpy.ufuncs import apply, apply_all
from lazytensor._tensor.assignment import apply_into
from lazytensor._tensor.neighbours import adds_meaning, operand, wraps_results
from lazytensor._tensor.prompt import product, reduction

_NDARRAY_UFUNC = np.ndarray.__array_ufunc__


def overrides_ufuncs(x: Any) -> bool:
    """Whether `x` is an array of another library, which gets to handle the call."""
    method = getattr(type(x), "__array_ufunc__", _NDARRAY_UFUNC)
    return method is not _NDARRAY_UFUNC and not isinstance(x, Handle)


def dispatch_ufunc(
    ufunc: np.ufunc, method: str, inputs: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    if any(map(adds_meaning, inputs)):
        written = inputs[:1] if method == "at" else kwargs.get("out", ())
        if all(map(adds_meaning, written)):  # Any other destination would lose the mask or unit.
            options = {key: operand(value) for key, value in kwargs.items()}
            return getattr(ufunc, method)(*map(operand, inputs), **options)
    involved = (*inputs, *kwargs.get("out", ()), kwargs.get("where")) if kwargs else inputs
    if any(map(overrides_ufuncs, involved)):
        return NotImplemented
    if method != "at" and "out" not in kwargs and any(map(wraps_results, inputs)):
        options = {key: operand(value) for key, value in kwargs.items()}
        return getattr(ufunc, method)(*map(operand, inputs), **options)
    if type(ufunc) is not np.ufunc:  # Numba's, for one, only look like it.
        return _call_lookalike(ufunc, method, inputs, kwargs)
    if method == "__call__":
        return call_ufunc(ufunc, inputs, kwargs)
    try:
        if method == "reduce":
            with suppress(Unfused):
                return result_of(reductions.reduce(ufunc, *inputs, **kwargs))
            return reduction(ufunc, inputs[0], kwargs)
        if method == "outer" and not kwargs and ufunc.nout == 1:
            left, right = map(as_view, inputs)
            return result_of(apply(ufunc, views.index(left, (..., *[None] * right.ndim)), right))
    except Unfused:
        pass
    return run_in_numpy(getattr(ufunc, method), inputs, kwargs)


def _call_lookalike(
    ufunc: Any, method: str, inputs: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    outputs = range(ufunc.nin, len(inputs)) if method == "__call__" else ()
    writes = (0,) if method == "at" else ("out", *outputs)
    return run_in_numpy(getattr(ufunc, method), inputs, kwargs, writes, ufunc.__name__)


def call_ufunc(
    ufunc: np.ufunc, operands: tuple[Any, ...], kwargs: dict[str, Any] | None = None
) -> Any:
    """`ufunc(*operands, **kwargs)`, lazily if it can be. No operand need be a tensor."""
    if not kwargs and (result := try_ufunc(ufunc, operands)) is not None:
        return result
    try:
        if ufunc.signature:
            return product(ufunc, operands, kwargs or {})
        return _fused(ufunc, operands, **kwargs) if kwargs else _fused(ufunc, operands)
    except Unfused:
        pass
    return run_in_numpy(ufunc, operands, kwargs)


def _fused(
    ufunc: np.ufunc,
    operands: Sequence[Any],
    /,
    out: Any = None,
    dtype: Any = None,
    casting: Any = "same_kind",
    order: Any = "K",
    where: Any = True,
    subok: Any = True,
    **others: Any,
) -> Any:
    if others or where is not True or order not in ("K", "C") or not isinstance(subok, bool):
        raise Unfused
    if not isinstance(casting, str) or isinstance(dtype, type(np.dtype)):
        raise Unfused
    if type(out) is tuple and len(out) == 1:
        (out,) = out
    if out is None:
        results = apply_all(ufunc, operands, dtype, casting)
        return result_of(results[0]) if len(results) == 1 else tuple(map(result_of, results))
    if ufunc.nout != 1 or out is Ellipsis:
        raise Unfused
    apply_into(out, ufunc, operands, dtype, casting)
    return out
