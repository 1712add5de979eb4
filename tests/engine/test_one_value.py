"""A value is NumPy's, whichever part of it is asked for and whoever is watching."""

import platform

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, assert_same_values, snippets
from tests.support.calls import any_size

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
on_x86 = pytest.mark.skipif(
    platform.machine() not in ("x86_64", "AMD64"), reason="the rules are x86-64's"
)


def ways(function):
    return lt.fuse(function), lambda *arrays: lt.materialize(function(*map(lt.asarray, arrays)))


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(3,), (20_000, 1)])
@pytest.mark.parametrize("exponents", [(0.5, 2, -1), (0.3, 2.5, 3)])
@pytest.mark.parametrize("part", [np.s_[:, 0], np.s_[0], np.s_[...], np.s_[:3]])
def test_a_part_of_a_power(part, exponents, shape, order):
    a = np.asarray(np.random.default_rng(0).random((20_000, 3)), order=order)
    a[::7], a[3::7] = -np.inf, -0.0
    b = np.resize(exponents, shape)
    for way in ways(lambda a, b: (a**b)[part]):
        assert_same_values(way(a, b), (a**b)[part])


@on_x86
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize(
    "code",
    snippets("""
        f(x, y) | f(x * 1, y) | f(x, y * 1) | f(x * 1, y * 1) | f(x, 0) | f(x, -0.0) | f(0, x)
        f(-0.0, x * 1) | np.clip(x, 0, None) | np.clip(x, None, -0.0) | np.clip(x, 0, 1)
    """),
)
def test_the_sign_of_a_zero_from_an_extreme(each_engine, code, dtype):
    x, y = np.random.default_rng(0).choice(np.array([0.0, -0.0, 1, -1], dtype), (2, 1003))
    for extreme in (np.maximum, np.minimum):
        function = eval(f"lambda x, y: {code}", {"np": np, "f": extreme})
        with any_size():
            for way in ways(function):
                assert_same_bits(way(x, y), function(x, y))


@on_x86
@pytest.mark.parametrize("source", "fd")
@pytest.mark.parametrize("target", "bBhHiIqQ")
def test_a_cast_that_is_out_of_range(source, target):
    edges = [np.nan, np.inf, -np.inf, -1, 300, 7e4, 2.0**31, 3e9, -3e9, 1e10, 2.0**63, 1e20]
    x = np.resize(np.array(edges, source), 1 << 17)  # NumPy's last few can differ from the rest.
    for way in ways(lambda x: x.astype(target)):
        assert_same_bits(way(x), x.astype(target))


@pytest.mark.parametrize("code", snippets("x.sum() | (x * x).mean() | x @ x | x[x > 0.5].sum()"))
@pytest.mark.parametrize("size", [20, 1000, 100_000])
def test_a_profile_changes_no_bits(code, size):
    for way in ways(eval(f"lambda x: {code}")):
        for x in np.random.default_rng(0).random((10, size), np.float32):
            with lt.profile():
                watched = way(x)
            assert watched == way(x)
