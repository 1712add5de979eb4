"""Copies only a slab of a large source, when a write meets no more of it."""

from bisect import bisect_left

import numpy as np

from lazytensor._native.graph import Read, Storage, View, operations
from lazytensor._native.graph.capture import pending, splice
from lazytensor._native.run.overlap import may_overlap
from lazytensor._native.run.snapshots import copy_of
from lazytensor._native.run.staleness import watch_sources

# Each piece of a patchwork costs a later pass some planning, so it takes a large source to pay.
_LEAST_PATCHED = 4 << 20
_LEAST_PATCHED_FILE = 64 << 10
_MOST_PIECES = 16
_MOST_PIECES_OF_FILE = 256
_DEEPEST_PATCHWORK = 3


def patch(read: Read, view: View, written: View) -> None:
    """If the write meets only a thin slab of a large view, copies just that.

    The read then goes to a *patchwork*: a join of the copy and the memory on either side of it.
    """
    is_file = view.storage.is_mapped_file
    if view.distinct_bytes < (_LEAST_PATCHED_FILE if is_file else _LEAST_PATCHED) or read.is_stale:
        return
    around = _patchworks_around(read)
    is_crowded = bool(around) and len(around[0].reads) > (
        _MOST_PIECES_OF_FILE if is_file else _MOST_PIECES
    )
    if len(around) >= _DEEPEST_PATCHWORK or (is_crowded and not is_file):
        return
    distinct = _without_repeats(view)
    for axis in sorted(range(view.ndim), key=lambda axis: -abs(view.strides[axis])):
        start, stop = _slab(distinct, axis, written)
        if 2 * (stop - start) <= distinct.shape[axis]:
            break
    else:
        return
    if is_crowded:  # Wider slabs from here on keep the pieces few.
        stop = max(stop, start + around[0].shape[axis] // _MOST_PIECES_OF_FILE)

    before, slab, after = (
        _part(distinct, axis, *ends) for ends in [(0, start), (start, stop), (stop, None)]
    )
    pieces = tuple(copy_of(p) if p is slab else p for p in (before, slab, after) if p.size)
    operation = operations.join(view.dtype, axis, "patchwork")
    if around and around[0].operation is operation:
        patchwork = around[0]
        splice(patchwork, read, view, pieces)
    else:
        joined = pending(operation, pieces, distinct.shape)
        patchwork = joined.storage
        read.redirect(view, _repeated(joined, view.shape))
    watch_sources(patchwork)


def _patchworks_around(read: Read) -> list[Storage]:
    found: list[Storage] = []
    reader = read.belongs_to
    while reader is not None and reader.operation.name == "patchwork":
        found.append(reader)
        reader = next((outer.belongs_to for outer in reader.readers), None)
    return found


def _slab(view: View, axis: int, written: View) -> tuple[int, int]:
    """The range along one axis outside which the view does not meet the write."""
    ends = range(1, view.shape[axis] + 1)
    start = bisect_left(ends, True, key=lambda n: may_overlap(_part(view, axis, 0, n), written))
    rest = bisect_left(ends, True, key=lambda n: may_overlap(_part(view, axis, -n, None), written))
    return start, max(start, view.shape[axis] - rest)


def _part(view: View, axis: int, start: int, stop: int | None) -> View:
    return view.with_phantom(view.phantom[(*[slice(None)] * axis, slice(start, stop))])


def _without_repeats(view: View) -> View:
    shape = tuple([n if s else 1 for n, s in zip(view.shape, view.strides, strict=True)])
    return view.strided(shape, view.strides, view.offset, False)


def _repeated(view: View, shape: tuple[int, ...]) -> View:
    return view.with_phantom(np.broadcast_to(view.phantom, shape))
