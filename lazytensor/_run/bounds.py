"""Records an operation, keeping the graph behind it bounded."""

from lazytensor._graph import View
from lazytensor._graph.operations import Operation
from lazytensor._native.graph import is_overgrown, pending
from lazytensor._run.evaluate import compute


def record(
    operation: Operation, inputs: tuple[View, ...], shape: tuple[int, ...] | None = None
) -> View:
    """A pending value. Without a shape, the inputs are broadcast together."""
    value = pending(operation, inputs, shape)
    if is_overgrown(value.storage):
        for view in inputs:
            compute(view.storage)
    return value
