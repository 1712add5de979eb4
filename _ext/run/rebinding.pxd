from ..graph.layout cimport Span
from ..graph.nodes cimport Storage, View

cpdef bint may_defer(View target) except -1
cpdef int rebind(View target, View value) except -1
cdef bint give_up_reads(Storage value, Span written) except -1
