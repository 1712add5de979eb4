cimport cython
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t, uint64_t

from ..graph.layout cimport Ints, Span
from ..graph.nodes cimport Storage, View
from ..graph.stl cimport vector
from .structure cimport Formula, Program, Routine, Value


cdef enum:
    MOST_DIRECT_SOURCES = 16
    MOST_DIRECT_VALUES = 96


cdef cppclass DirectOperand:
    char* data
    int size
    Ints strides
    int64_t buffer  # Where a dense copy of it goes in the scratch, or -1.


@cython.final
@cython.no_gc
cdef class Direct:
    cdef Program program
    cdef Routine routine
    cdef Ints shape
    cdef vector[DirectOperand] operands  # The sources, then the output.
    cdef uint64_t immediates[MOST_DIRECT_VALUES]
    cdef size_t scratch_bytes
    cdef vector[PyObject*] nodes
    cdef vector[PyObject*] evicted
    # The walk's working state:
    cdef Formula formula
    cdef vector[int64_t] key
    cdef int source_values[MOST_DIRECT_SOURCES]
    cdef Value values[MOST_DIRECT_VALUES]
    cdef int value_count, cost
    cdef vector[int] node_values
    cdef uint64_t root
    cdef Span written
    cdef bint is_in_place
    cdef bint is_one_run  # Whether all operands are dense, and of the one shape.

    cdef bint prepare(self, Storage root, char* out, Ints& strides) except -1
    cdef int node_value(self, Storage node, int depth) noexcept
    cdef int leaf_value(self, View view) noexcept
    cdef int start_routine(self, int64_t row_length, int row_axes, uint64_t splats) except -1
    cdef bint lay_out_one_run(self) except -1
    cdef bint lay_out(self) except -1
