"""Describes what evaluating a view would do, without doing it."""

import math
from dataclasses import dataclass, field

from lazytensor._graph import View, operations, wrap
from lazytensor._native import engine
from lazytensor._native.graph import Trace, pending
from lazytensor._plan.graph import Graph, Node, Ref, describe
from lazytensor._plan.layouts import dense_strides
from lazytensor._plan.planner import Blueprint, Pass, plan
from lazytensor._plan.transpose import Transpose, match_transpose
from lazytensor._run.evaluate import Array
from lazytensor._run.overlap import needs_temporary
from lazytensor._run.writes import check_destination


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
    is_own_memory = view.is_contiguous() if view.is_wrapped else view.is_whole
    if out is None:
        target = pending(operations.cast(view.dtype), (), view.shape)
    else:
        target = out if isinstance(out, View) else wrap(out)
        check_destination(view, target)
    trace = Trace(view, target, engine.configuration())
    blueprints: list[Blueprint] = []
    extra = []
    if view.size and (view.is_pending or out is not None or not is_own_memory):
        if not operations.is_movable(view.dtype):
            extra.append(f"NumPy copies the {view.dtype} elements")
        else:
            blueprints = _plan_all(
                describe(trace, target), keeps_root=out is None and is_own_memory
            )
            if out is not None and needs_temporary(trace, blueprints[-1], target):
                extra.append("the output overlaps a source, so a temporary is copied into it")

    passes = len(blueprints) + len(extra)
    count = {0: "nothing to do", 1: "1 pass"}.get(passes, f"{passes} passes")
    lines = [f"{view.dtype} {view.shape}: {count}, {engine.isa()}"]
    for number, blueprint in enumerate(blueprints, 1):
        lines += [f"pass {number}"] * (len(blueprints) > 1) + _describe(blueprint)
    lines += [f"then: {line}" for line in extra]
    origins = dict.fromkeys(storage.origin for storage in trace.storages if storage.origin)
    if origins:
        lines.append(f"  left to NumPy, already run: {', '.join(origins)}")
    unwrapped = [s.unwrapped for s in trace.storages if s.unwrapped is not None]
    if unwrapped:
        lines.append(
            f"  ndarrays that were not wrapped: {sum(unwrapped):,} bytes copied, "
            f"{unwrapped.count(0)} steps run at once; wrapping them with lt.asarray avoids that"
        )
    transpose = _transpose(blueprints[-1].passes[0]) if blueprints else None
    return Plan(passes, engine.isa(), transpose, "\n".join(lines))


def _plan_all(graph: Graph, *, keeps_root: bool) -> list[Blueprint]:
    """Plans as evaluation would, treating each node that it would keep as memory from then on."""
    nodes, blueprints = list(graph.nodes), []
    operation = nodes[graph.root.node].operation
    waiting = [graph.root.node] if operation and operation.kind is operations.Kind.REDUCE else []
    while True:
        step = graph._replace(nodes=tuple(nodes))
        if waiting:
            shape, dtype = nodes[waiting[-1]][:2]
            strides = dense_strides(shape, dtype.itemsize)
            step = Graph(step.nodes, Ref(waiting[-1], shape, strides, 0, dtype), strides)
        blueprint = plan(step)
        if isinstance(blueprint, int):
            waiting.append(blueprint)
            continue
        blueprints.append(blueprint)
        if not waiting or (keeps_root and waiting == [graph.root.node]):
            return blueprints
        place = waiting.pop()
        nodes[place] = Node(*nodes[place][:2])


def _transpose(one: Pass) -> Transpose | None:
    shape, (*sources, out) = one.schedule.space
    return next(filter(None, (match_transpose(shape, source, out) for source in sources)), None)


def _describe(blueprint: Blueprint) -> list[str]:
    largest = max(blueprint.passes, key=lambda one: math.prod(one.fused.region.shape))
    schedule = largest.schedule
    shape, operands = schedule.space
    layouts = [
        f"{source.dtype} {operand.strides[::-1]}"
        for source, operand in zip(largest.fused.sources, operands, strict=False)
        if any(operand.strides)
    ]
    kernels = dict.fromkeys(move.name for a in schedule.routines[0].operands for move in a.moves)
    transpose = _transpose(largest)
    is_permuted = any(operand.axes() != sorted(operand.axes()) for operand in operands)
    pattern = repr(transpose) if transpose else "permutation" if is_permuted else "runs"
    steps = list(largest.fused.names) + ([f"{schedule.fold.name}.reduce"] if schedule.fold else [])
    moved = sum(
        operand.distinct(one.schedule.space.shape) * operand.itemsize
        for one in blueprint.passes
        for operand in one.schedule.space.operands
    )
    parts = f" (the largest of {len(blueprint.passes)} regions)" * (len(blueprint.passes) > 1)
    strides = f"{', '.join(layouts) or 'none'} -> {operands[-1].strides[::-1]}"
    lines = [
        f"  collapsed: {shape[::-1]}{parts}; byte strides {strides}",
        f"  pattern: {pattern}; kernels: {', '.join(kernels) or 'in place'}",
        f"  fused steps: {', '.join(steps) or 'none'}",
        f"  tile: {schedule.tile[::-1]}; threads: {blueprint.job.threads}; bytes moved: {moved:,}",
    ]
    if blueprint.left_to_numpy:
        lines.append(f"  left to NumPy's loops, tile by tile: {', '.join(blueprint.left_to_numpy)}")
    return lines
