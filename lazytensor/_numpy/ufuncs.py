"""Records calls of ufuncs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from lazytensor._native.graph import View, constant, operations, warning_flags
from lazytensor._native.graph.operations import Exponent, Operation
from lazytensor._native.record.recording import record
from lazytensor._numpy import foreign
from lazytensor._numpy.casts import copied
from lazytensor._numpy.loops import Loop, find_loop, operation_of
from lazytensor._numpy.operands import WEAK_SCALARS, Unfused, as_view
from lazytensor._numpy.views import broadcast_to

_COMPARISONS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)

_SHORTCUT_EXPONENTS = (-1, 0, 0.5, 1, 2)
_TINY = 1e-37  # What is smaller may be a zero in float32.


def apply(
    ufunc: np.ufunc,
    *operands: Any,
    dtype: npt.DTypeLike | None = None,
    casting: str = "same_kind",
    out_dtype: np.dtype[Any] | None = None,
) -> View:
    """The pending result of a ufunc that has one output.

    `out_dtype` is only checked: the result must be castable to it under `casting`.
    """
    return apply_all(ufunc, operands, dtype, casting, out_dtype)[0]


def apply_all(
    ufunc: np.ufunc,
    operands: Sequence[Any],
    dtype: npt.DTypeLike | None = None,
    casting: str = "same_kind",
    out_dtype: np.dtype[Any] | None = None,
) -> list[View]:
    """One pending value for each output of the ufunc."""
    inputs = [x if type(x) in WEAK_SCALARS else as_view(x) for x in operands]
    kinds: Any = tuple([x.dtype if type(x) is View else type(x) for x in inputs])
    asked = None if dtype is None else np.dtype(dtype)
    try:
        loop = find_loop(ufunc, warning_flags(), asked, casting, out_dtype, *kinds)
    except TypeError:
        if out_dtype is not None:
            _check_scalars(find_loop(ufunc, 0, asked, casting, None, *kinds), inputs)
        raise
    if loop is None or not (loop.is_routine or _can_wait(loop, operands)):
        raise Unfused
    try:
        views = tuple([_in_loop(x, loop.dtypes[i]) for i, x in enumerate(inputs)])
    except OverflowError:
        if ufunc not in _COMPARISONS or loop.dtypes[0].kind not in "iu" or asked is not None:
            raise Unfused from None  # NumPy knows which other loops forgive it.
        return [_compare_out_of_range(ufunc, inputs)]
    if loop.with_plain_bounds and _are_plain_bounds(operands[1:]):
        return [record(loop.with_plain_bounds, views)]
    if loop.with_scalar_exponent:
        return [record(_power_of(loop.outputs[0], *views), views)]
    return [record(operation, views) for operation in loop.outputs]


def apply_within(name: str, ufunc: np.ufunc, *operands: View) -> View:
    """A step of one of NumPy's larger functions, whose name its warnings bear."""
    return _worded(f"{{}} encountered in {name}", warning_flags(), ufunc, operands)


def apply_or_complain(message: str, ufunc: np.ufunc, *operands: View) -> View:
    """A step that gives this warning for an invalid value, whatever `np.errstate` says."""
    return _worded(message, operations.INVALID_FLAG, ufunc, operands)


def _worded(wording: str, warn: int, ufunc: np.ufunc, operands: tuple[View, ...]) -> View:
    loop = find_loop(ufunc, warn, None, "same_kind", None, *[view.dtype for view in operands])
    if loop is None:
        raise Unfused
    return record(operation_of(ufunc, loop.dtypes, warn, 0, wording=wording), operands)


def _in_loop(x: Any, dtype: np.dtype[Any]) -> View:
    if type(x) is not View:
        return constant(np.array(x, dtype))
    # NumPy casts a scalar before the loop, whose stride of 0 is then its cue for a faster path.
    is_scalar = not x.ndim and not x.is_pending and not x.storage.is_opted_in
    if is_scalar and x.dtype != dtype and x.dtype.kind in "biu" and np.can_cast(x.dtype, dtype):
        return constant(x.as_array(False).astype(dtype))
    return x


def _power_of(plain: Operation, base: View, exponent: View) -> Operation:
    """With a stride of 0, NumPy's loop takes 0.5 as a square root, which differs at -inf and -0."""
    size = math.prod(np.broadcast_shapes(base.shape, exponent.shape))
    distinct = exponent.distinct_bytes // exponent.dtype.itemsize
    if distinct == 1 and (size > 1 or not exponent.ndim):
        form = Exponent.SCALAR
    elif distinct >= size or not size or not _may_take_shortcut(base, exponent):
        form = Exponent.FULL
    else:
        raise Unfused  # Only NumPy knows which axis its loop will run along.
    return operation_of(np.power, (*plain.inputs, plain.dtype), plain.warn, 0, False, form)


def _may_take_shortcut(base: View, exponent: View) -> bool:
    if exponent.shape[-1] > 1 and exponent.is_contiguous() and base.is_contiguous():
        return False
    if exponent.is_pending:
        return True
    distinct = tuple(slice(None if stride else 1) for stride in exponent.strides)
    # An exponent may be rounded to the loop's dtype on the way in.
    gaps = np.subtract.outer(exponent.as_array(False)[distinct], _SHORTCUT_EXPONENTS)
    return bool((abs(gaps) < 1e-3).any())


def _check_scalars(loop: Loop | None, inputs: list[Any]) -> None:
    """NumPy reports a Python scalar that overflows before it reports a bad output dtype."""
    for x, dtype in zip(inputs, loop.dtypes if loop else (), strict=False):
        _in_loop(x, dtype)


def _can_wait(loop: Loop, operands: Sequence[Any]) -> bool:
    """False if the call may raise on its values, which it must do on the calling line."""
    if loop.raises_on_values:
        exponent = operands[1]
        return _is_known_scalar(exponent) and bool(0 <= exponent <= np.iinfo(loop.dtypes[1]).max)
    return not (loop.is_foreign and foreign.watchful_scipy())


def _is_known_scalar(x: Any) -> bool:
    return isinstance(x, int | float | np.generic) or (type(x) is np.ndarray and x.ndim == 0)


def _are_plain_bounds(bounds: Sequence[Any]) -> bool:
    """Such a bound loses a tie, as it does in `clip`. In `maximum`, a zero wins one."""
    if not all(_is_known_scalar(x) and x == x for x in bounds):
        return False
    return len(bounds) == 2 or not -_TINY < float(bounds[0].real) < _TINY


def _compare_out_of_range(ufunc: np.ufunc, inputs: list[Any]) -> View:
    """An integer that no element can hold compares with all of them as it does with zero."""
    (view,) = (x for x in inputs if type(x) is View)
    answer = ufunc(*(np.zeros((), view.dtype) if x is view else x for x in inputs))
    return copied(broadcast_to(constant(np.array(answer)), view.shape))
