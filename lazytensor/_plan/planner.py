"""Plans a graph: fuse it, arrange each region's axes, schedule its tiles."""

import math
from typing import NamedTuple

import numpy as np

from lazytensor._graph.operations import Kind, Operation
from lazytensor._native import engine
from lazytensor._plan import machine
from lazytensor._plan.cache import BoundedCache
from lazytensor._plan.fuse import Fused, Fuser, placements
from lazytensor._plan.graph import Graph, Ref
from lazytensor._plan.instructions import Instruction, type_name
from lazytensor._plan.layouts import Affine, collapse
from lazytensor._plan.lower import Lowering
from lazytensor._plan.reads import Source
from lazytensor._plan.regions import Region
from lazytensor._plan.schedule import Reduction, Schedule, Task, schedule
from lazytensor._plan.space import Operand, arrange
from lazytensor._plan.storing import Store

_LOOP_BYTES = 32  # One element of a NumPy loop takes about as long as moving this much.
_BRIEF_BYTES = 64 << 10
_LARGEST_CACHE = 32 << 20  # A larger one is shared with cores that are not ours.

_tilings: BoundedCache[tuple[Schedule, engine.Tiling]] = BoundedCache(8 << 20)


class Pass(NamedTuple):
    fused: Fused
    schedule: Schedule


class Blueprint(NamedTuple):
    job: engine.Job
    passes: list[Pass]
    events: list[Operation | None]
    covered: tuple[int, ...]
    segments: int  # Above 1, a reduction writes this many partial results, to be reduced in turn.
    left_to_numpy: list[str]
    size: int  # Roughly the memory that it keeps.


def plan(graph: Graph) -> Blueprint | int:
    """Returns a node's number instead, if that node must be computed first."""
    try:
        return _plan(graph)
    except Store as store:
        return store.node


