"""A dtype as the engine sees it."""

cimport numpy as cnp

import numpy as np

cnp.import_array()


cdef extern from "numpy/arrayobject.h":
    void* PyDataType_METADATA(cnp.dtype)
    bint PyDataType_REFCHK(cnp.dtype)


cdef list dtypes = [None] * NUMBERS
cdef Type types[NUMBERS]


cdef number_the_dtypes():
    for number in range(NUMBERS):
        types[number] = kOpaque
    for code in "?bBhHiIlLqQefdFD":
        dtype = np.dtype(code)
        dtypes[dtype.num] = dtype
        types[<int>dtype.num] = type_named(ord(dtype.kind), dtype.itemsize)


number_the_dtypes()


cdef Element element_of(cnp.dtype dtype) noexcept:
    cdef Element element = Element(cnp.PyDataType_ELSIZE(dtype), kOpaque, False, -1)
    if is_numeric(dtype):
        element.type = types[dtype.type_num]
        element.is_swapped = element.size > 1 and not cnp.PyArray_ISNBO(dtype.byteorder)
        if not (
            element.is_swapped or PyDataType_METADATA(dtype) or cnp.PyDataType_HASFIELDS(dtype)
        ):
            element.number = dtype.type_num
    return element


cdef cnp.dtype dtype_numbered(int number):
    return <cnp.dtype>dtypes[number]


cpdef bint is_movable(cnp.dtype dtype) noexcept:
    """Whether the engine can relay out elements of this dtype as plain bytes."""
    return not PyDataType_REFCHK(dtype) and cnp.PyDataType_ELSIZE(dtype) > 0


cpdef bint is_numeric(cnp.dtype dtype) noexcept:
    """Whether the engine can compute with this dtype, in either byte order."""
    return 0 <= dtype.type_num < NUMBERS and types[dtype.type_num] != kOpaque
