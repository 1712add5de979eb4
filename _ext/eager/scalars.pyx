"""Arithmetic on single floats and integers, as loops over elements do it.

It gives only results that raise no flag, and so need no look at `np.errstate`.
"""

from cpython.float cimport PyFloat_AS_DOUBLE
from cpython.long cimport PyLong_AsLongLongAndOverflow
from libc.float cimport DBL_MAX, DBL_MIN, FLT_MAX, FLT_MIN
from libc.math cimport fabs
from libc.stdint cimport int64_t, uint64_t

from ..graph.elements cimport Element, Number, element_of, is_integer, kind_of
from ..graph.handle cimport scalar_of
from ..graph.layout cimport add_overflows, multiply_overflows, subtract_overflows
from ..kernels.api cimport (
    kAbsolute, kAdd, kDivide, kEqual, kF4, kF8, kGreater, kGreaterEqual, kLess, kLessEqual,
    kMultiply, kNegative, kNotEqual, kSubtract, kU8,
)

import numpy as np

ctypedef fused ordered:
    double
    int64_t

cdef Element BOOL = element_of(np.dtype(bool))


cdef inline bint is_number(value) noexcept:
    return isinstance(value, Handle) and (<Handle>value).held is None


cdef inline bint is_normal(double value, Element element) noexcept:
    if element.type == kF4:
        return FLT_MIN <= fabs(value) <= FLT_MAX
    return DBL_MIN <= fabs(value) <= DBL_MAX


cdef inline bint get_float(value, Element element, double* result) noexcept:
    """False unless it would take on this float type, and does so without a flag."""
    cdef int overflow = 0
    if type(value) is float:
        result[0] = PyFloat_AS_DOUBLE(value)
    elif type(value) is int:
        result[0] = <double>PyLong_AsLongLongAndOverflow(value, &overflow)
    elif is_number(value) and (<Handle>value).element.number == element.number:
        result[0] = (<Handle>value).number.f8 if element.type == kF8 else (<Handle>value).number.f4
    else:
        return False
    if overflow or result[0] != 0 and not is_normal(result[0], element):
        return False
    if element.type == kF4:
        result[0] = <float>result[0]
    return True


cdef inline int64_t wrapped(int64_t value, Element element) noexcept:
    """What its low bytes mean in this type."""
    cdef int spare = 64 - 8 * element.size
    cdef uint64_t high = <uint64_t>value << spare
    return <int64_t>high >> spare if kind_of(element) == c"i" else <int64_t>(high >> spare)


cdef inline bint get_integer(value, Element element, int64_t* result) noexcept:
    cdef int overflow
    if type(value) is int:
        result[0] = PyLong_AsLongLongAndOverflow(value, &overflow)
        return not overflow and result[0] == wrapped(result[0], element)
    if not is_number(value) or (<Handle>value).element.number != element.number:
        return False
    result[0] = wrapped((<Handle>value).number.words[0], element)
    return True


cdef bint as_index(value, int64_t* index) noexcept:
    """Whether it is a tensor that holds an integer, and of a type that `index` can stand for."""
    if not is_number(value):
        return False
    cdef Element element = (<Handle>value).element
    index[0] = wrapped((<Handle>value).number.words[0], element) if element.size <= 8 else 0
    return is_integer(element) and (element.type != kU8 or index[0] >= 0)


cdef inline Handle compared(Op op, ordered a, ordered b):
    cdef char holds
    if op == kEqual or op == kNotEqual:
        holds = (a == b) == (op == kEqual)
    elif op == kLess or op == kGreaterEqual:
        holds = (a < b) == (op == kLess)
    elif op == kGreater or op == kLessEqual:
        holds = (a > b) == (op == kGreater)
    else:
        return None
    return scalar_of(BOOL, &holds)


cdef inline Handle on_floats(Op op, double a, double b, Element element):
    """In a double, these steps on floats round as they would directly."""
    cdef Number result
    cdef bint may_be_zero = True
    if op == kAdd or op == kSubtract:
        result.f8 = a + b if op == kAdd else a - b
    elif op == kMultiply or op == kDivide:
        result.f8, may_be_zero = a * b if op == kMultiply else a / b, a == 0 or b == 0
    elif op == kNegative or op == kAbsolute:
        result.f8 = -a if op == kNegative else fabs(a)
    else:
        return compared(op, a, b)
    if not (is_normal(result.f8, element) or result.f8 == 0 and may_be_zero):
        return None
    if element.type == kF4:
        result.f4 = <float>result.f8
    return scalar_of(element, &result)


cdef inline Handle on_integers(Op op, int64_t a, int64_t b, Element element):
    cdef int64_t result
    cdef bint overflows
    if op == kAdd:
        overflows = add_overflows(a, b, &result)
    elif op == kSubtract:
        overflows = subtract_overflows(a, b, &result)
    elif op == kMultiply:
        overflows = multiply_overflows(a, b, &result)
    else:
        return compared(op, a, b)
    return None if overflows or result != wrapped(result, element) else scalar_of(element, &result)


cdef Handle scalar_step(Op op, first, second):
    """One operand is a tensor that holds a number. None leaves the step to `ufuncs.pyx`."""
    cdef Element element = (<Handle>first if is_number(first) else <Handle>second).element
    cdef double a, b
    cdef int64_t i, k
    if element.type == kF4 or element.type == kF8:
        if get_float(first, element, &a) and get_float(second, element, &b):
            return on_floats(op, a, b, element)
    elif is_integer(element) and element.type != kU8:
        if get_integer(first, element, &i) and get_integer(second, element, &k):
            return on_integers(op, i, k, element)
    return None
