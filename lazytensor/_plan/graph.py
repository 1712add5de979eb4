"""A graph as the planner sees it: shapes, strides and dtypes, and no data."""

from typing import NamedTuple, TypeAlias

from lazytensor._graph import View
from lazytensor._graph.operations import DType, Kind, Operation
from lazytensor._native.graph import Trace

Ints: TypeAlias = tuple[int, ...]


class Ref(NamedTuple):
    """A view of a node, in bytes."""

    node: int
    shape: Ints
    strides: Ints
    offset: int
    dtype: DType


class Node(NamedTuple):
    shape: Ints
    dtype: DType
    operation: Operation | None = None  # None for memory.
    inputs: tuple[Ref, ...] = ()
    reused: bool = False  # An earlier evaluation computed it without keeping it.
    misalignment: int = 0
    aliased: bool = False  # Its memory may overlap the output's.

    @property
    def is_reduction(self) -> bool:
        """Whether it is a pending reduction."""
        return self.operation is not None and self.operation.kind is Kind.REDUCE

    @property
    def joined_axis(self) -> int | None:
        """None unless it is a pending concatenation."""
        operation = self.operation
        return operation.detail if operation and operation.kind is Kind.CONCATENATE else None


class Graph(NamedTuple):
    nodes: tuple[Node, ...]  # Each after its inputs.
    root: Ref
    out_strides: Ints
    out_misalignment: int = 0


def describe(trace: Trace, out: View) -> Graph:
    """The structure of a traced graph that is to be computed into `out`."""
    places = {id(storage): place for place, storage in enumerate(trace.storages)}
    reused = set(map(id, trace.reused))
    if trace.root.is_whole and id(trace.root.storage) in reused:
        # What lies beneath was computed for the sake of the root, and keeping that is enough.
        reused.clear()
    aliased = {id(view.storage) for view in trace.overlapping}

    def ref(view: View) -> Ref:
        return Ref(places[id(view.storage)], view.shape, view.strides, view.offset, view.dtype)

    nodes = []
    for storage, inputs in zip(trace.storages, trace.inputs, strict=True):
        if inputs is None:
            misalignment = storage.whole().address % 8
            is_aliased = id(storage) in aliased
            node = Node(storage.shape, storage.dtype, misalignment=misalignment, aliased=is_aliased)
        else:
            refs = tuple(map(ref, inputs))
            is_reused = id(storage) in reused
            node = Node(storage.shape, storage.dtype, storage.operation, refs, is_reused)
        nodes.append(node)
    return Graph(tuple(nodes), ref(trace.root), out.strides, out.address % 8)
