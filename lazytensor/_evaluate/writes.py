"""Writes to memory, and hands memory out, without changing what pending values will give."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np

from lazytensor._evaluate.out_of_core import blocks
from lazytensor._evaluate.patchwork import patch
from lazytensor._evaluate.progress import Meter, Progress, metering
from lazytensor._hints import Array
from lazytensor._native.graph import Read, View, is_movable, wrap
from lazytensor._native.graph.piles import cheaper_results
from lazytensor._native.run.evaluate import (
    compute,
    compute_early,
    evaluate,
    plan_for,
    run_passes,
)
from lazytensor._native.run.overlap import may_overlap, overlaps_itself
from lazytensor._native.run.snapshots import CHEAP_COPY_BYTES, snapshot_bytes, snapshots
from lazytensor._native.run.writes import (
    is_own_memory,
    readers_of,
    share_cheaply,
    wait_for_passes,
    write,
)


def materialize(view: View, order: str = "C") -> Array:
    """The view's own memory if it lies in that order, else a private array."""
    return share(view) if is_own_memory(view, order) else evaluate(view, order)


def materialize_with_progress(
    view: View, out: Array | View | None, order: str, progress: Progress
) -> Array | None:
    """`materialize`, or with `out`, `assign`."""
    if out is not None:
        check_destination(view, out if isinstance(out, View) else wrap(out))
    with metering(progress, view.size * view.dtype.itemsize) as meter:
        if out is not None:
            assign(view, out, meter=meter)
            return None
        if is_own_memory(view, order):
            if view.is_pending and view.size:
                _run(view, None, meter)
            return share(view)
        array = np.empty(view.shape, view.dtype, "F" if order == "F" else "C")
        assign(view, array, meter=meter)
        return array


def _run(view: View, target: View | None, meter: Meter | None, spared: int = 0) -> None:
    plan = plan_for(view, target)
    plan.progress = meter.stage() if meter else None
    run_passes(plan, spared)


def share(view: View) -> Array:
    """The view's own memory, which the caller may then write to."""
    if (array := share_cheaply(view)) is not None:
        return array
    _detach(view)
    view.storage.expose()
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


def assign(
    view: View, out: Array | View, *, consume: bool = False, meter: Meter | None = None
) -> None:
    """Fills `out`. With `consume`, nobody will ask for the view's pending value again."""
    target = out if isinstance(out, View) else wrap(out)
    check_destination(view, target)
    compute(target.storage)
    if target.size == 0:
        return
    if not is_movable(view.dtype):
        _detach(target)
        np.copyto(target.as_array(), view.as_array())
        return

    spared = view.storage.reads if consume else ()
    if _readers(target, spared):
        _run(view, target, meter, 1)  # What the earlier passes compute needs no snapshot.
    _detach(target, spared)
    if (parts := blocks(view, target, meter)) is None:
        write(view, target, meter.stage() if meter else None)
        return
    left = target.size
    with nullcontext() if meter else _interrupt_put_off():
        for part, out_part in parts:
            write(part, out_part, meter.stage(out_part.size / left) if meter else None, True)
            left -= out_part.size


@contextmanager
def _interrupt_put_off() -> Iterator[None]:
    """Ctrl-C takes effect at the end of the block, so that nothing is left half written."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    received = []
    signal.signal(signal.SIGINT, lambda *arguments: received.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            handler(*received[0])


def _detach(written: View, spared: tuple[Read, ...] = ()) -> None:
    """Leaves no pending value reading `written`, by the cheapest means that serves."""
    groups = _readers(written, spared)
    if any(snapshot_bytes([*group.values()]) > CHEAP_COPY_BYTES for group in groups):
        groups.clear()  # Its views would count as tensors that the user holds.
        _avoid_copies(written, spared)
        groups = _readers(written, spared)
    # If another thread was first to move a read, it may have left this part of it where it was.
    while not all([_copy_for(group) for group in groups]):  # noqa: C419
        groups = _readers(written, spared)
    wait_for_passes(written)


def _avoid_copies(written: View, spared: tuple[Read, ...]) -> None:
    for group in _readers(written, spared):
        for read, view in group.items():
            patch(read, view, written)
    costs = [([*g], snapshot_bytes([*g.values()])) for g in _readers(written, spared)]
    for reads, size in costs:
        compute_early(cheaper_results(reads, size), "its source is about to change, and is larger")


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
