from ..graph.nodes cimport Storage
from ..plan.structure cimport Pass, Plan

cpdef int watch_sources(Storage value) except -1
cdef bint was_redirected(Plan plan, Pass* one) noexcept
cdef int require_fresh(Plan plan, Pass* one) except -1
cdef list keep_open(Plan plan, Pass* one)
