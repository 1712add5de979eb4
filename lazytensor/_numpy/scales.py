"""What the `scale` of a pixelwise multiply means: always one exact fraction."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

# A float this short was chosen for its bits (a power of two, a Q15 gain), not rounded to them.
_EXACT_BITS = 16


def exact_scale(scale: object) -> Fraction:
    """The fraction that an int, a Fraction or a float stands for."""
    is_float = isinstance(scale, float | np.floating)
    if isinstance(scale, bool | np.timedelta64) or not (
        is_float or isinstance(scale, int | np.integer | Fraction)
    ):
        raise ValueError(
            f"pixelwise_multiply: scale must be an int, a Fraction or a float, got {scale!r}"
        )
    number: Any = scale
    if (is_float and not np.isfinite(number)) or number < 0:
        raise ValueError(f"pixelwise_multiply: scale must be finite and not negative, got {scale}")
    if is_float:
        return _meaning(number)
    return Fraction(int(number.numerator), int(number.denominator))


@lru_cache(maxsize=256, typed=True)
def _meaning(scale: Any) -> Fraction:
    value = Fraction(*scale.as_integer_ratio())
    # The denominator is a power of two, so the numerator is odd and holds the significant bits.
    bits = value.numerator.bit_length()
    if value.denominator == 1 or bits <= _EXACT_BITS:
        return value
    precision = np.finfo(scale.dtype if isinstance(scale, np.floating) else np.float64)
    exponent = max(bits - value.denominator.bit_length(), precision.minexp)
    half_step = Fraction(2) ** (exponent - precision.nmant - 1)
    return _simplest_between(value - half_step, value + half_step)


def _simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the least denominator in a positive interval, by continued fractions.

    Whether the ends belong to it cannot matter here: the float between them is simpler than they.
    """
    terms = []
    while math.ceil(low) > high:
        whole = math.floor(low)
        terms.append(whole)
        low, high = 1 / (high - whole), 1 / (low - whole)
    result = Fraction(math.ceil(low))
    for whole in reversed(terms):
        result = whole + 1 / result
    return result
