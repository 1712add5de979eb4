"""Steps on ndarrays of every layout and dtype give NumPy's values, errors and warnings."""

import operator
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lazytensor as lt
from tests.support import (
    NUMERIC_DTYPES,
    assert_same_bits,
    assert_same_values,
    edge_values,
    outcome,
    snippets,
    strided_arrays,
)

pytestmark = pytest.mark.usefixtures("stress")
shapes = st.lists(st.sampled_from([1, 2, 3, 17]), max_size=3).map(tuple)
EXACT = [np.add, np.subtract, np.divide, np.less, np.logical_and, np.bitwise_xor, np.remainder]


def observe(function, *args):
    """The values or the type of the error, and the kinds of warning given on the way."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = outcome(lambda: np.asarray(function(*args)))
    return result, {str(warning.message).partition(" encountered")[0] for warning in caught}


def check(function, *args, **options):
    got, warned = observe(lt.fuse(function), *args)
    expected, wanted = observe(function, *args)
    if isinstance(expected, type):
        assert got is expected
    else:
        assert_same_values(got, expected, **options)
        assert warned == wanted


@given(shapes, st.sampled_from(EXACT), st.booleans(), st.data())
def test_a_ufunc_in_any_layout_and_dtype(shape, ufunc, is_argument, data):
    narrower = tuple(data.draw(st.sampled_from([n, n, 1])) for n in shape[1:])
    a, b = (data.draw(strided_arrays(NUMERIC_DTYPES, each)) for each in (shape, narrower))
    check(lambda x, y: ufunc(x, y if is_argument else b), a, b)


@pytest.mark.parametrize("dtype", NUMERIC_DTYPES, ids=str)
@pytest.mark.parametrize(
    "code",
    snippets("""
        x * 2 + 1 | 1 / x | x * 0.5 | x + 1j | 1e300j * x | x == 2 + 0j | np.exp(x) | np.sqrt(x)
        x ** 3 | 2 ** x | x ** x | x ** -1 | np.where(x == 0, 1j, x) + x | x.astype("?") ^ True
        np.add.outer(x[:5], x[:3]) | np.add.accumulate(x[:3]) | np.round(x) | np.count_nonzero(x)
        x[3] ** 2 | x[3] ** 0.5 | x[3] ** -1 | x[3] * 1j | np.stack([x, x[::-1]], 1)
        np.zeros_like(x) | np.ones_like(x[::2]) | np.full_like(x, 1) | np.copy(x[::-1])
    """),
)
def test_steps_on_edge_values(code, dtype):
    check(lambda x: eval(code), edge_values(dtype))


@given(
    strided_arrays([d for d in NUMERIC_DTYPES if d.kind != "c" and d.char != "e"], shapes),
    st.sampled_from(["sum", "prod", "max", "min", "any", "all", "mean"]),
    st.none() | st.integers(-3, 2) | st.sampled_from([(0, 1), (0, 2)]),
    st.booleans(),
)
def test_reductions(a, name, axis, keepdims):
    if a.dtype.kind == "f" or name == "mean":
        a = np.where(a > 0, 1, -1).astype(a.dtype if a.dtype.kind != "u" else "i1")  # Never rounds.
    check(lambda x: getattr(np, name)(x, axis, keepdims=keepdims), np.asarray(a))


@pytest.mark.parametrize("name", ["sum", "prod", "max", "min", "mean", "std"])
@pytest.mark.parametrize("values", [[-0.0], [1e308] * 3, [np.inf, -np.inf], [1, np.nan, 2]])
def test_reductions_of_edge_values(name, values):
    check(getattr(np, name), np.array(values))


@pytest.mark.parametrize("shape", [(5, 4, 3), (60, 50, 9)])
def test_a_sweep_across_planes(shape):
    def sweep(u):
        u, scratch = u.copy(), np.ones(shape)
        for k in range(1, shape[2]):
            slope = u[1:, 1:, k] - u[:-1, :-1, k - 1]
            scratch[1:, 1:, k] = slope * scratch[1:, 1:, k - 1]
            u[..., k] -= u[..., k - 1]
            u[1:, :, k] += u[:-1, :, k]
            u[1:, 1:, k] *= slope
        return u + scratch

    check(sweep, np.random.default_rng(0).random(shape))


@pytest.mark.parametrize("update", [operator.iadd, operator.itruediv])
def test_an_update_leaves_earlier_readers_their_values(update):
    def program(small, large):
        small = small.copy()
        before = large * small
        update(small, small[::-1])
        return before + small

    check(program, np.arange(4.0), np.ones((5000, 4)))


def test_a_small_result_is_the_callers_own():
    a = np.arange(4.0)
    result = lt.fuse(lambda x: x * 1)(a)
    result[:] = 7
    assert_same_bits(a, np.arange(4.0))
