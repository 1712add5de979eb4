cimport cython
from libc.stdint cimport int64_t, uint8_t, uint64_t

from ..graph.layout cimport Ints, Span
from ..graph.nodes cimport View, Watch
from ..graph.stl cimport vector


cdef struct Rows:
    # A view's distinct bytes, as rows that are cut or grouped into blocks.
    const char* start
    int64_t length  # Of a row, with its gaps.
    int64_t run, period  # A row has gaps if it has a period: only a run of each is the view's.
    Ints counts, strides  # Of the axes that repeat the row, the innermost first.
    int64_t count, piece_length, pieces, rows_per_block
    bint ascend  # Whether each row ends before the next begins.
    uint8_t mask[128]


@cython.final
cdef class Digests(Watch):
    cdef Rows rows
    cdef vector[uint64_t] digests  # One for each block.
    cdef int64_t surplus  # The bytes that have been checked for passes that did not read them.

    cdef Span blocks_meeting(self, Span addresses) noexcept
    cdef int64_t bytes_in(self, Span blocks) noexcept
    cdef bint agrees_with(self, Digests other, Span blocks) noexcept
    cdef bint run(self, View view, Span blocks, bint compares) except -1


cdef Digests digests_of(View view)
