"""Shortcuts for the usual reductions. Each gives NotImplemented for anything unusual."""

cimport numpy as cnp
from libc.stdint cimport uint64_t

from ..graph.elements cimport dtype_numbered, element_of, kind_of
from ..graph.errstate cimport MUST_RUN_NOW, warning_flags
from ..graph.handle cimport Handle, result_of, scalar_of, tensor_of
from ..graph.nodes cimport View, blank_like, count_of
from ..graph.operations cimport cast
from ..kernels.api cimport Op, kAdd, kF2, kF4, kMaximum, kMinimum, kMultiply
from ..record.recording cimport fold_over, record
from .ufuncs cimport apply_ufunc

import numpy as np

cnp.import_array()

cdef cnp.dtype BOOL = np.dtype(bool), SINGLE = np.dtype("f"), DOUBLE = np.dtype("d")
cdef object DIVIDE = np.divide
cdef dict TOTALS = {}  # The dtype of a sum, by the type number of its terms.


def use_dtypes(result_dtype):
    for dtype in map(np.dtype, "?bBhHiIlLqQfd"):
        TOTALS[dtype.num] = result_dtype(np.add, dtype, None)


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


def mean(a, /, axis=None, *rest, keepdims=False, **others):
    cdef uint64_t axes
    cdef View view = None if rest or others else reducible(a, axis, keepdims, &axes)
    if view is None:
        return NotImplemented
    cdef int warn = warning_flags()
    cdef bint is_single = view.element.type == kF4
    cdef View totals = fold_over(kAdd, view, axes, SINGLE if is_single else DOUBLE, warn)
    cdef double count = count_of(view) // count_of(totals)
    divisor = scalar_of(element_of(DOUBLE), &count)  # A float32 would round a large count.
    cdef View means = apply_ufunc(DIVIDE, (tensor_of(totals), divisor)).held
    return finished(record(cast(SINGLE, warn), (means,)) if is_single else means, axes, keepdims)
