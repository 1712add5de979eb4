"""Programs that loop in Python over time steps, rows or elements of a small array."""

import numpy as np

from benchmarks.cases import Array
from benchmarks.programs.program import (
    F32,
    Program,
    floats,
)


def diffuse(grid: Array) -> Array:
    """Step the heat equation 200 times, resetting two edges after each step."""
    grid = grid.copy()
    for _ in range(200):
        grid[1:-1, 1:-1] += 0.1 * (
            grid[:-2, 1:-1]
            + grid[2:, 1:-1]
            + grid[1:-1, :-2]
            + grid[1:-1, 2:]
            - 4 * grid[1:-1, 1:-1]
        )
        grid[0], grid[:, -1] = grid[1], 0
    return grid


def eliminate(matrix: Array) -> Array:
    """Reduce to triangular form, with one row update for each entry below the diagonal."""
    n = len(matrix)
    work = matrix + n * np.eye(n, dtype=F32)
    for k in range(n):
        for i in range(k + 1, n):
            work[i, k:] -= work[i, k] / work[k, k] * work[k, k:]
    return work


def smooth_by_element(signal: Array) -> Array:
    """Smooth the magnitude exponentially, one element at a time."""
    out = signal.copy()
    for i in range(1, len(out)):
        out[i] = out[i - 1] * 0.9 + 0.1 * (out[i] if out[i] > 0 else -out[i])
    return out


PROGRAMS = (
    Program("diffuse", floats(64, 64), diffuse),
    Program("eliminate", floats(80, 80), eliminate),
    Program("smooth_by_element", floats(5000), smooth_by_element),
)
