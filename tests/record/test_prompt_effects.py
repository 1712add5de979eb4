"""When the calls that run at once read their arguments, and what they write."""

import sys
import warnings

import numpy as np
import pytest

import lazytensor as lt
from tests.record.test_prompt_calls import EXACT, SUMS, arrays_of
from tests.safety.processes import output_of
from tests.support import assert_same_bits, outcome, snippets
from tests.support.calls import any_size, calls_left_to_numpy, function_of

# Ordinary arithmetic on a source waits, so the calls that have some after them are left out.
LAST_STEPS = [code for code in EXACT + SUMS if not code.startswith("(x - ")]
GATHERS = snippets("""
    x[m] | x[m, m] | x[:, m[0]] | x[[m[0], m[1]], 1] | x[..., [2, 1, 0]] | x[..., [0, 3, 3]]
    np.take(x, indices=m, axis=1) | np.take(a=x, indices=m) | x.take(m, mode='wrap')
    np.take_along_axis(x[:, :, 0], indices=m, axis=1) | np.diff(x, prepend=y, axis=0)
    np.select(condlist=[m > 9], choicelist=[y[..., 0]], default=x[..., 1]) | np.isclose(a=x, b=y)
    np.average(x, weights=m[..., None] + [1, 2, 3, 4]) | np.nansum(x, 1, where=b)
    np.add.reduce(x, where=b) | np.select([b], [x], y) | np.linalg.norm(x=y) | np.dot(x, b=y[0, 0])
""")
WITH_OUT = snippets("""
    x.sum(0, out=z) | np.nanmax(x, 0, z) | np.add.reduce(x, out=z) | x.argmax(0, z)
    np.maximum.reduce(x, out=(z,), initial=1) | np.take(x, 3, 0, z) | np.ptp(x, 0, out=z)
    np.dot(x[0], np.eye(4, dtype=int), z) | x[0].dot(x[1, :4], out=z) | np.matmul(x[0], x[1, :4], z)
    np.vecdot(x, x, axis=0, out=z)
""")


@pytest.mark.parametrize("wrapped", ["x", "xymb"])
@pytest.mark.parametrize("code", LAST_STEPS + GATHERS)
def test_outside_a_fused_function_the_sources_may_be_refilled_on_the_next_line(code, wrapped):
    arrays = arrays_of("f8")
    arrays |= {"m": np.arange(3000).reshape(60, 50) % 47, "b": arrays["y"] > 0}
    function = function_of(code, arrays)
    with any_size(), warnings.catch_warnings(action="ignore"):
        expected = function(**arrays)
        actual = function(*[lt.asarray(a) if name in wrapped else a for name, a in arrays.items()])
        for array in arrays.values():
            array[...] = 1
        np.testing.assert_allclose(np.asarray(actual), expected, 1e-9, 1e-9)


@pytest.mark.parametrize("code", GATHERS)
def test_inside_a_fused_function_an_array_that_is_not_wrapped_may_be_refilled(code):
    x, y = arrays_of("f8").values()
    others = {"y": y, "m": np.arange(3000).reshape(60, 50) % 47, "b": y > 0}
    function = function_of(code, ["x", *others])

    @lt.fuse
    def then_refill(x):
        result = function(x, **others)
        for array in others.values():
            array[...] = 1
        return result

    expected = function(x, **others)
    with any_size():
        np.testing.assert_allclose(then_refill(x), expected, 1e-9, 1e-9)


@pytest.mark.parametrize("wrap", [np.asarray, lt.asarray])
@pytest.mark.parametrize("code", WITH_OUT)
def test_out_is_filled_by_the_engine_and_returned(code, wrap):
    function, x = function_of(code, "xz"), arrays_of("i8")["x"]
    out = wrap(np.zeros_like(x[0]))
    with any_size(), calls_left_to_numpy() as left:
        assert function(lt.asarray(x), out) is out
    assert not left
    assert_same_bits(out, function(x, np.zeros_like(x[0])))


@pytest.mark.parametrize(
    "out",
    snippets("""
        np.zeros((4, 50), int).T | np.zeros((50, 4), 'i1') | np.zeros((50, 4), '>i8')
        np.zeros((2, 50, 4), int) | np.broadcast_to(0, (50, 4)) | x[1]
        np.zeros(1601, 'u1')[1:].view(int).reshape(50, 4)
    """),
)
@pytest.mark.parametrize("code", WITH_OUT)
def test_an_unusual_out_gives_numpys_error_or_result(code, out):
    if "ptp" in code and out == "x[1]":
        pytest.skip("NumPy takes the minimum after it has written the maximum over its input")
    function = function_of(f"(lambda z: {code})({out})", "x")
    expected = outcome(function, arrays_of("i8")["x"])
    with any_size():
        actual = outcome(function, lt.asarray(arrays_of("i8")["x"]))
    if isinstance(expected, type):
        assert actual is expected
    else:
        assert_same_bits(actual, expected)


@pytest.mark.parametrize("through", [lt.fuse, lambda f: lambda x: f(lt.asarray(x))])
@pytest.mark.parametrize("limit", [0, 2], ids=["never taken", "taken"])
def test_select_warns_only_of_a_choice_that_it_takes(through, limit):
    def choose(x):
        return np.select([x < limit], [1e9], x)

    results = []
    for function in through(choose), choose:
        with warnings.catch_warnings(record=True, action="always") as caught:
            values = np.asarray(function(np.ones(70_000, np.float16)))
        results.append((values.tobytes(), {str(each.message) for each in caught}))
    assert results[0] == results[1]


@pytest.mark.skipif(sys.version_info < (3, 14), reason="older Pythons have one list of filters")
@pytest.mark.parametrize("call", ["lt.fuse(quiet_mean)(nans)", "quiet_mean(lt.asarray(nans))"])
def test_a_filter_around_nanmean_holds_with_context_aware_warnings(call):
    code = f"""
        import warnings

        def quiet_mean(x):
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                return np.nanmean(x, axis=0)

        warnings.simplefilter("error", RuntimeWarning)
        nans = np.full((400, 400), np.nan)
        print(np.isnan(np.asarray({call})).all())
    """
    assert output_of(code, PYTHON_CONTEXT_AWARE_WARNINGS="1") == "True"
