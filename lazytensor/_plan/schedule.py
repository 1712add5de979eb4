"""Schedules one pass: its tile, its grid of tiles, and the routine for each shape of tile."""

import math
from typing import NamedTuple

from lazytensor._native import engine
from lazytensor._plan import code, machine
from lazytensor._plan.graph import Ints
from lazytensor._plan.instructions import Instruction
from lazytensor._plan.routes import Access, Router
from lazytensor._plan.scratch import BLOCK_BYTES, Scratch
from lazytensor._plan.space import Operand, Space, group_for_folding
from lazytensor._plan.tiles import choose_tile

_TASK_BYTES = 4 << 20
_STREAMED_ROW = 1024
_EXACT_IN_INT32 = 3 << 13  # How many 16-bit integers a tile may sum; it can be a quarter more.
_FOLD_UNITS = 128  # Fixed, since the order of a sum must not depend on the thread count.


class Task(NamedTuple):
    """All that a schedule depends on."""

    space: Space
    instructions: tuple[Instruction, ...]
    watched: int
    stream: bool
    threads: int
    reduction: "Reduction | None"


class Reduction(NamedTuple):
    name: str
    type: str
    total_type: str
    parts: int  # 2 for complex numbers, which are summed as pairs of reals.
    event: int
    result_bytes: int  # Of all regions together.


class Fold(NamedTuple):
    name: str
    type: str
    total_type: str
    event: int
    tiles: int
    segment_tiles: int
    segments: int
    segment_stride: int
    work: int
    totals: int
    total_size: int


class Routine(NamedTuple):
    operands: list[Access]
    row_length: int
    row_extents: Ints
    fold_shape: tuple[int, int, int] = (0, 0, 0)


class Schedule(NamedTuple):
    space: Space
    tile: Ints
    program: engine.Program | None
    routines: list[Routine]
    counts: list[int]
    ragged: list[int]
    steps: list[int]
    units: int
    units_per_task: int
    stream: bool
    scratch_bytes: int
    fold: Fold | None


