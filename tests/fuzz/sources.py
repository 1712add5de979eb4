"""Input arrays: seeded values in seeded layouts, with marked bytes between and after them."""

import math
import mmap
import random
from typing import NamedTuple

import numpy as np

_MARK = 0xA5
_PERIOD = 20_011  # A prime: repeating is cheap, and a misplaced tile still shows.


class Source(NamedTuple):
    array: np.ndarray
    memory: np.ndarray  # The bytes that the array lies among.

    def gaps_were_written(self):
        """Erases the elements to find out."""
        if self.array.dtype.kind not in "iufc":
            return False
        marks = np.full(self.array.itemsize, _MARK, np.uint8)
        self.array[...] = marks.view(self.array.dtype).reshape(())
        return bool((self.memory != _MARK).any())


def make_source(seed, dtype, shape, variant, *, dense=False, may_be_mapped=True):
    """Variant 1 keeps the strides but changes alignment and data; 2 changes the strides too."""
    dtype = np.dtype(dtype)
    strides, offset, span = _layout(random.Random(seed + (variant == 2)), dtype, shape, dense)
    skew = random.Random(seed * 3 + variant).choice([0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 63])
    is_mapped = may_be_mapped and seed % 3 == 0  # A write to or from a mapping may go in blocks.
    memory = np.ndarray(span + 192, np.uint8, mmap.mmap(-1, span + 192) if is_mapped else None)
    memory[:] = _MARK
    start = -memory.ctypes.data % 64 + skew
    array = np.ndarray(shape, dtype, memory, start + offset, strides)
    array[...] = values(seed + 4 * variant, dtype, math.prod(shape)).reshape(shape)
    return Source(array, memory[start : start + span + 64])


def _layout(rng, dtype, shape, dense):
    """The strides, the offset of the first element, and the bytes spanned."""
    order, dense = list(range(len(shape))), rng.random() < 0.4 or dense
    if rng.random() < 0.4:
        rng.shuffle(order)
    strides, step, offset = [0] * len(shape), dtype.itemsize, 0
    gaps = 0 if dense else 2
    for axis in reversed(order):
        if gaps and rng.random() < 0.25:
            gaps -= 1
            step += rng.choice([step, dtype.itemsize, 3 * dtype.itemsize, 1])
        strides[axis] = step
        if not dense and rng.random() < 0.2 and shape[axis]:
            strides[axis], offset = -step, offset + step * (shape[axis] - 1)
        step *= max(shape[axis], 1)
    return strides, offset, step


def values(seed, dtype, size):
    """The seed modulo 4 picks the sort: two of wide range, and two of small whole numbers."""
    rng, dtype, sort = np.random.default_rng(seed), np.dtype(dtype), seed % 4
    if size > _PERIOD:
        return np.resize(values(seed, dtype, _PERIOD), size).astype(dtype)
    if dtype.kind == "b":
        return rng.random(size) < rng.choice([0.02, 0.5, 0.98])
    if dtype.kind in "SUVMm":
        letters = rng.integers(65, 91, size * dtype.itemsize, np.uint8)
        if dtype.kind == "U":
            letters = letters[: letters.size // 4].astype("u4")
        return letters.view(dtype)
    if dtype.kind in "iu":
        if sort < 2:
            return rng.integers(0, 256, size * dtype.itemsize, np.uint8).view(dtype)
        return rng.integers(-9 if dtype.kind == "i" else 0, 10, size).astype(dtype)
    if dtype.kind == "c":
        numbers = np.empty(size, dtype)
        numbers.real, numbers.imag = values(seed, "f4", size), values(seed + 4, "f4", size)
        return numbers
    if sort >= 2:
        return rng.integers(0 if sort == 2 else -9, 10, size).astype(dtype)
    numbers = rng.standard_normal(size) * 10
    if sort == 0 and size:
        info = np.finfo(dtype)
        edges = [0.0, -0.0, np.inf, -np.inf, np.nan, info.max, info.tiny, info.smallest_subnormal]
        numbers[rng.integers(0, size, size // 8 + 1)] = rng.choice(edges, size // 8 + 1)
    return numbers.astype(dtype)
