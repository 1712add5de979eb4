"""Records the functions that make an array from a shape and a few numbers."""

import math
from functools import cache
from typing import Any

import numpy as np

from lazytensor._fuse import layouts
from lazytensor._fuse.operands import converted, require_array
from lazytensor._fuse.recorders import call_ufunc
from lazytensor._hints import Array, DType, Ints
from lazytensor._native.eager.shortcut import shortcut
from lazytensor._native.front import quick_steps
from lazytensor._native.front.steps import Step, blank_array, is_worth_making, new_array, tensors
from lazytensor._native.graph import View, constant, is_numeric
from lazytensor._native.record.recording import joined
from lazytensor._numpy import casts, joins, views
from lazytensor._numpy.operands import Unfused
from lazytensor._numpy.ufuncs import apply
from lazytensor._tensor.assignment import broadcast_for_assignment

_LONGEST_ROW, _SHORTEST_ROW = 4096, 256
_EXACT = 1 << 53
_DOUBLE = np.dtype(np.float64)


def _shape(shape: Any) -> Ints:
    sizes = shape if type(shape) in (tuple, list) else (shape,)
    if not all((type(n) is int or isinstance(n, np.integer)) and n > 0 for n in sizes):
        raise Unfused
    sizes = tuple(map(int, sizes))
    if not (sizes and is_worth_making(math.prod(sizes))):
        raise Unfused
    return sizes


def _dtype(dtype: Any) -> DType:
    found: DType = np.dtype(dtype)
    if not is_numeric(found) or found.metadata is not None:
        raise Unfused
    return found


def _order(rank: int, order: Any) -> Ints | None:
    if order not in ("C", "F"):
        raise Unfused
    return None if order == "C" else tuple(reversed(range(rank)))


def _repeated(cell: Array, shape: Ints) -> View:
    return constant(cell).strided(shape, (0,) * len(shape), 0, False)


def _constant(fill: Any, shape: Ints, dtype: DType, order: Ints | None) -> Step:
    """None leaves the elements undefined."""
    if fill is not None and not (type(fill) is int and fill == 0):
        return new_array(_spread(fill, shape, dtype), order)
    value = _repeated(np.zeros((), dtype), shape)
    if math.prod(shape) * dtype.itemsize <= quick_steps.FRESH_BYTES:
        return blank_array(value, order, None) if fill is None else new_array(value, order)
    if order not in (None, tuple(range(len(shape))), _order(len(shape), "F")):
        raise Unfused
    is_fortran = order is not None and order[0] != 0
    return blank_array(value, order, np.zeros(shape, dtype, "F" if is_fortran else "C"))


def _spread(fill: Any, shape: Ints, dtype: DType) -> View:
    if isinstance(fill, np.ndarray):
        return broadcast_for_assignment("full", converted(tensors(fill), dtype), shape)
    if not np.isscalar(fill) or (np.iscomplexobj(fill) and dtype.kind != "c"):
        raise Unfused
    with np.errstate(all="raise"):
        return _repeated(np.full((), fill, dtype), shape)


def of_shape(fill: int | None, /, shape: Any, dtype: Any = None, order: Any = "C") -> Step:
    """`np.empty`, `np.zeros` and `np.ones`."""
    sizes = _shape(shape)
    return _constant(fill, sizes, _dtype(dtype), _order(len(sizes), order))


def full(shape: Any, fill_value: Any, dtype: Any = None, order: Any = "C") -> Step:
    sizes = _shape(shape)
    if fill_value is None or type(fill_value) in (list, tuple):
        raise Unfused
    dtype = _dtype(np.asarray(fill_value).dtype if dtype is None else dtype)
    return _constant(fill_value, sizes, dtype, _order(len(sizes), order))


@shortcut(quick_steps.like)
def like(
    fill: Any, a: Any, /, dtype: Any = None, order: Any = "K", subok: Any = True, shape: Any = None
) -> Step:
    """`np.empty_like`, `np.zeros_like` and `np.ones_like`."""
    require_array(a)
    if type(subok) is not bool or not (shape is None or _shape(shape) == a.shape):
        raise Unfused
    dtype = _dtype(a.dtype if dtype is None else dtype)
    return _constant(fill, _shape(a.shape), dtype, layouts.of_copy(a, order))


def full_like(a: Any, /, fill_value: Any, *args: Any, **kwargs: Any) -> Step:
    if fill_value is None:
        raise Unfused
    return like(fill_value, a, *args, **kwargs)


