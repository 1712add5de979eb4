"""Calls of the functions that NumPy itself writes in Python."""

from functools import partial

import numpy as np

from benchmarks.calls.case import FLOAT64_SUM, Call, Case
from benchmarks.calls.inputs import normal, uniform


def _gradient() -> Call:
    return partial(np.gradient, normal((160, 160, 160)))


def _polyval() -> Call:
    return partial(np.polyval, normal(8), uniform(2_000_000))


def _chebval() -> Call:
    from numpy.polynomial.chebyshev import chebval

    return partial(chebval, uniform(1_000_000, -1, 1), normal(12))


def _isclose() -> Call:
    x = normal(4_000_000)
    return partial(np.isclose, x, x + 1e-5 * normal(4_000_000, seed=1))


def _cross() -> Call:
    return partial(np.cross, normal((1_000_000, 3)), normal((1_000_000, 3), seed=1))


def _average() -> Call:
    return partial(np.average, normal((2000, 2000)), axis=0, weights=uniform((2000, 2000)))


def _sinc() -> Call:
    return partial(np.sinc, np.linspace(-50, 50, 2_000_000))


def _nanstd() -> Call:
    x = normal((365, 100, 100))
    x[x > 2] = np.nan
    return partial(np.nanstd, x, axis=0)


CASES = (
    Case("numpy.gradient", _gradient),
    Case("numpy.polyval", _polyval),
    Case("numpy.chebval", _chebval),
    Case("numpy.isclose", _isclose),
    Case("numpy.cross", _cross),
    Case("numpy.average", _average, tolerance=FLOAT64_SUM),
    Case("numpy.sinc", _sinc),
    Case("numpy.nanstd", _nanstd, tolerance=FLOAT64_SUM),
)
