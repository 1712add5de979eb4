"""Copies what pending values read, before it can be overwritten."""

cimport numpy as cnp

from ..graph.capture cimport frozen_copy
from ..graph.nodes cimport Read, Storage, constant, copy_of_view, distinct_bytes
from ..graph.operations cimport join
from ..plan.tuning cimport tuning
from .evaluate cimport evaluate
from .overlap cimport may_overlap
from .profiling cimport clock
from .small_jobs cimport note_copy
from .staleness cimport watch_sources

import mmap
from bisect import bisect_left

import numpy as np

from ..graph.capture import pending, splice

cnp.import_array()

cdef enum:
    LEAST_SLABBED_FILE = 64 << 10
    MOST_PIECES = 16
    MOST_PIECES_OF_FILE = 256
    DEEPEST_PATCHWORK = 3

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


def copy_slab(Read read not None, View view not None, View written not None):
    """If the write meets only a thin slab of a large view, copies just that.

    The read then goes to a *patchwork*: a join of the copy and the memory on either side of it.
    Each piece costs a later pass some planning, so it takes a large source to pay.
    """
    cdef bint is_file = view.storage.is_mapped_file
    if distinct_bytes(view) < (<int>LEAST_SLABBED_FILE if is_file else tuning.least_slabbed):
        return
    if read.is_stale:
        return
    around = patchworks_around(read)
    is_crowded = around and len(around[0].reads) > (MOST_PIECES_OF_FILE if is_file else MOST_PIECES)
    if len(around) >= DEEPEST_PATCHWORK or is_crowded and not is_file:
        return
    shape = tuple([extent if stride else 1 for extent, stride in zip(view.shape, view.strides)])
    distinct = view.strided(shape, view.strides, view.offset, False)
    for _, axis in sorted([(-abs(stride), at) for at, stride in enumerate(view.strides)]):
        start, stop = slab_meeting(distinct, axis, written)
        if 2 * (stop - start) <= shape[axis]:
            break
    else:
        return
    if is_crowded:  # Wider slabs from here on keep the pieces few.
        stop = max(stop, start + around[0].shape[axis] // <int>MOST_PIECES_OF_FILE)
    slab = part_of(distinct, axis, start, stop)
    parts = part_of(distinct, axis, 0, start), slab, part_of(distinct, axis, stop, None)
    pieces = tuple([copy_of(part) if part is slab else part for part in parts if part.size])
    operation = join(view.dtype, axis, "patchwork")
    if around and around[0].operation is operation:
        splice(around[0], read, view, pieces)
        watch_sources(around[0])
    else:
        joined = pending(operation, pieces, shape)
        read.redirect(view, joined.with_phantom(np.broadcast_to(joined.phantom, view.shape)))
        watch_sources(joined.storage)


cdef list patchworks_around(Read read):
    cdef list found = []
    reader = read.belongs_to
    while reader is not None and reader.operation.name == "patchwork":
        found.append(reader)
        readers = reader.readers
        reader = readers[0].belongs_to if readers else None
    return found


def slab_meeting(View view, axis, View written):
    """The range along one axis outside which the view does not meet the write."""
    ends = range(1, view.shape[axis] + 1)
    start = bisect_left(ends, True, key=lambda n: may_overlap(part_of(view, axis, 0, n), written))
    rest = bisect_left(
        ends, True, key=lambda n: may_overlap(part_of(view, axis, -n, None), written)
    )
    return start, max(start, view.shape[axis] - rest)


cdef View part_of(View view, axis, start, stop):
    return view.with_phantom(view.phantom[(*[slice(None)] * axis, slice(start, stop))])
