"""Copies what pending values read, before it is overwritten."""

from bisect import bisect_left

import numpy as np

from lazytensor._graph import Storage, View, constant, operations
from lazytensor._native.graph import Read, pending
from lazytensor._run.evaluate import evaluate
from lazytensor._run.memory import has_readable_gaps, is_mapped_file
from lazytensor._run.overlap import may_overlap

# Each piece of a patchwork costs a later pass some planning, so it takes a large source to pay.
_LEAST_PATCHED = 4 << 20
_LEAST_PATCHED_FILE = 64 << 10
_MOST_PIECES = 16
_MOST_PIECES_OF_FILE = 256
_DEEPEST_PATCHWORK = 3


def snapshots(views: list[View]) -> list[View]:
    """Copies views of one storage: each by itself, or all the memory they span if that is less."""
    low, high = _span_of(views)
    if high - low == snapshot_bytes(views) < sum(view.distinct_bytes for view in views):
        memory = views[0].field(np.dtype("u1"), 0).strided((high - low,), (1,), low, False)
        copy = constant(evaluate(memory)).strided((), (), 0, False)
        return [
            copy.field(view.dtype, 0).strided(view.shape, view.strides, view.offset - low, False)
            for view in views
        ]
    return [_repeated(_copy_of(_without_repeats(view)), view.shape) for view in views]


def snapshot_bytes(views: list[View]) -> int:
    """How much `snapshots` would copy."""
    low, high = _span_of(views)
    apart = sum(view.distinct_bytes for view in views)
    return high - low if high - low < apart and has_readable_gaps(views[0].storage) else apart


def patch(read: Read, view: View, written: View) -> None:
    """If the write meets only a thin slab of a large view, copies just that.

    The read then goes to a *patchwork*: a join of the copy and the memory on either side of it.
    """
    is_file = is_mapped_file(view.storage)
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
    pieces = tuple(piece for piece in (before, _copy_of(slab), after) if piece.size)
    operation = operations.patchwork(view.dtype, axis)
    if around and around[0].operation is operation:
        around[0].splice(read, view, pieces)
    else:
        read.redirect(view, _repeated(pending(operation, pieces, distinct.shape), view.shape))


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
    return view.with_layout(view.layout[(*[slice(None)] * axis, slice(start, stop))])


def _span_of(views: list[View]) -> tuple[int, int]:
    return min(view.span[0] for view in views), max(view.span[1] for view in views)


def _copy_of(view: View) -> View:
    """In the view's own order, which is the fastest to copy."""
    order = sorted(range(view.ndim), key=lambda axis: -abs(view.strides[axis]))
    copy = constant(evaluate(view.with_layout(view.layout.transpose(order))))
    return copy.with_layout(copy.layout.transpose([order.index(a) for a in range(view.ndim)]))


def _without_repeats(view: View) -> View:
    shape = tuple([n if s else 1 for n, s in zip(view.shape, view.strides, strict=True)])
    return view.strided(shape, view.strides, view.offset, False)


def _repeated(view: View, shape: tuple[int, ...]) -> View:
    return view.with_layout(np.broadcast_to(view.layout, shape))
