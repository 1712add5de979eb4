"""Shortcuts for the usual reductions. Each gives NotImplemented for anything unusual."""

cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from ..graph.elements cimport dtype_numbered, element_of, kind_of
from ..graph.errstate cimport MUST_RUN_NOW, warning_flags
from ..graph.handle cimport Handle, result_of, scalar_of, tensor_of
from ..graph.nodes cimport View, blank_like, count_of
from ..graph.operations cimport cast
from ..kernels.api cimport Op, kAdd, kF2, kMaximum, kMinimum, kMultiply
from ..run.record cimport fold_over, record
from .ufuncs cimport Recipes, apply, recipes_of

import numpy as np

from lazytensor._record.folds import mean_dtype, result_dtype

cnp.import_array()

cdef Recipes DIVIDE = recipes_of(np.divide), SUBTRACT = recipes_of(np.subtract)
cdef Recipes SQUARE = recipes_of(np.square), SQRT = recipes_of(np.sqrt)
cdef cnp.dtype BOOL = np.dtype(bool), INTP = np.dtype(np.intp)


cdef dict dtypes_by(choose):
    """What `_record/folds.py` says, for each type number."""
    return {dtype.num: choose(dtype) for dtype in map(np.dtype, "?bBhHiIlLqQfd")}


cdef dict TOTALS = dtypes_by(lambda dtype: result_dtype(np.add, dtype, None))
cdef dict MEANS = dtypes_by(lambda dtype: mean_dtype(dtype, None))


cdef View reducible(a, axis, keepdims, uint64_t* axes):
    if not isinstance(a, Handle) or (<Handle>a)._is_scalar or type(keepdims) is not bool:
        return None
    cdef View view = (<Handle>a).held
    cdef int number, rank = view.layout.shape.size()
    if view.element.number < 0 or view.element.type == kF2 or kind_of(view.element) == c"c":
        return None
    if not rank or not count_of(view) or warning_flags() == MUST_RUN_NOW:
        return None
    axes[0] = ~<uint64_t>0 >> (64 - rank) if axis is None else 0
    for item in () if axis is None else axis if type(axis) is tuple else (axis,):
        if type(item) is not int or not -rank <= item < rank:
            return None
        number = <int>item + rank * (<int>item < 0)
        if axes[0] >> number & 1:
            return None
        axes[0] |= <uint64_t>1 << number
    return view if axes[0] else None


cdef Handle finished(View totals, uint64_t axes, keepdims):
    if keepdims is True:
        return tensor_of(totals)
    cdef View view = blank_like(totals)
    for axis in range(totals.layout.shape.size()):
        if not axes >> axis & 1:
            view.layout.shape.push_back(totals.layout.shape[axis])
            view.layout.strides.push_back(totals.layout.strides[axis])
    return result_of(view)


cdef reduce(Op op, a, axis, keepdims, cnp.dtype dtype=None):
    cdef uint64_t axes
    cdef int warn = 0  # Comparing a NaN raises a flag that NumPy never reports.
    cdef View view = reducible(a, axis, keepdims, &axes)
    if view is None:
        return NotImplemented
    if op == kAdd or op == kMultiply:
        dtype, warn = TOTALS[view.element.number], warning_flags()
    elif dtype is None:
        dtype = dtype_numbered(view.element.number)
    return finished(fold_over(op, view, axes, dtype, warn), axes, keepdims)


def total(a, /, axis=None, *rest, keepdims=False, **others):
    return NotImplemented if rest or others else reduce(kAdd, a, axis, keepdims)


def product(a, /, axis=None, *rest, keepdims=False, **others):
    return NotImplemented if rest or others else reduce(kMultiply, a, axis, keepdims)


def greatest(a, /, axis=None, *rest, keepdims=False, **others):
    return NotImplemented if rest or others else reduce(kMaximum, a, axis, keepdims)


def least(a, /, axis=None, *rest, keepdims=False, **others):
    return NotImplemented if rest or others else reduce(kMinimum, a, axis, keepdims)


def any_true(a, /, axis=None, *rest, keepdims=False, **others):
    return NotImplemented if rest or others else reduce(kMaximum, a, axis, keepdims, BOOL)


def all_true(a, /, axis=None, *rest, keepdims=False, **others):
    return NotImplemented if rest or others else reduce(kMinimum, a, axis, keepdims, BOOL)


cdef View average(View view, uint64_t axes, int64_t spent):
    cdef cnp.dtype dtype = MEANS[view.element.number]
    cdef View totals = fold_over(kAdd, view, axes, dtype, warning_flags())
    cdef int64_t count = count_of(view) // count_of(totals) - spent
    if count <= 0:
        return None
    # An intp divisor makes the division float64, as it is in NumPy.
    cdef View means = apply(DIVIDE, tensor_of(totals), scalar_of(element_of(INTP), &count)).held
    if means.element.type == totals.element.type:
        return means
    return record(cast(dtype, warning_flags()), (means,))


def mean(a, /, axis=None, *rest, keepdims=False, **others):
    cdef uint64_t axes
    cdef View view = None if rest or others else reducible(a, axis, keepdims, &axes)
    return NotImplemented if view is None else finished(average(view, axes, 0), axes, keepdims)


cdef spread(bint takes_root, a, axis, ddof, keepdims):
    cdef uint64_t axes
    cdef View view = reducible(a, axis, keepdims, &axes)
    if view is None or type(ddof) is not int or not 0 <= ddof < 1 << 31:
        return NotImplemented
    squares = apply(SQUARE, apply(SUBTRACT, a, tensor_of(average(view, axes, 0))))
    view = average(squares.held, axes, ddof)
    if view is None:
        return NotImplemented
    return finished(apply(SQRT, tensor_of(view)).held if takes_root else view, axes, keepdims)


def variance(a, /, axis=None, *rest, ddof=0, keepdims=False, **others):
    return NotImplemented if rest or others else spread(False, a, axis, ddof, keepdims)


def deviation(a, /, axis=None, *rest, ddof=0, keepdims=False, **others):
    return NotImplemented if rest or others else spread(True, a, axis, ddof, keepdims)
