from libc.stdint cimport int64_t

from ..graph.layout cimport Ints, distinct_in
from .structure cimport Operand, Space


cdef inline int64_t bytes_of(Space& space, Operand& operand) noexcept:
    return distinct_in(space.shape, operand.strides) * operand.size


cdef inline int dense_rank(Ints& extents, Ints& strides, int64_t size, Ints* axes) noexcept:
    """How many of `axes`, or of all in order, make one contiguous run in a tile."""
    cdef int rank, axis, count = axes.size() if axes else extents.size()
    for rank in range(count):
        axis = axes[0][rank] if axes else rank
        if extents[axis] > 1 and strides[axis] != size:
            return rank
        size *= extents[axis]
    return count


cdef int arrange(Space& space, bint is_copy, Ints& shifts) except -1
cdef void group_for_folding(Space& space, int totals) noexcept
cdef bint is_outer_product(Space& space) noexcept
