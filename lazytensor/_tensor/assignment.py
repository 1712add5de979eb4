"""Writes. They run at once, through the engine where it takes them and through NumPy otherwise."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from lazytensor._evaluate.writes import assign
from lazytensor._hints import Array
from lazytensor._native.graph import Handle, View, adopt, is_movable, tensor_of
from lazytensor._native.run.evaluate import evaluate
from lazytensor._native.tensor.fallback import run_in_numpy
from lazytensor._record import views
from lazytensor._record.casts import astype
from lazytensor._record.indexing import basic_key, picks_element
from lazytensor._record.operands import Unfused, as_ndarray, for_write
from lazytensor._record.ufuncs import apply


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
    operands = [for_write(operand) for operand in operands]
    result = apply(ufunc, *operands, dtype=dtype, casting=casting, out_dtype=target.dtype)
    if result.shape != target.shape:
        if np.broadcast_shapes(result.shape, target.shape) != target.shape:
            raise ValueError(
                f"{name}: a result of shape {result.shape} does not fit an output of shape "
                f"{target.shape}"
            )
        result = views.broadcast_to(result, target.shape)
    assign(astype(result, target.dtype), target, consume=True)


def set_items(tensor: Handle, key: Any, value: Any) -> None:
    """`tensor[key] = value`."""
    if tensor._is_scalar:
        # NumPy's scalars refuse, but array libraries do this to the 0-d results that they get.
        tensor._view = adopt(evaluate(tensor._view))
    target = tensor._view
    _require_writeable("assignment", target)
    basic = basic_key(key)
    if basic is not None:
        # Narrowed first, so that only the readers of that part need protecting.
        key = () if picks_element(basic, target) else Ellipsis
        target = views.index(target, basic)
        if key is Ellipsis:
            try:
                _fill("assignment", target, value, "unsafe")
                return
            except Unfused:
                pass
    run_in_numpy(operator.setitem, (tensor_of(target), key, value), writes=(0,))


def copyto(dst: Any, src: Any, casting: str = "same_kind", where: Any = True) -> None:
    if where is not True or casting not in ("no", "equiv", "safe", "same_kind", "unsafe"):
        raise Unfused
    target = destination("copyto", dst)
    _require_writeable("copyto", target)
    _fill("copyto", target, src, casting)


def _fill(call: str, target: View | Array, value: Any, casting: str) -> None:
    # Scalars and lists have conversion rules of their own, and nothing to fuse.
    if not isinstance(value, np.ndarray | Handle) or getattr(value, "_is_scalar", False):
        raise Unfused
    source = views.aliased(value)
    if not is_movable(source.dtype):
        raise Unfused
    if isinstance(target, View) and _same_elements(source, target):
        return  # The last step of `t[i] += v`.
    source = for_write(source)
    if source.shape != target.shape:
        source = _broadcast_for_assignment(call, source, target.shape)
    converted = astype(source, target.dtype, casting)
    assign(converted, target, consume=converted is not source)


def _broadcast_for_assignment(call: str, source: View, shape: tuple[int, ...]) -> View:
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
