"""Pushes a view down through pending values to memory, and lists the steps met on the way."""

import heapq
import math
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from lazytensor._graph.operations import DType, Kind
from lazytensor._plan.graph import Ints, Node, Ref
from lazytensor._plan.layouts import Affine, Cut, Factor, bounds, collapse, combine, unflatten
from lazytensor._plan.lower import Instruction, Lowering, cost_of

MAX_OPERANDS = 32
MAX_STEPS = 128
_COSTLY = 8
_MAX_CUTS = 16
_TINY = 256


class Store(Exception):  # noqa: N818 - a request to the caller, not an error
    """A node must be computed and kept before the graph can be planned."""

    def __init__(self, node: int) -> None:
        self.node = node


class Region(NamedTuple):
    """A box of the output, and where its elements lie in the root node."""

    shape: Ints
    root: Affine
    out: Affine


class Source(NamedTuple):
    node: int
    position: Affine
    dtype: DType


class Fused(NamedTuple):
    region: Region
    sources: tuple[Source, ...]
    instructions: tuple[Instruction, ...]


class Fuser:
    """Fuses one graph, in as few regions as its reshapes and joins allow."""

    def __init__(self, nodes: tuple[Node, ...], root: Ref, lowering: Lowering) -> None:
        self._nodes, self._root, self._lowering = nodes, root, lowering
        self._sizes = [math.prod(node.shape) for node in nodes]
        self._total = math.prod(root.shape)
        self._costs: list[int] = []
        for node in nodes:
            inputs = [self._costs[place] for place in {ref.node for ref in node.inputs}]
            is_join = node.operation and node.operation.kind is Kind.CONCATENATE
            self._costs.append(max(inputs) if is_join else cost_of(node.operation) + sum(inputs))
        self._starts: dict[int, list[int]] = {}
        self._current = root.node
        self.covered: set[int] = set()  # Nodes that are computed more or less whole.

    def regions(self, whole: Region, *, may_cut: bool) -> list[Fused]:
        todo, done = [whole], []
        # A few elements are worth cutting out one by one: the alternative is the whole value.
        cuts_left = max(_MAX_CUTS, self._total if self._total <= _TINY else 0)
        while todo:
            region = todo.pop()
            try:
                done.append(self._fuse(region))
            except Factor as factor:
                todo.append(_factored(region, factor.axis, factor.inner))
            except Cut as cut:
                cuts_left -= 1
                if isinstance(cut, _Seam):
                    cuts_left += 1 - 1 / 32
                if cuts_left < 0 or not may_cut:
                    raise Store(self._current) from None
                todo.extend(reversed(_pieces(region, cut)))
        return done

    def _fuse(self, region: Region) -> Fused:
        root = Source(self._root.node, region.root, self._root.dtype)
        wanted: dict[int, dict[Affine, list[Source]]] = {}
        sources: dict[Source, None] = {}
        queue: list[int] = []

        def want(source: Source) -> None:
            if self._nodes[source.node].operation is None:
                sources[source] = None
            else:
                if source.node not in wanted:
                    heapq.heappush(queue, -source.node)
                wanted.setdefault(source.node, {})[self._elements(source)] = []

        want(root)
        steps = 0
        while queue:  # Readers come before what they read, so each node's views are all known.
            place = self._current = -heapq.heappop(queue)
            views = wanted[place]
            self._check_worth_fusing(place, math.prod(region.shape) * len(views))
            for flat in views:
                views[flat] = self._inputs(place, region.shape, flat)
                for source in views[flat]:
                    want(source)
            steps += len(views)
            if steps > MAX_STEPS or len(sources) > MAX_OPERANDS:
                raise Store(place)
        return Fused(region, tuple(sources), self._lower(root, list(sources), wanted))

    def _lower(
        self, root: Source, sources: list[Source], wanted: dict[int, dict[Affine, list[Source]]]
    ) -> tuple[Instruction, ...]:
        lowering = self._lowering
        lowering.begin([source.dtype for source in sources])
        inputs = {source: value for value, source in enumerate(sources)}
        values: dict[tuple[int, Affine], int] = {}

        def value_of(source: Source) -> int:
            node = self._nodes[source.node]
            if node.operation is None:
                return inputs[source]
            value = values[source.node, self._elements(source)]
            return lowering.field(value, source.dtype, source.position.offset % node.dtype.itemsize)

        for place in sorted(wanted):
            operation = self._nodes[place].operation
            assert operation is not None
            for flat, reads in wanted[place].items():
                values[place, flat] = lowering.apply(operation, list(map(value_of, reads)))
        return lowering.finish(value_of(root))

    def _elements(self, source: Source) -> Affine:
        size = self._nodes[source.node].dtype.itemsize
        strides, offset = source.position
        return Affine(tuple([stride // size for stride in strides]), offset // size)

    def _check_worth_fusing(self, place: int, computed: int) -> None:
        node, size, cost = self._nodes[place], self._sizes[place], self._costs[place]
        assert node.operation is not None
        if node.operation.kind is Kind.REDUCE:
            raise Store(place)
        if 2 * computed < size:
            return
        self.covered.add(place)
        is_costly = cost >= _COSTLY
        is_small_broadcast = cost and size <= 1 << 14 and computed >= max(16 * size, 1 << 14)
        if is_small_broadcast or (is_costly and (node.reused or computed > 1.5 * size)):
            raise Store(place)

    def _inputs(self, place: int, shape: Ints, flat: Affine) -> list[Source]:
        node = self._nodes[place]
        assert node.operation is not None
        if node.operation.kind is not Kind.CONCATENATE:
            return [_compose(shape, flat, node.shape, ref) for ref in node.inputs]
        axis = node.operation.detail
        if place not in self._starts:
            self._starts[place] = [0, *accumulate(ref.shape[axis] for ref in node.inputs)]
        starts, inner = self._starts[place], math.prod(node.shape[axis + 1 :])
        indices = unflatten(shape, flat, (math.prod(node.shape[:axis]), starts[-1], inner))
        piece = _find_piece(shape, indices[1], starts)
        ref = node.inputs[piece]
        weights = (ref.shape[axis] * inner, inner, 1)
        within = combine(len(shape), indices, weights, -starts[piece] * inner)
        return [_compose(shape, within, ref.shape, ref)]


class _Seam(Cut):
    """A cut where two pieces of a join meet."""


def _compose(shape: Ints, flat: Affine, node_shape: Ints, ref: Ref) -> Source:
    strides = [0] * (len(node_shape) - len(ref.shape))
    strides += [s if extent > 1 else 0 for extent, s in zip(ref.shape, ref.strides, strict=True)]
    dims, (weights,) = collapse(node_shape, strides)
    position = combine(len(shape), unflatten(shape, flat, dims), weights, ref.offset)
    return Source(ref.node, position, ref.dtype)


def _find_piece(shape: Ints, index: Affine, starts: list[int]) -> int:
    low, high = bounds(shape, index)
    first, last = bisect_right(starts, low) - 1, bisect_right(starts, high) - 1
    if first == last:
        return first
    axis = max(range(len(shape)), key=lambda a: abs(index.strides[a]) * (shape[a] - 1))
    stride, extent = abs(index.strides[axis]), shape[axis]
    others = high - low - stride * (extent - 1)
    # Along that axis, a seam is first touched at one index and wholly passed at another.
    seams = starts[first + 1 : last + 1]
    points = {-((low + reach - seam) // stride) for seam in seams for reach in (0, others)}
    if index.strides[axis] < 0:
        points = {extent - point for point in points}
    raise _Seam(axis, sorted(p for p in points if 0 < p < extent) or [extent // 2])


def _factored(region: Region, axis: int, inner: int) -> Region:
    def split(values: Ints, slow: int, fast: int) -> Ints:
        return (*values[:axis], slow, fast, *values[axis + 1 :])

    root, out = (
        Affine(split(strides, strides[axis] * inner, strides[axis]), offset)
        for strides, offset in (region.root, region.out)
    )
    return Region(split(region.shape, region.shape[axis] // inner, inner), root, out)


def _pieces(region: Region, cut: Cut) -> list[Region]:
    edges, pieces = [0, *cut.points, region.shape[cut.axis]], []
    for start, stop in zip(edges, edges[1:], strict=False):
        shape = (*region.shape[: cut.axis], stop - start, *region.shape[cut.axis + 1 :])
        kept = [axis for axis, extent in enumerate(shape) if extent > 1]
        root, out = (
            Affine(tuple([strides[a] for a in kept]), offset + start * strides[cut.axis])
            for strides, offset in (region.root, region.out)
        )
        pieces.append(Region(tuple([shape[a] for a in kept]), root, out))
    return pieces
