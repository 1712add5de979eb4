"""Puts the axes of a pass in the order in which its tiles are computed, fastest first."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from lazytensor._plan.graph import Ints
from lazytensor._plan.layouts import Affine, collapse


class Operand(NamedTuple):
    strides: Ints
    itemsize: int
    needs_copy: bool = False  # It is misaligned, or it is the output itself.
    is_cached: bool = True  # Not worth fetching ahead: small, or just read by another operand.

    def axes(self) -> list[int]:
        """The axes that it varies along, nearest in memory first."""
        return sorted(
            (a for a, s in enumerate(self.strides) if s), key=lambda a: abs(self.strides[a])
        )

    def distinct(self, shape: Ints) -> int:
        return math.prod([extent for extent, s in zip(shape, self.strides, strict=True) if s])

    def dense_rank(self, extents: Ints, axes: Sequence[int]) -> int:
        """How many of `axes` make one contiguous run, in a tile of these extents."""
        size = self.itemsize
        for rank, axis in enumerate(axes):
            if extents[axis] > 1 and self.strides[axis] != size:
                return rank
            size *= extents[axis]
        return len(axes)


class Space(NamedTuple):
    shape: Ints
    operands: tuple[Operand, ...]  # The output is last. A reduction's has stride 0 where it folds.


def arrange(
    shape: Ints, positions: list[Affine], operands: list[Operand], *, is_copy: bool
) -> tuple[Space, list[int]]:
    """Returns the collapsed space, and each operand's offset at its first element."""
    leader = operands[-1] if is_copy else _leader(shape, operands)
    offsets = [position.offset for position in positions]
    layouts = [list(operand.strides) for operand in operands]
    for axis, extent in enumerate(shape):
        if leader.strides[axis] < 0:
            for k, strides in enumerate(layouts):
                offsets[k] += (extent - 1) * strides[axis]
                strides[axis] = -strides[axis]
    out = operands[-1].strides
    order = sorted(range(len(shape)), key=lambda a: (-abs(leader.strides[a]), -abs(out[a])))
    extents, merged = collapse([shape[a] for a in order], *[[s[a] for a in order] for s in layouts])
    arranged = [
        operand._replace(strides=strides[::-1] or (operand.itemsize,))
        for operand, strides in zip(operands, merged, strict=True)
    ]
    return Space(extents[::-1] or (1,), tuple(arranged)), offsets


def _leader(shape: Ints, operands: list[Operand]) -> Operand:
    """The operand whose order leaves the fewest bytes to be rearranged."""
    whole = [operand for operand in reversed(operands) if all(operand.strides)]
    if not whole:
        columns = zip(*[operand.strides for operand in operands[:-1]], strict=True)
        return Operand(tuple([max(column, key=abs) or 1 << 62 for column in columns]), 1)
    if len(whole) == 1 or not shape:
        return whole[0]
    votes = [(o.strides, o.axes(), o.distinct(shape) * o.itemsize) for o in operands]
    votes[-1] = (*votes[-1][:2], votes[-1][2] * 3 // 2)  # A rearranged output is moved twice.

    def rearranged(candidate: Operand) -> int:
        axis = candidate.axes()[0]
        sign = candidate.strides[axis]
        return sum(
            size
            for strides, axes, size in votes
            if strides[axis] and (axes[0] != axis or strides[axis] * sign < 0)
        )

    return min(whole, key=rearranged)


def group_for_folding(space: Space) -> tuple[Space, int, int]:
    """Orders a reduction's axes as kept, folded, kept. Also returns the ends of the folded."""
    shape, out = space.shape, space.operands[-1]
    folded = [axis for axis, stride in enumerate(out.strides) if not stride]
    kept = [axis for axis, stride in enumerate(out.strides) if stride]
    inner = [axis for axis in kept if not folded or axis < folded[0]]
    group_bytes = math.prod([shape[axis] for axis in inner + folded]) * out.itemsize
    if group_bytes < (512 if inner else 64):  # Too short to fold one at a time.
        inner = kept
    order = inner + folded + kept[len(inner) :]
    operands = [o._replace(strides=tuple([o.strides[a] for a in order])) for o in space.operands]
    grouped = Space(tuple([shape[axis] for axis in order]), tuple(operands))
    return grouped, len(inner), len(inner) + len(folded)
