from ..graph.layout cimport Ints
from ..graph.nodes cimport Storage, View


cdef bint is_small(Storage value) noexcept
cdef bint run_directly(Storage value, char* out, Ints& strides, str reason) except -1
cdef int note_copy(View view, str reason, double started) except -1

cdef list inspected
