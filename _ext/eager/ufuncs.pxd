cimport cython

from ..graph.handle cimport Handle
from ..graph.nodes cimport View
from ..graph.operations cimport Operation
from .operands cimport Operand


@cython.final
cdef class Recipe:
    cdef int key
    cdef Operation operation  # None if the general path has to take these operands.
    cdef Operation bounded  # For a clip, maximum, minimum or power by scalars.


@cython.final
cdef class Recipes:
    cdef object ufunc
    cdef int arity
    cdef dict known
    cdef Recipe last

    cdef Operation operation_for(self, Operand* operands, int warn)


cdef Recipes recipes_of(ufunc)
cdef Handle apply(Recipes recipes, first, second=*, third=*)
cdef bint apply_into(out, Recipes recipes, first, second=*, third=*) except -1
cdef Handle apply_ufunc(ufunc, tuple operands)
