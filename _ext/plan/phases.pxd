from cpython.ref cimport PyObject
from libc.stdint cimport int64_t
from libc.string cimport memset

from ..graph.elements cimport Element, is_same
from ..graph.operations cimport CAST, Operation
from ..graph.stl cimport vector
from .structure cimport Formula, Program, Value


cdef inline void start_value(Value* value, int kind, Element element, int index) noexcept:
    memset(value, 0, sizeof(Value))
    value.kind, value.index, value.element = kind, index, element
    value.element.number = -1


cdef inline bint is_copy(Operation operation, Element source) noexcept:
    """A copy is no step, and may be of any dtype."""
    return operation.kind == CAST and is_same(source, operation.result)


cdef Program program_for(Formula& formula, vector[int64_t]& key, vector[PyObject*]& evicted)
