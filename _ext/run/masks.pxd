from libc.stdint cimport int64_t

from ..graph.nodes cimport View

cpdef int64_t count_picked(View mask) except -1
cdef bint has_even_cells(View cells, View mask) noexcept
cdef int compress(View cells, View mask, char* out, int64_t count) except -1
cdef int expand(View cells, View mask, char* values, int64_t count, bint repeats) except -1
