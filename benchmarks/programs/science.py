"""Programs from medical imaging, earth science and geometry."""

from typing import Any

import numpy as np

from benchmarks.cases import Array
from benchmarks.programs.program import (
    F32,
    FLOAT_SUM,
    Inputs,
    Program,
    floats,
    gauss,
)


def ct_window_masks(stored: Array) -> Array:
    """Map a range of Hounsfield units to bytes, clamping with boolean masks."""
    hu = stored.astype(F32) * 1.0 - 1024
    hu[hu < -160] = -160
    hu[hu > 240] = 240
    return ((hu + 160) / 400 * 255).astype(np.uint8)


def ndvi(bands: Array) -> Array:
    """Return the vegetation index, with -1 where there is no data."""
    red, nir = bands.astype(F32)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.nan_to_num((nir - red) / (nir + red), nan=-1)


def standardise_in_time(volume: Array) -> Array:
    """Give each voxel's time series zero mean and unit variance."""
    return (volume - volume.mean(-1, keepdims=True)) / volume.std(-1, keepdims=True)


def anomaly(field: Array) -> Array:
    """Standardise along the first axis, ignoring NaNs."""
    return (field - np.nanmean(field, 0)) / np.nanstd(field, 0)


def fitted_surface(s: Array, t: Array, p: Array) -> Array:
    """Evaluate a long empirical formula: hundreds of steps on three arrays."""
    constants = iter(np.random.default_rng(0).uniform(0.1, 1, 200).tolist())
    root = np.sqrt(s)

    def series(x: Array, degree: int) -> Any:
        total = next(constants)
        for _ in range(degree):
            total = total * x + next(constants)
        return total

    terms = [
        series(t, 4) + s * (series(t, 3) + root * series(t, 2)) + p * series(t, 3) for _ in range(6)
    ]
    slope = (terms[0] * terms[1] - terms[2] * terms[3]) / (terms[0] * terms[0])
    return slope * np.log(1 + terms[4] / terms[5]) + terms[1] / terms[5]


def rotation_matrices(angle: Array) -> Array:
    """Build a 3 x 3 matrix from each angle's sine and cosine."""
    c, s, zero = np.cos(angle), np.sin(angle), angle * 0
    return np.stack([c, -s, zero, s, c, zero, s * c, c * c, zero + 1], -1).reshape(-1, 3, 3)


def _make_ct(seed: int) -> Inputs:
    return (np.random.default_rng(seed).integers(0, 3000, (32, 512, 512), np.int16),)


def _make_bands(seed: int) -> Inputs:
    bands = np.random.default_rng(seed).integers(0, 10000, (2, 2048, 2048), np.uint16)
    bands[:, :, :200] = 0  # No data.
    return (bands,)


def _make_field(seed: int) -> Inputs:
    field = gauss(seed, 120, 180, 360)
    field[field > 1.5] = np.nan
    return (field,)


PROGRAMS = (
    Program("ct_window_masks", _make_ct, ct_window_masks),
    Program("ndvi", _make_bands, ndvi),
    Program(
        "standardise_fortran",
        lambda seed: (np.asfortranarray(gauss(seed, 64, 64, 40, 60)),),
        standardise_in_time,
        tolerance=FLOAT_SUM,
    ),
    Program("anomaly", _make_field, anomaly, tolerance=FLOAT_SUM),
    Program(
        "fitted_surface",
        lambda seed: tuple(np.random.default_rng(seed).random((3, 500_000))),
        fitted_surface,
    ),
    Program("rotation_matrices", floats(500_000), rotation_matrices),
)
