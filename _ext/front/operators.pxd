from .unfilled cimport Table

cdef add(Table table, left, right)
