from libc.stdint cimport int64_t

from ..graph.handle cimport Handle
from ..kernels.api cimport Op

cdef Handle scalar_step(Op op, first, second)
cdef bint as_index(value, int64_t* index) noexcept
