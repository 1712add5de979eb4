from ..graph.nodes cimport View
from .structure cimport Plan

cdef int want(Plan plan, View root, View target) except -1
cdef int partition(Plan plan) except -1
