cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint64_t

from ..graph.elements cimport Element
from ..graph.layout cimport Ints
from ..graph.nodes cimport Read, Storage
from ..graph.stl cimport vector
from .structure cimport Affine, Box, Formula, Plan, Use, Value


cdef struct Traits:
    int box  # The first to need the value.
    bint is_full  # Whether it differs along every axis.


@cython.final
cdef class Draft:
    cdef Plan plan
    cdef Formula formula
    cdef Ints* shape  # Of every box.
    cdef int64_t size
    cdef int box  # The one that is being walked.
    cdef bint is_shared  # Whether two boxes have a value in common.
    cdef int steps
    cdef float load  # How much of what one pass can take has been used.
    cdef int first_place, first_immediate, first_use  # Where its own start in the plan.
    cdef vector[Traits] traits  # For each value.
    cdef vector[int] source_values, immediate_values
    cdef vector[int64_t] key

    cdef void start(self, Ints* shape) noexcept
    cdef int source(
        self, Storage storage, Element element, Affine& at, Use* use, bint is_table=*
    ) except -1
    cdef int immediate(self, Element element, const char* bytes) except -1
    cdef int step(self, Value* value) except -1
    cdef int add_table(self, Read read, Value* gather) except -1
    cdef int added(self, Value* value, bint is_full) except -1
    cdef int found(self, int value) noexcept
    cdef int add_place(self, PyObject* storage, Element element, Affine& at) except -1
    cdef int add_witness(self, Storage node, int value) except -1
    cdef int commit(self, vector[Box]& boxes, uint64_t folded) except -1
    cdef void discard(self) noexcept


cdef inline Use* add_use(Plan plan, Read read) except NULL:
    """It is valid until the next is added."""
    plan.uses.push_back(Use(<PyObject*>read, <PyObject*>read.view, -1, plan.parts.size()))
    return &plan.uses.back()


cdef inline bint is_equal(Affine& a, Affine& b) noexcept:
    return a.offset == b.offset and a.strides == b.strides


cdef inline void copy_affine(Affine& to, Affine& source) noexcept:
    to.strides.assign(source.strides)
    to.offset = source.offset
