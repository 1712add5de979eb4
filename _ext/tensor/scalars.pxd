from ..graph.handle cimport Handle
from ..kernels.api cimport Op

cdef Handle scalar_step(Op op, first, second)
