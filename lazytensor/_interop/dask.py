"""Tells Dask that a tensor can be a chunk, and how to name and weigh one without computing it."""

import math
from collections.abc import Callable
from functools import partial
from types import ModuleType

from lazytensor._native.graph import Storage, View
from lazytensor._record.operands import as_view
from lazytensor._tensor import LazyTensor


def register_chunk_type(module: ModuleType) -> None:
    # Dask and lazytensor both defer to array types that they do not know, so `dask_array * tensor`
    # would otherwise be a TypeError.
    module.register_chunk_type(LazyTensor)


def register_size(module: ModuleType) -> None:
    module.sizeof.register(LazyTensor, _size)


def register_token(module: ModuleType) -> None:
    module.normalize_token.register(LazyTensor, partial(_token, module.tokenize))


def _size(tensor: LazyTensor) -> int:
    """The bytes of its distinct elements, once computed: what Dask counts for an ndarray."""
    view = as_view(tensor)
    axes = zip(view.shape, view.strides, strict=True)
    return view.dtype.itemsize * math.prod(n if stride else min(n, 1) for n, stride in axes)


def _token(digest: Callable[..., str], tensor: LazyTensor) -> tuple[object, ...]:
    """Stands for the values: the recorded operations, and the contents of what they read."""
    digests: dict[Storage, str] = {}

    def describe(view: View) -> tuple[object, ...]:
        if view.storage in digests:
            return digests[view.storage], view.dtype, view.shape, view.strides, view.offset
        # Dask hashes an array in memory order, which alone confuses a square with its transpose.
        return view.as_array(writeable=False), view.strides

    root = as_view(tensor)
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
    return "lazytensor", tensor._is_scalar, describe(root)
