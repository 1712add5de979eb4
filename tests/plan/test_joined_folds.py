"""A reduction along a joined axis reads the pieces where they lie."""

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, assert_same_values, snippets
from tests.support.plans import passes_run

pytestmark = pytest.mark.filterwarnings("always::RuntimeWarning")  # Or no step would wait.
CODES = snippets("""
    np.roll(y, 5, 1).max(0)
    np.roll(y, 5, 1).min(1)
    np.pad(y, 3, "edge").max(1)
    np.pad(y, 3, constant_values=9).sum()
    np.pad(y % 2 * 2 - 1, ((0, 0), (1, 2)), constant_values=-1).prod(1)
    (np.roll(y, 1, 1) > y).any(1)
    (np.roll(y, 7) != y).all(0)
    abs(np.roll(y, 1, 0) - y).sum(0)
    np.concatenate([y, -y[:, :100]], 1).sum(1, keepdims=True)
    np.stack([y, y[::-1], y * 2]).max(0)
    (np.stack([y, y + 1], -1) ** 2).sum(-1)
    np.stack([y[k : k + 400] for k in range(30)]).sum(0)
""")


def whole_numbers(dtype, shape=(500, 700)):
    return np.random.default_rng(0).integers(-9, 9, shape).astype(dtype)


@pytest.mark.parametrize("code", CODES)
def test_the_join_is_not_stored(code):
    function, y = eval(f"lambda y: {code}", {"np": np}), whole_numbers("f8")
    result, passes = passes_run(lambda: lt.fuse(function)(y))
    assert_same_bits(np.asarray(result), np.asarray(function(y)))
    sinks = [sink for one in passes for region in one.regions for sink in region.sinks]
    assert max(np.prod(sink.storage.shape) for sink in sinks) == result.size


@pytest.mark.parametrize("dtype", ["i1", "i8", "f4"])
def test_the_totals_are_numpys_on_every_engine(each_engine, dtype):
    y = whole_numbers(dtype, (430, 170))
    for code in CODES:
        function = eval(f"lambda y: {code}", {"np": np})
        assert_same_bits(np.asarray(lt.fuse(function)(y)), np.asarray(function(y)))


def test_a_nan_in_any_piece_reaches_its_total():
    y = whole_numbers("f8")
    y[3, 0] = y[7, -1] = y[9, 300] = np.nan
    padded = lambda y: np.pad(y, 3, "edge").max(1)  # noqa: E731
    assert_same_values(lt.fuse(padded)(y), padded(y))
