"""Sorts and medians along a short axis. Zeros of either sign tie, as in NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import random_array, snippets, strided_arrays
from tests.support.calls import check_fused

DTYPES = ["?", "u1", "i2", "i4", "u8", "f4", "f8"]


@pytest.mark.parametrize("count", [2, 3, 4, 5, 8, 9, 15, 25, 32])
def test_along_the_first_and_the_last_axis(each_engine, count):
    for dtype in ["u1", "i4", "f4", "f8"]:
        x = random_array((count, 1031), dtype)
        for code in ["np.sort(x, 0)", "np.sort(x.T.copy())", "np.median(x, 0)"]:
            check_fused(code, signed_zeros=False, x=x)


@pytest.mark.parametrize("count", range(2, 33))
@pytest.mark.parametrize("dtype", DTYPES)
def test_every_length_with_many_ties(count, dtype):
    x = np.random.default_rng(count).integers(0, 2 + count // 4, (999, count)).astype(dtype)
    check_fused("(np.sort(x), np.median(x, -1, keepdims=True))", x=x)
    check_fused(f"np.partition(x, {count // 2})", on_engine=False, x=x)


@pytest.mark.parametrize(
    "code",
    snippets("""
        np.sort(x, AXIS) | np.median(x, AXIS) | np.partition(x, 1, AXIS) | np.sort(x, AXIS, "x")
        np.sort(x, AXIS, stable=True) | (y := x * 1, y.sort(AXIS))[0] | np.partition(x, 40, AXIS)
    """),
)
@given(x=strided_arrays(dtypes=[*DTYPES, ">f4"]), axis=st.integers(-2, 2))
def test_any_layout_even_empty_or_with_bad_arguments(code, x, axis):
    check_fused(code.replace("AXIS", str(axis)), on_engine=False, signed_zeros=False, x=x)


@pytest.mark.parametrize("count", [3, 5, 9, 32])
@pytest.mark.parametrize("share", [0.1, 0.5, 0.9])
def test_a_partition_among_nans(count, share):
    values, chances = np.random.default_rng(0).random((2, 2000, count))
    for kth in range(count):
        x = np.where(chances < share, np.nan, values)
        check_fused(f"np.partition(x, {kth})", on_engine=False, x=x)
