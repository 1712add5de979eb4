from libc.stdint cimport int64_t

from ..graph.handle cimport Handle
from ..graph.nodes cimport View

cdef Handle gather_few(View view, key)
cdef int64_t cell_after(View view, int axes) noexcept
cpdef bint is_large_gather(View view, key) except -1
