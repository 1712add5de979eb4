"""Questions of overlap: within one layout, and between a plan's sources and its output."""

import numpy as np

from lazytensor._graph import View
from lazytensor._native.graph import Trace
from lazytensor._plan.planner import Blueprint

_MOST_WORK = 1000


def overlaps_itself(view: View) -> bool:
    axes = sorted((abs(s), n) for n, s in zip(view.shape, view.strides, strict=True) if n > 1)
    span = itemsize = view.dtype.itemsize
    tangled = 0  # The axes beyond these each step over everything within them.
    for rank, (stride, extent) in enumerate(axes, 1):
        if stride < span:
            tangled = rank
        span += stride * (extent - 1)
    return bool(tangled and view.size) and _collide(axes[:tangled], itemsize)


def _collide(axes: list[tuple[int, int]], itemsize: int) -> bool:
    """Axes may interleave and still not collide. Sorting tells; a search can take for ever."""
    offsets, span = np.zeros(1, np.int64), itemsize
    for stride, extent in axes:
        span += stride * (extent - 1)
        if stride == 0 or offsets.size * extent * itemsize > span:
            return True
        offsets = (np.arange(extent)[:, None] * stride + offsets).ravel()
        offsets.sort()
        if np.diff(offsets).min() < itemsize:
            return True
    return False


def may_overlap(a: View, b: View) -> bool:
    try:
        return bool(np.shares_memory(a.as_array(False), b.as_array(False), max_work=_MOST_WORK))  # type: ignore[arg-type]
    except (np.exceptions.TooHardError, OverflowError):
        return True


def needs_temporary(trace: Trace, blueprint: Blueprint, out: View) -> bool:
    """Whether the pass would read an element of `out` other than the one that it is writing."""
    shared = {id(view.storage) for view in trace.overlapping if may_overlap(view, out)}
    for fused, _ in blueprint.passes if shared else ():
        strides, offset = fused.region.out
        for node, position, dtype in fused.sources:
            storage = trace.storages[node]
            if id(storage) in shared and (
                position.strides != strides
                or dtype.itemsize != out.dtype.itemsize
                or storage.whole().address + position.offset != out.address + offset
            ):
                return True
    return False
