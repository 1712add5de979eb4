from libc.stdint cimport int64_t

from ..graph.layout cimport Ints
from .structure cimport Operand, Space


cdef struct TileLimits:
    int64_t most  # Elements.
    int64_t term_size  # The bytes that are computed for each.
    bint has_whole_folds
    bint has_small_sums  # They take their terms in one sweep, so a tile need not fit the L1 cache.
    int layers  # Of an outer product: how many rows of terms the chain adds to one another.


cdef int choose_tile(Space& space, TileLimits limits, Ints& tile) except -1
cdef int choose_direct_tile(Space& space, int threads, Ints& tile) except -1
cdef bint is_staged(Operand& operand, Ints& shape) noexcept
cdef void fit_to_scan(Space& space, int along, bint is_whole, int threads, Ints& tile) noexcept
