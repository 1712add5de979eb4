import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lazytensor._numpy.scales import exact_scale


@pytest.mark.parametrize(
    ("scale", "meaning"),
    [
        (1 / 255, Fraction(1, 255)),
        (np.float32(1 / 255), Fraction(1, 255)),
        (np.longdouble(1) / 255, Fraction(1, 255)),
        (np.float16(1 / 255), Fraction(257, 65536)),
        (1 / 65535, Fraction(1, 65535)),
        (0.1, Fraction(1, 10)),
        (np.float32(23171 / 32768), Fraction(23171, 32768)),
        (np.float32(65535 / 2**40), Fraction(65535, 2**40)),
        (5e-324, Fraction(1, 2**1074)),
        (1e18, 10**18),
        (-0.0, 0),
        (np.uint8(3), 3),
        (Fraction(2, 6), Fraction(1, 3)),
    ],
)
def test_worked_scales(scale, meaning):
    assert exact_scale(scale) == meaning


def test_equal_floats_of_different_precision_keep_their_own_meanings():
    single = np.float32(1 / 255)
    assert exact_scale(single) == Fraction(1, 255)
    assert exact_scale(float(single)) != Fraction(1, 255)


@given(st.integers(0, 10**6), st.integers(1, 10**6))
def test_a_quotient_of_small_integers_means_that_quotient(numerator, denominator):
    assert exact_scale(numerator / denominator) == Fraction(numerator, denominator)


@given(st.floats(min_value=0, allow_infinity=False))
def test_the_meaning_rounds_back_to_the_float(scale):
    assert float(exact_scale(scale)) == scale


@given(st.integers(2**22, 2**23 - 1), st.integers(19, 28))
def test_no_smaller_denominator_rounds_to_the_float(half_mantissa, shift):
    scale = np.float32(math.ldexp(2 * half_mantissa + 1, -shift))
    meaning = exact_scale(scale)
    denominators = np.arange(1, meaning.denominator + 1)
    nearest = np.rint(denominators * float(scale)) / denominators
    assert denominators[nearest.astype(np.float32) == scale].tolist() == [meaning.denominator]
