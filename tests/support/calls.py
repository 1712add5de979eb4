"""Runs a call with NumPy, on tensors and through `fuse`, and compares all that comes of it."""

import contextlib
import warnings

import ml_dtypes
import numpy as np

import lazytensor as lt
from lazytensor._native.front import following
from lazytensor._native.run import profiling
from lazytensor._system import machine
from tests.support.compare import assert_same_values, outcome


def function_of(code, names):
    return eval(f"lambda {', '.join(names)}: {code}", {"np": np, "bf16": ml_dtypes.bfloat16})


@contextlib.contextmanager
def stressed(is_stressed=True):
    """Within this, fused functions leave every array unfilled, and poison its memory."""
    previous = following.set_stress(is_stressed)
    try:
        yield
    finally:
        following.set_stress(previous)


@contextlib.contextmanager
def any_size():
    """Within this, small arrays take the engine's way too."""
    with machine.override(least_fused=8), stressed():
        yield


@contextlib.contextmanager
def calls_left_to_numpy(least_bytes=0):
    names = []

    def note(kind, what, reason, started, seconds, size):
        if kind == "NumPy" and size >= least_bytes:
            names.append(what)

    token = profiling.listen(note)
    try:
        yield names
    finally:
        profiling.stop(token)


def _observed(function, *args):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = outcome(lambda: lt.materialize(function(*args)))
    return result, {str(warning.message) for warning in caught}


def check_call(code, *, on_engine=True, tolerance=0, **arrays):
    """`tolerance` is in epsilons of the result, relative to 1 and to its size."""
    function = function_of(code, arrays)
    expected, expected_warnings = _observed(function, *arrays.values())
    # A fused function also reports the calls that make its small operands.
    large = max(array.nbytes for array in arrays.values()) // 2
    on_tensors = lambda *args: function(*map(lt.asarray, args))  # noqa: E731
    for way, least_bytes in ((on_tensors, 0), (lt.fuse(function), large)):
        with calls_left_to_numpy(least_bytes) as left:
            actual, given = _observed(way, *arrays.values())
        if isinstance(expected, type):
            assert actual is expected
            continue
        assert not isinstance(actual, type), actual
        assert (type(actual), given) == (type(expected), expected_warnings)
        assert not (on_engine and left)
        if tolerance and expected.dtype.kind == "f":
            assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
            bound = tolerance * np.finfo(expected.dtype).eps
            np.testing.assert_allclose(actual, expected, rtol=bound, atol=bound)
        else:
            assert_same_values(actual, expected, signed_zeros=not tolerance)


def check_fused(code, *, on_engine=True, signed_zeros=True, **arrays):
    """The fused call gives NumPy's values, strides, warnings and errors, however small it is."""
    function = function_of(code, arrays)
    expected, expected_warnings = _observed(function, *arrays.values())
    large = max(array.nbytes for array in arrays.values()) // 2
    with any_size(), calls_left_to_numpy(large) as left:
        actual, given = _observed(lt.fuse(function, order="K"), *arrays.values())
    if isinstance(expected, type):
        assert actual is expected
        return
    assert (type(actual), given) == (type(expected), expected_warnings)
    assert not (on_engine and left)
    pairs = zip(actual, expected, strict=True) if type(expected) is tuple else [(actual, expected)]
    for ours, numpys in pairs:
        assert_same_values(ours, numpys, signed_zeros=signed_zeros)
        assert _steps(ours) == _steps(numpys)


def _steps(array):
    pairs = zip(array.shape, array.strides, strict=True)
    return [stride for extent, stride in pairs if extent > 1 and array.size]
