"""The random inputs that the cases share."""

import numpy as np
from numpy.typing import DTypeLike

from benchmarks.cases import Array

_Shape = int | tuple[int, ...]


def uniform(
    shape: _Shape, low: float = 0.0, high: float = 1.0, dtype: DTypeLike = np.float64, seed: int = 0
) -> Array:
    """Return values spread evenly from `low` to `high`."""
    return np.random.default_rng(seed).uniform(low, high, shape).astype(dtype)


def normal(shape: _Shape, dtype: DTypeLike = np.float64, seed: int = 0) -> Array:
    """Return standard normal values."""
    return np.random.default_rng(seed).standard_normal(shape).astype(dtype)


def noise(*shape: int, dtype: DTypeLike = np.float64, seed: int = 3) -> Array:
    """Return values from 0 to 1."""
    return np.random.default_rng(seed).random(shape).astype(dtype)


def photo(
    height: int = 1080, width: int = 1920, dtype: DTypeLike = np.uint8, seed: int = 0
) -> Array:
    """Return smooth colours with a little noise, so that masks are as predictable as a photo's."""
    rng = np.random.default_rng(seed)
    y, x = np.ogrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    planes = [np.sin(a * x + c) * np.cos(b * y + c) for a, b, c in rng.uniform(2, 12, (3, 3))]
    image = 0.5 + 0.48 * np.stack(planes, -1) + rng.normal(0, 0.02, (height, width, 3))
    image = (image.clip(0, 1) * 255).round()
    return (image if dtype == np.uint8 else image / 255).astype(dtype)


def grey(
    height: int = 1080, width: int = 1920, dtype: DTypeLike = np.float64, seed: int = 0
) -> Array:
    """Return one channel of a `photo`."""
    return photo(height, width, dtype, seed)[..., 1].copy()
