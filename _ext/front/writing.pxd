cimport numpy as cnp

from ..graph.nodes cimport Storage, View
from .unfilled cimport Table

cdef bint write_value(Table table, View value, cnp.ndarray array) except -1
cdef int before_write(Table table, cnp.ndarray target, Storage value=*) except -1
