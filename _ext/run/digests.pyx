"""Hashes all the elements of a view and no other byte, in blocks that can be checked apart."""

cimport cython
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uintptr_t
from libc.string cimport memcmp, memcpy

from ..graph.layout cimport ceil_divide, magnitude, order_by_stride
from ..graph.nodes cimport addresses_of, distinct_bytes
from ..kernels.api cimport KernelSet, kCacheLine
from ..plan.tuning cimport tuning
from ..runtime._lazytensor_engine cimport current_kernels, get_num_threads
from .job cimport Tasks, share_work

cdef enum:
    OWN_BLOCK = 2048  # A row of so many bytes shares no block, so it can change on its own.
    PIECE = 16 << 10
    SHORT_ROW = 32
    TASK_BYTES = 128 << 10
    BRIEF_BYTES = 1 << 20  # Up to this the GIL is kept, which a direct job relies on.
    SLICE_BYTES = 256 << 20  # Between two looks for Ctrl-C.

cdef uint64_t ODD = <uint64_t>0x9E3779B97F4A7C15


cdef void merge_axes(View view, Ints& counts, Ints& strides) noexcept:
    """The bytes of an element are an axis too. Axes that overlap, as a window's do, become one."""
    cdef Ints order
    cdef int64_t count, stride, steps
    counts.fill(1, view.element.size)
    strides.fill(1, 1)
    order_by_stride(view.layout.strides, order)
    for axis in order:
        count, stride = view.layout.shape[axis], magnitude(view.layout.strides[axis])
        if count == 1 or not stride:
            continue
        last = counts.size() - 1
        steps = stride // strides[last]
        if stride % strides[last] or steps > counts[last] or (
            steps == counts[last] and stride >= OWN_BLOCK
        ):
            counts.push_back(count)
            strides.push_back(stride)
        else:
            counts[last] += (count - 1) * steps


cdef void find_rows(View view, Rows* rows) noexcept:
    cdef Ints counts, strides
    merge_axes(view, counts, strides)
    rows.start = <const char*><uintptr_t>addresses_of(view).low
    rows.length = rows.run = counts[0]
    rows.period, rows.count, rows.ascend = 0, 1, True
    if counts.size() > 1 and strides[1] <= <int64_t>kCacheLine:
        rows.period, rows.length = strides[1], (counts[1] - 1) * strides[1] + rows.run
        for at in range(sizeof(rows.mask)):
            rows.mask[at] = 0xFF if at % rows.period < rows.run else 0
    cdef int64_t reach = rows.length
    for axis in range(2 if rows.period else 1, counts.size()):
        rows.counts.push_back(counts[axis])
        rows.strides.push_back(strides[axis])
        rows.count *= counts[axis]
        rows.ascend &= strides[axis] >= reach
        reach += (counts[axis] - 1) * strides[axis]
    rows.piece_length = min(rows.length, PIECE - PIECE % max(rows.period, 1))
    rows.pieces = ceil_divide(rows.length, rows.piece_length)
    rows.rows_per_block = 1
    if rows.length < OWN_BLOCK:
        rows.rows_per_block = PIECE // max(rows.length, <int64_t>kCacheLine)


cdef inline const char* row_at(Rows* rows, int64_t number) noexcept nogil:
    cdef const char* at = rows.start
    for axis in range(rows.counts.size()):
        at += number % rows.counts[axis] * rows.strides[axis]
        number //= rows.counts[axis]
    return at


cdef Span addresses_of_block(Rows* rows, int64_t block) noexcept nogil:
    """For rows that ascend."""
    cdef int64_t first = block // rows.pieces * rows.rows_per_block
    cdef int64_t last = min(first + rows.rows_per_block, rows.count) - 1
    cdef int64_t skipped = block % rows.pieces * rows.piece_length
    return Span(
        <int64_t><uintptr_t>row_at(rows, first) + skipped,
        <int64_t><uintptr_t>row_at(rows, last) + min(skipped + rows.piece_length, rows.length),
    )


cdef inline uint64_t digest_short(const char* at, int64_t size, uint64_t digest) noexcept nogil:
    cdef uint64_t word
    while size > 0:
        word = 0
        if size >= 8:
            memcpy(&word, at, 8)
        elif size == 4:
            memcpy(&word, at, 4)
        else:
            for k in range(size):
                word = word << 8 | <uint8_t>at[k]
        digest = (digest ^ word) * ODD
        digest ^= digest >> 29
        at, size = at + 8, size - 8
    return digest


cdef uint64_t digest_block(const KernelSet* kernels, Rows* rows, int64_t block) noexcept nogil:
    cdef int64_t row = block // rows.pieces * rows.rows_per_block
    cdef int64_t end = min(row + rows.rows_per_block, rows.count), in_line = 0
    cdef int64_t skipped = block % rows.pieces * rows.piece_length
    cdef int64_t size = min(rows.piece_length, rows.length - skipped)
    cdef const char* at = NULL
    cdef uint64_t digest = ODD
    while row < end:
        if in_line:
            at += rows.strides[0]
        else:
            at = row_at(rows, row) + skipped
            in_line = rows.counts[0] - row % rows.counts[0] if rows.counts.size() else 1
        if size <= SHORT_ROW and not rows.period:
            digest = digest_short(at, size, digest)
        else:
            digest = kernels.digest(at, size, rows.mask, rows.period, digest)
        row, in_line = row + 1, in_line - 1
    return digest


