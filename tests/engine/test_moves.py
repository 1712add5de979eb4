"""Layouts that take a kernel of their own, at sizes that leave a ragged edge."""

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits


def counting(shape, dtype):
    return (np.arange(np.prod(shape)) % 251).astype(dtype).reshape(shape)


@pytest.mark.parametrize("dtype", ["u1", "u2"])
def test_a_few_planes_are_woven_and_split(each_engine, dtype):
    for planes in range(2, 35):
        x = counting((planes, 1237), dtype)
        assert_same_bits(lt.asarray(x).T, x.T)
        assert_same_bits(lt.asarray(x.T.copy()).T, x)


@pytest.mark.parametrize("shift", [0, 1, 16, 63])
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_rows_of_an_output_that_start_anywhere_in_a_line(each_engine, dtype, shift):
    x = counting((1301, 310), dtype)
    for job in (np.transpose, lambda x: x.T + 1):
        frame = np.full((310, 1400), 7, dtype)
        expected = frame.copy()
        job(lt.asarray(x)).materialize(out=frame[:, shift : shift + 1301])
        expected[:, shift : shift + 1301] = job(x)
        assert_same_bits(frame, expected)


@pytest.mark.parametrize("dtype", ["u1", "i2", "V3", "f4", "V6", "V12", "c16"])
@pytest.mark.parametrize("axis", range(4))
def test_a_transpose_that_is_repeated_along_any_axis(each_engine, dtype, axis):
    is_raw = np.dtype(dtype).kind == "V"
    x = counting((700, 5, 3 * np.dtype(dtype).itemsize), "u1")
    x = np.expand_dims((x.view(dtype) if is_raw else x[..., :3].astype(dtype)).T, axis)
    shape = (*x.shape[:axis], 23, *x.shape[axis + 1 :])
    assert_same_bits(np.broadcast_to(lt.asarray(x), shape), np.broadcast_to(x, shape))
    if not is_raw:
        weights = counting(shape, dtype)
        assert_same_bits(lt.asarray(x) * lt.asarray(weights), x * weights)
