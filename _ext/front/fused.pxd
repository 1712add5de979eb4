from cpython.object cimport PyObject

from .unfilled cimport Table

cdef reordered(Table table, PyObject* result)
