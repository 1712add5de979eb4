from ..graph.nodes cimport View
from ..graph.operations cimport Operation
from .operands cimport Operand

cdef bint step_into(View target, Operation operation, Operand* operands) except -1
