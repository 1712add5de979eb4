"""Steps of an ocean model and of a weather model, in the style in which such codes are written.

They make scratch arrays with `zeros_like`, fill and accumulate into their inner slices, and loop
over offsets. The axes are east, north and up, with two ghost cells on each side of the first two.
"""

from functools import partial

import numpy as np

from benchmarks.calls.case import Call, Case
from benchmarks.calls.inputs import normal, uniform
from benchmarks.cases import Array

_SHAPES = {16: (64, 32, 32), 20: (128, 128, 64)}


def _mix(temp: Array, salt: Array, wet: Array, kappa: Array, dx: Array, dz: Array) -> Array:
    """Diffuse heat along surfaces of equal density, whose slopes are averaged over four triads."""
    dy, dt = 1.1, 0.01
    by_temp = wet * -(0.17 + 0.01 * temp)
    by_salt = wet * (0.78 - 0.002 * temp)
    temp_x, temp_y, temp_z, salt_x, salt_y, salt_z = (np.zeros_like(temp) for _ in range(6))
    for field, along_x, along_y, along_z in [
        (temp, temp_x, temp_y, temp_z),
        (salt, salt_x, salt_y, salt_z),
    ]:
        along_x[:-1] = wet[:-1] * (field[1:] - field[:-1]) / dx[:-1, None, None]
        along_y[:, :-1] = wet[:, :-1] * (field[:, 1:] - field[:, :-1]) / dy
        along_z[..., :-1] = wet[..., :-1] * (field[..., 1:] - field[..., :-1]) / dz[:-1]

    east, north, up = (np.zeros_like(temp) for _ in range(3))
    for flux, temp_h, salt_h, (di, dj) in [
        (east, temp_x, salt_x, (1, 0)),
        (north, temp_y, salt_y, (0, 1)),
    ]:
        for side in range(2):
            i, j = slice(1 + side * di, -2 + side * di), slice(1 + side * dj, -2 + side * dj)
            for above in range(2):
                k, below = slice(1 - above, None), slice(None, -1 if above == 0 else None)
                a, b = by_temp[i, j, k], by_salt[i, j, k]
                level = a * temp_h[1:-2, 1:-2, k] + b * salt_h[1:-2, 1:-2, k]
                vertical = a * temp_z[i, j, below] + b * salt_z[i, j, below]
                slope = -level / (np.minimum(0.0, vertical) - 1e-9)
                taper = np.maximum(0.0, 1 - np.abs(slope) / 4)
                weight = 0.25 * kappa[1:-2, 1:-2, k] * taper
                flux[1:-2, 1:-2, k] += weight * (
                    temp_h[1:-2, 1:-2, k] + slope * temp_z[i, j, below]
                )
    up[2:-2, 2:-2, :-1] = 0.5 * (kappa[2:-2, 2:-2, 1:] + kappa[2:-2, 2:-2, :-1])
    up[2:-2, 2:-2, :-1] *= temp_z[2:-2, 2:-2, :-1]

    change = np.zeros_like(temp)
    change[2:-2, 2:-2] = (east[2:-2, 2:-2] - east[1:-3, 2:-2]) / dx[2:-2, None, None]
    change[2:-2, 2:-2] += (north[2:-2, 2:-2] - north[2:-2, 1:-3]) / dy
    change[..., 0] += up[..., 0] / dz[0]
    change[..., 1:] += (up[..., 1:] - up[..., :-1]) / dz[1:]
    return temp + dt * wet * change


def _ocean(cells: int) -> Call:
    shape = _SHAPES[cells]
    wet = (uniform(shape, seed=2) < 0.9).astype(np.float64)
    fields = 10 + normal(shape), 35 + normal(shape, seed=1), wet, uniform(shape, seed=3)
    return partial(_mix, *fields, uniform(shape[0], 1, 2), uniform(shape[2], 1, 2))


def _transport(q: Array, u: Array, v: Array, w: Array, dz: Array) -> tuple[Array, Array]:
    """Advect moisture with a flux limiter, smooth it to fourth order, and let the excess rain."""
    dt, inner = 0.05, (slice(2, -2), slice(2, -2))
    tendency = np.zeros_like(q)
    for wind, axis in [(u, 0), (v, 1)]:
        shifted = [list(inner) for _ in range(4)]
        for offset, key in enumerate(shifted):
            key[axis] = slice(offset, offset - 3 or None)
        far, back, front, beyond = (tuple(key) for key in shifted)
        jump = q[front] - q[back]
        upwind = np.where(wind[back] > 0, q[back] - q[far], q[beyond] - q[front])
        ratio = upwind / np.where(np.abs(jump) < 1e-20, 1e-20, jump)
        limiter = np.maximum(0.0, np.maximum(np.minimum(1.0, 2 * ratio), np.minimum(2.0, ratio)))
        speed = np.abs(wind[back])
        flux = np.zeros_like(q)
        flux[back] = 0.5 * wind[back] * (q[front] + q[back])
        flux[back] -= 0.5 * speed * (1 - limiter + speed * dt * limiter) * jump
        behind = list(inner)
        behind[axis] = slice(1, -3)
        tendency[inner] -= flux[inner] - flux[tuple(behind)]

    rising = np.zeros_like(q)
    rising[..., :-1] = w[..., :-1] * np.where(w[..., :-1] > 0, q[..., :-1], q[..., 1:])
    tendency[..., 0] -= rising[..., 0] / dz[0]
    tendency[..., 1:] -= (rising[..., 1:] - rising[..., :-1]) / dz[1:]

    curvature = np.zeros_like(q)
    curvature[1:-1, 1:-1] = -4 * q[1:-1, 1:-1]
    for i, j in [(0, 1), (2, 1), (1, 0), (1, 2)]:
        curvature[1:-1, 1:-1] += q[i : i - 2 or None, j : j - 2 or None]
    tendency[inner] += 0.08 * curvature[inner]
    for i, j in [(1, 2), (3, 2), (2, 1), (2, 3)]:
        tendency[inner] -= 0.02 * curvature[i : i - 4, j : j - 4]

    new = q + dt * tendency
    new[:2], new[-2:] = new[-4:-2], new[2:4]
    rain = np.zeros_like(q)
    rain[..., 1:] = np.maximum(0.0, new[..., 1:] - 0.9)
    return new - rain, rain


def _weather(cells: int) -> Call:
    shape = _SHAPES[cells]
    winds = (normal(shape, seed=seed) for seed in (1, 2, 3))
    return partial(_transport, uniform(shape), *winds, uniform(shape[2], 1, 2))


CASES = tuple(
    Case(f"solver.{build.__name__[1:]}_2^{cells}", partial(build, cells))
    for build in (_ocean, _weather)
    for cells in _SHAPES
)
