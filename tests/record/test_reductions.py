"""Reductions against NumPy: values, dtypes, options, errors and warnings."""

import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from tests.support import (
    NUMERIC_DTYPES,
    assert_same_bits,
    assert_same_values,
    outcome,
    strided_arrays,
    values_of,
    view_chains,
)

DTYPES = [*NUMERIC_DTYPES, np.dtype(">i2"), np.dtype(">f4")]
INTEGERS = [dtype for dtype in DTYPES if dtype.kind in "biu"]
SELECTIONS = [np.min, np.max, np.any, np.all, np.count_nonzero]
STATISTICS = [np.mean, np.var, np.std]
FUNCTIONS = [np.sum, np.prod, *SELECTIONS, *STATISTICS]
UFUNCS = [np.add, np.multiply, np.maximum, np.minimum, np.logical_and, np.logical_or]

fewer = settings(max_examples=settings().max_examples * 2 // 3)


def draw_options(data, ndim):
    axis = st.none()
    if ndim:
        several = st.lists(st.integers(0, ndim - 1), min_size=1, unique=True).map(tuple)
        axis = st.integers(-ndim, ndim - 1) | several | axis
    return {"axis": data.draw(axis), "keepdims": data.draw(st.booleans())}


def assert_close(result, expected):
    result, expected = values_of(result), np.asarray(expected)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    if expected.dtype.kind not in "fc":
        return assert_same_bits(result, expected)
    return np.testing.assert_allclose(result, expected, rtol=8 * np.finfo(expected.dtype).eps)


def assert_same_outcome(call, x, compare=assert_close):
    """The same values or exception, and the same kinds of warning by the time values are known."""
    seen = []
    for operand in (lt.asarray(x), x):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            result = outcome(lambda operand=operand: values_of(call(operand)))
        seen.append((result, {(w.category, str(w.message).split(" in ")[0]) for w in caught}))
    (result, result_warnings), (expected, expected_warnings) = seen
    assert result_warnings == expected_warnings
    if isinstance(expected, type):
        assert result is expected
    else:
        compare(result, expected)


@fewer
@given(strided_arrays(INTEGERS), view_chains(2, 0), st.sampled_from([np.sum, np.prod]), st.data())
def test_integer_sums_and_products_are_exact(each_engine, x, chain, function, data):
    options = draw_options(data, chain(x).ndim)
    options["dtype"] = data.draw(st.sampled_from([None, None, bool, "u1", "i2", "i4", "u8"]))
    # Odd factors keep a long product from ending as zero.
    prepare = chain if function is np.sum else lambda x: chain(x | 1)
    assert_same_bits(function(prepare(lt.asarray(x)), **options), function(prepare(x), **options))


@fewer
@given(strided_arrays(DTYPES), view_chains(2, 0), st.sampled_from(SELECTIONS), st.data())
def test_extremes_and_tests_are_exact(each_engine, x, chain, function, data):
    options = draw_options(data, chain(x).ndim)
    assert_same_outcome(
        lambda x: function(chain(x), **options),
        x,
        lambda result, expected: assert_same_values(result, expected, signed_zeros=False),
    )


@fewer
@given(
    strided_arrays(DTYPES, edges=False),
    view_chains(2, 0),
    st.sampled_from([np.sum, *STATISTICS]),
    st.booleans(),
    st.data(),
)
def test_float_results_are_near_a_wider_precision(each_engine, x, chain, function, pending, data):
    def prepare(x):
        return chain(np.conjugate(x) if pending else x)

    values = np.asarray(prepare(x))
    if values.size == 0 or (function is np.sum and x.dtype.kind in "biu"):
        return
    options = draw_options(data, values.ndim)
    wide = values.astype(np.clongdouble if x.dtype.kind == "c" else np.longdouble)
    with np.errstate(over="ignore", invalid="ignore"):
        result = values_of(function(prepare(lt.asarray(x)), **options))
        expected = function(values, **options)
    assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
    measure = np.sum if function is np.sum else np.mean
    size = measure(abs(wide) ** (2 if function is np.var else 1), **options)
    limits = np.finfo(result.dtype)
    error = abs(result - function(wide, **options))
    steps = 1 if result.dtype == np.float16 else 16
    assert np.all((error <= steps * limits.eps * size + limits.tiny) | (size > limits.max))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8"])
@pytest.mark.parametrize("axis", [0, 1, None])
def test_float_products(dtype, axis):
    x = np.random.default_rng(0).choice([0.5, -1, 1, 1, 1, 1, 1, 2], (37, 5)).astype(dtype)
    assert_same_values(lt.asarray(x).prod(axis), x.prod(axis), signed_zeros=dtype != "c8")


@pytest.mark.parametrize("function", [np.sum, np.prod, *STATISTICS, *(u.reduce for u in UFUNCS)])
def test_every_pair_of_input_and_result_dtype(function):
    for source in DTYPES:
        x = np.array([[1, 2, 0, 3], [3, 1, 2, 2]]).astype(source)
        for dtype in [None, *DTYPES, object, np.longdouble]:
            assert_same_outcome(
                lambda x, dtype=dtype: function(x, axis=1, dtype=dtype), x, assert_close
            )


@pytest.mark.parametrize("function", [*FUNCTIONS, *(ufunc.reduce for ufunc in UFUNCS)])
def test_edge_shapes_and_bad_axes(function):
    for shape in [(), (0,), (1,), (0, 3), (3, 0), (1, 1), (2, 3), (1,) * 64]:
        x = np.full(shape, 2.0)
        assert_same_outcome(function, x)
        for axis in [None, 0, -1, 1, 64, (), (0,), (0, 0), (1, -2), [0], 0.0, True, np.int8(0)]:
            assert_same_outcome(lambda x, axis=axis: function(x, axis=axis), x)


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_one_nan_or_infinity_anywhere(function, dtype):
    for special in [np.nan, np.inf, -np.inf]:
        x = np.ones((70, 70), dtype)
        np.fill_diagonal(x[1:], special)
        for axis in [0, 1]:
            assert_same_outcome(lambda x, axis=axis: function(x, axis=axis), x)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: x.sum(1, np.float32, None, True),
        lambda x: x.max(0, None, True),
        lambda x: x.any(0, keepdims=1),
        lambda x: x.sum(keepdims=None),
        lambda x: x.sum(0, initial=5),
        lambda x: x.max(1, initial=4, where=x < 3),
        lambda x: x.mean(where=x > 1),
        lambda x: x.all(where=x > 0),
        lambda x: x.sum(0, out=np.zeros(3, np.float32)),
        lambda x: np.std(x, 1, None, np.zeros(2)),
        lambda x: x.var(1, ddof=1),
        lambda x: x.std(ddof=-0.5),
        lambda x: x.var(0, ddof=2),
        lambda x: x.std(0, ddof=np.uint8(3)),
        lambda x: x.var(ddof="1"),
        lambda x: np.var(x, correction=1),
        lambda x: np.std(x, correction=1, ddof=1),
        lambda x: np.var(x, 1, mean=np.ones((2, 1))),
        lambda x: np.sum(a=x, axis=1),
        lambda x: np.add.reduce(x, 1, None, None, True, 3),
        lambda x: np.subtract.reduce(x),
        lambda x: (x * 1j + x[::-1]).var(1),
        lambda x: (x * 1j).max(),
        lambda x: (x * 1j).any(0),
        lambda x: np.count_nonzero(x * 1j, 1, keepdims=True),
        lambda x: np.count_nonzero(x.astype("U1")),
        lambda x: x.astype("m8[s]").mean(0),
        lambda x: x.astype(object).sum(0),
        lambda x: (x * 3e307).sum(),
        lambda x: (x * 1e200 + 1).prod(),
        lambda x: (x * 1e4).astype(np.float16).sum(),
        lambda x: (x * np.nan).sum(dtype=np.int32) * 0,
    ],
)
def test_options_errors_and_warnings_are_numpys(call):
    assert_same_outcome(call, np.arange(6.0).reshape(2, 3))


