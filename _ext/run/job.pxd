from libc.stdint cimport int64_t

from ..plan.structure cimport Pass, Plan
from ..plan.tuning cimport TALLY_COPIES
from .tiles cimport Worker


cdef extern from "runtime/tasks.h" namespace "lt" nogil:
    cdef cppclass Tasks:
        void divide(size_t, size_t)
        bint claim(size_t, size_t&, size_t&)
        size_t left()


ctypedef void (*Work)(void*, int) noexcept nogil


cdef inline int64_t tally_size(int64_t bins) noexcept nogil:
    """The counts of one thread, with a spare bin, and a gap before the next thread's."""
    return (bins + 16) * TALLY_COPIES


cdef void share_work(Work work, void* context, int helpers) noexcept nogil
cdef bint run_job(Plan plan, Pass* one) except -1
cdef char* scratch_memory(size_t size) noexcept
cdef Worker* thread_worker(size_t scratch_bytes, size_t events) noexcept nogil
