import warnings

import numpy as np
import pytest

import lazytensor as lt
from tests.support import values_of


def caught(function):
    with warnings.catch_warnings(record=True) as log:
        warnings.simplefilter("always")
        function()
    return sorted({(w.category.__name__, str(w.message)) for w in log})


@pytest.mark.parametrize(
    "expression",
    [
        "1 / x",
        "x / x",
        "x * 3e38",
        "x * 1e-30 * 1e-30",
        "np.sqrt(x)",
        "np.log(x)",
        "np.exp(x * 100)",
        "np.tanh(1 / x)",
        "np.maximum(abs(x / x), 1) < 2",
        "(x * 1e30).astype(np.float16)",
        "(x + np.nan).astype(np.int32)",
        "x.astype(np.float16) * 60000",
        "x.astype(np.int32) // 0",
        "x.astype(np.int32) % 0",
        "x + 1e300",
        "(x + np.nan) < 1",
        "np.clip(x + np.nan, 0, 1)",
        "np.minimum(x + np.nan, x)",
        "np.where(x > 0, x, np.nan) * 2",
        "1 / (x + 5)",
    ],
)
@pytest.mark.parametrize("under", ["ignore", "warn"])
def test_warnings_are_numpys(expression, under):
    array = np.resize(np.array([-2, 0, 1, 3], np.float32), 1001)

    def run(x):
        with np.errstate(under=under):
            return caught(lambda: values_of(eval(expression, {"np": np, "x": x})))

    assert run(lt.asarray(array)) == run(array)


def test_one_bad_element_warns_wherever_it_is(each_engine):
    for position in [0, 12_345, 39_999]:
        array = np.ones(40_000)
        array[position] = 0
        with pytest.warns(RuntimeWarning, match="divide by zero encountered in divide"):
            (1 / lt.asarray(array.reshape(200, 200)).T + 1).materialize()


def test_the_errstate_of_the_recording_governs():
    zeros = lt.asarray(np.zeros(3))
    with np.errstate(divide="ignore"):
        quiet = 1 / zeros
    loud = 1 / zeros
    assert caught(quiet.materialize) == []
    with np.errstate(all="ignore"), pytest.warns(RuntimeWarning, match="divide by zero"):
        loud.materialize()


def test_fused_steps_keep_their_own_errstates():
    zeros = lt.asarray(np.zeros(300))
    with np.errstate(all="ignore"):
        infinite = 1 / zeros
    assert caught((infinite + 1).materialize) == []
    assert caught((infinite * zeros).materialize) == [
        ("RuntimeWarning", "invalid value encountered in multiply")
    ]


def test_only_computed_elements_warn():
    inverse = 1 / lt.asarray(np.arange(100.0))
    assert caught(inverse[1:].materialize) == []


def test_a_warning_turned_into_an_error_leaves_the_tensor_usable():
    inverse = 1 / lt.asarray(np.zeros(2))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(RuntimeWarning):
            inverse.materialize()
        warnings.simplefilter("ignore")
        assert inverse.tolist() == [np.inf, np.inf]


def test_raise_and_call_run_at_once():
    zeros, calls = lt.asarray(np.zeros(3)), []
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        1 / zeros
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        (zeros + 1e300).astype(np.float32)
    with np.errstate(divide="call", call=lambda kind, flag: calls.append(kind)):
        np.log(zeros)
    assert calls == ["divide by zero"]


@pytest.mark.parametrize("ufunc", [np.floor_divide, np.remainder])
def test_an_ignored_division_of_integers_is_not_blamed_on_a_later_step(each_engine, ufunc):
    x = lt.asarray(np.arange(70_000))
    with np.errstate(all="ignore"):
        zeros = ufunc(x, 0)
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert not (zeros % 7).materialize().any()
    assert not caught
