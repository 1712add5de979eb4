"""`long` and `longlong` compare equal, but a result has the one that NumPy gives it."""

import itertools

import numpy as np
import pytest

import lazytensor as lt
from tests.support import outcome, snippets
from tests.support.calls import any_size

CALLS = """
    x + y | x * 2 | x // y | x ** y | x << y | np.divmod(x, y)[1] | x[0, 0] + y[0, 1] | x + y[0, 0]
    x[0, 0] * 2 | np.add(x, 1, dtype=y.dtype) | np.add.outer(x, y) | np.maximum(x, y) | abs(x)
    np.where(x > 2, x, y) | np.where(x > 2, x, 0) | np.where(x > 2, x.T.T, y.tolist()[0][0])
    np.clip(x, y, 5) | np.clip(x, 1, 5) | x.round() | x.round(-1) | np.select([x > 2], [x], y)
    x.astype(y.dtype) | x.astype(y.dtype, "F") | x.astype(y.dtype, copy=False) | x.T.flatten()
    np.asarray(x, y.dtype) | np.array(x.T, y.dtype) | xp.asarray(x, dtype=y.dtype) | x.view(y.dtype)
    np.concatenate([x, y]) | np.stack([x, y, x]) | np.hstack([x, x], dtype=y.dtype) | np.pad(x, 1)
    np.concatenate([x[:0], y]) | np.concatenate([x, y, x, y]) | np.pad(x, 1, "edge") | np.roll(x, 1)
    x.sum() | x.sum(0) | x.prod(1) | x.max(0) | x.sum(0, y.dtype) | x.mean(0, y.dtype) | np.ptp(x)
    x.sum(0, where=y > 1) | x.max(0, initial=1) | np.nansum(x, 0) | np.nanmax(x) | x.argmax(0)
    x @ y.T | np.dot(x, y[0]) | np.vecdot(x, y) | x[y % 2] | np.take(x, y) | x[x > 2] | np.diff(x)
    np.diff(x, prepend=y) | np.tile(x, 2) | np.nan_to_num(x) | np.zeros_like(x) | x.imag | x.copy()
    (x + 0).__iadd__(y) | np.add(x, x, out=y + 0) | ((z := x + 0).__setitem__(..., y), z)[1]
    np.count_nonzero(x, 0) | (x > 2).sum(0) | x.astype("i1").sum(0) | np.array([x, y])
"""


def plain(function, x, y):
    return function(np, x, y)


def on_tensors(function, x, y):
    return function(lt, lt.asarray(x), lt.asarray(y))


def fused(function, x, y):
    return lt.fuse(function)(np, x, y)


@pytest.mark.parametrize("code", snippets(CALLS))
@pytest.mark.parametrize("way", [on_tensors, fused])
def test_a_result_has_numpys_type_whatever_came_before(code, way):
    function = eval(f"lambda xp, x, y: {code}", {"np": np})
    pairs = [*itertools.product("lq", repeat=2), *itertools.product("LQ", repeat=2)]
    for chars in pairs + pairs[::-1]:
        x, y = (np.arange(6, dtype=char).reshape(2, 3) % 4 + 1 for char in chars)
        with any_size():
            result, expected = (outcome(run, function, x, y) for run in (way, plain))
        if isinstance(expected, type):
            assert result is expected
        else:
            assert result.dtype.char == lt.materialize(result).dtype.char == expected.dtype.char
