from ..plan.structure cimport Pass, Plan
from .tiles cimport Worker

cdef bint run_job(Plan plan, Pass* one) except -1
cdef char* scratch_memory(size_t size) noexcept
cdef Worker* thread_worker(size_t scratch_bytes, size_t events) noexcept nogil
