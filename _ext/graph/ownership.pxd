cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t

from .layout cimport Span


cdef struct Ownership:
    PyObject* owner  # The last of the array's bases.
    int64_t bytes  # What keeping the owner alive costs.
    PyObject* storage  # Set while pending values read the storage.
    Ownership* previous  # Its neighbours among those.
    Ownership* next


cdef PyObject* base_of(PyObject* holder) except? NULL
cdef object find_owner(Ownership* found, cnp.ndarray array, Span addresses)
cdef bint is_shared(PyObject* array, PyObject* owner) except -1
cdef bint still_lends(lender, Span addresses) noexcept
cdef int hold(Ownership* ownership, PyObject* storage) except -1
cdef void let_go(Ownership* ownership) noexcept
cdef int64_t held_growth() noexcept
cdef Ownership* survey_held() noexcept
