from cpython.ref cimport PyObject

from .layout cimport Span
from .stl cimport vector


cdef struct Listing:
    Span addresses
    PyObject* read
    Listing* previous  # Its neighbours, while it is among the recent ones.
    Listing* next
    int shelf  # 0 if it is not listed.


cdef bint is_empty() noexcept
cdef void enter(Listing* listing) noexcept
cdef void leave(Listing* listing) noexcept
cdef int find(Span addresses, vector[PyObject*]& reads) except -1
