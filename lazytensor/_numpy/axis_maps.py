"""Carries an operator's axis arguments from one named layout to another."""

from typing import Any

import numpy as np

from lazytensor._numpy.arguments import choice, integer, integers
from lazytensor._numpy.layout_names import parse_pair


def map_axis(axis: Any, src: str, dst: str, reverse: bool) -> int:
    """Where an axis of `src` lies in `dst`."""
    targets = _targets("map_axis", src, dst, reverse)
    return targets[_in_range("map_axis", integer("map_axis", "axis", axis), len(targets), src)]


def map_permutation(axes: Any, src: str, dst: str, reverse: bool) -> tuple[int, ...]:
    """The transpose that does to `dst` what `axes` does to `src`."""
    call = "map_permutation"
    targets = _targets(call, src, dst, reverse)
    rank = len(targets)
    given = integers(call, "axes", axes)
    order = [_in_range(call, axis, rank, src) for axis in given]
    if sorted(order) != list(range(rank)):
        raise ValueError(
            f"{call}: axes must hold each of the {rank} axes of {src!r} once, got {given}"
        )
    mapped = [0] * rank
    for position, axis in enumerate(order):
        mapped[targets[position]] = targets[axis]
    return tuple(mapped)


def map_mask(mask: Any, src: str, dst: str, reverse: bool, bitorder: str) -> int:
    """The mask that marks in `dst` the axes that `mask` marks in `src`."""
    call = "map_mask"
    targets = _targets(call, src, dst, reverse)
    rank = len(targets)
    bit_of = range(rank)
    if choice(call, "bitorder", bitorder, ("little", "big")) == "big":
        bit_of = bit_of[::-1]
    bits = integer(call, "mask", mask)
    if not 0 <= bits < 1 << rank:
        raise ValueError(
            f"{call}: mask must be from 0 to {(1 << rank) - 1:#b}, "
            f"one bit for each axis of {src!r}, got {bits:#b}"
        )
    return sum((bits >> bit_of[axis] & 1) << bit_of[to] for axis, to in enumerate(targets))


def _targets(call: str, src: str, dst: str, reverse: bool) -> list[int]:
    source, target = parse_pair(call, src, dst)
    if source.blocks != target.blocks:
        raise ValueError(
            f"{call}: src {src!r} and dst {dst!r} must have the same blocks, "
            "or an axis of one has no single counterpart in the other"
        )
    letters = target.axes[::-1] if reverse else target.axes
    return [letters.index(letter) for letter in source.axes]


def _in_range(call: str, axis: int, rank: int, src: str) -> int:
    if not -rank <= axis < rank:
        raise np.exceptions.AxisError(axis, rank, f"{call} from {src!r}")
    return axis % rank
