cimport numpy as cnp
from libc.stdint cimport int64_t, uint64_t

from ..graph.capture cimport Inputs
from ..graph.nodes cimport View
from ..graph.operations cimport Operation
from ..kernels.api cimport Op

cpdef View record(Operation operation, tuple inputs)
cdef View record_inputs(Operation operation, Inputs inputs)
cdef View fold_over(Op op, View view, uint64_t axes, cnp.dtype dtype, int warn)
cpdef View joined(tuple pieces, int axis, cnp.dtype dtype)
cpdef View extended(View view, int axis, int64_t before, int64_t after, View first, View last)
