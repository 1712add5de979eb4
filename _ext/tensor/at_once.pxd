from ..graph.handle cimport Handle
from ..graph.nodes cimport View
from ..graph.operations cimport Operation
from .operands cimport Operand

cdef bint may_run_at_once() except -1
cdef bint settle(View view) except -1
cdef bint are_few(items) except -1
cdef Handle step_at_once(Operation operation, Operand* operands)
cdef bint step_into(View target, Operation operation, Operand* operands) except -1
cdef View fold_at_once(Operation fold, Operation pair, View view)
cdef View join_at_once(list pieces, int axis)
