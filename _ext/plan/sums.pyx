"""Has a chain add a few rows of terms to one another, so that a fraction of them reach the fold."""

from libc.stdint cimport int64_t

from ..graph.layout cimport product_of
from .tuning cimport SHORT_ROW


cdef enum:
    MOST_LAYERS = 8  # They are added in turn, so more would loosen the pairwise error bound.
    FEWEST_LAYERS = 3


cdef int layers_of(int64_t extent, int64_t most=MOST_LAYERS) noexcept:
    while extent % most:
        most -= 1
    return most


cdef int layers_in(Ints& extents, int axis, int row_rank, int width) noexcept:
    """Into how many equal parts the axis is cut. Parts of a row must still be long."""
    cdef int64_t layers = MOST_LAYERS
    if axis < row_rank:
        layers = max(1, min(layers, product_of(extents, 0, row_rank) * width // SHORT_ROW))
    return layers_of(extents[axis], layers)


cdef int axis_to_sum(Space& space, Ints& tile, int row_rank, int width) noexcept:
    """A folded axis that repays it, or -1."""
    cdef int axis
    for axis in reversed(range(max(space.first_folded, row_rank - 1), space.end_folded)):
        if layers_in(tile, axis, row_rank, width) >= FEWEST_LAYERS:
            return axis
    return -1


cdef int sum_in_chain(Routine* routine, Router router, int axis, Ints& terms) except -1:
    """Lays the parts of an axis over one another in the buffer, whose extents `terms` becomes.

    The inputs have been routed. The parts make a new innermost axis of rows.
    """
    cdef int out = routine.accesses.size() - 1, position = axis - router.row_rank
    cdef int layers = layers_in(terms, axis, router.row_rank, routine.phase.widest)
    cdef Ints strides
    cdef Ints* rows
    terms[axis] //= layers
    router.buffer(routine.accesses[out], terms, routine.code.scales[out], terms.size(), strides)
    routine.accesses[out].row_strides.insert(0, 0)
    if position < 0:
        routine.row_length //= layers
    else:
        routine.row_extents[position] = terms[axis]
    routine.row_extents.insert(0, layers)
    for port in range(out):
        rows = &routine.accesses[port].row_strides
        if position < 0:
            rows.insert(0, routine.row_length * routine.code.scales[port])
        else:
            rows.insert(0, rows[0][position])
            rows[0][position + 1] *= layers
    return 0
