from ..graph.handle cimport Handle
from ..graph.nodes cimport View

cdef Handle gather_few(View view, key)
cpdef bint is_large_gather(View view, key) except -1
