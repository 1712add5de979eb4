"""Puts the axes of a pass in the order in which its tiles are computed, fastest first."""

from ..graph.layout cimport distinct_in, magnitude, size_of
from ..kernels.api cimport kCacheLine
from .boxes cimport collapse
from .structure cimport Operand
from .tuning cimport LONG_GROUP, MAX_OPERANDS, SHORT_ROW


cdef int arrange(Space& space, bint is_copy, Ints& shifts) except -1:
    """Reorders and collapses a space that has the region's axes. `shifts` gets the new origins."""
    cdef Ints leader, order, marker
    cdef Ints* layouts[MAX_OPERANDS]
    cdef Ints* out = &space.operands[space.source_count].strides
    cdef int count = space.operands.size(), axis, at
    if is_copy:
        leader = out[0]
    else:
        find_leader(space, leader)
    shifts.fill(count, 0)
    for axis in range(space.shape.size()):
        is_scanned = space.scanned != 0 and out[0][axis] == space.scanned
        for k in range(count if leader[axis] < 0 and not is_scanned else 0):
            shifts[k] += (space.shape[axis] - 1) * space.operands[k].strides[axis]
            space.operands[k].strides[axis] *= -1
        leader[axis], at = magnitude(leader[axis]), axis
        while at and (
            leader[order[at - 1]] < leader[axis]
            or leader[order[at - 1]] == leader[axis]
            and magnitude(out[0][order[at - 1]]) < magnitude(out[0][axis])
        ):
            at -= 1
        order.insert(at, axis)
    permute_space(space, order)
    for k in range(count):
        layouts[k] = &space.operands[k].strides
    for axis in range(space.shape.size()):  # As strides, these keep a scanned axis apart.
        marker.push_back(space.scanned != 0 and out[0][axis] == space.scanned)
    layouts[count] = &marker
    collapse(space.shape, layouts, count + 1)
    for k in range(count):
        layouts[k].reverse()
        if not space.shape.size():
            layouts[k].push_back(space.operands[k].size)
    space.shape.reverse()
    if not space.shape.size():
        space.shape.push_back(1)
    return 0


cdef void permute(Ints& values, Ints& order) noexcept:
    cdef Ints before = values
    for axis in range(order.size()):
        values[axis] = before[order[axis]]


cdef void permute_space(Space& space, Ints& order) noexcept:
    permute(space.shape, order)
    for k in range(space.operands.size()):
        permute(space.operands[k].strides, order)


cdef int nearest_axis(Ints& strides) noexcept:
    cdef int nearest = -1, axis
    for axis in range(strides.size()):
        if strides[axis]:
            if nearest < 0 or magnitude(strides[axis]) < magnitude(strides[nearest]):
                nearest = axis
    return nearest


cdef int64_t rearranged_for(Space& space, Ints& leader) noexcept:
    """The bytes that have to be rearranged if the pass follows this order."""
    cdef int axis = nearest_axis(leader)
    cdef int64_t total = 0, size
    cdef Operand* operand
    for k in range(space.operands.size() if axis >= 0 else 0):
        operand = &space.operands[k]
        if operand.strides[axis] and (
            nearest_axis(operand.strides) != axis
            or (operand.strides[axis] < 0) != (leader[axis] < 0)
        ):
            size = distinct_in(space.shape, operand.strides) * operand.size
            total += size if k < space.source_count else size * 3 // 2  # An output moves twice.
    return total


cdef void find_leader(Space& space, Ints& leader) noexcept:
    """The strides of the operand whose order leaves the fewest bytes to be rearranged."""
    cdef int64_t least = -1, cost
    cdef Ints* strides
    for k in reversed(range(<int>space.operands.size())):
        strides = &space.operands[k].strides
        if distinct_in(space.shape, strides[0]) == size_of(space.shape):
            cost = rearranged_for(space, strides[0])
            if least < 0 or cost < least:
                least = cost
                (&leader)[0] = strides[0]
    if least >= 0:
        return
    leader.fill(space.shape.size(), 0)
    for axis in range(leader.size()):
        for k in range(space.source_count):
            if magnitude(space.operands[k].strides[axis]) > magnitude(leader[axis]):
                leader[axis] = space.operands[k].strides[axis]
        leader[axis] = leader[axis] or <int64_t>1 << 62


cdef bint is_outer_product(Space& space) noexcept:
    """Whether every source is read many times over, as in the distances between two sets."""
    for k in range(space.source_count):
        if distinct_in(space.shape, space.operands[k].strides) > size_of(space.shape) // 32:
            return False
    return True


cdef void group_for_folding(Space& space, int totals) noexcept:
    """Orders the axes as kept, folded, kept, by the operand that takes some totals."""
    cdef Operand* out = &space.operands[totals]
    cdef Ints order, folded, outer
    cdef int64_t group_bytes = out.size
    cdef int axis
    for axis in range(space.shape.size()):
        if not out.strides[axis]:
            folded.push_back(axis)
        elif folded.size():
            outer.push_back(axis)
            continue
        else:
            order.push_back(axis)
        group_bytes *= space.shape[axis]
    # Short groups are not folded one at a time. An outer product would repeat each to fill a row.
    cdef int64_t least = SHORT_ROW if order.size() else kCacheLine
    if outer.size() and is_outer_product(space):
        least = SHORT_ROW if space.shape[outer[0]] * out.size < LONG_GROUP else LONG_GROUP + 1
    if group_bytes < least:
        for axis in outer:
            order.push_back(axis)
        outer.resize(0)
    space.first_folded, space.end_folded = order.size(), order.size() + folded.size()
    for axis in folded:
        order.push_back(axis)
    for axis in outer:
        order.push_back(axis)
    permute_space(space, order)
