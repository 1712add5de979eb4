"""Runs the plan for a view, after computing whatever the plan needs first."""

import os
import sys
import warnings
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import numpy.typing as npt

from lazytensor._graph import Storage, View, constant, foreign, operations
from lazytensor._native import buffers, engine
from lazytensor._native.graph import Trace, pending
from lazytensor._plan.cache import BoundedCache
from lazytensor._plan.graph import describe
from lazytensor._plan.planner import Blueprint, plan
from lazytensor._run.staleness import require_fresh

Array: TypeAlias = npt.NDArray[Any]

_MESSAGES = {
    operations.DIVIDE: "divide by zero",
    operations.OVERFLOW: "overflow",
    operations.UNDERFLOW: "underflow",
    operations.INVALID: "invalid value",
}
_WIDE_GRAPH = 256
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep  # noqa: PTH120

_plans: BoundedCache[Blueprint | int] = BoundedCache(8 << 20)


def evaluate(view: View, order: str = "C") -> Array:
    """A new array of the view's values. Only what the view covers is computed."""
    if order == "F":
        return evaluate(view.with_layout(view.layout.T)).T
    if not operations.is_movable(view.dtype):
        return view.as_array().copy()
    out = buffers.empty(view.shape, view.dtype)
    if out.size:
        target = constant(out)
        while not run(*prepare(view, target), out):
            continue
    return out


def read(view: View) -> Array:
    """The values as a read-only strided array, for looking only."""
    compute(view.storage)
    return view.as_array(False)


def compute(storage: Storage) -> None:
    """Computes a pending value whole, and keeps it."""
    waiting = [storage]
    rounds: dict[int, int] = {}
    while waiting:
        storage = waiting[-1]
        if storage.array is not None:
            waiting.pop()
            continue
        out = buffers.empty(storage.shape, storage.dtype)
        if out.size:
            target = constant(out)
            trace = Trace(storage.whole(), target, engine.configuration())
            blueprint = _plans.get(trace.key) or _plan_anew(trace, target)
            if isinstance(blueprint, int):
                rounds[id(storage)] = rounds.get(id(storage), -1) + 1
                waiting += _needed_first(trace, blueprint, rounds[id(storage)])
                continue
            if not run(trace, blueprint, out):
                continue
        storage.publish(out)


def compute_early(storages: list[Storage]) -> None:
    """Computes values that nobody has asked for yet, the last first, and empties the list."""
    while storages:
        storage = storages.pop()
        # An error belongs to the line that does ask, and the value stays pending until then.
        with suppress(Exception):
            if storage.is_needed:
                compute(storage)


def prepare(view: View, out: View) -> tuple[Trace, Blueprint]:
    """Computes the values that must be kept first, and plans the rest."""
    if view.is_pending and view.storage.operation.kind is operations.Kind.REDUCE:
        compute(view.storage)
    rounds = 0
    while True:
        trace = Trace(view, out, engine.configuration())
        blueprint = _plans.get(trace.key) or _plan_anew(trace, out)
        if not isinstance(blueprint, int):
            return trace, blueprint
        for storage in _needed_first(trace, blueprint, rounds):
            compute(storage)
        rounds += 1


def _needed_first(trace: Trace, place: int, rounds: int) -> list[Storage]:
    """The value that the plan needs kept and, in a wide graph, ever more of those like it.

    Planning afresh for each of thousands, as in a stack of sums, would take quadratic time.
    """
    storages = trace.storages
    needed = storages[place]
    if len(storages) < _WIDE_GRAPH:
        return [needed]
    kind = (needed.operation, needed.depth, needed.shape)
    nearest = sorted(range(len(storages)), key=lambda other: abs(other - place))
    alike = [
        storage
        for storage in map(storages.__getitem__, nearest)
        if storage.array is None and (storage.operation, storage.depth, storage.shape) == kind
    ]
    return alike[: 1 << rounds]


def _plan_anew(trace: Trace, out: View) -> Blueprint | int:
    blueprint = plan(describe(trace, out))
    size = 256 if isinstance(blueprint, int) else blueprint.size
    _plans.put(trace.key, blueprint, len(trace.key) + size)
    return blueprint


def run(trace: Trace, blueprint: Blueprint, out: Array, *, can_repeat: bool = True) -> bool:
    """Fills `out`. Returns False if another thread wrote to a source meanwhile."""
    if trace.changed:
        require_fresh(trace, blueprint)
    if blueprint.segments == 1:
        flags = _run_job(trace, blueprint, out)
    else:
        partials = buffers.empty((blueprint.segments, out.size), out.dtype)
        flags = _run_job(trace, blueprint, partials)
        first = trace.root.storage.operation
        second = operations.reduce(getattr(np, first.name), first.dtype, (0,), first.warn)
        out[...] = read(pending(second, (constant(partials),), (1, out.size))).reshape(out.shape)
    if can_repeat and trace.was_redirected():
        return False
    trace.mark_fused(blueprint.covered)
    if flags:
        _warn(blueprint, flags)
    return True


def _run_job(trace: Trace, blueprint: Blueprint, out: Array) -> list[int] | None:
    exports = trace.keep_open()
    try:
        if not blueprint.has_foreign_loops:
            return blueprint.job.run(trace.addresses, out)
        with foreign.as_recorded():
            return blueprint.job.run(trace.addresses, out)
    finally:
        exports.clear()  # A traceback would keep them, and the mapping could never be closed.


def _warn(blueprint: Blueprint, flags: list[int]) -> None:
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_PACKAGE):
        level, frame = level + 1, frame.f_back
    for operation, raised in zip(blueprint.events, flags, strict=True):
        for flag, message in _MESSAGES.items():
            if operation and raised & operation.warn & flag:
                name = "reduce" if operation.kind is operations.Kind.REDUCE else operation.name
                warnings.warn(f"{message} encountered in {name}", RuntimeWarning, stacklevel=level)
