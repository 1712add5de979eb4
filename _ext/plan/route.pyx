"""Decides how one tile reaches each operand: in place, or by moves through the scratch."""

cimport cython
from libc.string cimport strcmp

from ..graph.layout cimport MAX_AXES, magnitude, order_by_stride, size_of
from ..kernels.api cimport Axis
from .arrange cimport dense_rank
from .tuning cimport COLLIDING_PITCH, COLLIDING_ROWS, STREAMED_RUN


cdef size_t take_tile(
    size_t* scratch, Ints& extents, int64_t size, Ints& axes, int dense_axes, Ints& strides
) noexcept:
    """Room for `axes` of a tile, fastest first, the first few without gaps. Others get stride 0."""
    strides.fill(extents.size(), 0)
    for rank in range(axes.size()):
        if rank >= dense_axes and extents[axes[rank]] > 1 and size >= 4 * kCacheLine:
            # An odd number of lines: at a power-of-two pitch, a column shares one cache set.
            size = ((size + kCacheLine - 1) // kCacheLine | 1) * kCacheLine
        strides[axes[rank]] = size
        size *= extents[axes[rank]]
    return take(scratch, size)


cdef inline bint goes_by_cells(MovePlan* move) noexcept:
    return strcmp(move.name(), "cells") == 0


cdef inline bint rearranges(MovePlan* move) noexcept:
    return strcmp(move.name(), "fill") and strcmp(move.name(), "runs")


cdef inline bint beat(MovePlan* first, MovePlan* second, MovePlan* by_cells) noexcept:
    if goes_by_cells(first):
        return False
    # Whole pixels are quicker to copy one by one than their channels.
    return not goes_by_cells(second) or second.cell() >= 3 * by_cells.cell()


@cython.final
@cython.no_gc
cdef class Router:
    """Routes the operands of one shape of tile, whose first `row_rank` axes make a row."""

    cdef bint has_plain_rows(self, Operand& operand) noexcept:
        return not operand.needs_copy and (
            dense_rank(self.extents, operand.strides, operand.size, NULL) >= self.row_rank
        )

    cdef bint rows_collide(self, Operand& source, Operand& out) noexcept:
        """Whether a transpose would write, side by side, many rows that share a cache set."""
        cdef int64_t rows = 1, widest = 0, stride
        for axis in range(self.extents.size()):
            stride = magnitude(source.strides[axis]) if self.extents[axis] > 1 else 0
            if 0 < stride < widest and out.strides[axis] % COLLIDING_PITCH == 0:
                rows *= self.extents[axis]
            widest = max(widest, stride)
        return rows >= COLLIDING_ROWS

    cdef void set_rows(self, Access& access, Ints& strides) noexcept:
        access.row_strides.resize(0)
        for axis in range(self.row_rank, self.extents.size()):
            access.row_strides.push_back(strides[axis])

    cdef void buffer(
        self, Access& access, Ints& extents, int size, int dense_axes, Ints& strides
    ) noexcept:
        cdef Ints axes
        for axis in range(self.extents.size()):
            axes.push_back(axis)
        access.buffer = take_tile(&self.scratch, extents, size, axes, dense_axes, strides)
        access.is_buffered = True
        self.set_rows(access, strides)

    cdef int gather(self, Access& access, Operand& operand, int repeated, Ints& strides) except -1:
        """What a broadcast repeats is gathered once, except along the first `repeated` axes."""
        cdef Ints axes, extents = self.extents
        for axis in range(extents.size()):
            if axis < repeated or operand.strides[axis]:
                axes.push_back(axis)
            else:
                extents[axis] = 1
        access.buffer = take_tile(
            &self.scratch, extents, operand.size, axes, self.row_rank, strides
        )
        access.is_buffered = True
        self.set_rows(access, strides)
        return self.route(access, extents, operand.strides, strides, operand.size)

    cdef int scatter(self, Access* accesses, Operand& out) except -1:
        """Buffers an output, or all that are woven with it, and moves the finished tile out."""
        cdef Ints strides, extents = self.extents
        cdef Operand whole = out
        cdef int dense_axes = max(self.row_rank, dense_rank(extents, out.strides, out.size, NULL))
        for part in range(out.woven):
            self.buffer(accesses[part], self.extents, out.size, dense_axes, strides)
        if out.woven > 1:
            extents.push_back(out.woven)
            strides.push_back(accesses[1].buffer - accesses[0].buffer)
            whole.strides.push_back(out.weave_stride)
        return self.write(accesses[0], extents, strides, whole)

    cdef int write(self, Access& access, Ints& extents, Ints& strides, Operand& out) except -1:
        """Moves a tile with these strides to the output."""
        cdef Ints axes, staged
        cdef int64_t run = out.size
        order_by_stride(out.strides, axes)
        cdef int rank = dense_rank(extents, out.strides, out.size, &axes)
        for number in range(rank):
            run *= extents[axes[number]]
        if not out.streams or run < STREAMED_RUN:
            return self.route(access, extents, strides, out.strides, out.size)
        cdef size_t kept = self.schedule.moves.size()
        access.first = self.move(extents, strides, out.strides, out.size, True)
        if dense_rank(extents, strides, out.size, &axes) < rank and (
            not access.first.is_direct() or access.first.spare_bytes()
        ):
            self.drop_moves(kept)
            access.relay = take_tile(&self.scratch, extents, out.size, axes, rank, staged)
            access.first = self.move(extents, strides, staged, out.size, False)
            access.second = self.move(extents, staged, out.strides, out.size, True)
        return 0

    cdef int write_directly(self, Access& access, Operand& source, Operand& out) except -1:
        """Copies a tile with no buffer. An edge that is too thin is not streamed."""
        access.first = self.move(self.extents, source.strides, out.strides, out.size, True)
        access.relay = take(&self.scratch, access.first.spare_bytes())
        return 0

    cdef int route(self, Access& access, Ints& extents, Ints& source, Ints& to, int size) except -1:
        """Where no one vector kernel serves, two often do: one to compact, and one to transpose.

        Likewise, what a broadcast repeats is rearranged once, and then copied.
        """
        cdef Ints distinct = extents, order, axes, staged
        cdef size_t scratch, relay
        access.first = self.move(extents, source, to, size, False)
        for axis in range(extents.size()):
            if not source[axis]:
                distinct[axis] = 1
        cdef bint is_slow = goes_by_cells(access.first) and access.first.cell() < 8
        cdef bint repeats = size_of(extents) >= 4 * size_of(distinct) and rearranges(access.first)
        if not (is_slow or repeats) or size_of(extents) < 256:
            return 0
        cdef size_t kept = self.schedule.moves.size()
        for attempt in range(not is_slow, 2):
            order_by_stride((&to if attempt else &source)[0], order)
            axes.resize(0)
            for axis in order:
                if source[axis]:
                    axes.push_back(axis)
            scratch = self.scratch
            relay = take_tile(&scratch, distinct, size, axes, 1, staged)
            first = self.move(distinct, source, staged, size, False)
            if repeats or not goes_by_cells(first):
                second = self.move(extents, staged, to, size, False)
                if not rearranges(second) or (is_slow and beat(first, second, access.first)):
                    access.first, access.second, access.relay = first, second, relay
                    self.scratch = scratch
                    return 0
            self.drop_moves(kept)
        return 0

    cdef MovePlan* move(
        self, Ints& extents, Ints& source, Ints& to, int size, bint stream
    ) except NULL:
        cdef Axis axes[MAX_AXES + 1]
        for axis in range(extents.size()):
            axes[axis] = Axis(extents[axis], source[axis], to[axis])
        self.schedule.moves.push_back(NULL)
        made = new MovePlan(self.schedule.program.kernels[0], axes, extents.size(), size, stream)
        self.schedule.moves[self.schedule.moves.size() - 1] = made
        self.schedule.size += sizeof(MovePlan) + made.table_bytes()
        return made

    cdef void drop_moves(self, size_t kept) noexcept:
        cdef MovePlan* move
        while self.schedule.moves.size() > kept:
            move = self.schedule.moves.back()
            self.schedule.moves.pop_back()
            del move
