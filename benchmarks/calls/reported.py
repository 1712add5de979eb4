"""Programs that follow public reports of slow array code, each credited as ``repo#number``."""

from functools import partial

import numpy as np

from benchmarks.calls.case import FLOAT64_SUM, Call, Case
from benchmarks.calls.inputs import noise
from benchmarks.cases import Array


def _cumsum_down_columns() -> Call:
    return partial(lambda rate, dt: np.cumsum(rate * dt, axis=0), noise(200, 100, 120), 0.25)


def _einsum_small_matrices() -> Call:
    return partial(
        lambda w, f: np.einsum("n,nab,ncb->nac", w, f, f), noise(100_000), noise(100_000, 3, 3)
    )


def _einsum_row_dots() -> Call:
    def lengths(a: Array, b: Array) -> Array:
        d = a - b
        return np.sqrt(np.einsum("nc,nc->n", d, d))

    return partial(lengths, noise(1_500_000, 3), noise(1_500_000, 3, seed=4))


def _masked_iteration() -> Call:
    def escape(c: Array) -> Array:
        z, age = np.zeros_like(c), np.zeros(c.shape, np.int32)
        for _ in range(12):
            live = np.abs(z) < 2
            z[live] = z[live] ** 2 + c[live]
            age += live
        return age

    return partial(escape, np.linspace(-2, 1, 500) + 1j * np.linspace(-1.2, 1.2, 400)[:, None])


def _histogram_even_bins() -> Call:
    return partial(lambda x: np.histogram(x * 2 - 1, bins=200, range=(-1, 1))[0], noise(3_000_000))


def _digitize_few_bins() -> Call:
    return partial(lambda x, edges: np.digitize(x, edges), noise(1_500_000), np.linspace(0, 1, 9))


def _interp_even_grid() -> Call:
    return partial(
        lambda x, knots, curve: np.interp(x, knots, curve),
        noise(700_000),
        np.linspace(0, 1, 256),
        noise(256),
    )


def _median_of_frames() -> Call:
    return partial(
        lambda frames, dark: np.median(frames - dark, axis=0),
        noise(7, 500, 600, dtype="f4"),
        noise(500, 600, dtype="f4"),
    )


def _log2_entropy() -> Call:
    return partial(lambda p: -(p * np.log2(p)).sum(axis=1), noise(20_000, 256) + 1e-9)


def _fill_columns_of_a_new_array() -> Call:
    def records(ids: Array, flags: Array) -> Array:
        table = np.empty((len(ids), 3), np.int64)
        table[:, 0] = ids
        table[:, 1] = flags * 2 - 1
        table[:, 2] = np.arange(len(ids))
        return table

    return partial(records, np.arange(2_000_000)[::-1].copy(), noise(2_000_000) > 0.5)


def _arrays_made_within() -> Call:
    def count(n: int) -> np.int64:
        return sum(np.sum(np.arange(i * n, (i + 1) * n, dtype=np.int32) % 3) for i in range(6))

    return partial(count, 1_000_000)


def _asarray_on_the_first_line() -> Call:
    def standardise(image: Array) -> Array:
        image = np.asarray(image, dtype=np.float32)
        return (image / 255 - np.float32([0.5, 0.4, 0.3])) / np.float32([0.2, 0.3, 0.25])

    return partial(standardise, (noise(1080, 1920, 3) * 255).astype(np.uint8))


def _loop_over_elements() -> Call:
    def slope(y: Array, h: float) -> Array:
        out = np.zeros(len(y))
        for i in range(1, len(y) - 1):
            out[i] = (y[i + 1] - y[i - 1]) / (2 * h)
        return out

    return partial(slope, noise(60_000), 0.01)


def _recurrence_along_last_axis() -> Call:
    def pressure(density: Array, wet: Array, depth: Array) -> Array:
        p = np.zeros_like(density)
        for k in range(1, density.shape[-1]):
            p[..., k] = wet[..., k] * (
                p[..., k - 1] + (density[..., k] + density[..., k - 1]) * depth[k]
            )
        return p

    return partial(pressure, noise(120, 120, 80), noise(120, 120, 80, seed=4), noise(80))


CASES = (
    Case("report.cumsum_down_columns", _cumsum_down_columns, follows="jax-ml/jax#4135"),
    Case(
        "report.einsum_small_matrices",
        _einsum_small_matrices,
        tolerance=FLOAT64_SUM,
        follows="numpy/numpy#21019",
    ),
    Case(
        "report.einsum_row_dots",
        _einsum_row_dots,
        tolerance=FLOAT64_SUM,
        follows="pytorch/pytorch#101249",
    ),
    Case(
        "report.masked_iteration",
        _masked_iteration,
        follows="Quansight-Labs/numpy_pytorch_interop#165",
    ),
    Case("report.histogram_even_bins", _histogram_even_bins, follows="numpy/numpy#6099"),
    Case("report.digitize_few_bins", _digitize_few_bins, follows="numpy/numpy#4184"),
    Case("report.interp_even_grid", _interp_even_grid, follows="scipy/scipy#10180"),
    Case("report.median_of_frames", _median_of_frames, follows="numpy/numpy#16573"),
    Case("report.log2_entropy", _log2_entropy, tolerance=FLOAT64_SUM, follows="numpy/numpy#13836"),
    Case(
        "report.fill_columns_of_a_new_array",
        _fill_columns_of_a_new_array,
        follows="serge-sans-paille/pythran#1708",
    ),
    Case("report.arrays_made_within", _arrays_made_within, follows="pytorch/pytorch#144822"),
    Case(
        "report.asarray_on_the_first_line", _asarray_on_the_first_line, follows="numpy/numpy#13831"
    ),
    Case("report.loop_over_elements", _loop_over_elements, follows="numba/numba#8709"),
    Case(
        "report.recurrence_along_last_axis",
        _recurrence_along_last_axis,
        follows="bh107/bohrium#192",
    ),
)
