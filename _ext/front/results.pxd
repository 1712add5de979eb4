from ..graph.handle cimport Handle
from .containers cimport Walk


cdef class Results(Walk):
    cdef dict arrays  # For each tensor, by its id.
    cdef list tensors  # While they are being looked for.
    cdef str reason

    cdef list find(self, value)
    cdef int compute_within(self, value) except -1
    cdef values_of(self, Handle tensor)
