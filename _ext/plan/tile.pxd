from libc.stdint cimport int64_t

from ..graph.layout cimport Ints
from .structure cimport Space


cdef struct TileLimits:
    int64_t most  # Elements.
    int64_t term_size  # The bytes that are computed for each.
    bint has_whole_folds, is_copy


cdef int choose_tile(Space& space, TileLimits limits, Ints& tile) except -1
cdef int choose_strip_tile(Space& space, int threads, Ints& tile) except -1
