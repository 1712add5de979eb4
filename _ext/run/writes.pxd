cimport numpy as cnp

from ..graph.layout cimport Span
from ..graph.nodes cimport View

cdef list find_readers(Span written)
cdef bint detach_cheaply(Span written) except -1
cpdef cnp.ndarray share_cheaply(View view)
cpdef int write(View view, View target, progress=*, bint is_checked=*) except -1
cdef bint write_cheaply(View view, View target) except -1
cpdef bint is_own_memory(View view, str order) noexcept
