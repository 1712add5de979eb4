"""Sorts out the usual operands: tensors, ndarrays and scalars of the plain numeric dtypes."""

cimport numpy as cnp
from cpython.complex cimport PyComplex_ImagAsDouble, PyComplex_RealAsDouble
from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.float cimport FLT_MAX, FLT_MIN
from libc.math cimport fabs, isfinite
from libc.stdint cimport int64_t, intptr_t
from libc.string cimport memcpy

from ..graph.capture cimport frozen_copy, frozen_number
from ..graph.elements cimport dtype_numbered, element_of, is_integer, kind_of
from ..graph.handle cimport Handle, view_in
from ..graph.nodes cimport SMALL_VIEW, address_of, adopt, constant, count_of
from ..kernels.api cimport Type, kC16, kC8, kF4, kF8
from ..plan.tuning cimport tuning
from ..runtime._lazytensor_engine cimport cast_loop_for

import numpy as np

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    bint PyArray_CheckAnyScalarExact(object)


cdef Element BOOL = element_of(dtype_numbered(cnp.NPY_BOOL))
cdef list literals = [None] * 64
cdef tuple PLAIN_SUBCLASSES = (np.memmap, np.recarray)


class Unfused(Exception):
    """The engine does not take this call, so NumPy must run it."""


def require_plain(kind):
    """Refuses a subclass of ndarray that may mean more than its elements."""
    if kind is np.ndarray or issubclass(kind, PLAIN_SUBCLASSES):
        return
    # By name, because touching np.ma imports it.
    if "MaskedArray" in [base.__name__ for base in kind.__mro__]:
        lost, way_out = "its mask", "x.filled(value), or x.data to ignore the mask"
    else:
        lost, way_out = "what it adds to an ndarray", "np.asarray(x) for the bare elements"
    raise TypeError(
        f"lazytensor cannot take a {kind.__name__} without losing {lost}; pass {way_out}"
    )


def stand_in(View view not None):
    """A read-only array of the view's shape and dtype, for asking NumPy about those alone."""
    return np.broadcast_to(np.zeros((), view.dtype), view.shape)


cdef inline double* parts_of(Number* number) noexcept:
    return <double*>number


cdef int classify(obj, Operand* operand) except -2:
    """Fills in `operand`, and returns its kind."""
    cdef int overflow
    operand.object, operand.is_known = <PyObject*>obj, True
    if type(obj) is float:
        operand.kind, operand.value.f8 = WEAK_FLOAT, PyFloat_AS_DOUBLE(obj)
        return WEAK_FLOAT
    if type(obj) is int:
        operand.value.words[0] = PyLong_AsLongLongAndOverflow(obj, &overflow)
        operand.kind = UNUSUAL if overflow else WEAK_INT
        return operand.kind
    if type(obj) is complex:
        operand.kind = WEAK_COMPLEX
        parts_of(&operand.value)[0] = PyComplex_RealAsDouble(obj)
        parts_of(&operand.value)[1] = PyComplex_ImagAsDouble(obj)
        return WEAK_COMPLEX
    if isinstance(obj, Handle):
        classify_tensor(<Handle>obj, operand)
    elif cnp.PyArray_CheckExact(obj):
        operand.element, operand.is_known = element_of((<cnp.ndarray>obj).descr), False
    elif type(obj) is bool:
        operand.element = BOOL
        (<char*>&operand.value)[0] = obj is True
    elif PyArray_CheckAnyScalarExact(obj):
        operand.element = element_of(cnp.PyArray_DescrFromScalar(obj))
        if operand.element.number >= 0:
            cnp.PyArray_ScalarAsCtype(obj, &operand.value)
    else:
        operand.element.number = UNUSUAL
    operand.kind = operand.element.number
    return operand.kind


cdef inline void classify_tensor(Handle tensor, Operand* operand) noexcept:
    if tensor.held is None:
        operand.element, operand.value = tensor.element, tensor.number
        return
    operand.element = tensor.held.element
    operand.is_known = (
        tensor._is_scalar and operand.element.number >= 0
        and not tensor.held.storage.is_pending and tensor.held.storage.lender is None
    )
    if operand.is_known:
        memcpy(&operand.value, address_of(tensor.held), operand.element.size)


cdef object described(int kind):
    """A kind as NumPy's `resolve_dtypes` takes it."""
    return dtype_numbered(kind) if kind < NUMBERS else (int, float, complex)[kind - WEAK_INT]


cdef inline bint fits_single(double value) noexcept:
    return not isfinite(value) or not value or FLT_MIN <= fabs(value) <= FLT_MAX