def schedule(task: Task) -> Schedule:
    space, folded, most = task.space, range(0), _EXACT_IN_INT32
    if task.reduction:
        space, *ends = group_for_folding(space)
        folded = range(*ends)
        most = most if task.reduction.type != task.reduction.total_type else 1 << 30
    else:
        most = math.prod(space.shape) // (1 if task.threads == 1 else 2 * task.threads)
    tile = choose_tile(space, machine.current(), most, folded, task.instructions[-1].dtype.itemsize)
    builder = _Builder(task, space, tile, folded)

    grid = sorted(range(len(tile)), key=lambda axis: axis not in folded)
    grid = [axis for axis in grid if tile[axis] < space.shape[axis]]
    counts = [-(-space.shape[axis] // tile[axis]) for axis in grid]
    shapes, ragged = [tile], []
    for axis in grid:
        rest = space.shape[axis] % tile[axis]
        ragged.append(len(shapes) if rest else 0)
        shapes += [(*s[:axis], rest, *s[axis + 1 :]) for s in shapes if rest]
    steps = [operand.strides[axis] * tile[axis] for axis in grid for operand in space.operands]

    units, unit_size, fold = math.prod(counts), math.prod(tile), None
    if task.reduction:
        tiles = math.prod([n for axis, n in zip(grid, counts, strict=True) if axis in folded])
        fold = builder.fold(task.reduction, tiles, units // tiles)
        units, unit_size = units // tiles * fold.segments, unit_size * fold.segment_tiles
    routines = [builder.routine(shape) for shape in shapes]
    unit_bytes = unit_size * sum(operand.itemsize for operand in space.operands)
    per_task = max(1, min(_TASK_BYTES // unit_bytes, units // (8 * task.threads)))
    return Schedule(
        space, tile, builder.program, routines, counts, ragged, steps, units, per_task,
        task.stream, builder.scratch_bytes, fold,
    )  # fmt: skip


class _Builder:
    def __init__(self, task: Task, space: Space, tile: Ints, folded: range) -> None:
        self._task, self._space, self._tile, self._folded = task, space, tile, folded
        *self._sources, self._out = space.operands
        self._shared, self.scratch_bytes = Scratch(), 0
        self.program: engine.Program | None = None
        if len(task.instructions) == 1:
            self._row_rank = self._out.dense_rank(tile, range(len(tile))) or 1
            self._row_rank = len(tile) if task.reduction else self._row_rank
            return
        widest = min(8, max(instruction.dtype.itemsize for instruction in task.instructions))
        self._row_rank = 1
        while (
            self._row_rank < len(tile)
            and math.prod(tile[: self._row_rank]) * widest < 2 * BLOCK_BYTES
        ):
            self._row_rank += 1
        splats = [not any(source.strides[: self._row_rank]) for source in self._sources]
        self.program = engine.Program(
            code.generate(task.instructions, splats, task.watched, self._shared)
        )

    def fold(self, reduction: Reduction, tiles: int, kept_tiles: int) -> Fold:
        size, itemsize = math.prod(self._tile), self._out.itemsize
        smallest = machine.current().parallel_bytes // (size * itemsize)
        # A segment cannot be interrupted, so it is never very long.
        cost = sum([32 if instruction.loop else 1 for instruction in self._task.instructions])
        longest = (1 << 22) // size // max(1, cost // 4)
        length = max(1, min(longest, max(smallest, -(-tiles * kept_tiles // _FOLD_UNITS)), tiles))
        length = max(length, min(2, tiles))  # Or there could be as many partial results as terms.
        kept = math.prod([extent for a, extent in enumerate(self._tile) if a not in self._folded])
        total_size = -(-kept * itemsize // 64) * 64
        work = self._shared.take(size * max(4, itemsize))
        totals = self._shared.take(total_size * (length.bit_length() + 1))
        return Fold(
            *reduction[:3], reduction.event, tiles, length, -(-tiles // length),
            reduction.result_bytes, work, totals, total_size,
        )  # fmt: skip

    def routine(self, extents: Ints) -> Routine:
        scratch = Scratch(self._shared.size)
        router = Router(extents, self._row_rank, scratch)
        fold_shape = (0, 0, 0)
        if self._task.reduction:
            operands = [*self._inputs(router), self._totals(router, scratch)]
            start, stop = self._folded.start, self._folded.stop
            inner = math.prod(extents[:start]) * self._task.reduction.parts
            fold_shape = (math.prod(extents[stop:]), math.prod(extents[start:stop]), inner)
        elif self.program:
            operands = [*self._inputs(router), self._output(router)]
        else:
            operands = self._copy(router)
        # The hardware keeps up with plain streams by itself, and better.
        is_plain = len(extents) == 1 and not any(access.moves for access in operands[:-1])
        for k, source in enumerate(self._sources):
            if not (source.is_cached or is_plain):
                operands[k] = operands[k]._replace(runs=router.runs(source))
        self.scratch_bytes = max(self.scratch_bytes, scratch.size)
        row_extents = extents[self._row_rank :] if self.program else ()
        return Routine(operands, math.prod(extents[: self._row_rank]), row_extents, fold_shape)

    def _has_plain_rows(self, operand: Operand) -> bool:
        rank = operand.dense_rank(self._tile, range(self._row_rank))
        return rank == self._row_rank and not operand.needs_copy

    def _inputs(self, router: Router) -> list[Access]:
        return [
            router.in_place(source)
            if self._has_plain_rows(source)
            or (self.program and not any(source.strides[: self._row_rank]))
            else router.gathered(source)[0]
            for source in self._sources
        ]

    def _output(self, router: Router) -> Access:
        out, stream = self._out, self._task.stream
        row_bytes = math.prod(self._tile[: self._row_rank]) * out.itemsize
        ends_in_loop = self._task.instructions[-1].loop is not None
        # A row streamed by itself leaves part of a line at each end, which whole runs avoid.
        is_whole_run = out.dense_rank(self._tile, range(len(self._tile))) <= self._row_rank
        is_long = row_bytes >= (_STREAMED_ROW if is_whole_run else 4 * _STREAMED_ROW)
        if self._has_plain_rows(out) and (not stream or (is_long and not ends_in_loop)):
            return router.in_place(out)
        return router.scattered(out, stream=stream)

    def _copy(self, router: Router) -> list[Access]:
        source, stream = self._sources[0], self._task.stream
        if source.needs_copy or (stream and not self._has_plain_rows(source)):
            access, strides = router.gathered(source, repeat_rows=True)
            return [
                access,
                router.written(Operand(strides, source.itemsize), self._out, stream=stream),
            ]
        return [Access(), router.written(source, self._out, stream=stream)]

    def _totals(self, router: Router, scratch: Scratch) -> Access:
        """The buffer that the program fills, and the move that writes the tile's totals out."""
        extents, axes, out = router.extents, range(len(router.extents)), self._out
        term_size = self._task.instructions[-1].dtype.itemsize
        buffer, strides = scratch.take_tile(
            extents, term_size if self.program else 0, axes, len(axes)
        )
        kept = tuple([1 if axis in self._folded else extent for axis, extent in enumerate(extents)])
        _, dense = Scratch().take_tile(kept, out.itemsize, axes, len(axes))
        move = engine.Move(kept, dense, out.strides, out.itemsize, False)
        return Access((move,), buffer, row_strides=strides[self._row_rank :])
