"""The calls that run on the engine at once, and wait only inside a fused function."""

import warnings

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from tests.support import assert_same_bits, assert_same_values, edge_values, snippets
from tests.support.calls import any_size, check_call, function_of
from tests.support.memory import peak_touched_bytes

EXACT = snippets("""
    x.argmax(0) | x.argmin(1) | np.argmax(x, -1) | x.T.argmax(axis=1, keepdims=True)
    (x > 9).argmax(0) | (x + 1).argmax() | x.T.argmin() | np.argmax(x.ravel() * 2, keepdims=True)
    (-x)[None].argmin() | np.nanmax(x, 1) | np.nanmin(x) | np.nanmin(x, (0, 2), keepdims=True)
    np.nanmax(x, 2, initial=3) | x.max(0, initial=9) | x.min(1, where=y > 0, initial=50)
    np.any(x, 0, where=y > 90) | np.ptp(x, 1) | (x > 0).all(2, where=y < 0) | np.ptp(x)
    x.repeat(2, 0) | np.repeat(x, 3) | x.T.repeat([2], -1) + 1 | x.repeat(2, 1).repeat(2, 0)[1:]
    np.tile(x, 2) | np.tile(x.T, (2, 1, 3, 1)) | np.tile(x, (1, 1)) | np.roll(x, 7)
    np.roll(x.T, -2, 1) | np.roll(x, (1, 2, 3), (0, 1, 0)) | np.roll(x, 0, 0) | np.diff(x)
    np.diff(x, 2, 0) | np.diff(x > 0, axis=1) | np.diff(x, prepend=0, append=x[..., :2])
    np.pad(x, 2, 'edge') | np.pad(x, ((1, 0), (0, 2), (3, 3)), mode='reflect')
    np.pad(x, 0, 'wrap') | np.pad(x.T, (2, 3), 'symmetric') * 2 | np.pad(x, (3, 1), 'wrap')[::-2]
    np.nan_to_num(x) | np.nan_to_num(x, nan=-1, posinf=7) | np.select([x > 50, y < 0], [x, y], x[0])
    np.isclose(x, y, 0.5) | np.select([x > 0, y[0] > 0], [1.5, 2]) | np.isclose(x, 3)
    np.isclose(2, x, atol=9, equal_nan=True) | np.isclose(x, x, equal_nan=True)
    np.maximum.reduce(x, 1, initial=3) | np.logical_or.reduce(x, where=y > 90)
    np.minimum.reduce(x, None, where=y > 0, initial=9)
""")
SUMS = snippets("""
    np.nansum(x, 0) | np.nansum(x, initial=2, where=y > 0) | np.nanmean(x, 1)
    np.nanmean(x.T, (0, 1)) | np.nanvar(x, 2) | np.nanstd(x, 0, ddof=1, keepdims=True)
    np.nanvar(x, 2, ddof=3) | np.nanstd(x) | (x - np.nanmean(x, 0)) / np.nanstd(x, 0)
    np.nanmean(x, 0, 'f8') | np.nanprod(x % 3, 2) | x.sum(1, where=y > 0) | x.mean(0, where=y > -90)
    x.std((0, 1), where=y[0] > -999) | x.sum(initial=1) | np.average(x, 1)
    np.average(x, 2, np.arange(4)) | np.average(x, weights=y * y, keepdims=True) | np.linalg.norm(x)
    np.linalg.norm(x, 1, 2) | np.linalg.norm(x, axis=(0, 1), keepdims=True)
    np.linalg.norm(x, np.inf, 0) | np.linalg.vector_norm(x, axis=(0, 2), ord=0) | np.vecdot(x, y)
    np.vecdot(x, y[:1], axis=1) | np.dot(x, np.array([1, 2, 3, 4], 'f4')) | x @ y[0, :4, :3]
    x.dot(y[0, 0]) | np.add.reduce(x, where=y > 0) | np.multiply.reduce(x % 3, 2, initial=2)
    y[0, :2] @ x.transpose(0, 2, 1) | np.dot(y[0, 0], x.reshape(-1, 4).T)
    np.matmul(x[..., :3], np.eye(3))
""")
REFUSED = snippets("""
    x.argmax(3) | x.argmax((0, 1)) | x.max(where=y > 0) | x.sum(where=y) | np.nanmean(x, dtype=int)
    x.repeat(-1) | np.tile(x, -1) | np.roll(x, 1, 3) | np.diff(x, -1) | np.pad(x, -1, 'edge')
    x @ y[0, :3] | np.average(x, 0, np.zeros(len(x))) | np.average(x, 0, np.ones(3))
    np.select([x], [y]) | x @ 2 | np.select([x > 0], [x, y]) | np.vecdot(x, y[..., :1])
    np.linalg.norm(x, 2) | np.ptp(x > 0) | x.take([0, 1], True) | x.repeat(2, True)
    np.vecdot(x, y, axis=True) | x.argmax(True) | np.vecdot(x, y, axis=(0,))
    np.maximum.reduce(x, where=y > 0) | np.nansum(x, wrong=1) | np.isclose(x, y[:2]) | x.take(y[0])
    x.sum(0, out=np.empty(3))
""")
LEFT_TO_NUMPY = snippets("""
    np.pad(x, 9, 'reflect') | np.pad(x, 1, 'maximum') | x.repeat([1, 2, 0, 1], 2) | np.diff(x, 0)
    x.mean(2, where=y > 90) | np.nanmean(x.astype('f2'), 2) | x.astype('c8').argmax(0) | x.tile(0)
    np.dot(x.reshape(-1, 1), [0.0]) | np.maximum.reduce(y, 0, 'i2', initial=1)
    np.linalg.norm(x, 3, 2) | np.average(x, 0, returned=False) | x.sum(0, out=np.empty((50, 4)))
""")


