"""Decides which pending values are computed and kept first, instead of being fused.

Evaluation stores the node that a plan asks for, and plans again. That ends, because a plan only
ever asks for a pending node, and never for the very one that it is computing whole.
"""

import math

from lazytensor._plan.graph import Graph, Ref
from lazytensor._plan.layouts import Cut, collapse, dense_strides
from lazytensor._plan.lower import cost_of
from lazytensor._plan.regions import Seam

_COSTLY = 8  # In register steps: about one trip to memory and back.
_SMALL = 1 << 14
_TINY = 256
_MOST_CUTS = 16
_MOST_SEAMS = 512
_SEAMS_PER_PIECE = 4
_DEEPEST_JOIN = 12


class Store(Exception):
    """A node must be computed and kept before the graph can be planned."""

    def __init__(self, node: int) -> None:
        self.node = node


class Policy:
    """Watches the fusing of one graph, and raises Store where going on would cost more."""

    def __init__(self, graph: Graph, root: Ref) -> None:
        self.covered: set[int] = set()  # Nodes that are computed more or less whole.
        self._graph, self._nodes, self._root = graph, graph.nodes, root
        self._costs = [0] * len(graph.nodes)
        elements = math.prod(root.shape)
        # A few elements are worth cutting out one by one: the alternative is the whole value.
        self._cuts_left = max(_MOST_CUTS, elements if elements <= _TINY else 0)
        self._seams_left = max(_MOST_SEAMS, self._cuts_left)
        self._nesting = nesting = [0] * len(graph.nodes)  # Of joins.
        for place, node in enumerate(graph.nodes):
            if not node.inputs or node.is_reduction:  # It will be in memory when it is read.
                continue
            below = {ref.node for ref in node.inputs}
            costs = [self._costs[other] for other in below]
            nesting[place] = max([nesting[other] for other in below])
            if node.joined_axis is None:
                self._costs[place] = cost_of(node.operation) + sum(costs)
                continue
            self._costs[place] = max(costs)
            self._seams_left += _SEAMS_PER_PIECE * len(node.inputs)
            nesting[place] += 1

    def visit(self, place: int, computed: int) -> None:
        """One region would compute this many of a node's elements, repeats included."""
        node, cost = self._nodes[place], self._costs[place]
        size = math.prod(node.shape)
        if node.is_reduction:
            self.store(max(self._shared_with(place), default=place))
        if 2 * computed < size:
            return
        self.covered.add(place)
        is_small_broadcast = cost and size <= _SMALL and computed >= max(16 * size, _SMALL)
        # A cheap step between views of one value passes the repeats on, and that value can be
        # stored instead. So `y = y[1:] + y[:-1]` gets several rounds into each pass.
        is_stencil = len(node.inputs) == 2 and node.inputs[0].node == node.inputs[1].node
        most = size * (4.5 if is_stencil and cost_of(node.operation) == 1 else 1.5)
        if is_small_broadcast or (cost >= _COSTLY and (node.reused or computed > most)):
            self.store(place)

    def charge(self, place: int, cut: Cut) -> None:
        """A node needs a region to be cut."""
        if not isinstance(cut, Seam):
            self._cuts_left -= 1
        elif self._nesting[place] > _DEEPEST_JOIN:  # Each piece is sought through every level.
            while self._nesting[place] > _DEEPEST_JOIN:
                below = [ref.node for ref in self._nodes[place].inputs]
                place = max(below, key=self._nesting.__getitem__)
            self.store(place)
        else:
            self._seams_left -= 1
        if min(self._cuts_left, self._seams_left) < 0:
            self.store(place)

    def store(self, place: int) -> None:
        """Asks for a node or, if that is the one being computed, for one of its inputs.

        Returns only if all of those are in memory, so that there is no fusing left to give up.
        """
        if not self._is_being_computed(place):
            raise Store(place)
        for ref in self._nodes[place].inputs:
            if self._nodes[ref.node].operation:
                raise Store(ref.node)

    def _shared_with(self, reduction: int) -> list[int]:
        """The costly nodes that both this pass and a reduction before it would compute."""
        terms = self._nodes[reduction].inputs[0]
        most = 2 * min(math.prod(terms.shape), math.prod(self._root.shape))
        return [
            place
            for place in self._fused_from(terms.node) & self._fused_from(self._root.node)
            if self._costs[place] >= _COSTLY and math.prod(self._nodes[place].shape) <= most
        ]

    def _fused_from(self, top: int) -> set[int]:
        found, todo = {top}, [top]
        while todo:
            node = self._nodes[todo.pop()]
            if not node.is_reduction:
                todo += {ref.node for ref in node.inputs} - found
                found.update([ref.node for ref in node.inputs])
        return found

    def _is_being_computed(self, place: int) -> bool:
        root, node = self._graph.root, self._nodes[place]
        if (root.node, root.shape) != (place, node.shape):
            return False
        dense = dense_strides(node.shape, node.dtype.itemsize)
        return collapse(root.shape, root.strides) == collapse(root.shape, dense)