@pytest.mark.parametrize("dtype", ["f2", "f4", "c16"])
@pytest.mark.parametrize("axis", [0, 1, None])
def test_a_sum_of_negative_zeros_is_positive(dtype, axis):
    x = -np.zeros((40, 50), dtype)
    assert_same_bits(lt.asarray(x).sum(axis), x.sum(axis))


@pytest.mark.parametrize("function", [np.sum, np.mean, *SELECTIONS])
def test_any_nonzero_byte_is_one_true(function):
    x = np.resize(np.array([2, 1, 255, 128, 0], np.uint8), (50, 4)).view(bool)
    assert np.array_equal(function(lt.asarray(x), axis=1), function(x != 0, axis=1))


def test_the_errstate_of_the_recording_governs():
    x = lt.asarray(np.full(100, 1e308))
    with np.errstate(over="ignore"):
        quiet = x.sum()
    loud = x.sum()
    assert quiet.item() == np.inf
    with np.errstate(over="ignore"), pytest.warns(RuntimeWarning, match="overflow"):
        loud.item()
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        x.sum()


@pytest.mark.parametrize("function", [*FUNCTIONS, *(ufunc.reduce for ufunc in UFUNCS)])
def test_a_reduction_is_pending_until_it_is_read(function):
    x = np.arange(10_000.0).reshape(100, 100)
    result = function(lt.asarray(x), axis=0)
    x[:] = -1
    with pytest.raises(lt.StaleSourceError):
        result.materialize()


@pytest.mark.parametrize("shape", [(1, 4), (3, 4)])
def test_a_reduction_is_a_new_value(shape):
    x = np.ones(shape)
    source = lt.asarray(x)
    kept, overwritten = source.max(0), source.max(0)
    overwritten[:] = 5
    assert (x == 1).all()
    source[:] = 9
    assert kept.tolist() == [1] * 4


@pytest.mark.parametrize("name", ["sum", "prod", "min", "any", "mean", "var", "std"])
def test_an_unknown_option_is_reported_under_the_methods_name(name):
    with pytest.raises(TypeError, match=rf"^{name}\(\) got an unexpected keyword argument 'dim'"):
        getattr(lt.asarray(np.ones(3)), name)(dim=0)


@pytest.mark.parametrize("name", ["min", "max", "any", "all"])
def test_a_reduction_that_has_no_dtype_refuses_one(name):
    with pytest.raises(TypeError, match=rf"^{name}\(\) got an unexpected keyword argument 'dtype'"):
        getattr(lt.asarray(np.ones(3)), name)(dtype=bool)
