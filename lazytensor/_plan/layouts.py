"""The layout algebra: collapsing axes, and composing a view with the layout beneath it."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from lazytensor._plan.graph import Ints


class Affine(NamedTuple):
    """A position for each index of a box."""

    strides: Ints
    offset: int


class Factor(Exception):
    """The box must see one axis as two, the faster of length `inner`."""

    def __init__(self, axis: int, inner: int) -> None:
        self.axis, self.inner = axis, inner


class Cut(Exception):
    """The box must be cut into several, before each of `points` on one axis."""

    def __init__(self, axis: int, points: Sequence[int]) -> None:
        self.axis, self.points = axis, points


def collapse(shape: Sequence[int], *layouts: Sequence[int]) -> tuple[Ints, list[Ints]]:
    """Drops unit axes, and merges neighbours that follow one another in every layout."""
    extents: list[int] = []
    columns: list[Ints] = []
    for extent, column in zip(shape, zip(*layouts, strict=True), strict=True):
        if extent == 1:
            continue
        if columns and columns[-1] == tuple([stride * extent for stride in column]):
            extents[-1] *= extent
            columns[-1] = column
        else:
            extents.append(extent)
            columns.append(column)
    return tuple(extents), list(zip(*columns, strict=True)) if columns else [()] * len(layouts)


def dense_strides(shape: Sequence[int], itemsize: int) -> Ints:
    """The strides of a C-ordered array."""
    strides = []
    for extent in reversed(shape):
        strides.append(itemsize)
        itemsize *= extent
    return tuple(reversed(strides))


def bounds(shape: Ints, position: Affine) -> tuple[int, int]:
    """The least and the greatest position in a box."""
    low = high = position.offset
    for extent, stride in zip(shape, position.strides, strict=True):
        if stride < 0:
            low += stride * (extent - 1)
        else:
            high += stride * (extent - 1)
    return low, high


def combine(rank: int, indices: Sequence[Affine], weights: Ints, offset: int) -> Affine:
    """The weighted sum of indices over a box of `rank` axes."""
    strides = [0] * rank
    for index, weight in zip(indices, weights, strict=True):
        offset += index.offset * weight
        for axis, stride in enumerate(index.strides):
            strides[axis] += stride * weight
    return Affine(tuple(strides), offset)


def unflatten(shape: Ints, flat: Affine, dims: Ints) -> Sequence[Affine]:
    """Turns positions in a C-ordered array of shape `dims` into an index along each of its axes.

    That holds only while no index runs off its axis and carries into the next. Where one would,
    this raises Factor or Cut.
    """
    if len(dims) < 2:
        return [flat] * len(dims)
    if flat.offset == 0:  # Most boxes are the whole array, and need no search.
        if shape == dims and flat.strides == dense_strides(dims, 1):
            return _identity(len(dims))
        if flat.strides == (1,) and shape[0] == math.prod(dims) > dims[-1] > 1:
            raise Factor(0, dims[-1])
    origin = _unravel(flat.offset, dims)
    steps = [
        _step(axis, extent, stride, flat.offset, origin, dims)
        for axis, (extent, stride) in enumerate(zip(shape, flat.strides, strict=True))
    ]
    indices = [Affine(tuple([step[d] for step in steps]), origin[d]) for d in range(len(dims))]
    for index, dim in zip(indices, dims, strict=True):
        low, high = bounds(shape, index)
        if low < 0 or high >= dim:
            axis = min((a for a, s in enumerate(index.strides) if s), key=shape.__getitem__)
            raise Cut(axis, [shape[axis] // 2])
    return indices


@cache
def _identity(rank: int) -> tuple[Affine, ...]:
    return tuple(Affine(tuple(int(a == b) for b in range(rank)), 0) for a in range(rank))


def _unravel(position: int, dims: Ints) -> list[int]:
    index = []
    for dim in dims[:0:-1]:
        position, rest = divmod(position, dim)
        index.append(rest)
    return [position, *reversed(index)]


def _run_length(origin: list[int], step: list[int], dims: Ints) -> int:
    rooms = zip(origin, step, dims, strict=True)
    return 1 + min([(dim - 1 - at) // by if by > 0 else at // -by for at, by, dim in rooms if by])


def _step(
    axis: int, extent: int, stride: int, offset: int, origin: list[int], dims: Ints
) -> list[int]:
    if stride == 0 or extent == 1:
        return [0] * len(dims)
    if stride == 1 and origin[-1] + extent <= dims[-1]:
        return [0] * (len(dims) - 1) + [1]
    step = [by if stride > 0 else -by for by in _unravel(abs(stride), dims)]
    run = _run_length(origin, step, dims)
    if run >= extent:
        return step
    # An anti-diagonal goes forward on one axis and back on another.
    mixed = [b - a for a, b in zip(origin, _unravel(offset + stride, dims), strict=True)]
    if _run_length(origin, mixed, dims) >= extent:
        return mixed
    period = min([-(-dim // abs(by)) for by, dim in zip(step, dims, strict=True) if by])
    if run == period and extent % run == 0:
        raise Factor(axis, run)
    raise Cut(axis, [extent - extent % run if run == period else run])
