# A dtype as the engine sees it.

cimport numpy as cnp
from libc.stdint cimport int16_t, int32_t, uint8_t, uint64_t

from ..kernels.api cimport Type, kOpaque, kTypes


cdef enum:
    NUMBERS = 24  # NumPy numbers its own dtypes below this.


cdef struct Element:  # It has no padding, since plans compare its bytes.
    int32_t size
    uint8_t type
    uint8_t is_swapped
    int16_t number  # NumPy's, for a numeric dtype in native order without metadata; else -1.


cdef union Number:
    uint64_t words[2]
    double f8
    float f4


cdef inline char kind_of(Element element) noexcept nogil:
    return kTypes[element.type].kind


cdef inline bint is_integer(Element element) noexcept nogil:
    return kind_of(element) == c"i" or kind_of(element) == c"u"


cdef inline bint is_same(Element a, Element b) noexcept nogil:
    return a.type == b.type and a.is_swapped == b.is_swapped and a.size == b.size


cdef inline Element native(Type type) noexcept nogil:
    cdef Element element
    element.size, element.type = kTypes[<int>type].size, type
    element.is_swapped, element.number = False, -1
    return element


cdef inline Type type_named(char kind, size_t size) noexcept nogil:
    cdef int type = 0
    while type != kOpaque and (kTypes[type].kind != kind or kTypes[type].size != size):
        type += 1
    return <Type>type


cdef Element element_of(cnp.dtype dtype) noexcept
cdef cnp.dtype dtype_numbered(int number)
cpdef bint is_movable(cnp.dtype dtype) noexcept
cpdef bint is_numeric(cnp.dtype dtype) noexcept
