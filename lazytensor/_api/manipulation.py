"""The Array API's functions that rearrange elements. Views alias their source, as NumPy's do."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from lazytensor._api.dispatch import dispatch, dispatch_many
from lazytensor._api.entry import asarray
from lazytensor._api.hints import Axes, Shape
from lazytensor._tensor import LazyTensor

__all__ = [
    "broadcast_arrays",
    "broadcast_shapes",
    "broadcast_to",
    "concat",
    "expand_dims",
    "flip",
    "matrix_transpose",
    "moveaxis",
    "permute_dims",
    "repeat",
    "reshape",
    "roll",
    "squeeze",
    "stack",
    "tile",
    "unstack",
]


def broadcast_arrays(*arrays: ArrayLike) -> tuple[LazyTensor, ...]:
    """Views of the arrays, all with their common broadcast shape."""
    return dispatch_many(np.broadcast_arrays, *map(asarray, arrays))


def broadcast_shapes(*shapes: Shape) -> tuple[int, ...]:
    """The shape to which these shapes broadcast."""
    return np.broadcast_shapes(*shapes)


def broadcast_to(x: ArrayLike, /, shape: Shape) -> LazyTensor:
    """A read-only view of `x`, repeated to fill `shape`."""
    return dispatch(np.broadcast_to, asarray(x), shape)


def concat(arrays: Sequence[ArrayLike], /, *, axis: int | None = 0) -> LazyTensor:
    """The arrays joined along an existing axis, or flattened and joined if `axis` is None."""
    return dispatch(np.concatenate, arrays, axis=axis)


def expand_dims(x: ArrayLike, /, axis: int | Sequence[int] = 0) -> LazyTensor:
    """A view with new axes of length 1 at the given positions."""
    return dispatch(np.expand_dims, asarray(x), axis)


def flip(x: ArrayLike, /, *, axis: Axes = None) -> LazyTensor:
    """A view with the given axes reversed; by default, all of them."""
    return dispatch(np.flip, asarray(x), axis)


def matrix_transpose(x: ArrayLike, /) -> LazyTensor:
    """A view with the last two axes swapped."""
    return dispatch(np.matrix_transpose, asarray(x))


def moveaxis(
    x: ArrayLike, source: int | Sequence[int], destination: int | Sequence[int], /
) -> LazyTensor:
    """A view with some axes moved, and the others in their old order."""
    return dispatch(np.moveaxis, asarray(x), source, destination)


def permute_dims(x: ArrayLike, /, axes: Sequence[int]) -> LazyTensor:
    """A view whose axis ``i`` is axis ``axes[i]`` of `x`."""
    return dispatch(np.transpose, asarray(x), axes)


def repeat(x: ArrayLike, repeats: ArrayLike, /, *, axis: int | None = None) -> LazyTensor:
    """Each element repeated along `axis`; by default, along the flattened tensor."""
    return dispatch(np.repeat, x, repeats, axis=axis)


def reshape(x: ArrayLike, /, shape: Shape, *, copy: bool | None = None) -> LazyTensor:
    """The same elements in a new shape: a view if the strides allow, else a pending value."""
    return dispatch(np.reshape, asarray(x), shape, copy=copy)


def roll(x: ArrayLike, /, shift: int | Sequence[int], *, axis: Axes = None) -> LazyTensor:
    """The elements shifted along `axis`; those that leave one end enter at the other."""
    return dispatch(np.roll, x, shift, axis=axis)


def squeeze(x: ArrayLike, /, axis: Axes) -> LazyTensor:
    """A view without the given axes, which must have length 1."""
    return dispatch(np.squeeze, asarray(x), axis)


def stack(arrays: Sequence[ArrayLike], /, *, axis: int = 0) -> LazyTensor:
    """Arrays of one shape, joined along a new axis."""
    return dispatch(np.stack, arrays, axis=axis)


def tile(x: ArrayLike, repetitions: Shape, /) -> LazyTensor:
    """The whole of `x`, repeated a number of times along each axis."""
    return dispatch(np.tile, x, repetitions)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[LazyTensor, ...]:
    """One view for each position along `axis`."""
    return dispatch_many(np.unstack, asarray(x), axis=axis)
