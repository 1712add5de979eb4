"""Random jobs for the sweep: a view of a C-ordered array, perhaps with arithmetic on it."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from benchmarks.cases import Array, Expression, random_array

_MIN_BYTES, _MAX_BYTES = 100e3, 200e6
# A dtype and a count of channels that stay together: cells of 1, 2, 3, 4, 6, 8, 12 and 16 bytes.
_CELLS = (
    *((dtype, 1) for dtype in ("uint8", "int16", "float32", "float64") * 2),
    *(("uint8", channels) for channels in (2, 3, 3, 4)),
    *(("float32", channels) for channels in (2, 3, 4)),
    ("int16", 3),
    ("complex128", 1),
    ("V3", 1),
    ("V6", 1),
    ("V12", 1),
)
# A prime, so that the data's period lines up with no axis and hides no misplaced element.
_PERIOD = 1_000_003


class Formula(NamedTuple):
    """What is done to the view ``a``, and NumPy's way to do it with no allocation."""

    text: str
    lazy: Expression
    into: Callable[[Array, Any, Array], object]
    operand: str | None = None
    """What ``b`` is: "dense" has the result's shape, and "vector" lies along one of its axes."""
    dtype: str | None = None


_COPY = Formula("a", lambda a, b: a, lambda a, b, out: np.copyto(out, a))
_ARITHMETIC = (
    Formula("a + b", lambda a, b: a + b, np.add, "dense"),
    Formula("a * b", lambda a, b: a * b, np.multiply, "vector"),
    Formula(
        "a * b + 1",
        lambda a, b: a * b + 1,
        lambda a, b, out: np.add(np.multiply(a, b, out), 1, out),
        "dense",
    ),
    Formula(
        "a.astype('float32') / 255",
        lambda a, b: a.astype(np.float32) / 255,
        lambda a, b, out: np.divide(a, 255, out, dtype=np.float32),
        dtype="float32",
    ),
)


@dataclass(frozen=True)
class RandomJob:
    """``formula(broadcast_to(x[steps].transpose(axes), shape), b)``, for a C-ordered ``x``."""

    dtype: str
    source_shape: tuple[int, ...]
    steps: tuple[int, ...]
    axes: tuple[int, ...]
    shape: tuple[int, ...]
    formula: Formula
    operand_shape: tuple[int, ...] | None

    def inputs(self) -> tuple[Array, Array | None]:
        """Return ``x`` and ``b``."""
        b = _filled(self.operand_shape, self.dtype, seed=1) if self.operand_shape else None
        return _filled(self.source_shape, self.dtype, seed=0), b

    def view(self, x: Any) -> Any:
        """Return ``a``, from an array or a tensor."""
        a = x[tuple(slice(None, None, step) for step in self.steps)].transpose(self.axes)
        return a if a.shape == self.shape else np.broadcast_to(a, self.shape)

    def bytes_read(self, x: Array, b: Array | None) -> int:
        """Return the size of the distinct elements that the job needs."""
        return x.nbytes // abs(math.prod(self.steps)) + (0 if b is None else b.nbytes)

    def describe(self, x: Array) -> str:
        """Return one line from which the job can be rebuilt."""
        index = ", ".join(":" if step == 1 else f"::{step}" for step in self.steps)
        view = "x" if set(self.steps) == {1} else f"x[{index}]"
        if self.axes != tuple(sorted(self.axes)):
            view += f".transpose{self.axes}"
        strides = tuple(stride // x.itemsize for stride in self.view(x).strides)
        if 0 in strides:
            view = f"np.broadcast_to({view}, {self.shape})"
        operand = f", b {self.operand_shape}" if self.operand_shape else ""
        return (
            f"{self.formula.text} | {self.dtype} x {self.source_shape}{operand} | a = {view} | "
            f"shape {self.shape}, element strides {strides}"
        )


def draw(seed: int, index: int) -> RandomJob:
    """Return one job of a sweep. It does not depend on the jobs before it."""
    rng = random.Random(f"{seed}/{index}")
    dtype, channels = rng.choice(_CELLS)
    has_arithmetic = np.dtype(dtype).kind in "uif" and rng.random() < 0.35
    formula = rng.choice(_ARITHMETIC) if has_arithmetic else _COPY
    cell_bytes = np.dtype(formula.dtype or dtype).itemsize * channels
    cell = (channels,) if channels > 1 else ()
    rank = rng.randint(2, 6 - len(cell))
    extents = _extents(rng, rank, cell_bytes)

    axes = rng.sample(range(rank), rank)
    steps = [1] * rank
    source = list(extents)
    if rng.random() < 0.2:
        axis = rng.randrange(rank)
        steps[axis] = rng.choice((2, 2, 3))
        source[axis] *= steps[axis]
    elif rng.random() < 0.15:
        source[rng.randrange(rank)] = 1
    steps += [1] * len(cell)
    if rng.random() < 0.3:
        for axis in rng.sample(range(len(steps)), rng.randint(1, 2)):
            steps[axis] *= -1

    shape = (*(extents[axis] for axis in axes), *cell)
    along = rng.randrange(len(shape))
    vector = tuple(n if axis == along else 1 for axis, n in enumerate(shape))
    operand_shape = {"dense": shape, "vector": vector, None: None}[formula.operand]
    order = (*axes, *range(rank, len(shape)))
    return RandomJob(dtype, (*source, *cell), tuple(steps), order, shape, formula, operand_shape)


def _extents(rng: random.Random, rank: int, cell_bytes: int) -> list[int]:
    """Return short, odd, power-of-two and other extents, for a log-uniform size of result."""
    while True:
        cells = _MIN_BYTES * (_MAX_BYTES / _MIN_BYTES) ** rng.random() / cell_bytes
        extents = [rng.randint(2, 7) for _ in range(rank - 1) if rng.random() < 0.3]
        while len(extents) < rank:
            left = rank - len(extents)
            share = 1 if left == 1 else rng.uniform(0.6, 1.4) / left
            extent = max(2, round((cells / math.prod(extents)) ** share))
            extents.append(rng.choice((extent, extent | 1, 2 ** round(math.log2(extent)))))
        if _MIN_BYTES <= math.prod(extents) * cell_bytes <= _MAX_BYTES:
            return rng.sample(extents, rank)


@cache
def _period(dtype: str, seed: int) -> Array:
    return random_array(np.random.default_rng(seed), (_PERIOD,), dtype)


def _filled(shape: tuple[int, ...], dtype: str, seed: int) -> Array:
    # Repeating a block is many times faster than drawing every element.
    return np.resize(_period(dtype, seed), shape)
