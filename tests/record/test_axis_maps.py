import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lazytensor as lt
from tests.support import assert_same_bits, random_array


@st.composite
def conversions(draw):
    """An array whose extents all differ, its layout, and another layout."""
    letters = "NCDHW"[: draw(st.integers(1, 5))]
    src, dst = ("".join(draw(st.permutations(letters))) for _ in range(2))
    return random_array(tuple(range(2, 2 + len(letters))), "i2"), src, dst


def converted(x, src, dst, reverse):
    result = lt.convert_layout(x, src, dst)
    return result.T if reverse else result


@given(conversions(), st.booleans(), st.data())
def test_a_mapped_transpose_commutes_with_the_conversion(conversion, reverse, data):
    x, src, dst = conversion
    axes = data.draw(st.permutations(range(x.ndim)))
    mapped = lt.map_permutation(axes, src, dst, reverse=reverse)
    assert_same_bits(
        converted(x, src, dst, reverse).transpose(mapped),
        converted(x.transpose(axes), src, dst, reverse),
    )


@given(conversions(), st.booleans())
def test_a_mapped_axis_is_the_same_axis(conversion, reverse):
    x, src, dst = conversion
    shape = converted(x, src, dst, reverse).shape
    for axis in range(-x.ndim, x.ndim):
        assert lt.map_axis(axis, src, dst, reverse=reverse) == shape.index(x.shape[axis])


@given(conversions(), st.booleans(), st.sampled_from(["little", "big"]))
def test_a_mapped_mask_marks_the_same_axes(conversion, reverse, bitorder):
    x, src, dst = conversion

    def marked(mask, shape):
        digits = f"{mask:0{len(shape)}b}"[:: 1 if bitorder == "big" else -1]
        return {extent for extent, digit in zip(shape, digits, strict=True) if digit == "1"}

    shape = converted(x, src, dst, reverse).shape
    for mask in range(2**x.ndim):
        mapped = lt.map_mask(mask, src, dst, reverse=reverse, bitorder=bitorder)
        assert marked(mapped, shape) == marked(mask, x.shape)


def test_worked_values_numbered_from_the_innermost():
    assert [lt.map_axis(i, "NHWC", "NCHW", reverse=True) for i in range(4)] == [3, 1, 0, 2]
    assert [lt.map_axis(i, "NCHW", "NHWC", reverse=True) for i in range(4)] == [3, 0, 2, 1]
    assert lt.map_permutation((0, 2, 3, 1), "NHWC", "NHWC", reverse=True) == (2, 0, 1, 3)
    assert lt.map_permutation((0, 2, 1, 3), "NHWC", "NCHW", reverse=True) == (1, 0, 2, 3)
    assert lt.map_mask(0b0001, "NHWC", "NCHW", reverse=True) == 0b1000
    assert lt.map_mask(0b1000, "NHWC", "NCHW", reverse=True) == 0b0100
    assert lt.map_mask(0b0001, "NHWC", "NCHW", reverse=True, bitorder="big") == 0b0010


def test_negative_axes_and_numpy_integers():
    for axes in itertools.permutations(range(3)):
        expected = lt.map_permutation(axes, "HWC", "CHW")
        assert lt.map_permutation(np.array(axes) - 3, "HWC", "CHW") == expected


def test_layouts_with_the_same_blocks_map():
    assert [lt.map_axis(i, "NCHW4c", "CHWN4c") for i in range(5)] == [3, 0, 1, 2, 4]


@pytest.mark.parametrize(
    ("function", "argument", "dst", "error", "message"),
    [
        (lt.map_axis, 4, "NCHW", np.exceptions.AxisError, "axis 4 is out of bounds"),
        (lt.map_axis, -(2**70), "NCHW", np.exceptions.AxisError, "out of bounds"),
        (lt.map_axis, 1.0, "NCHW", TypeError, "axis must be an integer"),
        (lt.map_axis, 1, "NCDHW", ValueError, "only one of them has D"),
        (lt.map_axis, 1, "NCHW8c", ValueError, "the same blocks"),
        (lt.map_permutation, (0, 1, 2), "NCHW", ValueError, "each of the 4 axes"),
        (lt.map_permutation, (0, 1, 3, -1), "NCHW", ValueError, "each of the 4 axes"),
        (lt.map_permutation, (0, 1, 2, 4), "NCHW", np.exceptions.AxisError, "axis 4"),
        (lt.map_permutation, 3, "NCHW", TypeError, "axes must be a sequence"),
        (lt.map_mask, 16, "NCHW", ValueError, "mask must be from 0 to 0b1111"),
        (lt.map_mask, -1, "NCHW", ValueError, "mask must be from 0"),
        (lt.map_mask, True, "NCHW", TypeError, "mask must be an integer"),
    ],
)
def test_bad_arguments(function, argument, dst, error, message):
    with pytest.raises(error, match=f"{function.__name__}.*{message}"):
        function(argument, "NHWC", dst)


def test_an_unknown_bit_order():
    with pytest.raises(ValueError, match="bitorder must be one of 'little', 'big'"):
        lt.map_mask(1, "NHWC", "NCHW", bitorder="msb")
