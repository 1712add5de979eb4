"""Decides how one tile reaches each operand: in place, or by moves through the scratch."""

import math
from typing import NamedTuple

from lazytensor._native import engine
from lazytensor._plan.graph import Ints
from lazytensor._plan.scratch import CACHE_LINE, Scratch
from lazytensor._plan.space import Operand

_STREAMED_RUN = 256


class Runs(NamedTuple):
    """The stretches of memory that one tile of an operand covers."""

    size: int
    offset: int
    extents: Ints
    strides: Ints


class Access(NamedTuple):
    moves: tuple[engine.Move, ...] = ()
    buffer: int = 0
    relay: int = 0
    row_strides: Ints = ()
    runs: Runs | None = None


class Router:
    """Routes the operands of one shape of tile, whose first `row_rank` axes make a row."""

    def __init__(self, extents: Ints, row_rank: int, scratch: Scratch) -> None:
        self.extents, self.row_rank, self._scratch = extents, row_rank, scratch
        self._axes = range(len(extents))

    def in_place(self, operand: Operand) -> Access:
        return Access(row_strides=operand.strides[self.row_rank :])

    def runs(self, operand: Operand) -> Runs:
        size, offset, axes = operand.itemsize, 0, operand.axes()
        while axes and abs(operand.strides[axes[0]]) <= size + CACHE_LINE:
            axis = axes.pop(0)
            reach = operand.strides[axis] * (self.extents[axis] - 1)
            size, offset = size + abs(reach), offset + min(0, reach)
        extents = tuple([self.extents[axis] for axis in axes])
        return Runs(size, offset, extents, tuple([operand.strides[axis] for axis in axes]))

    def gathered(self, operand: Operand, *, repeat_rows: bool = False) -> tuple[Access, Ints]:
        """Also returns the buffer's strides. A row that repeats is gathered once, unless asked."""
        axes = [a for a in self._axes if repeat_rows or a < self.row_rank or operand.strides[a]]
        buffer, strides = self._scratch.take_tile(
            self.extents, operand.itemsize, axes, self.row_rank
        )
        extents = tuple([extent if a in axes else 1 for a, extent in enumerate(self.extents)])
        moves, relay = self._route(extents, operand, Operand(strides, operand.itemsize))
        return Access(moves, buffer, relay, strides[self.row_rank :]), strides

    def scattered(self, out: Operand, *, stream: bool) -> Access:
        dense_rank = max(self.row_rank, out.dense_rank(self.extents, self._axes))
        buffer, strides = self._scratch.take_tile(
            self.extents, out.itemsize, self._axes, dense_rank
        )
        access = self.written(Operand(strides, out.itemsize), out, stream=stream)
        return access._replace(buffer=buffer, row_strides=strides[self.row_rank :])

    def written(self, source: Operand, out: Operand, *, stream: bool) -> Access:
        """Moves a finished tile to the output."""
        extents, axes = self.extents, out.axes()
        rank = out.dense_rank(extents, axes)
        if stream and math.prod([extents[a] for a in axes[:rank]]) * out.itemsize >= _STREAMED_RUN:
            if source.dense_rank(extents, axes) >= rank:
                return Access((_move(extents, source, out, stream=True),))
            relay, strides = self._scratch.take_tile(extents, out.itemsize, axes, rank)
            staged = Operand(strides, out.itemsize)
            both = (_move(extents, source, staged), _move(extents, staged, out, stream=True))
            return Access(both, relay=relay)
        moves, relay = self._route(extents, source, out)
        return Access(moves, relay=relay)

    def _route(
        self, extents: Ints, src: Operand, dst: Operand
    ) -> tuple[tuple[engine.Move, ...], int]:
        """Where no one vector kernel serves, two often do: one to compact, and one to transpose."""
        direct = _move(extents, src, dst)
        if direct.name == "cells" and direct.cell < 8 and math.prod(extents) >= 256:
            distinct = tuple([e if s else 1 for e, s in zip(extents, src.strides, strict=True)])
            for axes in (src.axes(), [axis for axis in dst.axes() if src.strides[axis]]):
                trial = Scratch(self._scratch.size)
                relay, strides = trial.take_tile(distinct, src.itemsize, axes, 1)
                staged = Operand(strides, src.itemsize)
                moves = (_move(distinct, src, staged), _move(extents, staged, dst))
                if all(move.name != "cells" for move in moves):
                    self._scratch.size = trial.size
                    return moves, relay
        return (direct,), 0


def _move(extents: Ints, src: Operand, dst: Operand, *, stream: bool = False) -> engine.Move:
    return engine.Move(extents, src.strides, dst.strides, src.itemsize, stream)
