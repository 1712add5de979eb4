"""NumPy's functions that the standard lacks, but that xarray looks for in a namespace."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lazytensor._api.dispatch import delegate, dispatch
from lazytensor._api.entry import asarray
from lazytensor._api.hints import Axes
from lazytensor._tensor import LazyTensor

__all__ = [
    "cross",
    "cumprod",
    "cumsum",
    "einsum",
    "gradient",
    "median",
    "pad",
    "quantile",
    "transpose",
]


def transpose(x: ArrayLike, /, axes: Sequence[int] | None = None) -> LazyTensor:
    """`permute_dims`, but the axes are reversed by default."""
    return dispatch(np.transpose, asarray(x), axes)


def pad(
    x: ArrayLike, /, pad_width: ArrayLike, mode: str = "constant", **options: Any
) -> LazyTensor:
    """`x` with a border, as `numpy.pad` makes it. A constant border is lazy."""
    return dispatch(np.pad, x, pad_width, mode=mode, **options)


def einsum(*operands: Any, **options: Any) -> LazyTensor:
    """The Einstein summation, with the arguments of `numpy.einsum`."""
    return delegate("einsum", *operands, **options)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> LazyTensor:
    """The cross product of vectors along `axis`, as `numpy.cross` computes it."""
    return dispatch(np.cross, x1, x2, axis=axis)


def gradient(
    x: ArrayLike, /, *spacings: ArrayLike, axis: Axes = None, edge_order: Literal[1, 2] = 1
) -> LazyTensor | tuple[LazyTensor, ...]:
    """Central differences, as `numpy.gradient` gives them: a tuple if there are several axes."""
    return dispatch(np.gradient, x, *spacings, axis=axis, edge_order=edge_order)


def cumsum(x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike | None = None) -> LazyTensor:
    """The running sum along `axis`; by default, along the flattened tensor."""
    return dispatch(np.cumsum, x, axis=axis, dtype=dtype)


def cumprod(x: ArrayLike, /, axis: int | None = None, dtype: DTypeLike | None = None) -> LazyTensor:
    """The running product along `axis`; by default, along the flattened tensor."""
    return dispatch(np.cumprod, x, axis=axis, dtype=dtype)


def median(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> LazyTensor:
    """The median along `axis`."""
    return dispatch(np.median, x, axis=axis, keepdims=keepdims)


def quantile(
    x: ArrayLike,
    q: ArrayLike,
    /,
    axis: Axes = None,
    *,
    method: str = "linear",
    keepdims: bool = False,
) -> LazyTensor:
    """The quantiles `q` along `axis`, by one of the methods of `numpy.quantile`."""
    return dispatch(np.quantile, x, q, axis=axis, method=method, keepdims=keepdims)
