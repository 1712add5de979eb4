"""What a program is, and the random inputs that several share."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks.cases import Array, Expression
from benchmarks.checks import Tolerance

F32 = np.float32
FLOAT_SUM = Tolerance(1e-4, 1e-5)

Inputs = tuple[Array, ...]
InputMaker = Callable[[int], Inputs]


class Program(NamedTuple):
    """A function that gives one array and leaves its inputs alone, and its inputs for a seed."""

    name: str
    make_inputs: InputMaker
    function: Expression
    varying: bool = False
    """Whether its shapes or offsets depend on the seed, so that each call needs a new one."""
    tolerance: Tolerance | None = None
    """Only for a floating-point sum, whose terms may come in another order."""


def pixels(seed: int, *shape: int) -> Array:
    """Return random bytes."""
    return np.random.default_rng(seed).integers(0, 256, shape, np.uint8)


def gauss(seed: int, *shape: int) -> Array:
    """Return standard normal float32."""
    return np.random.default_rng(seed).standard_normal(shape, F32)


def image(*shape: int) -> InputMaker:
    """Return a maker of one array of `pixels`."""
    return lambda seed: (pixels(seed, *shape),)


def floats(*shape: int) -> InputMaker:
    """Return a maker of one array of `gauss`."""
    return lambda seed: (gauss(seed, *shape),)
