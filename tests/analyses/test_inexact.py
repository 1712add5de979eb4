"""`exact=False`: errors stay in their bound, and special values and warnings are NumPy's."""

import itertools
import pickle
import runpy
import sys
import warnings
from functools import cache
from pathlib import Path

import cloudpickle
import mpmath
import numpy as np
import pytest

import lazytensor as lt
from lazytensor._native import engine
from tests.analyses.accuracy import BINARY, BOUND, UNARY, errors, inexact
from tests.support import assert_same_bits

_IN_MPMATH = {
    "exp2": lambda x: mpmath.power(2, x),
    "log2": lambda x: mpmath.log(x, 2),
    "cbrt": lambda x: mpmath.sign(x) * mpmath.cbrt(abs(x)),
    **{f"arc{name}": getattr(mpmath, f"a{name}") for name in ("sin", "cos", "tan", "tan2")},
}


def arguments(name, dtype, count):
    """Runs of each kind, since one odd value may send its neighbours another way."""
    rng, limits = np.random.default_rng(0), np.finfo(dtype)
    largest = float(np.log(limits.max))
    runs = [
        rng.integers(0, 256, count * limits.bits // 8, np.uint8).view(dtype),
        *[rng.uniform(-end, end, count) for end in (1, 4, 30, 1.1 * largest, 1e4, 1e9)],
        *[rng.uniform(0, end, count) for end in (2, 300)],
        1 + rng.normal(size=count) * np.logspace(-16, -1, count),
        np.logspace(-30, 30, count),
        rng.integers(1, 20_000, count) * (np.pi / 2),
        rng.uniform(0, 4, count) * limits.tiny,
    ]
    runs = [run.astype(dtype) for run in runs]
    if name in UNARY:
        return [np.concatenate(runs)]
    pairs = [(a[::13], b[::-13]) for a, b in itertools.product(runs, runs)]
    if name == "power":  # Large exponents that do not overflow.
        exponents = rng.uniform(-1, 1, count) * largest
        pairs += [(a, (exponents / np.log(a)).astype(dtype)) for a in runs[7:11]]
    return [np.concatenate(side) for side in zip(*pairs, strict=True)]


@cache
def in_mpmath(name):
    operands = arguments(name, np.float64, 260)
    nearest = getattr(np, name)(*operands)
    rest, function = np.zeros_like(nearest), _IN_MPMATH.get(name) or getattr(mpmath, name)
    with mpmath.workprec(120):
        for k in np.flatnonzero(np.isfinite([nearest, *operands]).all(0) & (nearest != 0)):
            rest[k] = function(*[mpmath.mpf(each[k]) for each in operands]) - nearest[k]
    return operands, nearest, rest


@pytest.mark.parametrize("name", UNARY + BINARY)
@np.errstate(all="ignore")
def test_float32_against_float64(each_engine, name):
    operands = arguments(name, np.float32, 5000)
    wanted = getattr(np, name)(*operands, dtype=np.float64)
    assert errors(inexact(name, *operands), wanted).max() <= BOUND


@pytest.mark.parametrize("name", UNARY + BINARY)
@np.errstate(all="ignore")
def test_float64_against_mpmath(each_engine, name):
    operands, nearest, rest = in_mpmath(name)
    assert errors(inexact(name, *operands), nearest, rest).max() <= BOUND


def warnings_of(function, *args):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        function(*args)
    return {str(each.message) for each in caught}


def special_operands(name, dtype):
    sizes = [0, np.inf, np.nan, 1, 0.75, 3, 1000, np.finfo(dtype).max, np.finfo(dtype).tiny / 4]
    for values in itertools.product(sizes + [-size for size in sizes], repeat=1 + (name in BINARY)):
        yield [np.where(np.arange(99) == 50, value, 0.5).astype(dtype) for value in values]


@pytest.mark.parametrize("name", UNARY + BINARY)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@np.errstate(all="ignore")
def test_special_values(name, dtype):
    for operands in special_operands(name, dtype):
        actual, wanted = inexact(name, *operands), getattr(np, name)(*operands)
        assert errors(actual, wanted).max() <= 2 * BOUND, operands
        assert (actual[50] == 0) == (wanted[50] == 0), operands


@pytest.mark.skipif("avx512" in engine.available_isas(), reason="NumPy has other loops there")
@pytest.mark.parametrize("name", UNARY + BINARY)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_warnings(name, dtype):
    for operands in special_operands(name, dtype):
        if name == "hypot" and sys.platform == "win32" and np.isnan(operands).any():
            continue  # Its C library tells of an overflow beside a NaN.
        assert warnings_of(inexact, name, *operands) == warnings_of(getattr(np, name), *operands)


@pytest.mark.parametrize("name", UNARY + BINARY)
@np.errstate(all="ignore")
def test_a_result_depends_on_its_own_arguments_alone(each_engine, name):
    for dtype in (np.float32, np.float64):
        operands = arguments(name, dtype, 999)
        order = np.random.default_rng(0).permutation(len(operands[0]))
        shuffled = inexact(name, *[each[order] for each in operands])
        np.testing.assert_array_equal(shuffled, inexact(name, *operands)[order])


def softplus(x):
    return np.log1p(np.exp(x)) ** 2.2


@pytest.mark.usefixtures("no_stress")
def test_only_a_function_that_asks_is_inexact():
    x = np.random.default_rng(0).normal(size=300_000).astype(np.float32)
    quick = lt.fuse(softplus, exact=False)
    assert (quick(x) != softplus(x)).any()
    np.testing.assert_allclose(quick(x), softplus(x), rtol=1e-5)
    assert_same_bits(lt.fuse(softplus)(x), softplus(x))
    assert_same_bits(np.asarray(softplus(lt.asarray(x))), softplus(x))
    assert_same_bits(pickle.loads(cloudpickle.dumps(quick))(x), quick(x))


def test_the_coefficients_are_those_of_the_script():
    folder = Path(__file__).parents[2] / "_ext/kernels/math"
    with mpmath.workprec(53):  # The script sets its own.
        header = runpy.run_path(str(folder / "fit.py"))["header"]()
    assert (folder / "coefficients.h").read_text() == header + "\n"
