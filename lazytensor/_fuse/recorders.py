"""Records NumPy's calls on ndarrays, and says how NumPy would have laid each result out.

The values come from `_numpy/`. A recorder raises for whatever it does not take, or that NumPy
would refuse, and the call then goes on as it was written.
"""

import inspect
import sys
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any, TypeAlias

import numpy as np

from lazytensor._fuse import layouts, selections, writes
from lazytensor._fuse.operands import NUMBERS, converted, require_array
from lazytensor._hints import Array
from lazytensor._native.eager.shortcut import shortcut
from lazytensor._native.front import operators, orders, quick_steps, steps, subscripts
from lazytensor._native.front.steps import Step, new_array, tensors, written
from lazytensor._native.graph import is_numeric
from lazytensor._numpy import (
    casts,
    contractions,
    elementwise,
    gathers,
    joins,
    padding,
    partial_reductions,
    products,
    reductions,
    ufuncs,
    views,
)
from lazytensor._numpy.operands import Unfused

Recorder: TypeAlias = Callable[..., Any]

_COPY_MODES: dict[Any, bool | None] = {"ALWAYS": True, "IF_NEEDED": None, "NEVER": False}


def register() -> None:
    steps.use_general_ufunc(call_ufunc)
    operators.use_power(_power)
    subscripts.use_recorders(_gather, selections.select, writes.assign, writes.assign_masked)


def _require_plain(values: Sequence[Any]) -> None:
    """Each of NumPy's functions has its own rule for passing metadata on."""
    for value in values:
        if isinstance(value, list | tuple):
            _require_plain(value)
        elif isinstance(value, np.ndarray) and value.dtype.metadata is not None:
            raise Unfused


@cache
def _place_of_out(recorder: Recorder) -> int:
    names = list(inspect.signature(recorder).parameters)
    return names.index("out") if "out" in names else sys.maxsize


def recorded(recorder: Recorder, layout: layouts.Layout, /, *args: Any, **kwargs: Any) -> Step:
    """A function that gives a new array, or with no axes a scalar."""
    _require_plain(args)
    place = _place_of_out(recorder) if len(args) > 2 else sys.maxsize
    if (args[place] if place < len(args) else kwargs.get("out")) is not None:
        raise Unfused
    order = layout(*args, **kwargs)
    value = recorder(*tensors(args), **{name: tensors(each) for name, each in kwargs.items()})
    if value is NotImplemented:
        raise Unfused
    return new_array(value, order)


def reduced(recorder: Recorder, layout: layouts.Layout, /, *args: Any, **kwargs: Any) -> Step:
    """A reduction. One of float16 is NumPy's, whose totals may stall far from the engine's."""
    if args and _is_half(args[0]):
        raise Unfused
    return recorded(recorder, layout, *args, **kwargs)