def arrays_of(dtype, shape=(60, 50, 4)):
    rng = np.random.default_rng(0)
    x, y = rng.integers(-99, 99, (2, *shape)).astype(dtype)
    if x.dtype.kind == "f":
        x[rng.random(shape) < 0.01] = x[3, 4] = np.nan
    return {"x": x, "y": y}


@pytest.mark.parametrize("code", EXACT + SUMS)
def test_a_call_is_numpys_and_runs_on_the_engine(code):
    with any_size():
        check_call(code, tolerance=500 * (code in SUMS), **arrays_of("f4"))


def test_a_sample_of_the_calls_on_every_engine(each_engine):
    with any_size():
        for code in (EXACT + SUMS)[::3]:
            check_call(code, tolerance=500 * (code in SUMS), **arrays_of("f4"))


@pytest.mark.parametrize("dtype", ["u1", "i2", "i8", "f8", ">f4"])
@pytest.mark.parametrize("code", EXACT + SUMS)
def test_a_call_is_numpys_at_a_size_that_takes_threads(code, dtype):
    arrays = arrays_of(dtype, (130, 140, 4))
    check_call(code, on_engine=False, tolerance=5000 * (code in SUMS), **arrays)


@pytest.mark.parametrize("code", REFUSED + LEFT_TO_NUMPY)
def test_other_options_give_numpys_error_or_result(code):
    with any_size():
        check_call(code, on_engine=False, tolerance=500, **arrays_of("f8"))


@settings(max_examples=300)
@given(
    st.sampled_from(EXACT),
    st.sampled_from(["x", "x[::-1]", "x.transpose(1, 0, 2)", "(x + x)", "(x * x[0])[:, ::-1]"]),
    st.sampled_from(["?", "i1", "u2", "u8", "f2", "f4", "f8", "c8"]),
    st.tuples(st.integers(1, 40), st.integers(1, 5)),
    st.integers(0, 99),
)
def test_calls_on_edge_values_among_views_and_arithmetic(code, before, dtype, sides, seed):
    shape = (sides[0], sides[0], sides[1])
    x, y = np.random.default_rng(seed).choice(edge_values(dtype), (2, *shape))
    with any_size(), np.errstate(all="ignore"):
        check_call(f"(lambda x: {code})({before})", on_engine=False, tolerance=1e-9, x=x, y=y)


@pytest.fixture(scope="module")
def large_arrays():
    return arrays_of("f8", (1000, 1100, 4))


