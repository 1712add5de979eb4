"""How NumPy lays out the results of its functions.

Each rule takes the function's own arguments. It gives the axes, the slowest in memory first, or
None for C order. It raises Unfused where it does not know.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from lazytensor._hints import Array, Ints
from lazytensor._native.eager.numpy_names import UNSET
from lazytensor._native.front import orders
from lazytensor._numpy.operands import Unfused

Layout: TypeAlias = Callable[..., Ints | None]


def _arrays_in(values: Sequence[Any]) -> list[Array]:
    items = [each for v in values for each in (v if type(v) in (list, tuple) else (v,))]
    return [item for item in items if isinstance(item, np.ndarray)]


def _is_c_ordered(array: Array) -> bool:
    """It may have gaps."""
    return array.flags.c_contiguous or (
        not array.flags.f_contiguous and orders.of_copy(array) == tuple(range(array.ndim))
    )


def always_c(*args: Any, **kwargs: Any) -> None:
    return None


def if_c_ordered(*args: Any, **kwargs: Any) -> None:
    """For a function of many steps. If it is written in Python, those are followed otherwise."""
    if not all(map(_is_c_ordered, _arrays_in((*args, *kwargs.values())))):
        raise Unfused


def of_elementwise(*operands: Any) -> Ints:
    if any(isinstance(operand, list | tuple) for operand in operands):
        raise Unfused
    return orders.of_loop(operands)


def has_order(array: Array, order: str) -> bool:
    flags = array.flags
    return {
        "K": True,
        "C": flags.c_contiguous,
        "F": flags.f_contiguous,
        "A": flags.c_contiguous or flags.f_contiguous,
    }[order]


def of_copy(array: Array, order: str) -> Ints | None:
    if order == "K":
        return orders.of_copy(array)
    if order not in ("C", "F", "A"):
        raise Unfused
    is_fortran = order == "F" or (order == "A" and array.flags.fnc)
    return tuple(reversed(range(array.ndim))) if is_fortran else None


def of_padding(array: Array, *args: Any, **kwargs: Any) -> Ints | None:
    return of_copy(array, "A")


def of_roll(a: Any, shift: Any, axis: Any = None) -> Ints | None:
    if not isinstance(a, np.ndarray):
        raise Unfused
    return None if axis is None else orders.of_copy(a)


def of_reduction(array: Array, axis: Any, keepdims: Any, where: Any = None) -> Ints | None:
    if axis is None or (array.flags.c_contiguous and not isinstance(where, np.ndarray)):
        return None
    order = orders.of_loop((array, where))
    if keepdims is True:
        return order
    if keepdims not in (None, False, UNSET):
        raise Unfused
    dropped = normalize_axis_tuple(axis, array.ndim)
    kept = [each for each in range(array.ndim) if each not in dropped]
    return tuple(kept.index(each) for each in order if each not in dropped)


def of_statistic(a: Array, axis: Any = None, *others: Any, **kwargs: Any) -> Ints | None:
    """Where `keepdims` comes among the other arguments differs from one function to the next."""
    if others:
        if_c_ordered(a, *others, **kwargs)
        return None
    return of_reduction(a, axis, kwargs.get("keepdims"), kwargs.get("where"))


def _pieces(arrays: Any) -> Sequence[Array]:
    if not all(isinstance(piece, np.ndarray) and piece.ndim for piece in arrays):
        raise Unfused
    return arrays  # type: ignore[no-any-return]


def of_concatenation(arrays: Any, axis: Any = 0, *args: Any, **kwargs: Any) -> Ints | None:
    pieces = _pieces(arrays)
    return None if axis is None else orders.of_join(pieces)


def of_stack(arrays: Any, axis: Any = 0, *args: Any, **kwargs: Any) -> Ints:
    pieces = _pieces(arrays)
    key = (*[slice(None)] * normalize_axis_index(axis, pieces[0].ndim + 1), None)
    return orders.of_join([piece[key] for piece in pieces])


def of_product(a: Any, b: Any) -> None:
    """The matrices are in C order, and the stack of them in the operands'."""
    for array in _arrays_in((a, b)):
        if array.ndim > 3 and not _is_c_ordered(array[..., 0, 0]):
            raise Unfused


def of_gather(array: Array, key: Any) -> Ints:
    """NumPy's rule is long, so NumPy is asked, on a model with two elements along each axis."""
    items = key if type(key) is tuple else (key,)
    keys = tuple(map(_model_key, items))
    result = model_of(array, array.dtype)[keys]
    if not result.ndim:
        raise Unfused
    return orders.of_copy(result)


def _model_key(item: Any) -> Any:
    if isinstance(item, list):
        if not all(type(each) is int for each in item):
            raise Unfused
        item = np.array(item)
    if isinstance(item, np.ndarray):
        if item.dtype.kind not in "iu":
            raise Unfused
        return model_of(item, np.dtype(np.intp))
    if type(item) is int or isinstance(item, np.integer):
        return 0
    if item is None or item is Ellipsis:
        return item
    if type(item) is not slice:
        raise Unfused
    return slice(None)


def model_of(array: Array, dtype: np.dtype[Any]) -> Array:
    """Zeros, whose strides are in the same order."""
    shape = [min(extent, 2) for extent in array.shape]
    distinct = [
        extent if stride else 1 for extent, stride in zip(shape, array.strides, strict=True)
    ]
    model = np.zeros_like(array, dtype, shape=distinct, subok=False)
    return model if distinct == shape else np.broadcast_to(model, shape)
