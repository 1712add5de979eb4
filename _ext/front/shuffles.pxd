from ..graph.handle cimport Handle


cdef int refuse_shuffle(Handle tensor, key, value) except -1