def _plan(graph: Graph) -> Blueprint:
    root, out_strides = graph.root, graph.out_strides
    operation = graph.nodes[root.node].operation
    fold = operation if operation and operation.kind is Kind.REDUCE else None
    if fold:
        root = graph.nodes[root.node].inputs[0]
        out_strides = tuple([0 if a in fold.detail else s for a, s in enumerate(out_strides)])
    lowering = Lowering()
    fuser = Fuser(graph, root, lowering)
    groups = fuser.regions(_whole(root, out_strides))
    regions = [alike[0] for alike in groups]  # Each stands for its group.
    counts = list(map(len, groups))
    reductions: list[Reduction | None] = [None] * len(regions)
    for k, fused in enumerate(regions if fold else ()):
        instructions, reductions[k] = _lower_reduction(graph, fused.instructions, lowering)
        regions[k] = fused._replace(instructions=instructions)
    events = list(lowering.events)

    itemsize = graph.root.dtype.itemsize
    operands = [_operands(graph, fused, itemsize) for fused in regions]
    traffic = sum(
        o.distinct(fused.region.shape) * o.itemsize * count
        for fused, some, count in zip(regions, operands, counts, strict=True)
        for o in some
    )
    effort = max(traffic, sum(_effort(f) * n for f, n in zip(regions, counts, strict=True)))
    caches = machine.current()
    threads = engine.get_num_threads() if lowering.is_thread_safe else 1
    threads = max(1, min(threads, effort // caches.parallel_bytes))
    cache = min(caches.l3, _LARGEST_CACHE)
    stream = not fold and traffic > cache * 3 // 4 and math.prod(root.shape) * itemsize > cache // 8

    passes, placed, size = [], [], 1024 + 256 * len(graph.nodes)
    for fused, some, alike, reduction in zip(regions, operands, groups, reductions, strict=True):
        positions = [source.position for source in fused.sources] + [fused.region.out]
        is_copy = len(fused.instructions) == 1 and not fold
        space, offsets = arrange(fused.region.shape, positions, some, is_copy=is_copy)
        watched = _watched(fused.instructions, events)
        share = max(1, threads // sum(counts))
        # In place, the output's lines have just been read, so there is nothing to gain.
        streams = stream and not any(graph.nodes[source.node].aliased for source in fused.sources)
        scheduled, tiling = _tiling(
            Task(space, fused.instructions, watched, streams, share, reduction)
        )
        passes += [Pass(one, scheduled) for one in alike]
        placed += [(tiling, *placement) for placement in placements(alike, offsets)]
    if len({one.schedule.fold.segments for one in passes if one.schedule.fold}) > 1:
        assert fuser.first_cut is not None
        raise Store(fuser.first_cut)  # The regions' partial results would not line up.
    size += sum(tiling.table_bytes + 4096 for tiling in {tiling for tiling, _, _ in placed})
    job = engine.Job(placed, len(events), threads, threads == 1 and effort < _BRIEF_BYTES)
    folding = passes[0].schedule.fold
    return Blueprint(
        job, passes, events, tuple(fuser.policy.covered), folding.segments if folding else 1,
        list(lowering.left_to_numpy), size + 1024 * len(passes),
    )  # fmt: skip


def _whole(root: Ref, out_strides: tuple[int, ...]) -> Region:
    shape, (strides, out) = collapse(root.shape, root.strides, out_strides)
    return Region(shape, Affine(strides, root.offset), Affine(out, 0))


def _operands(graph: Graph, fused: Fused, itemsize: int) -> list[Operand]:
    has_loops = any(instruction.loop for instruction in fused.instructions)

    def is_misaligned(position: Affine, size: int, base: int) -> bool:
        return has_loops and math.gcd(position.offset + base, *position.strides) % min(size, 8) != 0

    def is_cached(source: Source) -> bool:
        strides, offset = source.position
        size = Operand(strides, 0).distinct(fused.region.shape) * source.dtype.itemsize
        return size <= l2 // 2 or any(
            (other.node, other.position.strides) == (source.node, strides)
            and 0 < other.position.offset - offset < l2 // 2
            for other in fused.sources
        )

    l2, operands = machine.current().l2, []
    for source in fused.sources:
        node, size = graph.nodes[source.node], source.dtype.itemsize
        needs_copy = node.aliased or is_misaligned(source.position, size, node.misalignment)
        operands.append(Operand(source.position.strides, size, needs_copy, is_cached(source)))
    out = fused.region.out
    return [
        *operands,
        Operand(out.strides, itemsize, is_misaligned(out, itemsize, graph.out_misalignment)),
    ]


def _effort(fused: Fused) -> int:
    """The time that a region's arithmetic takes, as bytes that could be moved instead."""
    costs = [_LOOP_BYTES if i.loop else i.dtype.itemsize / 2 for i in fused.instructions]
    return int(math.prod(fused.region.shape) * sum(costs))


def _watched(instructions: tuple[Instruction, ...], events: list[Operation | None]) -> int:
    flags = 0
    for instruction in instructions:
        operation = events[instruction.event]
        if operation and instruction.loop is None:
            flags |= operation.warn
    return flags


def _lower_reduction(
    graph: Graph, instructions: tuple[Instruction, ...], lowering: Lowering
) -> tuple[tuple[Instruction, ...], Reduction]:
    shape, total, operation, *_ = graph.nodes[graph.root.node]
    assert operation is not None
    event, result_bytes = lowering.event(operation), math.prod(shape) * total.itemsize
    term = total
    if operation.name == "add" and (total.itemsize == 8 or total == "f4") and total.kind != "c":
        small = _small_integers(instructions)
        if small is not None:
            instructions = instructions[: small + 1]
            term = np.dtype("u1") if instructions[-1].dtype == "?" else instructions[-1].dtype
    instructions = lowering.finish(lowering.cast(lowering.resume(instructions), term, event))
    parts = 2 if total.kind == "c" else 1
    if parts == 2:
        term = total = np.dtype(total.char.lower())
    types = type_name(term), type_name(total)
    return instructions, Reduction(operation.name, *types, parts, event, result_bytes)


def _small_integers(instructions: tuple[Instruction, ...]) -> int | None:
    """The 8- or 16-bit integers that the last value holds unchanged, which are cheaper to sum."""
    found, value = None, len(instructions) - 1
    while True:
        name, dtype, args, *_ = instructions[value]
        if dtype.kind in "biu" and dtype.itemsize <= 2 and dtype.isnative:
            found = value
        is_widening = name in ("widen", "to_f4", "to_f8") and args[0] == value - 1
        if not is_widening:
            return found
        value -= 1


def _tiling(task: Task) -> tuple[Schedule, engine.Tiling]:
    key = (task, engine.isa())
    found = _tilings.get(key)
    if found is None:
        scheduled = schedule(task)
        found = (scheduled, engine.Tiling(scheduled))
        _tilings.put(key, found, found[1].table_bytes + 8192)
    return found