def _ramp(count: int, dtype: DType, first: int = 0, step: int = 1) -> View:
    """`first + step * i`, as the sum of a column and a row. Integers wrap round."""
    width = math.gcd(count, 2**12 * 3**3 * 5**4 * 7)
    while width > _LONGEST_ROW:
        width //= next(factor for factor in (2, 3, 5, 7) if width % factor == 0)
    width = min(count, _LONGEST_ROW) if width < _SHORTEST_ROW else width
    column = (np.arange(0, count, width)[:, None] * step + first).astype(dtype)
    row = (np.arange(width) * step).astype(dtype)
    table = apply(np.add, constant(column), constant(row))
    return table.strided((count,), (dtype.itemsize,), 0, True)


def _number(value: Any) -> int | float:
    if type(value) in (int, np.int64, np.int32):
        value = int(value)
    elif type(value) in (float, np.float64):
        value = float(value)
    else:
        raise Unfused
    if not abs(value) < _EXACT:
        raise Unfused
    return value  # type: ignore[no-any-return]


@cache
def _rounds_each_step() -> bool:
    """Whether NumPy's `arange` was compiled without contracting its product and sum."""
    ranges = [np.arange(0.1, 300, 0.3, dtype=code) for code in "fd"]
    return all(
        np.array_equal(r, np.arange(len(r)).astype(r.dtype) * (r[1] - r[0]) + r[0]) for r in ranges
    )


def arange(*bounds: Any, dtype: Any = None) -> Step:
    if len(bounds) == 4 and dtype is None:
        bounds, dtype = bounds[:-1], bounds[-1]
    numbers = [_number(bound) for bound in bounds]
    start, stop, step = [0, *numbers, 1] if len(numbers) == 1 else [*numbers, 1][:3]
    (count,) = _shape(math.ceil((stop - start) / step))
    are_integers = all(type(number) is int for number in numbers)
    dtype = _dtype((np.intp if are_integers else _DOUBLE) if dtype is None else dtype)
    if len(numbers) > 3 or not dtype.isnative or count < 2 or abs(stop - start) >= _EXACT:
        raise Unfused
    with np.errstate(all="raise"):
        first, second = ends = np.array([start, start + step], dtype)
    if dtype.kind in "iu" and are_integers:
        return new_array(_ramp(count, dtype, int(start), int(step)))
    if dtype.char not in "fd" or not _rounds_each_step():
        raise Unfused
    delta = second - first
    if (np.arange(2, dtype=dtype) * delta + first).tobytes() != ends.tobytes():
        raise Unfused  # NumPy sets those two directly.
    positions = casts.astype(_ramp(count, _DOUBLE), dtype)
    return new_array(apply(np.add, apply(np.multiply, positions, delta), first))


def linspace(
    start: Any, stop: Any, num: Any = 50, endpoint: Any = True, *, dtype: Any = None
) -> Step:
    start, stop, (count,) = float(_number(start)), float(_number(stop)), _shape((num,))
    dtype = _dtype(dtype)
    if type(endpoint) is not bool or dtype.kind != "f" or count < 2:
        raise Unfused
    step = (stop - start) / (count - endpoint)
    if abs(step) < np.finfo(_DOUBLE).smallest_normal:
        raise Unfused
    values = apply(np.add, apply(np.multiply, _ramp(count, _DOUBLE), step), start)
    if endpoint:
        values = joined((views.index(values, (slice(-1),)), constant(np.array([stop]))), 0, _DOUBLE)
    return new_array(casts.astype(values, dtype))


def indices(dimensions: Any, dtype: Any = int) -> Step:
    shape, dtype = (
        _shape(tuple(dimensions) if type(dimensions) in (tuple, list) else 0),
        _dtype(dtype),
    )
    axes = np.indices(shape, dtype, sparse=True)
    return new_array(
        joins.stack([views.broadcast_to(constant(axis), shape) for axis in axes], dtype=dtype)
    )


def meshgrid(*vectors: Any, indexing: Any = "xy") -> tuple[Step, ...]:
    if not all(type(vector) is np.ndarray and vector.ndim == 1 for vector in vectors):
        raise Unfused
    _shape([len(vector) for vector in vectors])
    grids = np.meshgrid(*vectors, indexing=indexing, copy=False)
    return tuple([new_array(converted(tensors(grid), _dtype(grid.dtype))) for grid in grids])


def outer(a: Any, b: Any, out: Any = None) -> Any:
    if not (type(a) is type(b) is np.ndarray and a.ndim == b.ndim == 1):
        raise Unfused
    _shape((len(a), len(b)))
    return call_ufunc(np.multiply, a[:, None], b[None, :], out=out)
