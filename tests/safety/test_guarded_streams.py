"""Copies that are written past the cache, between unreadable pages and at every alignment."""

import numpy as np
import pytest

import lazytensor as lt
from tests.safety.test_guard_pages import fenced

CELLS = ["u1", "i2", "V3", "f4", "V6", "f8", "V12", "c16"]
VIEWS = {
    "transposed": lambda x: x.T,
    "rotated": np.rot90,
    "in batches": lambda x: x[: len(x) // 2 * 2].reshape(2, len(x) // 2, -1).transpose(0, 2, 1),
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
@pytest.mark.parametrize("dtype", CELLS)
def test_a_long_transpose_stays_within_its_arrays(each_engine, dtype, view):
    size = np.dtype(dtype).itemsize
    # Large enough for strips, even when shared among threads.
    rows, columns = 4400 // size + 1, 4200 // size + 3
    rng = np.random.default_rng(0)
    array = np.frombuffer(rng.bytes(rows * columns * size), dtype).reshape(rows, columns)
    expected = np.ascontiguousarray(view(array))
    for at_end in (False, True):
        out = fenced(np.zeros_like(expected), at_end)
        view(lt.asarray(fenced(array, at_end))).materialize(out=out)
        assert out.tobytes() == expected.tobytes()
