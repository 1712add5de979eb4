from ..graph.layout cimport Span
from ..graph.nodes cimport Storage, View

cdef Py_ssize_t fused_calls  # Under way in any thread. Most steps need look no further.

cpdef bint may_defer(View target) except -1
cpdef int rebind(View target, View value) except -1
cdef bint give_up_reads(Storage value, Span written) except -1
