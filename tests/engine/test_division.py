"""Division by one number gives NumPy's bits and warnings."""

import warnings

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, assert_same_values, random_array, values_of

pytestmark = pytest.mark.usefixtures("each_engine")

SIZE = 20_011
INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]


def warned(function):
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="warn"):
        warnings.simplefilter("always")
        result = values_of(function())
    return result, {str(warning.message) for warning in caught}


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("divisor", [255, 0.229, -3, 2.0**-31, 2.0**31, 1e-30, 1e30, 0, np.inf])
def test_rare_floats_among_usual_ones_keep_their_values_and_warnings(dtype, divisor):
    limits = np.finfo(dtype)
    rare = [0.0, -0.0, limits.smallest_subnormal, limits.tiny, limits.max, -np.inf, np.nan]
    for value in rare:
        x = np.linspace(-300, 300, SIZE, dtype=dtype)
        x[SIZE // 3] = value
        actual, given = warned(lambda x=x: lt.asarray(x) / divisor)
        expected, wanted = warned(lambda x=x: x / divisor)
        assert_same_values(actual, expected)
        assert given == wanted


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_each_row_may_have_its_own_divisor(dtype):
    x = np.random.default_rng(1).normal(size=(6, 3001)).astype(dtype)
    divisors = np.array([[0.229], [-7], [1e20], [255], [1], [3e-9]], dtype)
    assert_same_bits(lt.asarray(x) / lt.asarray(divisors), x / divisors)


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("ufunc", [np.floor_divide, np.remainder])
def test_integers_by_a_constant(dtype, ufunc):
    limits = np.iinfo(dtype)
    half = limits.max // 2
    edges = [0, 1, 2, 3, 7, 64, 100, half, half + 1, half + 2, limits.max - 1, limits.max]
    edges += [-1, -2, -7, -64, limits.min + 1, limits.min] if limits.min else []
    x = random_array((SIZE,), dtype)
    x[5000 : 5000 + len(edges)] = edges
    for divisor in np.array(edges, dtype):
        actual, given = warned(lambda d=divisor: ufunc(lt.asarray(x), d))
        expected, wanted = warned(lambda d=divisor: ufunc(x, d))
        assert_same_bits(actual, expected)
        assert given == wanted
