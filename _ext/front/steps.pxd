cimport numpy as cnp
from libc.stdint cimport int64_t

from ..graph.nodes cimport View
from .unfilled cimport Table


cdef bint is_operand(value) noexcept
cdef bint is_worth_a_step(Table table, operands, bint writes=*) except -1
cdef bint is_worth_a_call(Table table, tuple args, dict kwargs, int64_t least) except -1
cdef bint may_make_large(Table table, tuple args, dict kwargs) except -1
cdef record_ufunc(Table table, ufunc, tuple operands, out, cnp.ndarray reused)
cdef record_assignment(Table table, recorder, cnp.ndarray target, value)
cdef record_call(Table table, recorder, tuple args, dict kwargs)
cdef cnp.ndarray in_c_order(Table table, cnp.ndarray array)
