from ..plan.structure cimport Pass, Plan

cdef bint run_job(Plan plan, Pass* one) except -1
cdef char* scratch_memory(size_t size) noexcept
