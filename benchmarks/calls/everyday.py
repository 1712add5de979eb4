"""Everyday code: classes, generators, writes in place, and another library halfway through."""

import dataclasses
from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.calls.case import FLOAT64_SUM, Call, Case
from benchmarks.calls.inputs import normal, photo, uniform
from benchmarks.cases import Array


class Adam:
    def __init__(self, size: int) -> None:
        self.m = np.zeros(size, np.float32)
        self.v = np.zeros(size, np.float32)
        self.t = 0

    def step(self, params: Array, grad: Array, lr: float = 1e-3) -> Array:
        self.t += 1
        self.m = 0.9 * self.m + 0.1 * grad
        self.v = 0.999 * self.v + 0.001 * grad**2
        m_hat = self.m / (1 - 0.9**self.t)
        v_hat = self.v / (1 - 0.999**self.t)
        return params - lr * m_hat / (np.sqrt(v_hat) + 1e-8)


def _class_adam() -> Call:
    n = 4_000_000
    return partial(Adam(n).step, normal(n, np.float32), normal(n, np.float32, seed=1))


class Particles:
    def __init__(self, n: int) -> None:
        self.position, self.velocity = normal((n, 3)), normal((n, 3), seed=1)
        self.mass = uniform(n, 1, 2)

    def energy(self, stiffness: float) -> np.float64:
        kinetic = 0.5 * self.mass * (self.velocity**2).sum(axis=1)
        return (kinetic + 0.5 * stiffness * (self.position**2).sum(axis=1)).sum()


def _class_attributes_only() -> Call:
    return partial(Particles(1_000_000).energy, 2.0)


@dataclasses.dataclass
class Vegetation:
    ndvi: Array
    green: Array
    cover: float


def _dataclass_result() -> Call:
    def vegetation(red: Array, nir: Array) -> Vegetation:
        red, nir = red.astype(np.float32), nir.astype(np.float32)
        ndvi = (nir - red) / (nir + red + 1e-6)
        green = ndvi > 0.3
        return Vegetation(ndvi, green, green.mean())

    return partial(vegetation, *(uniform((2000, 2000), 0, 10_000, np.uint16, s) for s in (0, 1)))


def _generator_batches() -> Call:
    def batches(images: Array, size: int) -> Iterator[Array]:
        for start in range(0, len(images), size):
            batch = images[start : start + size].astype(np.float32) / 255
            yield (batch - 0.45) / 0.225

    return partial(batches, uniform((64, 224, 224, 3), 0, 256, np.uint8), 16)


def _heat_loop() -> Call:
    def diffuse(initial: Array, steps: int) -> Array:
        u = initial.copy()
        for _ in range(steps):
            centre = u[1:-1, 1:-1]
            u[1:-1, 1:-1] += 0.2 * (
                u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * centre
            )
            u[0], u[-1] = u[1], u[-2]
        return u

    return partial(diffuse, uniform((512, 512)), 40)


def _opencv_in_the_middle() -> Call:
    import cv2

    def sharpen(frame: Array) -> Array:
        x = frame.astype(np.float32) / 255
        blurred = cv2.GaussianBlur(x, (5, 5), 0)
        return (np.clip(x + 1.5 * (x - blurred), 0, 1) * 255).astype(np.uint8)

    return partial(sharpen, photo())


def _pandas_in_the_middle() -> Call:
    import pandas as pd

    def excess(price: Array, volume: Array, sector: Array) -> Array:
        turnover = price * volume / 1e3
        frame = pd.DataFrame({"turnover": turnover, "sector": sector})
        typical = frame.groupby("sector")["turnover"].transform("mean").to_numpy()
        return np.where(turnover > typical, (turnover - typical) / typical, 0.0)

    n = 1_000_000
    return partial(
        excess, uniform(n, 1, 99), uniform(n, 1, 1e4, seed=1), uniform(n, 0, 20, np.int64, 2)
    )


def _zeros_then_fill() -> Call:
    def sepia(image: Array) -> Array:
        r, g, b = (image[..., c].astype(np.float32) for c in range(3))
        out = np.zeros(image.shape, np.float32)
        out[..., 0] = 0.393 * r + 0.769 * g + 0.189 * b
        out[..., 1] = 0.349 * r + 0.686 * g + 0.168 * b
        out[..., 2] = 0.272 * r + 0.534 * g + 0.131 * b
        out[out > 255] = 255
        return out.astype(np.uint8)

    return partial(sepia, photo())


def _masked_piecewise() -> Call:
    def huber(prediction: Array, target: Array, delta: float = 1.0) -> np.float64:
        error = np.abs(prediction - target)
        loss = np.empty_like(error)
        small = error <= delta
        loss[small] = 0.5 * error[small] ** 2
        loss[~small] = delta * (error[~small] - 0.5 * delta)
        return loss.mean()

    return partial(huber, normal(2_000_000), normal(2_000_000, seed=1))


CASES = (
    Case("own.class_adam", _class_adam),
    Case("own.class_attributes_only", _class_attributes_only, tolerance=FLOAT64_SUM),
    Case("own.dataclass_result", _dataclass_result),
    Case("own.generator_batches", _generator_batches),
    Case("own.heat_loop", _heat_loop),
    Case("own.opencv_in_the_middle", _opencv_in_the_middle, needs="cv2"),
    Case("own.pandas_in_the_middle", _pandas_in_the_middle, needs="pandas"),
    Case("own.zeros_then_fill", _zeros_then_fill),
    Case("own.masked_piecewise", _masked_piecewise, tolerance=FLOAT64_SUM),
)
