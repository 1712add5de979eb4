from ..graph.layout cimport Span
from ..graph.nodes cimport Storage, View

cdef int* fused_calls() noexcept
cdef bint covers_pending(View target) noexcept
cpdef bint may_defer(View target) except -1
cpdef int rebind(View target, View value) except -1
cdef bint give_up_reads(Storage value, Span written) except -1
