cimport numpy as cnp

from ..graph.layout cimport Ints

cdef cnp.ndarray new_array(Ints& shape, cnp.dtype dtype)
cdef cnp.ndarray new_strided(Ints& shape, Ints& strides, cnp.dtype dtype)
