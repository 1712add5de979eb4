"""Describes what evaluating a view would do, without doing it."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lazytensor._evaluate.transpose import Side, Transpose, match_transpose
from lazytensor._evaluate.writes import check_destination
from lazytensor._hints import Array
from lazytensor._native import engine
from lazytensor._native.graph import Storage, View, is_movable, operations, wrap
from lazytensor._native.graph.capture import pending
from lazytensor._native.plan.describe import passes_of
from lazytensor._native.run.evaluate import plan_for
from lazytensor._native.run.overlap import needs_temporary
from lazytensor._native.run.writes import is_own_memory

if TYPE_CHECKING:
    from lazytensor._native.plan.describe import Pass, Region


@dataclass(frozen=True)
class Plan:
    """What evaluating a tensor would do. Print it for a description.

    Attributes
    ----------
    passes : int
        The number of passes over memory; 0 if there is nothing to do.
    isa : str
        The instruction set that the kernels use.
    transpose : tuple or None
        The named tuple ``(batch, m, n, c, stride_m)`` for the first operand that is a batched
        transpose of the output: `batch` matrices of `m` rows by `n` cells of `c` elements, with
        rows `stride_m` elements apart (0 if they are dense).
    """

    __module__ = "lazytensor"

    passes: int
    isa: str
    transpose: Transpose | None
    _text: str = field(repr=False, compare=False)

    def __str__(self) -> str:
        return self._text


def explain(view: View, out: Array | View | None = None) -> Plan:
    target = out if out is None or isinstance(out, View) else wrap(out)
    if target is not None:
        check_destination(view, target)
    storages = _upstream(view.storage)
    for storage in storages if target is None else [*storages, target.storage]:
        storage.check_open()
    passes, extra = _passes(view, target)

    total = len(passes) + len(extra)
    count = {0: "nothing to do", 1: "1 pass"}.get(total, f"{total} passes")
    lines = [f"{view.dtype} {view.shape}: {count}, {engine.isa()}"]
    for number, one in enumerate(passes, 1):
        lines += [f"pass {number}"] * (len(passes) > 1) + _describe(one)
    lines += [f"then: {line}" for line in extra]
    if origins := dict.fromkeys(storage.origin for storage in storages if storage.origin):
        lines.append(f"  left to NumPy, already run: {', '.join(origins)}")
    if unwrapped := [s.unwrapped for s in storages if s.unwrapped is not None]:
        lines.append(
            f"  ndarrays that were not wrapped: {sum(unwrapped):,} bytes copied, "
            f"{unwrapped.count(0)} steps run at once; wrapping them with lt.asarray avoids that"
        )
    transpose = _transpose(passes[-1].regions[0]) if passes else None
    return Plan(total, engine.isa(), transpose, "\n".join(lines))


def _passes(view: View, target: View | None) -> tuple[list["Pass"], list[str]]:
    """The passes that the engine would run, and a line for each other one."""
    is_kept = target is None and is_own_memory(view, "C")
    if not view.size or (is_kept and not view.is_pending):
        return [], []
    if not is_movable(view.dtype):
        return [], [f"NumPy copies the {view.dtype} elements"]
    if target is None:
        new = None if is_kept else pending(operations.cast(view.dtype), (), view.shape)
        return passes_of(plan_for(view, new)), []
    plan = plan_for(view, target)
    extra = ["the output overlaps a source, so a temporary is copied into it"]
    return passes_of(plan), extra * needs_temporary(plan)


def _upstream(root: Storage) -> list[Storage]:
    found, todo = {root: None}, [root]
    while todo:
        inputs = [read.view.storage for read in todo.pop().reads]
        todo += [storage for storage in dict.fromkeys(inputs) if storage not in found]
        found.update(dict.fromkeys(inputs))
    return list(found)


def _transpose(region: "Region") -> Transpose | None:
    out, *sources = (
        Side(operand.arranged_strides, operand.dtype.itemsize)
        for operand in (region.sinks[0], *region.sources)
    )
    matches = (match_transpose(region.arranged_shape, source, out) for source in sources)
    return next(filter(None, matches), None)


def _pattern(region: "Region") -> str:
    if transpose := _transpose(region):
        return repr(transpose)
    orders = [[abs(s) for s in o.arranged_strides if s] for o in (*region.sources, *region.sinks)]
    return "runs" if all(order == sorted(order) for order in orders) else "permutation"


def _describe(one: "Pass") -> list[str]:
    largest = max(one.regions, key=lambda region: math.prod(region.shape))
    sources = [
        f"{source.dtype} {source.arranged_strides[::-1]}"
        for source in largest.sources
        if any(source.arranged_strides)
    ]
    sinks = [str(sink.arranged_strides[::-1]) for sink in largest.sinks]
    parts = f" (the largest of {len(one.regions)} regions)" * (len(one.regions) > 1)
    phases = f" in {largest.phases} phases" * (largest.phases > 1)
    strides = f"{', '.join(sources) or 'none'} -> {', '.join(sinks)}"
    lines = [
        f"  collapsed: {largest.arranged_shape[::-1]}{parts}; byte strides {strides}",
        f"  pattern: {_pattern(largest)}; kernels: {', '.join(largest.kernels) or 'in place'}",
        f"  fused steps{phases}: {', '.join(largest.operations) or 'none'}",
        f"  tile: {largest.tile[::-1]}; threads: {one.threads}; bytes moved: {one.bytes_moved:,}",
    ]
    for label, names in [
        ("in registers", [name for region in one.regions for name in region.in_registers]),
        ("left to NumPy's loops", [name for region in one.regions for name in region.in_loops]),
    ]:
        if names:
            lines.append(f"  {label}, tile by tile: {', '.join(dict.fromkeys(names))}")
    return lines
