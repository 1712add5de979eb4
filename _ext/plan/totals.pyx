"""Tells whether a reduction can be folded within the pass that reads it, as in a softmax."""

from libc.stdint cimport int64_t

from ..graph.layout cimport Layout, distinct_in, order_by_stride, size_of
from ..graph.nodes cimport Read
from .boxes cimport FACTOR, collapse, compose
from .tuning cimport MOST_SCRATCH, tuning

cdef int64_t LEAST_RUN = 256  # Of a source whose nearest elements belong to different totals.


cdef uint64_t repeating_axes(Affine& position) noexcept:
    cdef uint64_t axes = 0
    for axis in range(position.strides.size()):
        axes |= <uint64_t>(position.strides[axis] == 0) << axis
    return axes


cdef bint covers_once(Ints& shape, Affine& flat, int64_t size) noexcept:
    cdef Ints axes
    cdef int64_t reached = 1
    order_by_stride(flat.strides, axes)
    for axis in axes:
        if flat.strides[axis] != reached:
            return False
        reached *= shape[axis]
    return reached == size


cdef Placement place_terms(
    Ints& shape, Affine& flat, Storage fold, Affine& terms, Division& division
) noexcept:
    """Spreads the terms of each total along the axes on which the box repeats that total."""
    cdef Layout* layout = &(<Read>fold.reads[0]).view.layout
    cdef int64_t totals = size_of(fold.layout.shape), size = size_of(shape), done = 1
    cdef Ints extents, strides
    cdef Ints* layouts = &strides
    cdef int axis, run
    if totals == 1 or totals == size or size != size_of(layout.shape):
        return UNPLACEABLE
    if not covers_once(shape, flat, totals):
        return UNPLACEABLE
    if not compose(shape, flat, fold.layout.shape, layout[0], terms, division):
        return PLACED_ONCE_FACTORED if division.kind == FACTOR else UNPLACEABLE
    for axis in range(layout.shape.size()):
        if fold.operation.axes >> axis & 1:
            extents.push_back(layout.shape[axis])
            strides.push_back(layout.strides[axis])
    collapse(extents, &layouts, 1)
    run = extents.size() - 1
    for axis in reversed(range(shape.size())):
        if flat.strides[axis]:
            continue
        if extents[run] // done % shape[axis]:
            division.kind, division.axis, division.inner = FACTOR, axis, extents[run] // done
            return UNPLACEABLE if shape[axis] % division.inner else PLACED_ONCE_FACTORED
        terms.strides[axis] = strides[run] * done
        done *= shape[axis]
        if done == extents[run]:
            run, done = run - 1, 1
    return PLACED


cdef bint fits_in_cache(Ints& shape, uint64_t folded, Place* sources, Formula& formula) noexcept:
    """Whether a tile can hold all the terms of its totals, and still read long runs."""
    cdef int64_t terms = 1, side = 1, footprint = 0, widest = 4, run
    cdef Ints axes
    for axis in range(shape.size()):
        terms *= shape[axis] if folded >> axis & 1 else 1
    for index in range(formula.values.size()):
        widest = max(widest, formula.values[index].element.size)
    for source in range(formula.source_count):
        if distinct_in(shape, sources[source].at.strides) == 1:
            continue
        footprint += sources[source].element.size
        order_by_stride(sources[source].at.strides, axes)
        run = 1
        for axis in axes:
            if folded >> axis & 1:
                break
            run *= shape[axis]
        if distinct_in(shape, sources[source].at.strides) == size_of(shape):
            side = max(side, min(run, LEAST_RUN // sources[source].element.size))
    return terms * side * (footprint + 2 * widest) <= min(tuning.l2, MOST_SCRATCH)
