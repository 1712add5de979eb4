from .nodes cimport Storage


# Before Python 3.12, making a list can start a collection, whose finalizers can change the graph
# or let another thread do so. Walks that must see one state of it turn the collector off.
cdef extern from "Python.h":
    bint PyGC_Disable()
    bint PyGC_Enable()


cdef list piled_up()
cdef bint is_too_deep(Storage root) except -1
cdef bint is_only_read(Storage storage) noexcept
