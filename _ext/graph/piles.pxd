from .nodes cimport Storage


# Before Python 3.12, making a list can start a collection, whose finalizers can change the graph
# or let another thread do so. Walks that must see one state of it turn the collector off.
cdef extern from "Python.h":
    bint PyGC_Disable()
    bint PyGC_Enable()


cdef enum:
    MAX_DEPTH = 400  # The planner recurses this far, and so does freeing a graph.


cdef list piled_up()
cdef bint is_still_too_deep(Storage root) except -1
cdef bint is_only_read(Storage storage) noexcept


cdef inline bint is_too_deep(Storage root) except -1:
    # Some of it may have been computed since it was counted.
    return root.depth > MAX_DEPTH and is_still_too_deep(root)
