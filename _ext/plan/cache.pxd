cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint64_t

from ..graph.stl cimport vector


@cython.no_gc
cdef class Entry:
    cdef vector[int64_t] key
    cdef int64_t size  # Roughly the memory that it keeps.
    cdef bint is_evicted


cdef struct Way:
    uint64_t hash, last_used
    PyObject* entry


@cython.final
cdef class Cache:
    cdef vector[Way] ways
    cdef int64_t size
    cdef uint64_t clock
    cdef size_t hand

    cdef Entry get(self, vector[int64_t]& key)
    cdef int put(self, vector[int64_t]& key, Entry entry, vector[PyObject*]& evicted) except -1
    cdef int evict(self, Way* way, vector[PyObject*]& evicted) except -1


cdef Cache programs, schedules, lessons

cdef void release_all(vector[PyObject*]& objects) noexcept
