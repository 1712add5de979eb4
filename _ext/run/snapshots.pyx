"""Copies what pending values read, before it can be overwritten."""

cimport numpy as cnp

from ..graph.capture cimport frozen_copy
from ..graph.nodes cimport Storage, constant, copy_of_view, distinct_bytes
from .evaluate cimport evaluate
from .profiling cimport clock
from .small_jobs cimport note_copy

import mmap

import numpy as np

cnp.import_array()

CHEAP_COPY_BYTES = CHEAP_COPY
PROTECTING = "a pending value reads memory that is written or handed out"


cdef View snapshot(View view, str reason):
    if distinct_bytes(view) <= CHEAP_COPY:
        return copy_of(view, reason)
    return snapshots([view], reason)[0]


cpdef list snapshots(list views, str reason=PROTECTING):
    """Copies views of one storage: each by itself, or all the memory they span if that is less."""
    low, high = span_of_all(views)
    if high - low == snapshot_bytes(views) < sum([view.distinct_bytes for view in views]):
        memory = views[0].field(np.dtype("u1"), 0).strided((high - low,), (1,), low, False)
        copy = constant(evaluate(memory, "C", reason)).strided((), (), 0, False)
        return [
            copy.field(view.dtype, 0).strided(view.shape, view.strides, view.offset - low, False)
            for view in views
        ]
    return [copy_of(view, reason) for view in views]


def snapshot_bytes(list views):
    """How much `snapshots` would copy."""
    low, high = span_of_all(views)
    apart = sum([view.distinct_bytes for view in views])
    return high - low if high - low < apart and has_readable_gaps(views[0].storage) else apart


cdef tuple span_of_all(list views):
    return min([view.span[0] for view in views]), max([view.span[1] for view in views])


def has_readable_gaps(Storage storage not None):
    """Whether the bytes between its elements may be read: foreign memory can have holes."""
    if not storage.ownership.owner:
        return True
    owner = <object>storage.ownership.owner
    if isinstance(owner, np.ndarray) and owner.flags.owndata:
        return True
    view = storage.whole()
    span = view.dtype.itemsize
    for stride, extent in sorted(zip(map(abs, view.strides), view.shape)):
        if extent > 1 and stride - span >= mmap.PAGESIZE:
            return False
        span += stride * (extent - 1)
    return True


cpdef View copy_of(View view, str reason=PROTECTING):
    """Its distinct elements, in its own order, which is the fastest to copy."""
    if distinct_bytes(view) <= CHEAP_COPY:
        view.storage.require_open()
        started = clock()
        frozen = frozen_copy(view)
        note_copy(view, reason, started)
        return frozen
    cdef int rank = view.layout.shape.size()
    cdef View ordered = copy_of_view(view)
    order = [axis for _, axis in sorted([(-abs(view.layout.strides[a]), a) for a in range(rank)])]
    for at in range(rank):
        ordered.layout.strides[at] = view.layout.strides[order[at]]
        ordered.layout.shape[at] = view.layout.shape[order[at]]
        if not ordered.layout.strides[at]:
            ordered.layout.shape[at] = 1
    cdef View dense = constant(evaluate(ordered, "C", reason)), copy = copy_of_view(dense)
    copy.layout.shape = view.layout.shape
    for at in range(rank):
        copy.layout.strides[order[at]] = dense.layout.strides[at] * (dense.layout.shape[at] > 1)
    return copy
