from ..plan.structure cimport Pass, Plan
from .tiles cimport Worker


cdef extern from "runtime/tasks.h" namespace "lt" nogil:
    cdef cppclass Tasks:
        void divide(size_t, size_t)
        bint claim(size_t, size_t&, size_t&)
        size_t left()


ctypedef void (*Work)(void*, int) noexcept nogil

cdef void share_work(Work work, void* context, int helpers) noexcept nogil
cdef bint run_job(Plan plan, Pass* one) except -1
cdef char* scratch_memory(size_t size) noexcept
cdef Worker* thread_worker(size_t scratch_bytes, size_t events) noexcept nogil
