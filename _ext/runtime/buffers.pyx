"""Allocates results. Large ones are aligned to a cache line, and a few freed ones are kept.

The C library maps a large block afresh each time, and the page faults cost more than most passes.
"""

cimport numpy as cnp
from cpython.pycapsule cimport PyCapsule_GetPointer, PyCapsule_New
from cpython.ref cimport Py_INCREF, PyObject
from libc.stdint cimport int64_t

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
    object PyDataMem_GetHandler()
    PyObject PyArray_Type
    object PyArray_NewFromDescr(void*, cnp.dtype, int, void*, void*, void*, int, void*)


# By way of NumPy's allocator, which asks for huge pages unless the user has told it not to.
cdef PyDataMemAllocator numpys = (
    <PyDataMem_Handler*>PyCapsule_GetPointer(<object>PyDataMem_DefaultHandler, "mem_handler")
).allocator
take_buffers_from(Allocator(numpys.ctx, numpys.malloc, numpys.free))

cdef object capsule = PyCapsule_New(&handler, "mem_handler", NULL)


cdef inline cnp.ndarray numpy_empty(Ints& shape, int64_t* strides, cnp.dtype dtype):
    Py_INCREF(dtype)
    return <cnp.ndarray>PyArray_NewFromDescr(
        &PyArray_Type, dtype, shape.size(), <cnp.npy_intp*>shape.begin(), <cnp.npy_intp*>strides,
        NULL, 0, NULL,
    )


cdef cnp.ndarray allocate(Ints& shape, int64_t* strides, cnp.dtype dtype):
    if <size_t>size_of(shape) * cnp.PyDataType_ELSIZE(dtype) < kLargeBuffer:
        return numpy_empty(shape, strides, dtype)
    if PyDataMem_GetHandler() is not <object>PyDataMem_DefaultHandler:  # The user has their own.
        return numpy_empty(shape, strides, dtype)
    previous = PyDataMem_SetHandler(capsule)
    try:
        return numpy_empty(shape, strides, dtype)
    finally:
        PyDataMem_SetHandler(previous)


cdef cnp.ndarray new_array(Ints& shape, cnp.dtype dtype):
    return allocate(shape, NULL, dtype)


cdef cnp.ndarray new_strided(Ints& shape, Ints& strides, cnp.dtype dtype):
    """The strides are dense, in some order of the axes."""
    return allocate(shape, strides.begin(), dtype)


def empty_cache():
    return empty_buffer_cache()
