"""Plans a graph: fuse it, arrange each region's axes, schedule its tiles."""

from typing import NamedTuple

from lazytensor._graph.operations import Kind, Operation
from lazytensor._native import engine
from lazytensor._plan.cache import BoundedCache
from lazytensor._plan.folding import lower_reduction
from lazytensor._plan.fuse import Fused, Fuser, placements
from lazytensor._plan.graph import Graph, Ref
from lazytensor._plan.layouts import Affine, bounds, collapse
from lazytensor._plan.lower import Lowering
from lazytensor._plan.regions import Region
from lazytensor._plan.resources import budget_for, operands_of
from lazytensor._plan.schedule import Schedule, Task, schedule
from lazytensor._plan.space import arrange
from lazytensor._plan.storing import Store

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
    has_foreign_loops: bool
    size: int  # Roughly the memory that it keeps.


def plan(graph: Graph) -> Blueprint | int:
    """Returns a node's number instead, if that node must be computed first."""
    try:
        return _plan(graph)
    except Store as store:
        return store.node


def _plan(graph: Graph) -> Blueprint:
    root, whole = _outermost(graph)
    lowering = Lowering()
    fuser = Fuser(graph, root, lowering)
    groups = fuser.regions(whole)
    budget = budget_for(graph, groups, engine.get_num_threads() if lowering.is_thread_safe else 1)
    share = max(1, budget.threads // sum(map(len, groups)))

    passes, placed, size = [], [], 1024 + 256 * len(graph.nodes)
    for alike in groups:
        task, offsets = _task(graph, alike[0], lowering, share, stream=budget.stream)
        scheduled, tiling = _tiling(task)
        passes += [Pass(one, scheduled) for one in alike]
        placed += [(tiling, *placement) for placement in placements(alike, offsets)]
        size += tiling.table_bytes + 4096 + 1024 * len(alike)
    segments = {one.schedule.fold.segments if one.schedule.fold else 1 for one in passes}
    if len(segments) > 1:
        assert fuser.first_cut is not None
        raise Store(fuser.first_cut)  # The regions' partial results would not line up.

    events, covered = list(lowering.events), tuple(fuser.policy.covered)
    (count,) = segments
    job = engine.Job(placed, _spans(graph, count), len(events), budget.threads, budget.is_brief)
    left_to_numpy = list(lowering.left_to_numpy)
    return Blueprint(
        job, passes, events, covered, count, left_to_numpy, lowering.has_foreign_loops, size
    )


def _spans(graph: Graph, segments: int) -> list[tuple[int, int]]:
    """The bytes that the job may touch: of the output, then of each node."""
    root = graph.root
    low, high = bounds(root.shape, Affine(graph.out_strides, 0))
    spans = {-1: (low, (high + root.dtype.itemsize) * segments)}
    for ref in [root, *(ref for node in graph.nodes for ref in node.inputs)]:
        if graph.nodes[ref.node].operation is None:
            low, high = bounds(ref.shape, Affine(ref.strides, ref.offset))
            known = spans.get(ref.node, (low, high))
            spans[ref.node] = min(low, known[0]), max(high + ref.dtype.itemsize, known[1])
    return [spans.get(place, (0, 0)) for place in range(-1, len(graph.nodes))]


def _reduction_of(graph: Graph) -> Operation | None:
    operation = graph.nodes[graph.root.node].operation
    return operation if operation and operation.kind is Kind.REDUCE else None


def _outermost(graph: Graph) -> tuple[Ref, Region]:
    """The view whose every element the pass visits: a reduction's input, or else the root."""
    root, out_strides = graph.root, graph.out_strides
    if fold := _reduction_of(graph):
        root = graph.nodes[root.node].inputs[0]
        out_strides = tuple([0 if a in fold.detail else s for a, s in enumerate(out_strides)])
    shape, (strides, out) = collapse(root.shape, root.strides, out_strides)
    return root, Region(shape, Affine(strides, root.offset), Affine(out, 0))


def _task(
    graph: Graph, fused: Fused, lowering: Lowering, threads: int, *, stream: bool
) -> tuple[Task, list[int]]:
    """Also returns each operand's offset at the task's first element."""
    reduction = None
    if _reduction_of(graph):
        instructions, reduction = lower_reduction(graph, fused.instructions, lowering)
        fused = fused._replace(instructions=instructions)
    positions = [source.position for source in fused.sources] + [fused.region.out]
    is_copy = len(fused.instructions) == 1 and not reduction
    space, offsets = arrange(
        fused.region.shape, positions, operands_of(graph, fused), is_copy=is_copy
    )
    events, watched = list(lowering.events), 0
    for instruction in fused.instructions:
        if (operation := events[instruction.event]) and instruction.loop is None:
            watched |= operation.warn
    # In place, the output's lines have just been read, so streaming would gain nothing.
    is_in_place = any(graph.nodes[source.node].aliased for source in fused.sources)
    stream = stream and not (reduction or is_in_place)
    return Task(space, fused.instructions, watched, stream, threads, reduction), offsets


def _tiling(task: Task) -> tuple[Schedule, engine.Tiling]:
    key = (task, engine.isa())
    found = _tilings.get(key)
    if found is None:
        scheduled = schedule(task)
        found = (scheduled, engine.Tiling(scheduled))
        _tilings.put(key, found, found[1].table_bytes + 8192)
    return found
