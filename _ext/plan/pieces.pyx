"""Finds the one input of a join or a patch that holds a box, and where the box lies in it.

Each gives the number of that input, or -1 with the way in which the box must be divided first.
"""

from libcpp.algorithm cimport sort, unique, upper_bound

from ..graph.layout cimport Span, Window, ceil_divide, magnitude, product_of, size_of, span_of
from ..graph.nodes cimport Read, View
from ..graph.operations cimport PATCH
from .boxes cimport CUT, FACTOR, SEAM, compose, unflatten
from .tuning cimport MAX_SINKS

cdef enum:
    DIVIDED = -1
    UNDER = 0
    WITHIN = 1
    FEW_CHANNELS = 4


cdef int place_in_join(
    Ints& shape, Affine& flat, Storage join, const int64_t* starts, Affine& at, Division& division
) noexcept:
    cdef Ints dims, weights
    cdef Affine index = flat, within = flat
    cdef int axis = join.operation.axis
    cdef int64_t inner = product_of(join.layout.shape, axis + 1, join.layout.shape.size())
    # With no axis before it, each piece is one stretch of the join, whatever the box's axes.
    if product_of(join.layout.shape, 0, axis) > 1:
        dims.push_back(product_of(join.layout.shape, 0, axis))
        dims.push_back(join.layout.shape[axis])
        dims.push_back(inner)
        weights.fill(3, 0)
        weights[1] = inner
        if not unflatten(shape, flat, dims, weights, index, division):
            return DIVIDED
    cdef int piece = find_piece(shape, index, starts, len(join.reads), division)
    if piece == DIVIDED:
        return DIVIDED
    if dims.size():
        weights[0], weights[2] = starts[piece + 1] - starts[piece], 1
        unflatten(shape, flat, dims, weights, within, division)
    within.offset -= starts[piece]
    return place_in_input(shape, within, join, piece, at, division)


cdef inline int place_in_input(
    Ints& shape, Affine& flat, Storage node, int number, Affine& at, Division& division
) noexcept:
    cdef View view = (<Read>node.reads[number]).view
    return number if compose(shape, flat, view.layout.shape, view.layout, at, division) else DIVIDED


cdef int place_in_patch(
    Ints& shape, Affine& flat, Storage patch, Affine& at, Division& division
) noexcept:
    cdef Window* window = &patch.operation.window
    cdef Ints weights
    cdef Affine index, within
    cdef Span span
    cdef int dim, axis, uneven
    cdef int64_t first, last, step, pitch = size_of(window.counts)
    cdef bint is_divided = False
    within.strides.fill(shape.size(), 0)
    within.offset = 0
    for dim in range(window.whole.size()):
        weights.fill(window.whole.size(), 0)
        weights[dim] = 1
        if not unflatten(shape, flat, window.whole, weights, index, division):
            return DIVIDED
        first, step, pitch = window.starts[dim], window.steps[dim], pitch // window.counts[dim]
        last = first + (window.counts[dim] - 1) * step
        span, uneven = span_of(shape, index.strides, index.offset, 0), uneven_axis(index, step)
        is_between = step > 1 and uneven < 0 and (index.offset - first) % step != 0
        if span.high < first or span.low > last or is_between:
            return place_in_input(shape, flat, patch, UNDER, at, division)
        if is_divided:
            continue  # Another axis may yet show that it misses the window.
        is_divided = uneven >= 0 or span.low < first or span.high > last
        if uneven >= 0:
            divide_by_step(uneven, shape[uneven], step, division)
        elif is_divided:
            divide_at_edges(shape, index, patch, dim, division)
        for axis in range(shape.size()):
            within.strides[axis] += in_steps(index.strides[axis], step) * pitch
        within.offset += in_steps(index.offset - first, step) * pitch
    return DIVIDED if is_divided else place_in_input(shape, within, patch, WITHIN, at, division)


cdef inline int64_t in_steps(int64_t distance, int64_t step) noexcept:
    return distance if step == 1 else distance // step


cdef inline int uneven_axis(Affine& index, int64_t step) noexcept:
    """One of the box's that goes in and out of a window with this step, or -1."""
    for axis in range(index.strides.size() if step > 1 else 0):
        if index.strides[axis] % step:
            return axis
    return -1


cdef void divide_by_step(int axis, int64_t extent, int64_t step, Division& division) noexcept:
    division.axis, division.inner = axis, step
    division.kind = SEAM if extent <= step else CUT if extent % step else FACTOR
    division.points.fill(division.kind == CUT, extent - extent % step)
    for point in range(1, extent if division.kind == SEAM else 0):
        division.points.push_back(point)


cdef void divide_at_edges(
    Ints& shape, Affine& index, Storage patch, int dim, Division& division
) noexcept:
    """Also at those of the patches beside it, so that channels are cut apart at once and woven."""
    cdef Window* own = &patch.operation.window
    cdef Window* window
    cdef Ints edges
    edges.fill(1, 0)
    edges.push_back(own.whole[dim])
    if own.whole[dim] <= FEW_CHANNELS and dim + 1 == own.whole.size():
        for channel in range(1, own.whole[dim]):
            edges.push_back(channel)
    for _ in range(MAX_SINKS):
        window = &patch.operation.window
        if not is_beside(own, window, dim):
            break
        edges.push_back(window.starts[dim])
        edges.push_back(window.starts[dim] + (window.counts[dim] - 1) * window.steps[dim] + 1)
        patch = (<Read>patch.reads[UNDER]).view.storage
        if not (patch.is_pending and patch.operation.kind == PATCH):
            break
    sort(edges.begin(), edges.end())
    edges.resize(unique(edges.begin(), edges.end()) - edges.begin())
    find_piece(shape, index, edges.begin(), edges.size() - 1, division)


cdef bint is_beside(Window* a, Window* b, int dim) noexcept:
    if a.whole != b.whole:
        return False
    for other in range(a.whole.size()):
        is_same = a.starts[other] == b.starts[other] and a.counts[other] == b.counts[other]
        if other != dim and not is_same:
            return False
    return True


cdef int find_piece(
    Ints& shape, Affine& index, const int64_t* starts, int count, Division& division
) noexcept:
    """The piece that holds a box, given its index along the axis on which the pieces start."""
    cdef Span span = span_of(shape, index.strides, index.offset, 0)
    cdef int first = upper_bound(starts, starts + count, span.low) - starts - 1
    cdef int last = upper_bound(starts, starts + count, span.high) - starts - 1, axis = 0, other
    if first == last:
        return first
    for other in range(shape.size()):
        if reach_of(shape, index, other) > reach_of(shape, index, axis):
            axis = other
    cdef int64_t stride = magnitude(index.strides[axis]), extent = shape[axis], gap, point
    cdef int64_t others = span.high - span.low - reach_of(shape, index, axis)
    cdef Ints* points = &division.points
    points.resize(0)
    # Along that axis, a seam is first touched at one index and wholly passed at another.
    for piece in range(first + 1, last + 1):
        for gap in (starts[piece] - span.low - others, starts[piece] - span.low):
            point = ceil_divide(max(gap, 0), stride)
            if 0 < point < extent:
                points.push_back(point if index.strides[axis] > 0 else extent - point)
    sort(points.begin(), points.end())
    points.resize(unique(points.begin(), points.end()) - points.begin())
    if not points.size():
        points.push_back(extent // 2)
    division.kind, division.axis = SEAM, axis
    return DIVIDED


cdef inline int64_t reach_of(Ints& shape, Affine& index, int axis) noexcept:
    return magnitude(index.strides[axis]) * (shape[axis] - 1)