cdef inline bint to_complex(double real, double imag, Element to, Number* result) noexcept:
    if to.type == kC16:
        parts_of(result)[0], parts_of(result)[1] = real, imag
        return True
    if to.type != kC8 or not (fits_single(real) and fits_single(imag)):
        return False
    (<float*>result)[0], (<float*>result)[1] = <float>real, <float>imag
    return True


cdef inline bint to_float(double value, Element to, Number* result) noexcept:
    if to.type == kF8:
        result.f8 = value
        return True
    if to.type != kF4 or not fits_single(value):
        return to_complex(value, 0, to, result)
    result.f4 = <float>value
    return True


cdef bint convert(Operand* operand, Element to, Number* result) noexcept:
    """A known scalar in a native type. False where NumPy would warn, raise or has other rules."""
    cdef int64_t integer = <int64_t>operand.value.words[0]
    cdef int bits = 8 * to.size - (kind_of(to) == c"i")
    cdef char* args[2]
    cdef intptr_t count = 1
    cdef intptr_t strides[2]
    if operand.kind == WEAK_FLOAT:
        return to_float(operand.value.f8, to, result)
    if operand.kind == WEAK_COMPLEX:
        return to_complex(operand.value.f8, parts_of(&operand.value)[1], to, result)
    if operand.kind == WEAK_INT:
        if not is_integer(to):
            return to_float(<double>integer, to, result)
        result.words[0] = integer  # Every CPU that the kernels run on has the low bytes first.
        if integer < 0 and kind_of(to) == c"u":
            return False
        return bits >= 63 or -(<int64_t>1 << bits) <= integer < <int64_t>1 << bits
    if operand.element.type == to.type:
        result[0] = operand.value
        return True
    if operand.element.type == kF8:
        return to_float(operand.value.f8, to, result)
    if not (
        kind_of(operand.element) == c"b"
        or to.type == kF8 and kind_of(operand.element) != c"c"
        or to.size > operand.element.size and is_integer(operand.element) and kind_of(to) != c"u"
    ):
        return False
    args[0], args[1] = <char*>&operand.value, <char*>result
    strides[0], strides[1] = operand.element.size, to.size
    cast_loop_for(<Type>operand.element.type, <Type>to.type)(args, &count, strides, NULL)
    return True


cdef bint is_rounded_twice(Operand* operand, Element to) noexcept:
    """`convert` takes an integer to a float by way of a double, as ufuncs do and others do not."""
    return (
        operand.kind == WEAK_INT and kind_of(to) in b"fc"
        and not -(<int64_t>1 << 53) <= <int64_t>operand.value.words[0] <= <int64_t>1 << 53
    )


cpdef View array_view(array):
    """What an operation reads of an ndarray that was not wrapped: a copy, if it is small."""
    cdef View view = adopt(<cnp.ndarray?>array)
    if 0 < view.storage.size <= SMALL_VIEW and view.element.number >= 0:
        view.storage.require_open()
        return frozen_copy(view)
    return view


cdef View plain_view(obj):
    """Of a tensor or an ndarray of a plain dtype, for a call that reads it at once."""
    cdef View view = constant(<cnp.ndarray>obj) if cnp.PyArray_CheckExact(obj) else array_in(obj)
    return view if view is not None and view.element.number >= 0 else None


cdef View literal(Element element, Number* value):
    """A loop has few of Python's numbers in it, so their views are kept."""
    cdef size_t slot = (value.words[0] + element.number) * <size_t>0x9E3779B97F4A7C15 >> 58
    cdef View view = <View>literals[slot]
    if view is None or view.element.number != element.number or (
        view.storage.inline_data.words[0] != value.words[0]
    ):
        view = frozen_number(element, value)
        view.storage.inline_data.words[0] = value.words[0]
        literals[slot] = view
    return view


cpdef bint is_large(obj) noexcept:
    """Whether it is an array with enough elements to repay a call that is recorded in Python."""
    if isinstance(obj, Handle):
        view = (<Handle>obj).held
        return view is not None and count_of(view) >= tuning.least_fused
    return cnp.PyArray_Check(obj) and cnp.PyArray_SIZE(<cnp.ndarray>obj) >= tuning.least_fused


cdef View view_of(Operand* operand, Element to, bint is_urgent):
    """What an operation that computes in `to` reads; None if it is left to the general path."""
    cdef Number value
    obj = <object>operand.object
    if operand.is_known:
        value.words[0] = 0
        if convert(operand, to, &value):
            is_literal = operand.kind >= NUMBERS and to.size <= 8
            return literal(to, &value) if is_literal else frozen_number(to, &value)
        return None if operand.kind >= NUMBERS else frozen_number(operand.element, &operand.value)
    if isinstance(obj, Handle):
        return view_in(<Handle>obj)
    return constant(<cnp.ndarray>obj) if is_urgent else array_view(obj)