def _is_half(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.char == "e"


def first_of(*recorders: Recorder) -> Recorder:
    """They take the same arguments. The first is the quickest, and the last has most options."""

    def record(*args: Any, **kwargs: Any) -> Any:
        for recorder in recorders[:-1]:
            try:
                if (value := recorder(*args, **kwargs)) is not NotImplemented:
                    return value
            except Unfused:
                pass
        return recorders[-1](*args, **kwargs)

    record.__wrapped__ = recorders[-1]  # type: ignore[attr-defined]
    return record


def _operand(value: Any) -> Any:
    """A list of numbers is an array to a ufunc, and has a say in the layout."""
    if not isinstance(value, list | tuple):
        return value
    if not NUMBERS.issuperset(map(type, value)):
        raise Unfused
    return np.array(value)


def call_ufunc(
    ufunc: np.ufunc,
    /,
    *operands: Any,
    out: Any = None,
    dtype: Any = None,
    casting: str = "same_kind",
    order: str = "K",
    subok: bool = True,
    where: Any = True,
    reused: Array | None = None,
    **core_axes: Any,
) -> Step | tuple[Step, ...]:
    if core_axes and (ufunc is not np.vecdot or core_axes.keys() != {"axis"}):
        raise Unfused
    if len(operands) == ufunc.nin + 1 and out is None:
        *inputs, out = operands
        operands = tuple(inputs)
    if type(out) is tuple and len(out) == 1:
        (out,) = out
    if out is Ellipsis and not ufunc.signature:
        out = None
    if len(operands) != ufunc.nin or type(subok) is not bool:
        raise Unfused
    if order not in ("K", "C") or type(casting) is not str or isinstance(dtype, type(np.dtype)):
        raise Unfused
    if ufunc.ntypes == 1 and "O" in ufunc.types[0]:
        raise Unfused  # The cache of loops must not keep what `np.frompyfunc` was given alive.
    operands = tuple(map(_operand, operands))
    _require_plain(operands)
    if where is not True:
        if dtype is not None or casting != "same_kind":
            raise Unfused
        return writes.call_where(ufunc, operands, out, where)
    if ufunc.signature:
        if out is not None or dtype is not None or casting != "same_kind":
            raise Unfused
        return recorded(*_PRODUCTS[ufunc], *operands, **core_axes)
    if out is not None:
        if type(out) is not np.ndarray or ufunc.nout != 1:
            raise Unfused
        value = ufuncs.apply(
            ufunc, *tensors(operands), dtype=dtype, casting=casting, out_dtype=out.dtype
        )
        return written(converted(views.broadcast_to(value, out.shape), out.dtype), out, out)
    values = ufuncs.apply_all(ufunc, tensors(operands), dtype, casting)
    if reused is not None and reused.dtype == values[0].dtype:
        return new_array(values[0], orders.of_copy(reused))
    results = [new_array(v, orders.of_loop(operands) if order == "K" else None) for v in values]
    return results[0] if len(results) == 1 else tuple(results)


def ufunc_with_options(ufunc: np.ufunc, /, *args: Any, **kwargs: Any) -> Any:
    if "reused" in kwargs:
        raise Unfused
    return call_ufunc(ufunc, *args, **kwargs)


_PRODUCTS: dict[np.ufunc, tuple[Recorder, layouts.Layout]] = {
    np.matmul: (first_of(products.matmul, contractions.matmul_of_stacks), layouts.of_product),
    np.vecdot: (products.vecdot, layouts.if_c_ordered),
}


def _power(base: Any, exponent: Any, out: Array | None) -> Any:
    if isinstance(base, np.ndarray):
        ufunc, operands = elementwise.power_call(base, exponent)
        return call_ufunc(ufunc, *operands, out=out)
    return call_ufunc(np.power, base, exponent)


def outer(ufunc: np.ufunc, left: Array, right: Array, /) -> Any:
    if not (type(left) is type(right) is np.ndarray and left.ndim and right.ndim):
        raise Unfused
    if ufunc.signature:
        raise Unfused
    return call_ufunc(ufunc, left[(..., *[None] * right.ndim)], right)


def reduce(ufunc: np.ufunc, array: Array, /, axis: Any = 0, *args: Any, **kwargs: Any) -> Step:
    options = dict(
        zip(("dtype", "out", "keepdims", "initial", "where"), args, strict=False), **kwargs
    )
    if len(args) > 5 or options.pop("out", None) is not None or _is_half(array):
        raise Unfused
    _require_plain([array])
    order = layouts.of_reduction(array, axis, options.get("keepdims"), options.get("where"))
    array, options = tensors(array), {name: tensors(each) for name, each in options.items()}
    try:
        return new_array(reductions.reduce(ufunc, array, axis, **options), order)
    except Unfused:
        return new_array(partial_reductions.reduce(ufunc, array, axis=axis, **options), order)


@shortcut(quick_steps.clip)
def clip(a: Array, /, min: Any = None, max: Any = None, out: Any = None, **kwargs: Any) -> Any:
    ufunc, operands = elementwise.clip_call(a, min, max)
    return ufunc_with_options(ufunc, *operands, out=out, **kwargs)


@shortcut(quick_steps.astype)
def astype(
    array: Array,
    /,
    dtype: Any,
    order: str = "K",
    casting: str = "unsafe",
    subok: bool = True,
    copy: bool = True,
) -> Any:
    require_array(array)
    dtype = np.dtype(dtype)
    if type(copy) is not bool or type(subok) is not bool:
        raise Unfused
    if not copy and array.dtype == dtype and layouts.has_order(array, order):
        return array.astype(dtype, order, casting, subok, False)  # type: ignore[call-overload]
    return new_array(converted(tensors(array), dtype, casting), layouts.of_copy(array, order))


@shortcut(alone=quick_steps.copy)
def copy(array: Array, /, order: str = "C") -> Any:
    return astype(array, array.dtype, order)


def convert(
    value: Any,
    /,
    dtype: Any = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
) -> Any:
    """`np.array`."""
    order, copy = order or "K", _COPY_MODES.get(getattr(copy, "name", None), copy)
    if type(value) in (list, tuple) and copy is not False and order in "KC":
        return _stacked(value, dtype, ndmin)
    if type(value) is np.memmap and not subok:
        value = value.view(np.ndarray)
    require_array(value)
    if copy not in (None, True, False):
        raise Unfused
    dtype = value.dtype if dtype is None else np.dtype(dtype)
    if not copy and value.dtype == dtype and layouts.has_order(value, order):
        return np.array(value, dtype, copy=False, ndmin=ndmin)
    if copy is False or ndmin > value.ndim:
        raise Unfused
    return astype(value, dtype, order)


def _stacked(items: Sequence[Any], dtype: Any, ndmin: int) -> Step:
    if any(type(item) is not np.ndarray or not item.ndim or item.ndim < ndmin for item in items):
        raise Unfused
    _require_plain(items)
    if not all(item.dtype.isnative and is_numeric(item.dtype) for item in items):
        raise Unfused
    return new_array(joins.stack(tensors(items), dtype=dtype, casting="unsafe"))


@shortcut(alone=quick_steps.asarray)
def asarray(
    value: Any, /, dtype: Any = None, order: Any = None, *, copy: Any = None, device: Any = None
) -> Any:
    if device not in (None, "cpu"):
        raise Unfused
    return convert(value, dtype, copy=copy, order=order)


@shortcut(alone=quick_steps.asarray)
def asanyarray(value: Any, /, *args: Any, **kwargs: Any) -> Any:
    if type(value) is np.memmap:
        raise Unfused
    return asarray(value, *args, **kwargs)


@shortcut(alone=quick_steps.ascontiguousarray)
def ascontiguousarray(value: Any, /, dtype: Any = None) -> Any:
    return convert(value, dtype, copy=None, order="C")


def asfortranarray(value: Any, /, dtype: Any = None) -> Any:
    return convert(value, dtype, copy=None, order="F")


def to_scalar_type(kind: type, value: Any, /) -> Any:
    """`np.float32(x)` and the like."""
    require_array(value)
    return convert(value, kind, copy=None)


def reshape(array: Array, /, *shape: Any, order: str = "C", copy: bool | None = None) -> Any:
    require_array(array)
    sizes = shape[0] if len(shape) == 1 and type(shape[0]) in (list, tuple) else shape
    if not all(isinstance(size, int | np.integer) for size in sizes):
        raise Unfused  # An array among them may be unfilled.
    if order not in ("C", "F") or copy is False:
        raise Unfused
    if not copy:
        try:
            return array.reshape(*shape, order=order, copy=False)  # type: ignore[call-overload]
        except ValueError:
            pass
    # For NumPy's error, and its sizes in place of -1.
    found = np.broadcast_to(np.empty((), []), array.shape).reshape(*shape).shape
    as_asked = partial(np.ndarray.reshape, order=order)
    return new_array(
        tensors(array), layouts.of_copy(array, order), lambda made: as_asked(made, found)
    )


def flatten(array: Array, /, order: str = "C") -> Step:
    require_array(array)
    if order not in ("C", "F"):
        raise Unfused
    return new_array(views.reshape(casts.copied(tensors(array if order == "C" else array.T)), -1))


def ravel(array: Array, /, order: str = "C") -> Any:
    is_view = order in ("C", "F") and layouts.has_order(array, order)
    return array.ravel(order) if is_view else flatten(array, order)  # type: ignore[arg-type]


def conjugate(array: Array, /) -> Any:
    return array if array.dtype.kind in "biuf" else call_ufunc(np.conjugate, array)


def round(array: Array, /, decimals: int = 0, out: Any = None) -> Any:
    if array.dtype.kind not in "fc" or type(decimals) is not int:
        raise Unfused  # Whether integers are copied depends on NumPy's release.
    if not decimals and array.dtype.kind == "f":
        return call_ufunc(np.rint, array, out=out)
    return recorded(elementwise.round, layouts.if_c_ordered, array, decimals, out)


def take(
    array: Array, /, indices: Any, axis: Any = None, out: Any = None, mode: str = "raise"
) -> Step:
    if mode == "raise":
        steps.keep_if_costly(indices)
    return recorded(gathers.take, layouts.always_c, array, indices, axis, out, mode)


def _gather(array: Array, key: Any) -> Step:
    order = layouts.of_gather(array, key)
    steps.keep_if_costly(key)
    return new_array(gathers.index(tensors(array), tensors(key)), order)


pad = first_of(padding.pad, padding.pad_from_within)
