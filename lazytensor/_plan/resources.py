"""What a job asks of the machine: which operands to copy or fetch, threads, streaming stores."""

import math
from typing import NamedTuple

from lazytensor._plan import machine
from lazytensor._plan.fuse import Fused
from lazytensor._plan.graph import Graph
from lazytensor._plan.layouts import Affine
from lazytensor._plan.reads import Source
from lazytensor._plan.space import Operand

_LOOP_BYTES = 32  # One element of a NumPy loop takes about as long as moving this much.
_BRIEF_BYTES = 64 << 10
_LARGEST_CACHE = 32 << 20  # A larger one is shared with cores that are not ours.


class Budget(NamedTuple):
    threads: int
    stream: bool  # Whether the output would be pushed out of the cache before anyone read it.
    is_brief: bool


def budget_for(graph: Graph, groups: list[list[Fused]], most_threads: int) -> Budget:
    traffic = arithmetic = 0
    for alike in groups:
        fused = alike[0]
        layouts = [
            Operand(position.strides, dtype.itemsize) for _, position, dtype in fused.sources
        ]
        layouts.append(Operand(fused.region.out.strides, graph.root.dtype.itemsize))
        traffic += len(alike) * sum(o.distinct(fused.region.shape) * o.itemsize for o in layouts)
        arithmetic += len(alike) * _effort(fused)
    caches, effort = machine.current(), max(traffic, arithmetic)
    threads = max(1, min(most_threads, effort // caches.parallel_bytes))
    cache = min(caches.l3, _LARGEST_CACHE)
    written = math.prod(graph.root.shape) * graph.root.dtype.itemsize
    stream = traffic > cache * 3 // 4 and written > cache // 8
    return Budget(threads, stream, threads == 1 and effort < _BRIEF_BYTES)


def _effort(fused: Fused) -> int:
    """The time that a region's arithmetic takes, as bytes that could be moved instead."""
    costs = [_LOOP_BYTES if i.loop else i.dtype.itemsize / 2 for i in fused.instructions]
    return int(math.prod(fused.region.shape) * sum(costs))


def operands_of(graph: Graph, fused: Fused) -> list[Operand]:
    """The region's sources, then its output."""
    itemsize = graph.root.dtype.itemsize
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
