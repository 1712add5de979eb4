"""What pixelwise_multiply accepts, and how it refuses the rest."""

from fractions import Fraction

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits

U8, I8, U16, I16, I32, F32 = (np.array([1, 100], x) for x in ["u1", "i1", "u2", "i2", "i4", "f4"])


@pytest.mark.parametrize(
    ("a", "b", "options", "expected"),
    [
        (U8, 3, {}, np.array([3, 255], "u1")),
        (3, lt.asarray(U8), {"overflow": "wrap"}, np.array([3, 44], "u1")),
        (U8, 300, {"dtype": np.int16}, np.array([300, 30000], "i2")),
        (U8, np.int16(-2), {}, np.array([-2, -200], "i2")),
        (U8, np.float32(0.5), {}, np.array([0.5, 50], "f4")),
        (U16, I16, {}, np.array([1, 10000], "i4")),
        (F32, 0.5, {}, np.array([0.5, 50], "f4")),
        (I32, F32, {}, np.array([1, 10000], "f8")),
        (I16, 64, {"fraction_bits": 7}, np.array([0, 50], "i2")),
        (U8, U8, {"scale": 0}, np.array([0, 0], "u1")),
        (U8, U8, {"scale": 1 / lt.asarray(U8).max()}, np.array([0, 100], "u1")),
        (F32, 1, {"scale": 2.0**-100}, F32 * np.float32(2.0**-100)),
        (U8[:0], U8[:, None], {}, np.empty((2, 0), "u1")),
        (20, 20, {"dtype": "u1"}, np.array(255, "u1")),
    ],
)
def test_scalars_mixes_and_edges(a, b, options, expected):
    assert_same_bits(lt.pixelwise_multiply(a, b, **options), expected)


@pytest.mark.parametrize(
    ("a", "b", "options", "error", "message"),
    [
        (U8, I16, {"dtype": np.uint8}, TypeError, "uint8 and int16; pass dtype=np.int16"),
        (U8, U8, {"dtype": np.int8}, TypeError, "cannot hold"),
        (I32, I32, {"dtype": np.float32}, TypeError, "cannot hold"),
        (F32, 2, {"dtype": np.int32}, TypeError, "cannot hold"),
        (2, 0.5, {"dtype": np.uint8}, TypeError, "cannot hold"),
        (U8, U8, {"dtype": np.int64}, TypeError, "cannot be int64"),
        (U8, U8, {"dtype": ">i2"}, TypeError, "cannot be >i2"),
        (2, 3, {}, TypeError, "cannot be int64"),
        (U8, U8 > 1, {}, TypeError, "b has dtype bool"),
        ([1, 2], U8, {"dtype": np.float64}, TypeError, "a has dtype int64"),
        (U8, 1j, {}, TypeError, "b has dtype complex128"),
        (U8, None, {}, TypeError, "b has dtype object"),
        (U8, np.array(["a"], "T"), {}, TypeError, "b has dtype StringDType"),
        (U8, 0.5, {}, TypeError, "scale=0.5"),
        (0.5, I16, {"dtype": np.float32}, TypeError, "scale=0.5"),
        (U8, 256, {}, OverflowError, "256 does not fit uint8"),
        (U8, -1, {}, OverflowError, "-1 does not fit uint8"),
        (U8, np.ones(3, "u1"), {}, ValueError, r"\(2,\) and \(3,\)"),
        (U8, U8, {"rounding": "nearest"}, ValueError, "rounding must be one of"),
        (F32, F32, {"rounding": None}, ValueError, "rounding must be one of"),
        (U8, U8, {"overflow": "clip"}, ValueError, "overflow must be one of"),
        (U8, U8, {"scale": -1}, ValueError, "not negative"),
        (F32, F32, {"scale": np.nan}, ValueError, "finite"),
        (U8, U8, {"scale": np.inf}, ValueError, "finite"),
        (U8, U8, {"scale": "1/255"}, ValueError, "scale must be an int"),
        (U8, U8, {"scale": True}, ValueError, "scale must be an int"),
        (U8, U8, {"scale": F32}, ValueError, "scale must be an int"),
        (U8, U8, {"scale": 2**63}, ValueError, r"below 2\*\*63"),
        (U8, U8, {"scale": Fraction(1, 2**63)}, ValueError, r"below 2\*\*63"),
        (F32, F32, {"scale": 10**400}, ValueError, "too large"),
        (I8, I8, {"fraction_bits": 8}, ValueError, "at most 7"),
        (I16, I16, {"fraction_bits": 16}, ValueError, "at most 15"),
        (I16, I16, {"fraction_bits": -1}, ValueError, "negative"),
        (I16, I16, {"fraction_bits": 1.0}, TypeError, "must be an integer"),
        (U8, U8, {"fraction_bits": 1}, TypeError, "all int8 or all int16"),
        (F32, F32, {"fraction_bits": 1}, TypeError, "all int8 or all int16"),
        (I8, I16, {"fraction_bits": 1}, TypeError, "all int8 or all int16"),
        (I8, I8, {"fraction_bits": 1, "dtype": "i2"}, TypeError, "all int8 or all int16"),
    ],
)
def test_bad_arguments_raise_on_the_calling_line(a, b, options, error, message):
    with pytest.raises(error, match=f"pixelwise_multiply: .*{message}"):
        lt.pixelwise_multiply(a, b, **options)


def test_a_mask_is_not_dropped():
    with pytest.raises(TypeError, match="mask"):
        lt.pixelwise_multiply(U8, np.ma.array(U8, mask=[True, False]))


def test_the_result_keeps_the_values_from_before_a_write():
    image = lt.asarray(np.full(5000, 10, np.uint8))
    squares = lt.pixelwise_multiply(image, image)
    image[:] = 0
    assert_same_bits(squares, np.full(5000, 100, np.uint8))
