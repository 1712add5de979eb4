"""Chooses the tile: small enough to stay in cache, with long runs of memory in every operand."""

from libc.math cimport INFINITY

from ..graph.layout cimport ceil_divide, distinct_in, magnitude, order_by_stride, size_of
from ..graph.stl cimport vector
from ..kernels.api cimport kCacheLine
from .arrange cimport bytes_of, dense_rank, is_outer_product
from .tuning cimport (
    DIRECT_TILE, LONG_GROUP, LONG_RUN, MOST_RAGGED, MOST_SCRATCH, SHORT_AXIS, SHORT_ROW, tuning,
)


cdef enum:
    SIDE_BY_SIDE = 4  # Lines that a scan takes at once, where they are not vectors.


cdef cppclass Run:
    # Axes that continue one run of memory, and what one element adds to its length.
    Ints axes
    double size


cdef int choose_tile(Space& space, TileLimits limits, Ints& tile) except -1:
    cdef Ints* shape = &space.shape
    cdef int64_t staged = 0, read = 0, size = 1, wanted, most, least
    cdef int axis, other
    cdef double length, shortest
    for k in range(space.operands.size()):
        if k < space.source_count or not limits.has_small_sums:
            staged += space.operands[k].size * is_staged(space.operands[k], space.shape)
        read += space.operands[k].size * (k < space.source_count and limits.has_whole_folds)
    most = min(tuning.l2 // 2, <int64_t>MOST_SCRATCH) // (max(staged, limits.term_size) + read)
    most = max(1, min(limits.most, most))
    # Where the runs allow it, whatever passes through the scratch stays in the first-level cache.
    least = min(most, tuning.l1 // 2 // staged if staged else 2 * tuning.l1 // limits.term_size)
    cdef bint is_outer = space.first_folded and is_outer_product(space)
    if is_outer:  # It waits for no memory: long rows win.
        least = most // 2
    if size_of(space.shape) <= least:
        (&tile)[0] = space.shape
        return 0

    cdef vector[Run] runs
    list_runs(space, limits.term_size, runs)
    tile.fill(shape.size(), 1)
    for axis in range(space.first_folded, space.end_folded if limits.has_whole_folds else 0):
        tile[axis] = shape[0][axis]
        size *= tile[axis]
    # Cut, a short first axis would leave rows too short to stream or to run in place.
    if not space.end_folded and shape[0][0] <= min(2 * SHORT_ROW // limits.term_size, most // 64):
        tile[0] = size = shape[0][0]
    while True:
        shortest, axis = INFINITY, -1
        for k in range(runs.size()):
            length = measure(runs[k], space.shape, tile, &other)
            if length < shortest or (length == shortest and other < axis):
                shortest, axis = length, other
        if shortest >= LONG_RUN:
            measure(runs.back(), space.shape, tile, &axis)
            if axis < 0 or 2 * size > least:
                break
        wanted = 2 * tile[axis]
        if shape[0][axis] <= max(<double>SHORT_AXIS, 2.5 * tile[axis]):
            wanted = shape[0][axis]
        if size // tile[axis] * wanted > most * (1.25 if wanted == shape[0][axis] else 1):
            break
        size = size // tile[axis] * wanted
        tile[axis] = wanted
    # Summed terms take less room, and a row that stays in the cache can then meet several others.
    if is_outer and space.first_folded == 2 and shape.size() == 3 and tile[2] == shape[0][2]:
        tile[1] = max(tile[1], min(tile[1] * (limits.layers // 2), shape[0][1] // 16))
    even_out(space.shape, tile)
    return 0


cdef void fit_to_scan(Space& space, int along, bint is_whole, int threads, Ints& tile) noexcept:
    """Tiles along a scan go to one thread, so there must be several across it."""
    cdef int64_t size = size_of(tile), across
    cdef int axis, cell = space.operands[space.source_count].size
    if is_whole:
        tile[along] = space.shape[along]
    elif along == 0 and tile.size() > 1:
        tile[1] = max(tile[1], min(space.shape[1], <int64_t>SIDE_BY_SIDE))
    for axis in reversed(range(tile.size())):
        while size_of(tile) > 2 * size and tile[axis] > SIDE_BY_SIDE:
            if is_whole and axis == along:
                break
            tile[axis] = ceil_divide(tile[axis], 2)
    for axis in reversed(range(tile.size())):
        while axis != along and tile[axis] > (SIDE_BY_SIDE if axis else 2 * SHORT_ROW // cell):
            across = 1
            for other in range(tile.size()):
                across *= 1 if other == along else ceil_divide(space.shape[other], tile[other])
            if threads == 1 or across >= 2 * threads:
                break
            tile[axis] = ceil_divide(tile[axis], 2)
    even_out(space.shape, tile)


cdef int choose_direct_tile(Space& space, int threads, Ints& tile) except -1:
    """For a copy that has no buffer: as large as the threads allow, the written runs longest."""
    cdef int64_t cell = space.operands[0].size, size = 1, wanted
    cdef int64_t most = min(DIRECT_TILE // cell, size_of(space.shape) // (4 * threads))
    cdef int axis, other
    cdef Run read, written
    find_run(space.operands[0], space.shape, read)
    find_run(space.operands[1], space.shape, written)
    tile.fill(space.shape.size(), 1)
    while True:
        length = measure(read, space.shape, tile, &axis)
        if measure(written, space.shape, tile, &other) < 4 * length:
            axis = other
        if axis < 0:
            break
        wanted = space.shape[axis] if space.shape[axis] <= 2.5 * tile[axis] else 2 * tile[axis]
        if size // tile[axis] * wanted > most:
            break
        size = size // tile[axis] * wanted
        tile[axis] = wanted
    even_out(space.shape, tile)
    return 0


cdef int list_runs(Space& space, int64_t term_size, vector[Run]& runs) except -1:
    """Those of the large operands, of the folded axes, and last that of the tile's own rows."""
    cdef Operand* operand
    cdef Run run
    runs.reserve(space.operands.size() + 2)
    for k in range(space.operands.size()):
        operand = &space.operands[k]
        if bytes_of(space, operand[0]) > tuning.l1 // 2:
            find_run(operand[0], space.shape, run)
            run.size /= 0.25 if k >= space.source_count else need_of(operand[0], space.shape)
            runs.push_back(run)
    run.axes.resize(0)
    for axis in range(space.first_folded, space.end_folded):
        run.axes.push_back(axis)
    run.size = LONG_RUN / (LONG_GROUP / 4.0 if is_outer_product(space) else 16.0)
    runs.push_back(run)
    run.axes.resize(0)
    for axis in range(space.shape.size()):
        run.axes.push_back(axis)
    run.size = term_size * LONG_RUN / <double>SHORT_ROW
    runs.push_back(run)
    return 0


cdef bint is_staged(Operand& operand, Ints& shape) noexcept:
    if shape[0] * operand.size < SHORT_ROW and shape.size() > 1:  # A row may span more axes.
        return (operand.strides[0] or operand.strides[1]) and (
            dense_rank(shape, operand.strides, operand.size, NULL) < 2
        )
    return operand.needs_copy or operand.strides[0] not in (0, operand.size)


cdef double need_of(Operand& source, Ints& shape) noexcept:
    """How long a run it needs, against a transposed source, whose rows are read several at once.

    A source that is read one row at a time waits the most for memory, and writes do not wait. A
    broadcast source counts for its share of the traffic.
    """
    cdef double share = <double>distinct_in(shape, source.strides) / size_of(shape)
    return share if is_staged(source, shape) else 4 * share


cdef void find_run(Operand& operand, Ints& shape, Run& run) noexcept:
    cdef int64_t stride, span = 1
    order_by_stride(operand.strides, run.axes)
    run.size = 1
    for rank in range(run.axes.size()):
        stride = magnitude(operand.strides[run.axes[rank]])
        if rank == 0:
            run.size = max(operand.size, min(stride, <int64_t>kCacheLine))
        elif stride > 2 * span + kCacheLine:
            run.axes.resize(rank)
            break
        span = stride * shape[run.axes[rank]]


cdef double measure(Run& run, Ints& shape, Ints& tile, int* lengthening) noexcept:
    """The run's length in this tile, and the axis that would lengthen it."""
    cdef double length = run.size
    for axis in run.axes:
        length *= tile[axis]
        if tile[axis] < shape[axis]:
            lengthening[0] = axis
            return length
    lengthening[0] = -1
    return INFINITY


cdef void even_out(Ints& shape, Ints& tile) noexcept:
    """Avoids a thin last tile, and too many shapes of tile."""
    cdef int64_t extent, count, grain, ragged = 0
    for axis in range(shape.size()):
        extent = shape[axis]
        count = ceil_divide(extent, tile[axis])
        grain = min(<int64_t>kCacheLine, max(1, tile[axis] // 4))
        if extent % tile[axis]:
            tile[axis] = min(extent, ceil_divide(extent, count * grain) * grain)
        ragged += extent % tile[axis] != 0
        while ragged > MOST_RAGGED and extent % tile[axis]:
            tile[axis] -= 1
