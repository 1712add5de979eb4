"""Records scans, sorts, searches, counts and contractions, in the layouts that NumPy gives them."""

import math
from typing import Any

import numpy as np

from lazytensor._fuse import layouts
from lazytensor._fuse.operands import require_array
from lazytensor._hints import Array, Ints
from lazytensor._native.front import orders
from lazytensor._native.front.steps import (
    Step,
    can_wait,
    computed,
    filled,
    is_worth_making,
    keep_if_costly,
    new_array,
    tensors,
    written,
)
from lazytensor._native.graph import View, is_numeric
from lazytensor._numpy import contractions, counts, order, products, scans, tables, views
from lazytensor._numpy.operands import Unfused, as_view


def _values(array: Any) -> View:
    require_array(array)
    if not (array.size and is_numeric(array.dtype)) or array.dtype.metadata is not None:
        raise Unfused
    return as_view(tensors(array))


def _many_values(array: Any) -> View:
    """It is these that must be many, rather than the table's entries."""
    if not is_worth_making(4 * np.size(array)):
        raise Unfused
    return _values(array)


def _at_hand(value: Any) -> Any:
    """The same value, with each array in it filled."""
    if type(value) in (list, tuple):
        return type(value)(map(_at_hand, value))
    if isinstance(value, np.ndarray):
        filled(value, "its values are needed on this line")
    return value


def _table(value: Any) -> Array:
    if isinstance(value, np.ndarray) and value.size > tables.LARGEST_TABLE:
        raise Unfused
    return np.asarray(_at_hand(value))


def accumulate(
    ufunc: np.ufunc, array: Any, /, axis: Any = 0, dtype: Any = None, out: Any = None
) -> Step:
    value = scans.accumulate(ufunc, _values(array), axis, dtype)
    if out is None:
        return new_array(value, orders.of_loop([array]))
    # With another dtype, NumPy would accumulate in that.
    if type(out) is not np.ndarray or (out.shape, out.dtype) != (value.shape, value.dtype):
        raise Unfused
    if not can_wait(out):
        raise Unfused
    return written(value, out, out)


def cumulative(
    ufunc: np.ufunc, array: Any, /, axis: Any = None, dtype: Any = None, out: Any = None
) -> Step:
    """`cumsum` and `cumprod`, which flatten if they are given no axis."""
    if axis is not None or np.ndim(array) == 1:
        return accumulate(ufunc, array, 0 if axis is None else axis, dtype, out)
    if out is not None:
        raise Unfused
    return new_array(scans.accumulate(ufunc, views.reshape(_values(array), -1), 0, dtype))


def sort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Step:
    return new_array(order.sort(_values(a), axis, kind, stable=stable), orders.of_copy(a))


def sort_in_place(a: Any, /, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> Step:
    return written(order.sort(_values(a), axis, kind, stable=stable), a, None)


def partition(a: Any, kth: Any, axis: Any = -1) -> Step:
    return new_array(order.partition(_values(a), kth, axis), orders.of_copy(a))


def median(a: Any, axis: Any = None, *, keepdims: Any = False) -> Step:
    if type(keepdims) is not bool or np.ndim(a) < 2 or 0 in a.strides:
        raise Unfused
    value = order.median(_values(a), axis, keepdims)
    return new_array(value, layouts.of_reduction(a, axis, keepdims))


def searchsorted(table: Any, /, v: Any, side: Any = "left", sorter: Any = None) -> Step:
    if sorter is not None:
        raise Unfused
    return new_array(tables.positions(_table(table), _many_values(v), side))


def digitize(x: Any, bins: Any, right: Any = False) -> Step:
    return new_array(tables.digitize(_many_values(x), _table(bins), right))


def interp(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None) -> Step:
    return new_array(tables.interp(_many_values(x), _table(xp), _table(fp), left, right))


def isin(element: Any, test_elements: Any, *, invert: Any = False) -> Step:
    return new_array(tables.isin(_many_values(element), _table(test_elements), invert))


def _counted(*arrays: Any) -> list[View]:
    keep_if_costly(arrays, counts.COUNTING)
    return [_many_values(array) for array in arrays]


def _weights(weights: Any) -> Array | None:
    if weights is None:
        return None
    require_array(weights)
    return np.asarray(_at_hand(weights))


def bincount(x: Any, /, weights: Any = None, minlength: Any = 0) -> Step:
    if weights is not None:
        raise Unfused  # They are added in order, which NumPy does as quickly.
    return computed(counts.bincount(_counted(x)[0], minlength))


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Step:
    bins = _table(bins) if type(bins) in (list, tuple, np.ndarray) else bins
    weights, range, (values,) = _weights(weights), _at_hand(range), _counted(a)
    return computed(counts.histogram(values, bins, range, density, weights))


def histogram2d(x: Any, y: Any, bins: Any = 10, range: Any = None, *, weights: Any = None) -> Step:
    bins, range, weights = _at_hand(bins), _at_hand(range), _weights(weights)
    first, second = _counted(x, y)
    return computed(counts.histogram2d(first, second, bins, range, weights))


def _order_of_einsum(subscripts: str, operands: tuple[Array, ...]) -> Ints:
    """NumPy is asked, on models, and so also checks the subscripts."""
    models = [layouts.model_of(operand, operand.dtype) for operand in operands]
    result = np.einsum(subscripts, *models)
    if any(np.may_share_memory(result, model) for model in models):
        raise Unfused  # It gives a view.
    return orders.of_copy(result) if result.ndim else ()


def einsum(subscripts: Any, /, *operands: Any, optimize: Any = False) -> Step:
    if type(subscripts) is not str or type(optimize) not in (bool, str):
        raise Unfused
    values = [_values(operand) for operand in operands]
    dtype, layout = products.common_dtype(*values), _order_of_einsum(subscripts, operands)
    form = contractions.parse(subscripts, *[view.shape for view in values])
    if optimize and (form.suits_blas or form.rank != 1 or len(operands) > 2):
        raise Unfused  # NumPy's own way has a layout of its own.
    with np.errstate(all="ignore"):  # NumPy's loops give no warning.
        if not form.suits_blas:
            return new_array(contractions.contract("einsum", form, values, dtype), layout)
        if dtype.kind != "f" or len(operands) != 2 or math.prod(form.extents[form.rank :]) == 1:
            raise Unfused
        factors = [operand.astype(dtype, copy=False) for operand in _at_hand(operands)]
        product = np.einsum(subscripts, *factors, optimize=True)
    if not np.ndim(product) or orders.of_copy(product) == layout:
        return computed(product)
    return new_array(tensors(product), layout)
