"""Scans have NumPy's bits, along any axis."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lazytensor as lt
from tests.support import assert_same_bits, random_array, snippets, strided_arrays
from tests.support.calls import check_fused
from tests.support.plans import passes_run

DTYPES = ["?", "u1", "i2", "i4", "u8", "f4", "f8"]
SHAPES = [(3, 5001), (4099, 3), (130, 257), (9, 33, 65), (70_001,)]
SCANS = snippets("""
    x.cumsum(AXIS) | np.cumprod(x, AXIS) | np.nancumsum(x, AXIS) | np.nancumprod(x, AXIS)
    np.cumulative_sum(x, axis=AXIS) | np.cumulative_prod(x, axis=AXIS, include_initial=True)
    np.cumulative_sum(x, axis=AXIS, include_initial=True) | np.cumsum(x) | x.cumsum(AXIS, "f8")
    np.add.accumulate(x, AXIS) | np.multiply.accumulate(x, AXIS, "f4")
    np.maximum.accumulate(x, AXIS) + 0 | np.minimum.accumulate(x, AXIS) + 0
    np.logical_or.accumulate(x, AXIS) | np.logical_and.accumulate(x, AXIS)
    np.logical_xor.accumulate(x, AXIS) | (x * 2).cumsum(AXIS)[::-1] - x | x.cumsum(0).cumsum(-1)
""")


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_every_axis_and_order(each_engine, shape):
    for dtype in DTYPES:
        x = random_array(shape, dtype, edges=False)
        for axis in range(x.ndim):
            check_fused(f"x.cumsum({axis})", x=x)
            check_fused(f"np.maximum.accumulate(x.T * 3, {axis}) + 0", x=x)


@pytest.mark.parametrize("code", SCANS)
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_form_with_nans_and_extremes(code, dtype):
    for axis in "01":
        check_fused(code.replace("AXIS", axis), x=random_array((67, 131), dtype))


@given(strided_arrays(dtypes=[*DTYPES, ">f4", "f2", "c8"]), st.integers(-2, 2))
def test_any_layout_even_empty_or_with_a_bad_axis(x, axis):
    check_fused(f"np.cumsum(x, {axis})", on_engine=False, x=x)


def test_an_overflow_warns():
    check_fused("x.cumprod(0)", x=np.full((50, 300), 1e30, np.float32))


@pytest.mark.usefixtures("no_stress")
@pytest.mark.parametrize("axis", [0, 1])
def test_the_steps_before_share_its_pass(axis):
    x = random_array((600, 700), "f4", edges=False)
    function = lambda x: np.cumsum((x - 1) * (x + 2), axis)  # noqa: E731
    result, passes = passes_run(lambda: lt.fuse(function)(x))
    assert len(passes) == 1
    assert_same_bits(result, function(x))
