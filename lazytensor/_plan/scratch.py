"""Lays out a worker's scratch memory."""

from collections.abc import Sequence

from lazytensor._plan.graph import Ints

CACHE_LINE = 64
BLOCK_BYTES = 256  # The most that a chain holds in registers.


class Scratch:
    def __init__(self, size: int = 0) -> None:
        self.size = size

    def take(self, size: int) -> int:
        start = self.size
        self.size += -(-size // CACHE_LINE) * CACHE_LINE
        return start

    def take_tile(
        self, extents: Ints, itemsize: int, axes: Sequence[int], row_rank: int
    ) -> tuple[int, Ints]:
        """Room for `axes` of a tile, fastest first, the first `row_rank` of them without gaps.

        Returns its offset and strides; other axes get a stride of 0.
        """
        strides, size = [0] * len(extents), itemsize
        for rank, axis in enumerate(axes):
            if rank >= row_rank and extents[axis] > 1 and size >= 4 * CACHE_LINE:
                # An odd number of lines: at a power-of-two pitch, a column shares one cache set.
                size = (-(-size // CACHE_LINE) | 1) * CACHE_LINE
            strides[axis] = size
            size *= extents[axis]
        return self.take(size), tuple(strides)
