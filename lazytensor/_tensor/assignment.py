"""Writes, through the engine where it takes them and through NumPy otherwise.

They run at once, except that in a fused function a write to a pending value waits.
"""

import operator
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeGuard

import numpy as np

from lazytensor._hints import Array, DType, Ints
from lazytensor._native.front.fallback import run_in_numpy
from lazytensor._native.front.indexing import set_by_arrays
from lazytensor._native.graph import (
    Handle,
    View,
    adopt,
    constant,
    is_movable,
    is_numeric,
    tensor_of,
)
from lazytensor._native.run.evaluate import evaluate
from lazytensor._native.run.writes import assign, may_defer, redefine
from lazytensor._numpy import elementwise, views
from lazytensor._numpy.casts import RULES_OF_DTYPE, astype
from lazytensor._numpy.indexing import basic_key, picks_element
from lazytensor._numpy.operands import Unfused, as_ndarray, as_view, for_write
from lazytensor._numpy.ufuncs import apply
from lazytensor._tensor.neighbours import held_object


def destination(call: str, out: Any) -> View | Array:
    """What the engine fills for an `out` argument."""
    if isinstance(out, np.ndarray):
        return as_ndarray(out)
    if isinstance(out, Handle) and not out._is_scalar:
        return out._view
    got = "a scalar" if isinstance(out, Handle) else type(out).__name__
    raise TypeError(f"{call}: out must be an ndarray or a tensor, got {got}")


def apply_into(
    out: Any,
    ufunc: np.ufunc,
    operands: Sequence[Any],
    dtype: Any = None,
    casting: str = "same_kind",
) -> None:
    """Runs a ufunc that has one output, into `out`. Nothing is written if it raises Unfused."""
    name = ufunc.__name__
    target = destination(name, out)
    _require_writeable(name, target)
    if not _may_wait(target):
        operands = [for_write(operand) for operand in operands]
    result = apply(ufunc, *operands, dtype=dtype, casting=casting, out_dtype=target.dtype)
    if result.shape != target.shape:
        if np.broadcast_shapes(result.shape, target.shape) != target.shape:
            raise ValueError(
                f"{name}: a result of shape {result.shape} does not fit an output of shape "
                f"{target.shape}"
            )
        result = views.broadcast_to(result, target.shape)
    _write(astype(result, target.dtype), target, consume=True)


def _may_wait(target: View | Array) -> TypeGuard[View]:
    return isinstance(target, View) and may_defer(target)


def _write(value: View, target: View | Array, *, consume: bool) -> None:
    if not (_may_wait(target) and redefine(target, value)):
        assign(value, target, consume)


def set_items(tensor: Handle, key: Any, value: Any) -> None:
    """`tensor[key] = value`."""
    if tensor._is_scalar:
        # NumPy's scalars refuse, but array libraries do this to the 0-d results that they get.
        tensor._view = adopt(evaluate(tensor._view))
    target, value = tensor._view, held_object(value)
    _require_writeable("assignment", target)
    basic = basic_key(key)
    if basic is None:
        with suppress(Unfused):
            if may_defer(target) and redefine(target, with_masked(target, key, value)):
                return
        set_by_arrays(target, key, value)
        return
    # Narrowed first, so that only the readers of that part need protecting.
    key = () if picks_element(basic, target) else Ellipsis
    target = views.index(target, basic)
    if key is Ellipsis:
        with suppress(Unfused):
            _fill("assignment", target, value)
            return
    run_in_numpy(operator.setitem, (tensor_of(target), key, value), writes=(0,))


def with_masked(target: View, key: Any, value: Any) -> View:
    """What `target[mask] = scalar` would leave in the target."""
    if not isinstance(key, np.ndarray | Handle) or not is_numeric(target.dtype):
        raise Unfused
    mask = as_view(key)
    if mask.dtype != bool or not mask.ndim or mask.shape != target.shape[: mask.ndim]:
        raise Unfused
    if isinstance(value, Handle) and not value._view.ndim:
        # Other casts of a scalar can raise on its value.
        if (
            value._view.dtype != target.dtype
            and not target.dtype.kind == "f" == value._view.dtype.kind
        ):
            raise Unfused
        fill = astype(value, target.dtype)
    else:
        fill = _as_assigned(value, target.dtype, target.shape[mask.ndim :])
    mask = views.index(mask, (..., *[None] * (target.ndim - mask.ndim)))
    return astype(elementwise.where(mask, fill, target), target.dtype)


def _as_assigned(value: Any, dtype: DType, shape: Ints) -> View:
    """A value that is the same for every place that a mask picks, converted as NumPy would."""
    if not (np.isscalar(value) or isinstance(value, tuple | list | np.ndarray)):
        raise Unfused
    if not np.isscalar(value) and (np.ndim(value) > min(len(shape), 1) or np.size(value) > 64):
        raise Unfused
    if np.shape(value) not in ((), (1,), shape[-1:]):
        raise Unfused
    cells = np.empty((1, *np.shape(value)), dtype)
    cells[np.ones(1, bool)] = value
    return constant(cells[0, ...])


def copyto(dst: Any, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    if where is not True or casting not in RULES_OF_DTYPE:
        raise Unfused
    target = destination("copyto", dst)
    _require_writeable("copyto", target)
    _fill("copyto", target, src, casting)


def _fill(call: str, target: View | Array, value: Any, casting: str | None = None) -> None:
    """Without a rule for `casting`, it converts as an assignment does."""
    if casting is None and np.isscalar(value) and is_numeric(target.dtype) and _may_wait(target):
        cell = np.empty((), target.dtype)
        cell[...] = value
        value = cell
    # Other scalars and lists have conversion rules of their own, and nothing to fuse.
    if not isinstance(value, np.ndarray | Handle) or getattr(value, "_is_scalar", False):
        raise Unfused
    source = views.aliased(value)
    if not is_movable(source.dtype):
        raise Unfused
    if isinstance(target, View) and _same_elements(source, target):
        return  # The last step of `t[i] += v`.
    source = source if _may_wait(target) else for_write(source)
    if source.shape != target.shape:
        source = broadcast_for_assignment(call, source, target.shape)
    converted = astype(source, target.dtype, casting or "unsafe")
    _write(converted, target, consume=converted is not source)


def broadcast_for_assignment(call: str, source: View, shape: tuple[int, ...]) -> View:
    extra = max(source.ndim - len(shape), 0)
    try:
        return views.broadcast_to(views.squeeze(source, tuple(range(extra))), shape)
    except ValueError:
        message = f"{call}: could not broadcast a value of shape {source.shape} into shape {shape}"
        raise ValueError(message) from None


def _same_elements(a: View, b: View) -> bool:
    if a.storage is not b.storage or a.dtype != b.dtype:
        return False
    return (a.offset, a.shape, a.strides) == (b.offset, b.shape, b.strides)


def _require_writeable(call: str, target: View | Array) -> None:
    if not (target.writeable if isinstance(target, View) else target.flags.writeable):
        raise ValueError(f"{call}: the destination is read-only; write to a copy of it")
