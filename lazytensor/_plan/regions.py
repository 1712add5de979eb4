"""Boxes of the output, and how they are divided until every view over them is plainly strided."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from lazytensor._plan.graph import Ints
from lazytensor._plan.layouts import Affine, Cut, Factor, bounds


class Region(NamedTuple):
    """A box of the output, and where its elements lie in the root node."""

    shape: Ints
    root: Affine
    out: Affine


class Seam(Cut):
    """A cut where the pieces of a join meet."""


def find_piece(shape: Ints, index: Affine, starts: Sequence[int]) -> int:
    """The piece of a join that holds a box, given its index along the joined axis. Raises Seam."""
    low, high = bounds(shape, index)
    first, last = bisect_right(starts, low) - 1, bisect_right(starts, high) - 1
    if first == last:
        return first
    axis = max(range(len(shape)), key=lambda a: abs(index.strides[a]) * (shape[a] - 1))
    stride, extent = abs(index.strides[axis]), shape[axis]
    others = high - low - stride * (extent - 1)
    # Along that axis, a seam is first touched at one index and wholly passed at another.
    seams = starts[first + 1 : last + 1]
    points = {-((low + reach - seam) // stride) for seam in seams for reach in (0, others)}
    if index.strides[axis] < 0:
        points = {extent - point for point in points}
    raise Seam(axis, sorted(p for p in points if 0 < p < extent) or [extent // 2])


def factored(region: Region, factor: Factor) -> Region:
    """The same box, with one axis seen as two."""
    axis, inner = factor.axis, factor.inner

    def split(values: Ints, slow: int, fast: int) -> Ints:
        return (*values[:axis], slow, fast, *values[axis + 1 :])

    root, out = (
        Affine(split(strides, strides[axis] * inner, strides[axis]), offset)
        for strides, offset in (region.root, region.out)
    )
    return Region(split(region.shape, region.shape[axis] // inner, inner), root, out)


def pieces(region: Region, cut: Cut) -> list[Region]:
    """The boxes between the cut's points. One of length 1 loses the axis."""
    axis, (shape, root, out) = cut.axis, region
    before, after = shape[:axis], shape[axis + 1 :]
    thick = root.strides, out.strides
    thin = [strides[:axis] + strides[axis + 1 :] for strides in thick]
    boxes = []
    for start, stop in pairwise([0, *cut.points, shape[axis]]):
        extent = (stop - start,) if stop - start > 1 else ()
        root_strides, out_strides = thick if extent else thin
        boxes.append(
            Region(
                before + extent + after,
                Affine(root_strides, root.offset + start * root.strides[axis]),
                Affine(out_strides, out.offset + start * out.strides[axis]),
            )
        )
    return boxes
