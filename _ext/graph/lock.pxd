# What differs where Python has no GIL. See lock.h.

from cpython.object cimport PyObject


cdef extern from "graph/lock.h" namespace "lt":
    void allow_weak_pointers(object)
    void forget_weak_pointers(object)
    object if_alive(PyObject*)  # None for null, and for one that is about to be freed.
    Py_ssize_t references_to(PyObject*)  # Never too few.
    object call_unlocked(object, tuple, PyObject*)
    object vectorcall_unlocked(object, PyObject**, size_t, PyObject*)


cdef extern from "graph/lock.h":
    void* locked "(void*)lt_locked"(...)  # For a function that goes into a slot.
