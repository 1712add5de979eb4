"""Pushes a view down through pending values to memory, and lists the steps met on the way."""

import heapq
import math
import operator
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from lazytensor._graph.operations import DType, Operation
from lazytensor._plan.graph import Graph, Ints, Ref
from lazytensor._plan.instructions import Instruction
from lazytensor._plan.layouts import Affine, Cut, Factor
from lazytensor._plan.lower import Lowering
from lazytensor._plan.reads import Reader, Source
from lazytensor._plan.regions import Region, factored, pieces
from lazytensor._plan.storing import Policy

MAX_OPERANDS = 32
MAX_STEPS = 128

_Argument: TypeAlias = tuple[int, DType, int]  # A value, and the dtype and offset of its part.


class Fused(NamedTuple):
    """One region, the memory that it reads, and its program."""

    region: Region
    sources: tuple[Source, ...]
    instructions: tuple[Instruction, ...]
    names: tuple[str, ...]  # Of its operations, in order.

    def offsets(self) -> list[int]:
        """Those of its sources, then the output's."""
        return [source.position.offset for source in self.sources] + [self.region.out.offset]


def placements(alike: list[Fused], offsets: list[int]) -> Iterator[tuple[list[int], list[int]]]:
    """Each region's addresses, as a job numbers them, and offsets, given those of the first."""
    shifts = list(map(operator.sub, offsets, alike[0].offsets()))
    for fused in alike:
        addresses = [source.node + 1 for source in fused.sources] + [0]
        yield addresses, list(map(operator.add, fused.offsets(), shifts))


class _Walk(NamedTuple):
    """What one region reads: memory, and for each view of each pending node, its inputs."""

    sources: list[Source]
    steps: list[tuple[int, Affine, list[Source]]]  # Readers come before what they read.


class _Formula(NamedTuple):
    """A walk without its nodes and positions. Values number the sources, then the steps."""

    steps: tuple[tuple[Operation, tuple[_Argument, ...]], ...]
    result: _Argument


class Fuser:
    """Fuses one graph, in as few regions as its reshapes and joins allow."""

    def __init__(self, graph: Graph, root: Ref, lowering: Lowering) -> None:
        self.policy = Policy(graph, root)
        self.first_cut: int | None = None  # The node that caused it.
        self._nodes, self._root, self._lowering = graph.nodes, root, lowering
        self._reader = Reader(graph.nodes)
        self._groups: dict[object, list[Fused]] = {}

    def regions(self, whole: Region) -> list[list[Fused]]:
        """Covers `whole`, or raises Store. A group's regions can share one schedule."""
        todo = [whole]
        while todo:
            region = todo.pop()
            root = Source(self._root.node, region.root, self._root.dtype)
            place, found = self._walk(region.shape, root)
            if isinstance(found, Factor):
                todo.append(factored(region, found))
            elif isinstance(found, Cut):
                self.first_cut = place if self.first_cut is None else self.first_cut
                if not region.out.strides[found.axis]:  # The parts of one total cannot be added.
                    self.policy.store(place)
                self.policy.charge(place, found)
                todo += reversed(pieces(region, found))
            else:
                self._add(region, root, found)
        return list(self._groups.values())

    def _walk(self, shape: Ints, root: Source) -> tuple[int, _Walk | Factor | Cut]:
        """Also returns the last node reached, which is the one that needs any division."""
        sources: dict[Source, None] = {}
        wanted: dict[int, dict[Affine, None]] = {}
        queue: list[int] = []

        def want(source: Source) -> None:
            if self._nodes[source.node].operation is None:
                sources[source] = None
            else:
                if source.node not in wanted:
                    heapq.heappush(queue, -source.node)
                wanted.setdefault(source.node, {})[self._elements(source)] = None

        want(root)
        steps, place, size = [], root.node, math.prod(shape)
        while queue:  # Readers come before what they read, so each node's views are all known.
            place = -heapq.heappop(queue)
            self.policy.visit(place, size * len(wanted[place]))
            for flat in wanted[place]:
                reads = self._reader.inputs(place, shape, flat)
                if not isinstance(reads, list):
                    return place, reads
                steps.append((place, flat, reads))
                for source in reads:
                    want(source)
            if len(steps) > MAX_STEPS or len(sources) > MAX_OPERANDS:
                self.policy.store(place)
        return place, _Walk(list(sources), steps)

    def _elements(self, source: Source) -> Affine:
        size = self._nodes[source.node].dtype.itemsize
        strides, offset = source.position
        return Affine(tuple([stride // size for stride in strides]), offset // size)

    def _add(self, region: Region, root: Source, walk: _Walk) -> None:
        formula = self._formula(root, walk)
        key = (region.shape, region.out.strides, region.out.offset % 8, self._traits(walk), formula)
        alike = self._groups.setdefault(key, [])
        instructions = alike[0].instructions if alike else self._lower(walk.sources, formula)
        names = alike[0].names if alike else tuple([step[0].name for step in formula.steps])
        alike.append(Fused(region, tuple(walk.sources), instructions, names))

    def _traits(self, walk: _Walk) -> object:
        """All that a schedule may depend on in the sources; of their offsets, the alignment."""
        traits: list[object] = []
        for place, (strides, offset), dtype in walk.sources:
            node = self._nodes[place]
            traits.append((strides, dtype, (offset + node.misalignment) % 8, node.aliased))
        return tuple(traits)

    def _formula(self, root: Source, walk: _Walk) -> _Formula:
        inputs = {source: value for value, source in enumerate(walk.sources)}
        values: dict[tuple[int, Affine], int] = {}

        def argument(source: Source) -> _Argument:
            node = self._nodes[source.node]
            if node.operation is None:
                return inputs[source], source.dtype, 0
            value = values[source.node, self._elements(source)]
            return value, source.dtype, source.position.offset % node.dtype.itemsize

        steps: list[tuple[Operation, tuple[_Argument, ...]]] = []
        for place, flat, reads in reversed(walk.steps):
            operation = self._nodes[place].operation
            assert operation is not None
            values[place, flat] = len(inputs) + len(steps)
            steps.append((operation, tuple(map(argument, reads))))
        return _Formula(tuple(steps), argument(root))

    def _lower(self, sources: list[Source], formula: _Formula) -> tuple[Instruction, ...]:
        lowering = self._lowering
        lowering.begin([source.dtype for source in sources])
        values = list(range(len(sources)))
        for operation, arguments in formula.steps:
            args = [lowering.field(values[value], dtype, at) for value, dtype, at in arguments]
            values.append(lowering.apply(operation, args))
        value, dtype, offset = formula.result
        return lowering.finish(lowering.field(values[value], dtype, offset))
