from ..graph.nodes cimport View

cdef int* fused_calls() noexcept
cdef bint covers_pending(View target) noexcept
cpdef bint may_defer(View target) except -1
cpdef int rebind(View target, View value) except -1
