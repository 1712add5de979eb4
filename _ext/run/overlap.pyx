"""Questions of overlap: within one layout, and between a plan's sources and its output."""

from ..graph.layout cimport Ints, magnitude, order_by_stride, overlap, shifted, span_of
from ..graph.mappings cimport aliases_of, meets_alias
from ..graph.nodes cimport Storage, addresses_of, count_of
from ..plan.structure cimport Pass, places_of, shape_of, sources_in

import numpy as np

cdef int MOST_WORK = 1000


cpdef bint overlaps_itself(View view) except -1:
    cdef Ints axes
    cdef Ints* shape = &view.layout.shape
    cdef Ints* strides = &view.layout.strides
    cdef Py_ssize_t span = view.element.size, tangled = 0
    if not count_of(view) or not span:
        return False
    for axis in range(shape.size()):
        if shape[0][axis] > 1 and not strides[0][axis]:
            return True
    order_by_stride(strides[0], axes)
    for rank in range(axes.size()):  # The axes beyond the tangled each step over all within them.
        if magnitude(strides[0][axes[rank]]) < span and shape[0][axes[rank]] > 1:
            tangled = rank + 1
        span += magnitude(strides[0][axes[rank]]) * (shape[0][axes[rank]] - 1)
    return tangled and collide(
        [(magnitude(strides[0][axes[k]]), shape[0][axes[k]]) for k in range(tangled)],
        view.element.size,
    )


cdef bint collide(list axes, itemsize) except -1:
    """Axes may interleave and still not collide. Sorting tells; a search can take for ever."""
    offsets, span = np.zeros(1, np.int64), itemsize
    for stride, extent in axes:
        span += stride * (extent - 1)
        if offsets.size * extent * itemsize > span:
            return True
        offsets = (np.arange(extent)[:, None] * stride + offsets).ravel()
        offsets.sort()
        if offsets.size > 1 and np.diff(offsets).min() < itemsize:
            return True
    return False


cpdef bint may_overlap(View a, View b) except -1:
    if not overlap(addresses_of(a), addresses_of(b)):
        return meets_alias(aliases_of(addresses_of(b)), addresses_of(a))
    try:
        return np.shares_memory(a.as_array(False), b.as_array(False), max_work=MOST_WORK)
    except (np.exceptions.TooHardError, OverflowError):
        return True


cdef View view_at(Plan plan, Part* part, Place* place):
    """The elements that a region touches of a computed operand, as plain bytes."""
    cdef View view = (<Storage>place.storage).whole()
    view.dtype, view.element = np.dtype(f"V{place.element.size}"), place.element
    view.layout.shape = shape_of(plan, part)[0]
    view.layout.strides = place.at.strides
    view.layout.offset = place.at.offset
    return view


cdef inline char* first_element(Place* place) noexcept:
    return (<Storage>place.storage).data + place.at.offset


cdef bint is_a_sink(Place* source, Place* sinks, int count) noexcept:
    for k in range(0 if source.is_table else count):
        if first_element(source) == first_element(&sinks[k]):
            if source.at.strides == sinks[k].at.strides:
                return source.element.size == sinks[k].element.size
    return False


cpdef bint needs_temporary(Plan plan) except -1:
    """Whether the last pass would read an element of the target that it is not just writing."""
    cdef Pass* last = &plan.passes.back()
    cdef View target = <View>plan.targets[0]
    cdef Part* part
    cdef Place* source
    cdef list aliases = aliases_of(addresses_of(target))
    for index in range(last.parts.first, last.parts.end if last.is_in_place or aliases else 0):
        part = &plan.parts[index]
        for k in range(sources_in(part)):
            source, sinks = places_of(plan, part) + k, places_of(plan, part) + sources_in(part)
            if source.was_pending or is_a_sink(source, sinks, part.box_count):
                continue
            span = span_of(shape_of(plan, part)[0], source.at.strides, 0, source.element.size)
            span = shifted(span, <size_t>first_element(source))
            if aliases and (source.is_table or meets_alias(aliases, span)):
                return True
            if overlap(span, addresses_of(target)):
                # For a brief pass, a temporary costs less than an exact answer.
                if last.is_brief or may_overlap(view_at(plan, part, source), target):
                    return True
    return False