@pytest.mark.parametrize("code", EXACT + SUMS)
def test_inside_a_fused_function_no_call_makes_a_temporary(code, large_arrays):
    arrays = large_arrays
    function = lt.fuse(function_of(code, arrays))
    with warnings.catch_warnings(action="ignore"):
        result, peak = peak_touched_bytes(lambda: function(**arrays))
    # Totals are kept, and along the last axis each array of them is a quarter of the input.
    totals = 6 * result.nbytes * (result.size <= arrays["x"].size // 4)
    assert peak < result.nbytes + totals + arrays["x"].nbytes / 4


@pytest.mark.parametrize(
    "code", ["x @ -np.ones(4)", "np.dot(x, -np.ones((4, 2)))", "np.vecdot(x, -np.ones(4))"]
)
def test_black_times_negative_weights_is_a_positive_zero(code):
    with any_size():
        check_call(code, x=np.zeros((9, 9, 4)))


@pytest.mark.parametrize("name", ["nanmean", "nanstd", "nanmax"])
def test_a_warning_that_is_silenced_around_the_call_does_not_come_later(name):
    def quietly(x, pattern):
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", pattern, RuntimeWarning)
            return getattr(np, name)(x, 2)

    x = arrays_of("f8")["x"]
    with any_size():
        with warnings.catch_warnings(action="error"):
            assert np.isnan(lt.fuse(quietly)(x, ".*slice")[3, 4])
        with pytest.warns(RuntimeWarning, match="slice"):
            lt.fuse(quietly)(x, "something else")


@pytest.mark.parametrize(
    "code", ["np.nansum(x, 0)", "np.nan_to_num(x)", "np.diff(x)", "x @ x[0, :4]"]
)
def test_the_metadata_of_a_dtype_goes_where_numpy_puts_it(code):
    function, x = function_of(code, "x"), np.ones((9, 9, 4), np.dtype("f8", metadata={"unit": "m"}))
    with any_size():
        assert lt.fuse(function)(x).dtype.metadata == function(x).dtype.metadata == {"unit": "m"}


@pytest.mark.parametrize(
    "code",
    snippets("""
        xp.take(x, m, axis=1) | xp.take_along_axis(x, m[None, :1, :4], axis=0)
        xp.argmin(x, axis=0) | xp.argmax(x.T) | xp.repeat(x, 2, axis=1) | xp.tile(x, (2, 1, 1))
        xp.roll(x, 1, axis=0) | xp.diff(x, axis=0) | xp.vecdot(x, x, axis=1)
        xp.matmul(x, x[0, :4]) | xp.pad(x, 1, 'edge') | xp.linalg.vector_norm(x, axis=0, ord=1)
        xp.linalg.vecdot(x, x) | xp.linalg.matmul(x, x[0, 0])
    """),
)
def test_the_names_of_the_array_api_reach_the_engine(code):
    x, m = arrays_of("i8")["x"], np.arange(90).reshape(9, 10) % 7
    with any_size():
        check_call(f"(lambda xp: {code})(x.__array_namespace__())", x=x, m=m)


def test_every_bfloat16_and_every_way_of_rounding_to_one(each_engine):
    upper = np.arange(1 << 16, dtype="u4")
    singles = (upper[:, None] << 16 | np.array([0, 1, 0x7FFF, 0x8000, 0x8001], "u4")).view("f4")
    halves = upper.astype("u2").view(ml_dtypes.bfloat16)
    with np.errstate(invalid="ignore"):
        narrowed = lt.fuse(lambda x: x.T.astype(ml_dtypes.bfloat16))(singles)
        assert_same_bits(narrowed, singles.T.astype(ml_dtypes.bfloat16))
        assert_same_bits(lt.asarray(halves)[::-1].astype("f4"), halves[::-1].astype("f4"))
        assert_same_values(lt.asarray(halves).astype("f8"), halves.astype("f8"))


@pytest.mark.parametrize(
    "code",
    snippets("""
        (x * 2).view('u4') >> 3 | (x.astype('i4') + 1).view('f4').T | (x + 1).view('>i4') + 1
        (x * 2).view('u1') | x.astype('i1').view('u1').astype('f4')
        x.astype('i1').view('?').view('i1') | (x * 2).astype(bf16).T.astype('f4') + 1
        x.astype(bf16).view('i2').sum(0) | x.astype('f8').view('c8').imag
    """),
)
def test_a_pending_value_seen_as_another_dtype(each_engine, code):
    with any_size():
        check_call(code, on_engine=False, x=arrays_of("i2")["x"].astype("f4"))


def test_a_write_through_another_dtype_reaches_the_pending_value():
    def without_signs(x):
        doubled = x * 2
        bits = doubled.view("u4")
        bits &= 0x7FFFFFFF
        return doubled

    x = np.linspace(-1, 1, 100_000, dtype="f4")
    assert_same_bits(lt.fuse(without_signs)(x), np.abs(x * 2))
