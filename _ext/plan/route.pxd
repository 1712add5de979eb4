cimport cython
from libc.stdint cimport int64_t

from ..graph.layout cimport Ints
from ..kernels.api cimport MovePlan, kCacheLine
from .structure cimport Access, Operand, Schedule


cdef inline size_t take(size_t* scratch, size_t size) noexcept:
    """Returns where in a worker's scratch memory `size` more bytes start."""
    cdef size_t start = scratch[0]
    scratch[0] += (size + kCacheLine - 1) // kCacheLine * kCacheLine
    return start


@cython.final
@cython.no_gc
cdef class Router:
    cdef Schedule schedule
    cdef Ints extents
    cdef int row_rank
    cdef size_t scratch

    cdef bint has_plain_rows(self, Operand& operand) noexcept
    cdef bint rows_collide(self, Operand& source, Operand& out) noexcept
    cdef void set_rows(self, Access& access, Ints& strides) noexcept
    cdef void buffer(
        self, Access& access, Ints& extents, int size, int dense_axes, Ints& strides
    ) noexcept
    cdef int gather(self, Access& access, Operand& operand, int repeated, Ints& strides) except -1
    cdef int scatter(self, Access* accesses, Operand& out) except -1
    cdef int write(self, Access& access, Ints& extents, Ints& strides, Operand& out) except -1
    cdef int write_directly(self, Access& access, Operand& source, Operand& out) except -1
    cdef int route(self, Access& access, Ints& extents, Ints& source, Ints& to, int size) except -1
    cdef MovePlan* move(
        self, Ints& extents, Ints& source, Ints& to, int size, bint stream
    ) except NULL
    cdef void drop_moves(self, size_t kept) noexcept
