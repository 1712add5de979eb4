"""Chooses the tile: small enough to stay in cache, with long runs of memory in every operand."""

import math
from typing import NamedTuple

from lazytensor._plan.graph import Ints
from lazytensor._plan.machine import Machine
from lazytensor._plan.scratch import CACHE_LINE
from lazytensor._plan.space import Operand, Space

_LONG_RUN = 2048
_SHORT_AXIS = 8
_SHORT_ROW = 512
_MOST_RAGGED = 3  # Each ragged axis doubles the number of tile shapes.
_MOST_SCRATCH = 384 << 10


class _Run(NamedTuple):
    """Axes that continue one run of memory, and what one element adds to its length."""

    axes: list[int]
    size: float


def choose_tile(space: Space, machine: Machine, most: int, folded: range, term_size: int) -> Ints:
    """A tile of at most `most` elements, whose computed values have `term_size` bytes."""
    shape = space.shape
    runs = [
        _run_of(operand, shape, _need(operand, shape, is_output=operand is space.operands[-1]))
        for operand in space.operands
        if operand.distinct(shape) * operand.itemsize > machine.l1 // 2
    ]
    if folded:
        runs.append(_Run(list(folded), _LONG_RUN / 16))
    staged = sum(operand.itemsize for operand in space.operands if _is_staged(operand, shape))
    footprint = max(staged, term_size)
    most = max(1, min(most, min(machine.l2 // 2, _MOST_SCRATCH) // footprint))
    # Where the runs allow it, whatever passes through the scratch stays in the first-level cache.
    least = min(most, (machine.l1 // 2 if staged else 2 * machine.l1) // (staged or term_size))
    row = _Run(list(range(len(shape))), term_size * _LONG_RUN / _SHORT_ROW)
    runs.append(row)

    tile, size = [1] * len(shape), 1
    while True:
        length, axis = min(_measure(run, shape, tile) for run in runs)
        if length >= _LONG_RUN:
            axis = _measure(row, shape, tile)[1]
            if axis < 0 or 2 * size > least:
                break
        wanted = (
            shape[axis] if shape[axis] <= max(_SHORT_AXIS, 2.5 * tile[axis]) else 2 * tile[axis]
        )
        if size // tile[axis] * wanted > most * (1.25 if wanted == shape[axis] else 1):
            break
        size = size // tile[axis] * wanted
        tile[axis] = wanted
    return _even_out(shape, tile)


def _is_staged(operand: Operand, shape: Ints) -> bool:
    if shape[0] * operand.itemsize < _SHORT_ROW and len(shape) > 1:  # A row may span more axes.
        return operand.strides[:2] != (0, 0) and operand.dense_rank(shape, range(2)) < 2
    return operand.needs_copy or operand.strides[0] not in (0, operand.itemsize)


def _need(operand: Operand, shape: Ints, *, is_output: bool) -> float:
    """How long a run it needs, against a transposed source, whose rows are read several at once.

    Writes do not wait for memory, and a source that is read one row at a time waits the most.
    A broadcast source counts for its share of the traffic.
    """
    if is_output:
        return 1 / 4
    share = operand.distinct(shape) / math.prod(shape)
    return share if _is_staged(operand, shape) else 4 * share


def _run_of(operand: Operand, shape: Ints, need: float) -> _Run:
    axes = operand.axes()
    if not axes:
        return _Run([], 1)
    size = span = max(operand.itemsize, min(abs(operand.strides[axes[0]]), CACHE_LINE))
    for rank, axis in enumerate(axes):
        stride = abs(operand.strides[axis])
        if rank and stride > 2 * span + CACHE_LINE:
            return _Run(axes[:rank], size / need)
        span = stride * shape[axis]
    return _Run(axes, size / need)


def _measure(run: _Run, shape: Ints, tile: list[int]) -> tuple[float, int]:
    """The run's length in this tile, and the axis that would lengthen it."""
    length = run.size
    for axis in run.axes:
        length *= tile[axis]
        if tile[axis] < shape[axis]:
            return length, axis
    return math.inf, -1


def _even_out(shape: Ints, tile: list[int]) -> Ints:
    """Avoids a thin last tile, and too many shapes of tile."""
    ragged = 0
    for axis, extent in enumerate(shape):
        count = -(-extent // tile[axis])
        grain = min(CACHE_LINE, max(1, tile[axis] // 4))
        if extent % tile[axis]:
            tile[axis] = min(extent, -(-extent // (count * grain)) * grain)
        if extent % tile[axis]:
            ragged += 1
        while ragged > _MOST_RAGGED and extent % tile[axis]:
            tile[axis] -= 1
    return tuple(tile)
