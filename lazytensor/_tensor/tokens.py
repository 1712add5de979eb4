"""The name by which Dask knows a tensor."""

from collections.abc import Callable
from importlib import import_module

from lazytensor._native.graph import Handle, Storage, View
from lazytensor._native.run.evaluate import evaluate

# Only its values survive pickling, so they name a tensor, unless they would take too much memory.
MOST_BYTES_COMPUTED = 1 << 30


def token(tensor: Handle) -> tuple[object, ...]:
    digest, view = import_module("dask.base").tokenize, tensor._view
    if view.size * view.dtype.itemsize > MOST_BYTES_COMPUTED:
        content: object = _recipe(digest, view)
    elif view.is_pending or not view.is_contiguous("C"):
        content = evaluate(view)
    else:
        content = view.as_array(writeable=False)
    # Dask's own token of a dtype leaves out the fields of a record.
    return "lazytensor", tensor._is_scalar, str(view.dtype), digest(content)


def _recipe(digest: Callable[..., str], root: View) -> tuple[object, ...]:
    """The recorded operations, and the contents of what they read."""
    digests: dict[Storage, str] = {}

    def describe(view: View) -> tuple[object, ...]:
        if view.storage in digests:
            return digests[view.storage], view.dtype, view.shape, view.strides, view.offset
        # Dask hashes an array in memory order, which alone confuses a square with its transpose.
        return view.as_array(writeable=False), view.strides

    stack = [root.storage]
    while stack:
        storage = stack[-1]
        # In this order, because another thread may compute the storage, which drops both.
        operation, inputs = storage.operation, [read.view for read in storage.reads]
        if not storage.is_pending or storage in digests:
            stack.pop()
        elif waiting := [v.storage for v in inputs if v.is_pending and v.storage not in digests]:
            stack.extend(waiting)
        else:
            step = operation.name, operation.inputs, operation.dtype, operation.detail
            digests[storage] = digest(step, storage.shape, [describe(view) for view in inputs])
    return describe(root)
