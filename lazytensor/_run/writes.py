"""Writes to memory, and hands memory out, without changing what pending values will give."""

import numpy as np

from lazytensor._graph import View, constant, operations, wrap
from lazytensor._native.graph import Read, Trace, cheaper_results, readers_of
from lazytensor._plan.planner import Blueprint
from lazytensor._run import in_place
from lazytensor._run.evaluate import Array, compute, compute_early, evaluate, prepare, run
from lazytensor._run.out_of_core import blocks
from lazytensor._run.overlap import may_overlap, needs_temporary, overlaps_itself
from lazytensor._run.snapshots import patch, snapshot_bytes, snapshots

_CHEAP_COPY = 64 << 10  # Up to here, copying takes less time than choosing something better.


def materialize(view: View, order: str = "C") -> Array:
    """The view's own memory if it lies in that order, else a private array."""
    if view.is_contiguous(order) if view.is_wrapped else order == "C" and view.is_whole:
        return share(view)
    return evaluate(view, order)


def share(view: View) -> Array:
    """The view's own memory, which the caller may then write to."""
    storage = view.storage
    compute(storage)
    if view.writeable:
        _detach(view)
    storage.expose()
    return view.as_array()


def protect(out: Array) -> None:
    """Call before writing to `out`."""
    _detach(wrap(out))


def check_destination(view: View, target: View) -> None:
    if (target.shape, target.dtype) != (view.shape, view.dtype):
        error = ValueError if target.shape != view.shape else TypeError
        raise error(
            f"cannot write {view.dtype} of shape {view.shape} into {target.dtype} of shape "
            f"{target.shape}: the destination must have the same shape and dtype"
        )
    if not target.writeable:
        raise ValueError("the destination is read-only")
    if overlaps_itself(target):
        raise ValueError(
            f"the destination's elements overlap one another: shape {target.shape}, "
            f"strides {target.strides}"
        )


def assign(view: View, out: Array | View, *, consume: bool = False) -> None:
    """Fills `out`. With `consume`, nobody will ask for the view's pending value again."""
    target = out if isinstance(out, View) else wrap(out)
    check_destination(view, target)
    compute(target.storage)
    if target.size == 0:
        return
    if not operations.is_movable(view.dtype):
        _detach(target)
        np.copyto(target.as_array(), view.as_array())
        return

    spared = view.storage.reads if consume else ()
    if _readers(target, spared):
        prepare(view, target)  # What this computes needs no snapshot.
    _detach(target, spared)
    while not _write(view, target):
        continue


def _write(view: View, target: View) -> bool:
    """False if a write on another thread has moved a source, so that this must be planned anew."""
    trace, blueprint = prepare(view, target)
    if trace.overlapping:
        if needs_temporary(trace, blueprint, target):
            return _write(constant(evaluate(view)), target)
        # Not in blocks: one written in place would make its source look stale to the next.
        with in_place.announced(trace):
            if trace.was_redirected():
                return False
            run(trace, blueprint, target.as_array(), can_repeat=False)
        return True
    parts = blocks(trace, blueprint, target)
    if parts is None:
        _fill(trace, blueprint, target)
    else:
        for part, out_part in parts:
            _fill(*prepare(part, out_part), out_part)
    return True


def _fill(trace: Trace, blueprint: Blueprint, target: View) -> None:
    while not run(trace, blueprint, target.as_array()):
        trace, blueprint = prepare(trace.root, target)


def _detach(written: View, spared: tuple[Read, ...] = ()) -> None:
    """Leaves no pending value reading `written`, by the cheapest means that serves."""
    groups = _readers(written, spared)
    if any(snapshot_bytes([*group.values()]) > _CHEAP_COPY for group in groups):
        groups.clear()  # Its views would count as tensors that the user holds.
        _avoid_copies(written, spared)
        groups = _readers(written, spared)
    # If another thread was first to move a read, it may have left this part of it where it was.
    while not all([_copy_for(group) for group in groups]):  # noqa: C419
        groups = _readers(written, spared)
    in_place.wait_for_readers(written)


def _avoid_copies(written: View, spared: tuple[Read, ...]) -> None:
    for group in _readers(written, spared):
        for read, view in group.items():
            patch(read, view, written)
    costs = [([*g], snapshot_bytes([*g.values()])) for g in _readers(written, spared)]
    for reads, size in costs:
        compute_early(cheaper_results(reads, size))


def _readers(written: View, spared: tuple[Read, ...]) -> list[dict[Read, View]]:
    """The reads that meet `written`, and what they read, by storage."""
    groups: dict[int, dict[Read, View]] = {}
    for read in readers_of(written):
        view = read.view  # Looked at once, since another thread may redirect it.
        if read not in spared and not view.is_pending and may_overlap(view, written):
            groups.setdefault(id(view.storage), {})[read] = view
    return [*groups.values()]


def _copy_for(group: dict[Read, View]) -> bool:
    copies = zip(group.items(), snapshots([*group.values()]), strict=True)
    return all([read.redirect(view, copy) for (read, view), copy in copies])  # noqa: C419
