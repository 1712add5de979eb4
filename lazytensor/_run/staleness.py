"""Refuses a pass that would read an element which has changed since it was recorded."""

from lazytensor._graph import View
from lazytensor._native.graph import StaleSourceError, Trace
from lazytensor._plan.planner import Blueprint
from lazytensor._run.overlap import may_overlap


def require_fresh(trace: Trace, blueprint: Blueprint) -> None:
    for view, offsets in trace.changed:
        parts = [
            view.field(dtype, 0).strided(fused.region.shape, *position, False)
            for fused, _ in blueprint.passes
            for node, position, dtype in fused.sources
            if trace.storages[node] is view.storage
        ]
        if any(_holds(part, offset) for part in parts for offset in offsets):
            raise StaleSourceError(
                f"the {view.dtype} array of shape {view.storage.shape} was changed after an "
                "operation on it was recorded; write through the tensor, wrap a snapshot with "
                "lt.asarray(array, copy=True), or take y = y.copy() of the result before the "
                "array changes"
            )


def _holds(part: View, offset: int | None) -> bool:
    return offset is None or may_overlap(part, part.strided((), (), offset, False))
