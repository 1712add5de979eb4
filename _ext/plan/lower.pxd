cimport cython

from ..graph.elements cimport Element
from ..graph.operations cimport Operation
from ..kernels.api cimport Op, Type
from .structure cimport Instruction, Phase, Port, Program


@cython.final
@cython.no_gc
cdef class Lowering:
    cdef Program program
    cdef Phase* phase
    cdef int event  # That of the operation being lowered.

    cdef int emit(self, Op op, Element element, int first=*, int second=*, int third=*) except -1
    cdef int emit_loop(self, Op op, Type type, Element element, int first, int second=*) except -1
    cdef Instruction* last(self) noexcept
    cdef Element element_at(self, int value) noexcept
    cdef int begin(self, Operation operation, int value) except -1
    cdef int apply(self, Operation operation, int* args) except -1
    cdef int field(self, int value, Element part, int offset) except -1
    cdef int copy(self, int value) except -1
    cdef int cast(self, int value, Element to) except -1
    cdef int swap(self, int value) except -1
    cdef int ufunc(self, Operation operation, int* args) except -1
    cdef int in_registers(self, Operation operation, int* args) except -2
    cdef int divide_integers(self, Op op, Element element, int dividend, int divisor) except -2
    cdef int pixel(self, Operation operation, int* args) except -1
    cdef int fold(self, Operation operation, int terms, bint is_one_sweep, Port* port) except -1
    cdef int small_integers(self, int value) noexcept
