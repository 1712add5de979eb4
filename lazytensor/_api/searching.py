"""The Array API's functions that search, sort, select and find distinct values."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lazytensor._api.dispatch import delegate, delegate_many, dispatch
from lazytensor._api.entry import asarray
from lazytensor._tensor import LazyTensor

__all__ = [
    "argmax",
    "argmin",
    "argsort",
    "isin",
    "nonzero",
    "searchsorted",
    "sort",
    "take",
    "take_along_axis",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
    "where",
]


class UniqueAllResult(NamedTuple):
    """What `unique_all` returns."""

    values: LazyTensor
    indices: LazyTensor
    inverse_indices: LazyTensor
    counts: LazyTensor


class UniqueCountsResult(NamedTuple):
    """What `unique_counts` returns."""

    values: LazyTensor
    counts: LazyTensor


class UniqueInverseResult(NamedTuple):
    """What `unique_inverse` returns."""

    values: LazyTensor
    inverse_indices: LazyTensor


def argmax(x: ArrayLike, /, *, axis: int | None = None, keepdims: bool = False) -> LazyTensor:
    """The index of the first largest element along `axis`, or in the flattened tensor."""
    return dispatch(np.argmax, x, axis=axis, keepdims=keepdims)


def argmin(x: ArrayLike, /, *, axis: int | None = None, keepdims: bool = False) -> LazyTensor:
    """The index of the first smallest element along `axis`, or in the flattened tensor."""
    return dispatch(np.argmin, x, axis=axis, keepdims=keepdims)


def nonzero(x: ArrayLike, /) -> tuple[LazyTensor, ...]:
    """The indices of the elements that are not zero, as one tensor for each axis."""
    return delegate_many("nonzero", asarray(x))


def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> LazyTensor:
    """Where the values `x2` would go in the sorted vector `x1`."""
    return dispatch(np.searchsorted, x1, x2, side=side, sorter=sorter)


def where(condition: ArrayLike, x1: ArrayLike, x2: ArrayLike, /) -> LazyTensor:
    """`x1` where `condition` is true, and `x2` elsewhere."""
    return dispatch(np.where, condition, x1, x2)


def argsort(
    x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> LazyTensor:
    """The indices that would sort `x` along `axis`."""
    return delegate("argsort", asarray(x), axis=axis, descending=descending, stable=stable)


def sort(
    x: ArrayLike, /, *, axis: int = -1, descending: bool = False, stable: bool = True
) -> LazyTensor:
    """A copy of `x`, sorted along `axis`."""
    return delegate("sort", asarray(x), axis=axis, descending=descending, stable=stable)


def take(x: ArrayLike, indices: ArrayLike, /, *, axis: int | None = None) -> LazyTensor:
    """The slices of `x` at `indices` along `axis`."""
    return dispatch(np.take, x, indices, axis=axis)


def take_along_axis(x: ArrayLike, indices: ArrayLike, /, *, axis: int = -1) -> LazyTensor:
    """From each line of `x` along `axis`, the elements that that line of `indices` names."""
    return dispatch(np.take_along_axis, x, indices, axis=axis)


def isin(x1: ArrayLike, x2: ArrayLike, /, *, invert: bool = False) -> LazyTensor:
    """Whether each element of `x1` occurs in `x2`."""
    return delegate("isin", x1, x2, invert=invert)


def unique_all(x: ArrayLike, /) -> UniqueAllResult:
    """The distinct values, their first indices, the indices that rebuild `x`, and the counts."""
    return UniqueAllResult(*delegate_many("unique_all", asarray(x)))


def unique_counts(x: ArrayLike, /) -> UniqueCountsResult:
    """The distinct values, and how often each occurs."""
    return UniqueCountsResult(*delegate_many("unique_counts", asarray(x)))


def unique_inverse(x: ArrayLike, /) -> UniqueInverseResult:
    """The distinct values, and the indices into them that rebuild `x`."""
    return UniqueInverseResult(*delegate_many("unique_inverse", asarray(x)))


def unique_values(x: ArrayLike, /) -> LazyTensor:
    """The distinct values, in no promised order. Every NaN is distinct."""
    return delegate("unique_values", asarray(x))
