from ..graph.layout cimport Span
from ..plan.structure cimport Pass, Plan

cdef object announce(Plan plan, Pass* one)
cdef int wait_for_readers(Span written) except -1
