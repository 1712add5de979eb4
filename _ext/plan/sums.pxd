from libc.stdint cimport int64_t

from ..graph.layout cimport Ints
from .route cimport Router
from .structure cimport Routine, Space


cdef int layers_of(int64_t extent, int64_t most=*) noexcept
cdef int axis_to_sum(Space& space, Ints& tile, int row_rank, int width) noexcept
cdef int sum_in_chain(Routine* routine, Router router, int axis, Ints& terms) except -1
