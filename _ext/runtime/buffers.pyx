"""Allocates results. Large ones are aligned to a cache line, and a few freed ones are kept.

The C library maps a large block afresh each time, and the page faults cost more than most passes.
"""

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_INCREF, PyObject

from ..graph.layout cimport size_of

cnp.import_array()


cdef extern from "runtime/buffer_cache.h" namespace "lt":
    const size_t kLargeBuffer

    cdef struct Allocator:
        void* context
        void* (*allocate)(void*, size_t) noexcept
        void (*release)(void*, void*, size_t) noexcept

    void take_buffers_from(Allocator)
    void* allocate_buffer(void*, size_t)
    void* allocate_zeroed_buffer(void*, size_t, size_t)
    void* resize_buffer(void*, void*, size_t)
    void release_buffer(void*, void*, size_t)
    size_t empty_buffer_cache()


cdef extern from *:
    """
    static PyDataMem_Handler handler = {
        "lazytensor", 1,
        {NULL, lt::allocate_buffer, lt::allocate_zeroed_buffer, lt::resize_buffer,
         lt::release_buffer}};
    """
    ctypedef struct PyDataMemAllocator:
        void* ctx
        void* (*malloc)(void*, size_t) noexcept
        void (*free)(void*, void*, size_t) noexcept

    ctypedef struct PyDataMem_Handler:
        PyDataMemAllocator allocator

    PyObject* PyDataMem_DefaultHandler
    PyDataMem_Handler handler
    object PyDataMem_SetHandler(object)
    object PyArray_Empty(int, void*, cnp.dtype, int)


# By way of NumPy's allocator, which asks for huge pages unless the user has told it not to.
cdef PyDataMemAllocator numpys = (
    <PyDataMem_Handler*>PyCapsule_GetPointer(<object>PyDataMem_DefaultHandler, "mem_handler")
).allocator
take_buffers_from(Allocator(numpys.ctx, numpys.malloc, numpys.free))

cdef object capsule = PyCapsule_New(&handler, "mem_handler", NULL)


cdef inline cnp.ndarray numpy_empty(Ints& shape, cnp.dtype dtype):
    Py_INCREF(dtype)
    return <cnp.ndarray>PyArray_Empty(shape.size(), shape.begin(), dtype, 0)


cdef cnp.ndarray new_array(Ints& shape, cnp.dtype dtype):
    if <size_t>size_of(shape) * cnp.PyDataType_ELSIZE(dtype) < kLargeBuffer:
        return numpy_empty(shape, dtype)
    previous = PyDataMem_SetHandler(capsule)
    try:
        return numpy_empty(shape, dtype)
    finally:
        PyDataMem_SetHandler(previous)


def empty_cache():
    return empty_buffer_cache()
