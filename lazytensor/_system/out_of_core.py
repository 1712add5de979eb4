"""Cuts a job on mapped files into blocks that fit in memory and have long runs in every file.

A pass's own tiles are sized for the CPU's caches. Left to them, a transpose would use a sliver of
each page, and come back for the rest after the page had been evicted.
"""

import itertools
import math
import mmap
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lazytensor._hints import Ints
from lazytensor._native.graph import View
from lazytensor._native.plan.describe import passes_of
from lazytensor._native.run.evaluate import plan_for, run_passes
from lazytensor._native.run.overlap import needs_temporary
from lazytensor._native.run.staleness import check_last_pass
from lazytensor._native.run.writes import write
from lazytensor._native.system.probes import will_need
from lazytensor._system import machine

if TYPE_CHECKING:
    from lazytensor._native.plan.describe import Operand
    from lazytensor._native.run.writes import Meter

_PAGE = mmap.PAGESIZE
_LARGEST_BLOCK = 1 << 30  # Runs of tens of kilobytes already; more would only crowd the cache.
_SMALLEST_BLOCK = 16 * _PAGE  # For each file. With less, a block could be a single element.
# Linux reads at most its read-ahead size for one hint; this is the usual.
_LONGEST_HINT = 128 << 10


class Mapped(NamedTuple):
    """An operand that lies in a file."""

    file: mmap.mmap
    offset: int
    strides: Ints
    itemsize: int

    def runs(self, shape: Ints) -> tuple[int, list[int]]:
        """The length of the unbroken runs of pages in a block, and the axes that repeat them."""
        length, repeating = self.itemsize, []
        for axis in self.axes():
            if abs(self.strides[axis]) <= length + _PAGE:
                length += abs(self.strides[axis]) * (shape[axis] - 1)
            elif shape[axis] > 1:
                repeating.append(axis)
        return length, repeating

    def axes(self) -> list[int]:
        moving = [axis for axis, stride in enumerate(self.strides) if stride]
        return sorted(moving, key=lambda axis: abs(self.strides[axis]))

    def footprint(self, shape: Ints) -> int:
        length, repeating = self.runs(shape)
        return (length + _PAGE) * math.prod([shape[axis] for axis in repeating])


def write_in_blocks(view: View, target: View, meter: "Meter | None") -> bool:
    """False if one pass will do."""
    if (parts := _blocks(view, target, meter)) is None:
        return False
    left = target.size
    with nullcontext() if meter else _interrupt_put_off():
        for part, out_part in parts:
            write(part, out_part, meter.stage(out_part.size / left) if meter else None, True)
            left -= out_part.size
    return True


@contextmanager
def _interrupt_put_off() -> Iterator[None]:
    """Ctrl-C takes effect at the end of the block, so that nothing is left half written."""
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    received = []
    signal.signal(signal.SIGINT, lambda *arguments: received.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if received:
            handler(*received[0])


def _blocks(view: View, out: View, meter: "Meter | None") -> Iterator[tuple[View, View]] | None:
    """Matching parts of `view` and `out` to write in turn, checked."""
    plan = plan_for(view, out)
    last = passes_of(plan)[-1]
    # In place, one block would make its source look stale to the next.
    if last.is_in_place or needs_temporary(plan):
        return None
    regions = [
        (region.shape, root, sink, [m for o in (sink, *region.sources) if (m := _in_file(o))])
        for region in last.regions
        for root, sink in zip(region.roots, region.sinks, strict=False)
    ]
    needed = sum(mapped.footprint(shape) for shape, *_, files in regions for mapped in files)
    if not needed or needed <= (memory := machine.available_memory()) // 2:
        return None
    plan.progress = meter.stage() if meter else None
    run_passes(plan, 1)
    check_last_pass(plan)
    # The next block is read while this one is still being written back, and others need room too.
    budget = min(memory // 4, _LARGEST_BLOCK)
    return (
        (_part(view, *root, box), _part(out, sink.strides, sink.offset, box))
        for shape, root, sink, files in regions
        for box in _fetched_boxes(shape, files, max(budget, _SMALLEST_BLOCK * len(files)))
    )


def choose_block(shape: Ints, operands: list[Mapped], budget: int) -> Ints:
    """Lengthens the shortest run for as long as all the pages touched fit in `budget` bytes."""
    block = tuple([1 if any(m.strides[a] for m in operands) else n for a, n in enumerate(shape)])
    while True:
        growing = [
            (mapped.runs(block)[0], axis)
            for mapped in operands
            for axis in [a for a in mapped.axes() if block[a] < shape[a]][:1]
        ]
        if not growing:
            return block
        _, axis = min(growing)
        extent = min(shape[axis], block[axis] + max(1, block[axis] // 4))
        grown = (*block[:axis], extent, *block[axis + 1 :])
        if sum(mapped.footprint(grown) for mapped in operands) > budget:
            return block
        block = grown


def _in_file(operand: "Operand") -> Mapped | None:
    file = operand.storage.mapping
    if file is None:
        return None
    start = operand.storage.whole().address - np.frombuffer(file, np.uint8).ctypes.data
    return Mapped(file, start + operand.offset, operand.strides, operand.dtype.itemsize)


def _fetched_boxes(shape: Ints, operands: list[Mapped], budget: int) -> Iterator[tuple[Ints, Ints]]:
    """Each block's corner and shape, once its pages have been asked for."""
    block = choose_block(shape, operands, budget)
    for corner in itertools.product(*map(range, itertools.repeat(0), shape, block)):
        extents = tuple([min(b, n - c) for b, n, c in zip(block, shape, corner, strict=True)])
        for mapped in operands:
            _fetch(mapped, corner, extents)
        yield corner, extents


def _fetch(mapped: Mapped, corner: Ints, shape: Ints) -> None:
    """Asks for exactly these pages. Left to faults, the kernel would read far around each run."""
    length, repeating = mapped.runs(shape)
    low = mapped.offset + _dot(corner, mapped.strides)
    low += sum([min(0, s * (n - 1)) for n, s in zip(shape, mapped.strides, strict=True)])
    steps = [[abs(mapped.strides[a]) * i for i in range(shape[a])] for a in reversed(repeating)]
    with suppress(OSError, ValueError):  # Only a hint.
        for offsets in itertools.product(*steps):
            start = low + sum(offsets)
            for at in range(start - start % _PAGE, start + length, _LONGEST_HINT):
                will_need(mapped.file, at, min(_LONGEST_HINT, start + length - at))


def _part(view: View, strides: Ints, offset: int, box: tuple[Ints, Ints]) -> View:
    corner, shape = box
    return view.strided(shape, strides, offset + _dot(corner, strides), view.writeable)


def _dot(corner: Ints, strides: Ints) -> int:
    return sum([index * stride for index, stride in zip(corner, strides, strict=True)])
