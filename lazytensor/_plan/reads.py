"""Pushes a view of a pending value one step down, to the elements of its inputs."""

import math
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from lazytensor._graph.operations import DType
from lazytensor._plan.graph import Ints, Node, Ref
from lazytensor._plan.layouts import Affine, Cut, Factor, collapse, combine, unflatten
from lazytensor._plan.regions import find_piece

_Reads: TypeAlias = list[tuple[int, Ints, int]]  # An input's number, strides, and added offset.


class Source(NamedTuple):
    """Where the elements of a region lie in a node, in bytes."""

    node: int
    position: Affine
    dtype: DType


class Reader:
    """Nodes of one form, like the frames of a stack, share their index arithmetic."""

    def __init__(self, nodes: tuple[Node, ...]) -> None:
        self._nodes = nodes
        self._forms: dict[object, _Form] = {}
        self._form_of: list[_Form | None] = [None] * len(nodes)

    def inputs(self, place: int, shape: Ints, flat: Affine) -> list[Source] | Factor | Cut:
        """What a node reads for a box of its elements, or how the box must be divided first."""
        node, form = self._nodes[place], self._form_of[place]
        if form is None:
            key = (node.shape, node.joined_axis, *[(r.shape, r.strides) for r in node.inputs])
            form = self._forms.get(key) or self._forms.setdefault(key, _Form(node))
            self._form_of[place] = form
        reads = form.known.get((shape, flat)) or form.work_out(shape, flat)
        if not isinstance(reads, list):
            return reads
        sources = []
        for number, strides, offset in reads:
            ref = node.inputs[number]
            sources.append(Source(ref.node, Affine(strides, ref.offset + offset), ref.dtype))
        return sources


class _Form:
    """The shapes and strides of a node and its inputs."""

    def __init__(self, node: Node) -> None:
        self.known: dict[tuple[Ints, Affine], _Reads | Factor | Cut] = {}
        self._refs, self._axis = node.inputs, node.joined_axis
        self._layouts: dict[tuple[Ints, Ints], tuple[Ints, Ints]] = {}
        self._dims = shape = node.shape
        if (axis := self._axis) is not None:
            self._starts = [0, *accumulate([ref.shape[axis] for ref in node.inputs])]
            self._dims = (math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :]))
            self._stretches = [start * self._dims[2] for start in self._starts]

    def work_out(self, shape: Ints, flat: Affine) -> _Reads | Factor | Cut:
        reads: _Reads | Factor | Cut
        try:
            if self._axis is None:
                reads = [
                    (number, *self._compose(shape, flat, self._dims, ref))
                    for number, ref in enumerate(self._refs)
                ]
            else:
                reads = self._piece(shape, flat)
        except (Factor, Cut) as division:
            reads = division.with_traceback(None)
        self.known[shape, flat] = reads
        return reads

    def _piece(self, shape: Ints, flat: Affine) -> _Reads:
        outer, length, inner = self._dims
        if outer == 1:  # Each piece is one stretch of the join, whatever the box's own axes are.
            number = find_piece(shape, flat, self._stretches)
            within = Affine(flat.strides, flat.offset - self._stretches[number])
        else:
            indices = unflatten(shape, flat, (outer, length, inner))
            number = find_piece(shape, indices[1], self._starts)
            start, stop = self._stretches[number : number + 2]
            within = combine(len(shape), indices, (stop - start, inner, 1), -start)
        ref = self._refs[number]
        return [(number, *self._compose(shape, within, ref.shape, ref))]

    def _compose(self, shape: Ints, flat: Affine, whole: Ints, ref: Ref) -> Affine:
        """Takes positions in a C-ordered array of shape `whole` to `ref`, broadcast to it."""
        layout = self._layouts.get((ref.shape, ref.strides))
        if layout is None:
            strides = [0] * (len(whole) - len(ref.shape))
            strides += [s if n > 1 else 0 for n, s in zip(ref.shape, ref.strides, strict=True)]
            dims, (weights,) = collapse(whole, strides)
            layout = self._layouts[ref.shape, ref.strides] = dims, weights
        dims, weights = layout
        if len(dims) < 2:  # Dense, or a scalar.
            weight = sum(weights)
            return Affine(tuple([stride * weight for stride in flat.strides]), flat.offset * weight)
        return combine(len(shape), unflatten(shape, flat, dims), weights, 0)
