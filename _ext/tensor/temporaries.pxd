from ..graph.handle cimport Handle

cdef bint consume(value, Handle target) except -1
cdef int discard(Handle value) except -1
