"""Writes to memory, and hands memory out, without changing what pending values will give."""

import numpy as np

from lazytensor._graph import View, constant, operations, wrap
from lazytensor._native.graph import Read, Trace, readers_of
from lazytensor._plan.planner import Blueprint
from lazytensor._run.evaluate import Array, compute, evaluate, prepare, run
from lazytensor._run.memory import has_readable_gaps
from lazytensor._run.out_of_core import blocks
from lazytensor._run.overlap import may_overlap, needs_temporary, overlaps_itself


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
        _detach(readers_of(view), view)
    storage.expose()
    return view.as_array()


def protect(out: Array) -> None:
    """Call before writing to `out`."""
    view = wrap(out)
    _detach(readers_of(view), view)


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
        _detach(readers_of(target), target)
        np.copyto(target.as_array(), view.as_array())
        return

    trace, blueprint = prepare(view, target)
    readers = readers_of(target)
    if consume and readers:
        own = view.storage.reads
        readers = [read for read in readers if read not in own]
    if _detach(readers, target):
        trace, blueprint = prepare(view, target)
    if trace.overlapping and needs_temporary(trace, blueprint, target):
        trace, blueprint = prepare(constant(evaluate(view)), target)
    # A block written in place would make its source look stale to the next.
    parts = None if trace.overlapping else blocks(trace, blueprint, target)
    if parts is None:
        _fill(trace, blueprint, target)
    else:
        for part, out_part in parts:
            _fill(*prepare(part, out_part), out_part)


def _fill(trace: Trace, blueprint: Blueprint, target: View) -> None:
    while not run(trace, blueprint, target.as_array()) and not trace.overlapping:
        trace, blueprint = prepare(trace.root, target)


def _detach(readers: list[Read], written: View) -> bool:
    """Gives the reads that meet `written` a copy of their own. Returns whether there were any."""
    groups: dict[int, dict[Read, View]] = {}
    for read in readers:
        view = read.view  # Looked at once, since another thread may redirect it.
        if may_overlap(view, written):
            groups.setdefault(id(view.storage), {})[read] = view
    for group in groups.values():
        for (read, view), copy in zip(group.items(), _snapshots([*group.values()]), strict=True):
            read.redirect(view, copy)
    return bool(groups)


def _snapshots(views: list[View]) -> list[View]:
    """Copies views of one storage: each by itself, or all the memory they span if that is less."""
    distinct = [_without_repeats(view) for view in views]
    low, high = min(view.span[0] for view in views), max(view.span[1] for view in views)
    apart = sum(view.size * view.dtype.itemsize for view in distinct)
    if high - low >= apart or not has_readable_gaps(views[0].storage):
        copies = [constant(evaluate(view)) for view in distinct]
        return [
            copy.with_layout(np.broadcast_to(copy.layout, view.shape))
            for copy, view in zip(copies, views, strict=True)
        ]
    memory = views[0].field(np.dtype("u1"), 0).strided((high - low,), (1,), low, False)
    copy = constant(evaluate(memory)).strided((), (), 0, False)
    return [
        copy.field(view.dtype, 0).strided(view.shape, view.strides, view.offset - low, False)
        for view in views
    ]


def _without_repeats(view: View) -> View:
    shape = tuple([n if s else 1 for n, s in zip(view.shape, view.strides, strict=True)])
    return view.strided(shape, view.strides, view.offset, False)
