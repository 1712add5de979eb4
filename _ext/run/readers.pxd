cimport numpy as cnp

from ..graph.layout cimport Span
from ..graph.nodes cimport View

cdef list find_readers(Span written)
cdef list groups_reading(View written, tuple spared)
cdef bint detach_cheaply(Span written) except -1
cdef int detach(View written, tuple spared=*) except -1
cpdef int protect(cnp.ndarray out) except -1
cpdef bint is_own_memory(View view, str order) noexcept
cpdef cnp.ndarray share(View view)
cpdef cnp.ndarray materialize(View view, str order=*)
