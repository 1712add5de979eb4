from ..graph.layout cimport Ints
from ..graph.nodes cimport Storage


cdef bint is_small(Storage value) noexcept
cdef bint run_directly(Storage value, char* out, Ints& strides) except -1
