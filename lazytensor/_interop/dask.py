"""Tells Dask that a tensor can be a chunk, and how to weigh one without computing it."""

import math
from types import ModuleType

import numpy as np

from lazytensor._numpy.operands import as_view
from lazytensor._tensor import LazyTensor


def register_chunk_type(module: ModuleType) -> None:
    # Dask and lazytensor both defer to array types that they do not know, so `dask_array * tensor`
    # would otherwise be a TypeError.
    module.register_chunk_type(LazyTensor)


def register_percentile(module: ModuleType) -> None:
    lookup = module.percentile_lookup
    lookup.register(LazyTensor, lookup.dispatch(np.ndarray))


def register_size(module: ModuleType) -> None:
    # Dask's entry point for this would load lazytensor into every process that imports Dask.
    module.sizeof.register(LazyTensor, _size)


def _size(tensor: LazyTensor) -> int:
    """The bytes of its distinct elements, once computed: what Dask counts for an ndarray."""
    view = as_view(tensor)
    axes = zip(view.shape, view.strides, strict=True)
    return view.dtype.itemsize * math.prod(n if stride else min(n, 1) for n, stride in axes)
