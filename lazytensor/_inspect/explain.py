"""Describes what evaluating some views would do, without doing it."""

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from lazytensor._hints import Array
from lazytensor._inspect.diagram import draw
from lazytensor._inspect.markup import Markup, card, tag
from lazytensor._inspect.transpose import Side, Transpose, match_transpose
from lazytensor._native import engine
from lazytensor._native.graph import Storage, View, is_movable, operations, wrap
from lazytensor._native.graph.capture import pending
from lazytensor._native.plan.describe import passes_of
from lazytensor._native.run.evaluate import plan_for, plan_together
from lazytensor._native.run.overlap import needs_temporary
from lazytensor._native.run.readers import is_own_memory
from lazytensor._native.run.writes import check_destination

if TYPE_CHECKING:
    from lazytensor._native.plan.describe import Pass, Region


class RunAtOnce(str):
    """The origin of a value that the engine, and not NumPy, computed on its own line."""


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
    _picture: str = field(default="", repr=False, compare=False)  # An older pickle has none.

    def __str__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        title, _, details = self._text.partition("\n")
        style = "margin:4px 0;font-size:12px;white-space:pre-wrap;color:inherit;background:none"
        body = tag("pre", details, style=style)
        if self._picture:
            body = tag("details", tag("summary", "details", style="cursor:pointer"), body)
        return card(title, Markup(self._picture), body)


def explain(view: View, out: Array | View | None = None) -> Plan:
    target = out if out is None or isinstance(out, View) else wrap(out)
    if target is not None:
        check_destination(view, target)
        target.storage.check_open()
    storages = _open_upstream([view])
    return _plan([view], storages, *_passes(view, target))


def explain_together(views: list[View]) -> Plan:
    """As `lt.materialize` would run them: the pending ones in one plan, then any copies."""
    storages = _open_upstream(views)
    shared = [view for view in views if view.is_pending and view.size and is_movable(view.dtype)]
    plan = plan_together([(view, _new_target(view)) for view in shared])
    passes = [] if plan is None else passes_of(plan)
    extra: list[str] = []
    for view in views:
        if not view.is_pending:
            copies, by_numpy = _passes(view, None)
            passes, extra = passes + copies, extra + by_numpy
    return _plan(views, storages, passes, extra)


def _plan(
    views: list[View], storages: list[Storage], passes: list["Pass"], extra: list[str]
) -> Plan:
    results = [f"{view.dtype} {view.shape}" for view in views[:4]]
    results += [f"and {len(views) - 4:,} more"] * (len(views) > 4)
    total = len(passes) + len(extra)
    count = {0: "nothing to do", 1: "1 pass"}.get(total, f"{total} passes")
    lines = [f"{', '.join(results)}: {count}, {engine.isa()}"]
    for number, one in enumerate(passes, 1):
        lines += [f"pass {number}"] * (len(passes) > 1) + _describe(one)
    lines += [f"then: {line}" for line in extra]
    origins = dict.fromkeys(storage.origin for storage in storages if storage.origin)
    for label, is_ours in [("left to NumPy, already run", False), ("already run at once", True)]:
        if names := [str(name) for name in origins if isinstance(name, RunAtOnce) == is_ours]:
            lines.append(f"  {label}: {', '.join(names)}")
    if unwrapped := [s.unwrapped for s in storages if s.unwrapped is not None]:
        lines.append(
            f"  ndarrays that were not wrapped: {sum(unwrapped):,} bytes copied, "
            f"{unwrapped.count(0)} steps run at once; wrapping them with lt.asarray avoids that"
        )
    transpose = _transpose(passes[-1].regions[0]) if passes else None
    return Plan(total, engine.isa(), transpose, "\n".join(lines), draw(passes) if passes else "")


def _passes(view: View, target: View | None) -> tuple[list["Pass"], list[str]]:
    """The passes that the engine would run, and a line for each other one."""
    is_kept = target is None and is_own_memory(view, "C")
    if not view.size or (is_kept and not view.is_pending):
        return [], []
    if not is_movable(view.dtype):
        return [], [f"NumPy copies the {view.dtype} elements"]
    if target is None:
        return passes_of(plan_for(view, _new_target(view))), []
    plan = plan_for(view, target)
    extra = ["the output overlaps a source, so a temporary is copied into it"]
    return passes_of(plan), extra * needs_temporary(plan)


def _new_target(view: View) -> View | None:
    """Stands for the array that would be allocated, unless the view's own storage is kept."""
    is_kept = is_own_memory(view, "C")
    return None if is_kept else pending(operations.cast(view.dtype), (), view.shape)


def _open_upstream(views: list[View]) -> list[Storage]:
    found = dict.fromkeys(view.storage for view in views)
    todo = list(found)
    while todo:
        inputs = [read.view.storage for read in todo.pop().reads]
        todo += [storage for storage in dict.fromkeys(inputs) if storage not in found]
        found.update(dict.fromkeys(inputs))
    for storage in found:
        storage.check_open()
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
