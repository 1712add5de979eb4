from ..graph.handle cimport Handle
from ..graph.nodes cimport View

cdef Handle get_masked(View view, key)
cdef bint set_masked(View view, key, value) except -1
