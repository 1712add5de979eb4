from ..graph.handle cimport Handle

cdef object get_items(Handle tensor, key)
cdef bint set_items(Handle tensor, key, value) except -1
cdef bint set_element(Handle tensor, key, value) except -1