cdef struct Job:
    const KernelSet* kernels
    Rows* rows
    uint64_t* found  # From the first block on.
    Span blocks
    int64_t blocks_per_task
    Tasks* tasks


cdef void work(void* context, int seat) noexcept nogil:
    cdef Job* job = <Job*>context
    cdef size_t task = 0, turn = 0
    cdef int64_t first, block
    while job.tasks.claim(seat, turn, task):
        first = job.blocks.low + task * job.blocks_per_task
        for block in range(first, min(first + job.blocks_per_task, job.blocks.high)):
            job.found[block - job.blocks.low] = digest_block(job.kernels, job.rows, block)


cdef inline int64_t block_bytes(Rows* rows) noexcept:
    """What reading one costs."""
    return rows.rows_per_block * max(rows.piece_length, <int64_t>kCacheLine)


cdef void digest_blocks(Rows* rows, Span blocks, uint64_t* found, bint keeps_gil) noexcept:
    cdef Tasks tasks
    cdef int64_t count = blocks.high - blocks.low, per_task = TASK_BYTES // block_bytes(rows)
    cdef int64_t worth = count * block_bytes(rows) // tuning.parallel_bytes
    cdef int threads = max(1, min(get_num_threads(), ceil_divide(count, per_task), worth))
    cdef Job job = Job(current_kernels(), rows, found, blocks, per_task, &tasks)
    tasks.divide(ceil_divide(count, per_task), threads)
    if keeps_gil:
        share_work(work, &job, threads - 1)
    else:
        with nogil:
            share_work(work, &job, threads - 1)


@cython.final
cdef class Digests(Watch):
    cdef bint has_changed(self, View view) except -1:
        return self.run(view, Span(0, self.digests.size()), True)

    cdef Span blocks_meeting(self, Span addresses) noexcept:
        cdef Span blocks = Span(0, self.digests.size())
        cdef int64_t low = 0, high = blocks.high, middle
        if not self.rows.ascend:
            return blocks
        while low < high:
            middle = (low + high) // 2
            if addresses_of_block(&self.rows, middle).high <= addresses.low:
                low = middle + 1
            else:
                high = middle
        blocks.low, high = low, blocks.high
        while low < high:
            middle = (low + high) // 2
            if addresses_of_block(&self.rows, middle).low < addresses.high:
                low = middle + 1
            else:
                high = middle
        return Span(blocks.low, low)

    cdef int64_t bytes_in(self, Span blocks) noexcept:
        return (blocks.high - blocks.low) * block_bytes(&self.rows)

    cdef bint agrees_with(self, Digests other, Span blocks) noexcept:
        """Whether both found the same in the same blocks of the same memory."""
        cdef Rows* a = &self.rows
        cdef Rows* b = &other.rows
        return (
            a.start == b.start and a.length == b.length and a.run == b.run and a.period == b.period
            and a.counts == b.counts and a.strides == b.strides and not memcmp(
                self.digests.data() + blocks.low, other.digests.data() + blocks.low,
                (blocks.high - blocks.low) * sizeof(uint64_t),
            )
        )

    cdef bint run(self, View view, Span blocks, bint compares) except -1:
        """Takes the digests of these blocks, or else says whether any differs."""
        cdef vector[uint64_t] found
        cdef bint is_brief = min(self.bytes_in(blocks), distinct_bytes(view)) <= BRIEF_BYTES
        cdef int64_t first = blocks.low, count
        view.storage.require_open()
        # Until this is released, nobody can close the memory.
        export = None if view.storage.lender is None else memoryview(view.storage.lender)
        try:
            while first < blocks.high:
                count = min(blocks.high - first, SLICE_BYTES // block_bytes(&self.rows))
                found.resize(count)
                digest_blocks(&self.rows, Span(first, first + count), found.data(), is_brief)
                if not compares:
                    memcpy(&self.digests[first], found.data(), count * sizeof(uint64_t))
                elif memcmp(&self.digests[first], found.data(), count * sizeof(uint64_t)):
                    return True
                first += count
                if first < blocks.high:
                    PyErr_CheckSignals()
        finally:
            if export is not None:
                export.release()
        return False


cdef Digests digests_of(View view):
    cdef Digests taken = Digests.__new__(Digests)
    find_rows(view, &taken.rows)
    taken.digests.resize(
        ceil_divide(taken.rows.count, taken.rows.rows_per_block) * taken.rows.pieces
    )
    taken.run(view, Span(0, taken.digests.size()), False)
    return taken
