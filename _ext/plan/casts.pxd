from ..graph.elements cimport Element
from ..kernels.api cimport Op

cdef bint has_step(Op op, Element element) noexcept
cdef bint has_cast_steps(Element source, Element to) noexcept
cdef Op next_cast_step(Element source, Element to, Element* result) noexcept
