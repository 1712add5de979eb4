cimport numpy as cnp

from ..graph.layout cimport Ints

cdef void order_of_loop(list arrays, int rank, Ints& order) noexcept
cdef void order_like(cnp.ndarray array, Ints& order) noexcept
cdef bint is_c_order(Ints& order) noexcept
