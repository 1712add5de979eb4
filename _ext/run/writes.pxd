from ..graph.nodes cimport View

cpdef int check_destination(View view, View target) except -1
cpdef int assign(View view, out, bint consumes=*, meter=*) except -1
cpdef int write(View view, View target, progress=*, bint is_checked=*) except -1
cdef int* fused_calls() noexcept
cpdef bint may_defer(View target) except -1
cdef bint may_wait(View target) except -1
cpdef int redefine(View target, View value) except -1
