"""Questions of overlap: within one layout, and between a plan's sources and its output."""

import numpy as np

from lazytensor._graph import View
from lazytensor._native.graph import Trace
from lazytensor._plan.planner import Blueprint
from lazytensor._run.evaluate import read

_MOST_WORK = 1000


def overlaps_itself(view: View) -> bool:
    axes = sorted((abs(s), n) for n, s in zip(view.shape, view.strides, strict=True) if n > 1)
    span = view.dtype.itemsize
    for stride, extent in axes:
        if stride < span:
            break
        span += stride * (extent - 1)
    else:
        return False
    if view.size == 0:
        return False
    # Axes may interleave and still not collide. Two elements that do first differ on some axis,
    # and then so do a pair in which one has index 0 there.
    array = read(view)
    for _ in range(array.ndim):
        if np.shares_memory(array[:1], array[1:]):
            return True
        array = array[0, ...]
    return False


def may_overlap(a: View, b: View) -> bool:
    try:
        return bool(np.shares_memory(a.as_array(False), b.as_array(False), max_work=_MOST_WORK))  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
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
