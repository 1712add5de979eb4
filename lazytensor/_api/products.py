"""The products that the Array API has both in its main namespace and in `linalg`."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lazytensor._api.dispatch import dispatch
from lazytensor._tensor import LazyTensor

__all__ = ["matmul", "tensordot", "vecdot"]


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> LazyTensor:
    """The matrix product ``x1 @ x2``."""
    return dispatch(np.matmul, x1, x2)


def tensordot(
    x1: ArrayLike, x2: ArrayLike, /, axes: int | Sequence[Sequence[int]] = 2
) -> LazyTensor:
    """The sum of products over the given pairs of axes, or over the `axes` adjoining ones."""
    return dispatch(np.tensordot, x1, x2, axes=axes)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> LazyTensor:
    """The dot product of vectors along `axis`, with `x1` conjugated."""
    return dispatch(np.vecdot, x1, x2, axis=axis)
