from .structure cimport Program

cdef list operations_of(Program program)
