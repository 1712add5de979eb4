"""The product of two short vectors, by NumPy's own routine, with no array made for either."""

cimport numpy as cnp
from libc.math cimport isfinite

from ..graph.elements cimport Number
from ..graph.errstate cimport MUST_RUN_NOW, warning_flags
from ..graph.handle cimport scalar_of
from ..graph.layout cimport Ints, copy_box
from ..graph.nodes cimport View, address_of, constant
from ..kernels.api cimport kF4, kF8, kUnderflowFlag
from ..plan.tuning cimport tuning
from ..run.evaluate cimport compute
from ..runtime.buffers cimport new_array
from .operands cimport plain_view

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    ctypedef struct PyArray_ArrFuncs:
        void (*dotfunc)(void*, cnp.npy_intp, void*, cnp.npy_intp, void*, cnp.npy_intp, void*)

    PyArray_ArrFuncs* PyDataType_GetArrFuncs(cnp.dtype)


cdef bint is_plain_vector(View view, bint is_dot) except -1:
    """NumPy would copy any other, and then add up in another order."""
    if view is None or view.layout.shape.size() != 1 or view.element.number < 0:
        return False
    if not 1 < view.layout.shape[0] < tuning.least_fused or view.element.type not in (kF4, kF8):
        return False
    compute(view.storage)
    if view.layout.strides[0] <= 0 and not (is_dot and view.layout.strides[0]):
        return False
    return view.storage.lender is None and not (
        (<size_t>address_of(view) | view.layout.strides[0]) % view.element.size
    )


cdef View forwards(View view):
    """`np.dot` copies a reversed vector for BLAS, where `np.matmul` has a loop of its own."""
    return view if view.layout.strides[0] > 0 else constant(copy_of_row(view))


cdef cnp.ndarray copy_of_row(View view):
    cdef cnp.ndarray copy = new_array(view.layout.shape, view.dtype)
    cdef Ints dense
    dense.push_back(view.element.size)
    copy_box(
        view.layout.shape, cnp.PyArray_BYTES(copy), dense, address_of(view), view.layout.strides,
        view.element.size,
    )
    return copy


cdef object inner_product(a, b, bint is_dot=False):
    """None for anything unusual, such as a result that may come with a warning."""
    cdef View left = plain_view(a), right = plain_view(b)
    cdef Number result
    cdef int warn = warning_flags()
    if warn == MUST_RUN_NOW or warn & kUnderflowFlag:
        return None
    if not (is_plain_vector(left, is_dot) and is_plain_vector(right, is_dot)):
        return None
    if left.element.number != right.element.number or left.layout.shape != right.layout.shape:
        return None
    left, right = forwards(left), forwards(right)
    PyDataType_GetArrFuncs(left.dtype).dotfunc(
        address_of(left), left.layout.strides[0], address_of(right), right.layout.strides[0],
        &result, left.layout.shape[0], NULL,
    )
    if not isfinite(result.f8 if left.element.type == kF8 else result.f4):
        return None
    scalar = scalar_of(left.element, &result)
    scalar.origin = "np.dot"
    return scalar


def dot(a, /, b=None, *rest, **others):
    result = None if rest or others else inner_product(a, b, True)
    return NotImplemented if result is None else result
