from libc.stdint cimport int64_t

from .nodes cimport Storage, list_as_waiting


# Before Python 3.12, making a list can start a collection, whose finalizers can change the graph
# or let another thread do so. Walks that must see one state of it turn the collector off.
cdef extern from "Python.h":
    bint PyGC_Disable()
    bint PyGC_Enable()


cdef enum:
    MAX_DEPTH = 400  # A walk that has to start again goes down this far.
    FEW_WAITING = 4096


cdef list piled_up()
cdef list smaller_than_their_steps(Storage newest)
cdef bint has_doubled(int64_t waiting) noexcept
cdef bint is_still_too_deep(Storage root) except -1
cdef bint is_only_read(Storage storage) noexcept


cdef inline bint is_too_deep(Storage root) except -1:
    # Some of it may have been computed since it was counted.
    return root.depth > MAX_DEPTH and is_still_too_deep(root)


cdef inline bint makes_a_crowd(Storage newest) noexcept:
    """Counts a value that has just been recorded, and tells whether very many are pending."""
    cdef int64_t waiting = list_as_waiting(newest)
    return waiting >= FEW_WAITING and has_doubled(waiting)
