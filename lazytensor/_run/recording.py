"""Records an operation, and does at once whatever cannot safely wait."""

from lazytensor._graph import View
from lazytensor._graph.operations import Operation
from lazytensor._native.graph import is_too_deep, pending, piled_up
from lazytensor._run.evaluate import compute, compute_early
from lazytensor._run.memory import is_mapped_file
from lazytensor._run.snapshots import snapshots


def record(
    operation: Operation, inputs: tuple[View, ...], shape: tuple[int, ...] | None = None
) -> View:
    """A pending value. Without a shape, the inputs are broadcast together."""
    if results := piled_up():
        compute_early(results)
    value = pending(operation, inputs, shape)
    if is_too_deep(value.storage):
        for view in inputs:
            compute(view.storage)
    if value.storage.reads_unwrapped:
        _read_now(value)
    return value


def _read_now(value: View) -> None:
    """Copies the ndarrays that were not wrapped, or computes the value if that is no larger."""
    reads = {
        read: view
        for read in value.storage.reads
        if read.is_unwrapped and not is_mapped_file((view := read.view).storage)
    }
    distinct = {_elements_of(view): view for view in reads.values()}
    if not distinct:
        return
    if value.distinct_bytes <= sum(view.distinct_bytes for view in distinct.values()):
        compute(value.storage)
        value.storage.unwrapped = 0
        return
    copies = {key: snapshots([view])[0] for key, view in distinct.items()}
    for read, view in reads.items():
        copy = copies[_elements_of(view)]
        copy.storage.unwrapped = copy.storage.whole().distinct_bytes
        read.redirect(view, copy)


def _elements_of(view: View) -> tuple[object, ...]:
    return view.address, view.shape, view.strides, view.dtype
