"""Records NumPy's writes. One by a mask is a choice between the new values and the old."""

from typing import Any

import numpy as np

from lazytensor._fuse import selections
from lazytensor._fuse.operands import assigned, converted, require_array
from lazytensor._hints import Array
from lazytensor._native.eager.numpy_names import NUMPY_UFUNCS
from lazytensor._native.eager.shortcut import shortcut
from lazytensor._native.front import quick_steps
from lazytensor._native.front.steps import Step, can_wait, tensors, written
from lazytensor._native.graph import View, constant, is_movable
from lazytensor._numpy import elementwise, ufuncs, views
from lazytensor._numpy.operands import Unfused, as_view
from lazytensor._tensor.assignment import broadcast_for_assignment


@shortcut(quick_steps.assign)
def assign(target: Array, value: Any, casting: str | None = None) -> Step:
    """`target[...] = value`."""
    if not target.flags.writeable or not is_movable(target.dtype):
        raise Unfused
    if not isinstance(value, np.ndarray):
        source = assigned(value, target.dtype)
        if source.ndim > target.ndim or not can_wait(target):
            raise Unfused
    else:
        source = converted(tensors(value), target.dtype, casting or "unsafe")
    return written(broadcast_for_assignment("assignment", source, target.shape), target, None)


def _chosen(target: Array, mask: Any, value: View, result: object = None) -> Step:
    choice = elementwise.where(mask, value, tensors(target))
    if choice.shape != target.shape:
        raise Unfused
    return written(converted(choice, target.dtype), target, result)


def _require_masked(target: Any, mask: Any) -> None:
    require_array(target)
    if type(mask) is not np.ndarray or mask.dtype != np.bool_ or not can_wait(target):
        raise Unfused


def assign_masked(target: Array, mask: Array, value: Any) -> Step | None:
    """`target[mask] = value`, for a mask that has the shape of the leading axes."""
    _require_masked(target, mask)
    cell = target.shape[mask.ndim :]
    if not isinstance(value, np.ndarray):
        source = assigned(value, target.dtype)
    elif value.ndim > len(cell) + 1:
        raise Unfused
    elif value.ndim > len(cell) and len(value) != 1:
        return _assign_selected(target, mask, value)
    elif value.dtype != target.dtype:
        raise Unfused  # The cast would warn even if nothing is picked.
    else:
        source = as_view(tensors(value))
    source = views.broadcast_to(source, (1, *cell))
    return _chosen(target, tensors(mask[(..., *[None] * len(cell))]), source)


def _assign_selected(target: Array, mask: Array, value: Array) -> Step | None:
    cell = target.shape[mask.ndim :]
    flags, count = selections.counted(mask)
    source = views.broadcast_to(converted(tensors(value), target.dtype), (count, *cell))
    if not count:
        return None
    whole = selections.spread(source, flags, count)
    return _chosen(target, views.index(flags, (..., *[None] * len(cell))), whole)


def copyto(dst: Array, src: Any, casting: str = "same_kind", where: Any = True) -> Step | None:
    require_array(dst)
    if where is not True:
        _require_masked(dst, where)
    if not isinstance(src, np.ndarray):
        if not (np.isscalar(src) and can_wait(dst)) or (
            np.iscomplexobj(src) and dst.dtype.kind != "c"
        ):
            raise Unfused
        src, scalar = np.empty((), dst.dtype), src
        with np.errstate(all="raise"):
            np.copyto(src, scalar, casting)  # type: ignore[arg-type]
    if where is True:
        return assign(dst, src, casting)
    if src.dtype != dst.dtype and not np.can_cast(src.dtype, dst.dtype):
        raise Unfused  # The cast would warn of elements that are not copied.
    return _chosen(dst, tensors(where), converted(tensors(src), dst.dtype, casting))


def fill(array: Array, value: Any, /) -> Step | None:
    if type(value) not in (bool, int, float):
        raise Unfused
    return assign(array, value)


def _put_by(function: Any, target: Array, value: Any) -> View:
    """One number, converted by the rules of `np.putmask` or `np.place`."""
    if not np.isscalar(value) or (np.iscomplexobj(value) and target.dtype.kind != "c"):
        raise Unfused
    cell = np.empty(1, target.dtype)
    with np.errstate(all="raise"):
        function(cell, np.ones(1, bool), value)
    return constant(cell)


def putmask(a: Array, /, mask: Any, values: Any) -> Step:
    _require_masked(a, mask)
    if mask.shape != a.shape:
        raise Unfused
    if not isinstance(values, np.ndarray):
        return _chosen(a, tensors(mask), _put_by(np.putmask, a, values))
    if values.shape != a.shape and values.size != 1:
        raise Unfused  # They are repeated.
    return _chosen(a, tensors(mask), converted(tensors(values), a.dtype, "safe"))


def place(arr: Array, mask: Any, vals: Any) -> Step | None:
    _require_masked(arr, mask)
    if mask.shape != arr.shape:
        raise Unfused
    if not isinstance(vals, np.ndarray):
        return _chosen(arr, tensors(mask), _put_by(np.place, arr, vals))
    # NumPy reads the values as it writes.
    if vals.ndim != 1 or not np.can_cast(vals.dtype, arr.dtype) or np.may_share_memory(arr, vals):
        raise Unfused
    return assign_masked(arr, mask, vals)


def call_where(ufunc: np.ufunc, operands: tuple[Any, ...], out: Any, where: Any) -> Step:
    """A ufunc with `out` and `where`. The other elements are given ones, which must not warn."""
    _require_masked(out, where)
    if ufunc not in NUMPY_UFUNCS or ufunc.nout != 1 or ufunc.signature:
        raise Unfused
    mask, inputs, ones = tensors(where), list(tensors(operands)), list(tensors(operands))
    for number, operand in enumerate(operands):
        if isinstance(operand, np.ndarray) and operand.ndim:
            if ufunc is np.power and (operand.shape != out.shape or 0 in operand.strides):
                raise Unfused  # Its loop has other ways for an exponent that is repeated.
            ones[number] = np.ones(1, operand.dtype)
            inputs[number] = elementwise.where(mask, inputs[number], ones[number])
    with np.errstate(all="raise"):
        ufunc(*ones, out=np.empty(1, out.dtype))
    value = ufuncs.apply(ufunc, *inputs, out_dtype=out.dtype)
    return _chosen(out, mask, converted(value, out.dtype), out)
