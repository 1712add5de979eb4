"""The Array API's functions that make new tensors."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lazytensor._api import torch_floats
from lazytensor._api.dispatch import delegate, dispatch, dispatch_many
from lazytensor._api.entry import asarray
from lazytensor._api.hints import Device, Shape
from lazytensor._native.graph import adopt
from lazytensor._tensor import LazyTensor, tensor_of

__all__ = [
    "arange",
    "empty",
    "empty_like",
    "eye",
    "from_dlpack",
    "full",
    "full_like",
    "linspace",
    "meshgrid",
    "ones",
    "ones_like",
    "tril",
    "triu",
    "zeros",
    "zeros_like",
]


def arange(
    start: float,
    /,
    stop: float | None = None,
    step: float = 1,
    *,
    dtype: DTypeLike | None = None,
    device: Device = None,
) -> LazyTensor:
    """Values from `start` up to `stop`, `step` apart; with no `stop`, from 0 up to `start`."""
    return delegate("arange", start, stop, step, dtype=dtype, device=device)


def linspace(
    start: complex,
    stop: complex,
    /,
    num: int,
    *,
    dtype: DTypeLike | None = None,
    device: Device = None,
    endpoint: bool = True,
) -> LazyTensor:
    """`num` evenly spaced values from `start` to `stop`."""
    return delegate("linspace", start, stop, num, dtype=dtype, device=device, endpoint=endpoint)


def eye(
    n_rows: int,
    n_cols: int | None = None,
    /,
    *,
    k: int = 0,
    dtype: DTypeLike | None = None,
    device: Device = None,
) -> LazyTensor:
    """A matrix with ones on diagonal `k` and zeros elsewhere."""
    return delegate("eye", n_rows, n_cols, k=k, dtype=dtype, device=device)


def empty(shape: Shape, *, dtype: DTypeLike | None = None, device: Device = None) -> LazyTensor:
    """A new tensor whose elements are not initialised."""
    return tensor_of(adopt(np.empty(shape, dtype, device=device)))


def zeros(shape: Shape, *, dtype: DTypeLike | None = None, device: Device = None) -> LazyTensor:
    """A new tensor of zeros."""
    return tensor_of(adopt(np.zeros(shape, dtype, device=device)))


def ones(shape: Shape, *, dtype: DTypeLike | None = None, device: Device = None) -> LazyTensor:
    """A new tensor of ones."""
    return tensor_of(adopt(np.ones(shape, dtype, device=device)))


def full(
    shape: Shape, fill_value: ArrayLike, *, dtype: DTypeLike | None = None, device: Device = None
) -> LazyTensor:
    """A new tensor filled with `fill_value`."""
    return delegate("full", shape, fill_value, dtype=dtype, device=device)


def empty_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device = None
) -> LazyTensor:
    """An uninitialised tensor with the shape and dtype of `x`, which is not evaluated."""
    return dispatch(np.empty_like, asarray(x), dtype=dtype, device=device)


def zeros_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device = None
) -> LazyTensor:
    """Zeros with the shape and dtype of `x`, which is not evaluated."""
    return dispatch(np.zeros_like, asarray(x), dtype=dtype, device=device)


def ones_like(
    x: ArrayLike, /, *, dtype: DTypeLike | None = None, device: Device = None
) -> LazyTensor:
    """Ones with the shape and dtype of `x`, which is not evaluated."""
    return dispatch(np.ones_like, asarray(x), dtype=dtype, device=device)


def full_like(
    x: ArrayLike, /, fill_value: ArrayLike, *, dtype: DTypeLike | None = None, device: Device = None
) -> LazyTensor:
    """`fill_value` with the shape and dtype of `x`, which is not evaluated."""
    return dispatch(np.full_like, asarray(x), fill_value, dtype=dtype, device=device)


def from_dlpack(x: Any, /, *, device: Device = None, copy: bool | None = None) -> LazyTensor:
    """A tensor on the memory of a CPU array that supports DLPack, or on a copy if asked."""
    if (array := torch_floats.readable(x)) is not x:
        return asarray(array, device=device, copy=copy)
    return asarray(np.from_dlpack(x, device=device, copy=copy))


def meshgrid(*arrays: ArrayLike, indexing: Literal["xy", "ij"] = "xy") -> tuple[LazyTensor, ...]:
    """One coordinate grid for each of the given vectors."""
    return dispatch_many(np.meshgrid, *arrays, indexing=indexing)


def tril(x: ArrayLike, /, *, k: int = 0) -> LazyTensor:
    """The matrices in `x`, with zeros above diagonal `k`."""
    return dispatch(np.tril, x, k)


def triu(x: ArrayLike, /, *, k: int = 0) -> LazyTensor:
    """The matrices in `x`, with zeros below diagonal `k`."""
    return dispatch(np.triu, x, k)
