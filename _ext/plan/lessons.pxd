cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t

from ..graph.nodes cimport Storage
from ..graph.stl cimport vector
from .storing cimport Policy
from .structure cimport Plan


@cython.final
cdef class Student:
    cdef Policy* policy
    cdef vector[int64_t] tag, outline
    cdef vector[PyObject*] nodes  # The pending values, in the order of the outline.
    cdef vector[int] stored  # Which of them were marked when the last round began.

    cdef bint recall(self, Plan plan) except -1
    cdef int take_note(self, Plan plan) except -1
    cdef int remember(self, Plan plan) except -1
    cdef bint draw_outline(self, Plan plan) except -1
    cdef int64_t number_of(self, Storage node) except -1
