"""Exact comparisons with NumPy's results."""

import numpy as np

import lazytensor as lt


def assert_same_bits(actual, expected):
    """Same shape, dtype and bytes. Either may be a tensor. For data that was only moved."""
    actual, expected = _same_kind(actual, expected)
    if actual.dtype.hasobject:
        assert actual.tolist() == expected.tolist()
    elif actual.ravel().tobytes() != expected.ravel().tobytes():  # NumPy 2.3.0: 32 axes at most.
        _fail(actual, expected, _bytes(actual) != _bytes(expected))


def assert_same_values(actual, expected, *, signed_zeros=True):
    """As `assert_same_bits`, but any NaN matches any other. For data that was computed."""
    actual, expected = _same_kind(actual, expected)
    if actual.dtype.kind not in "fc":
        return assert_same_bits(actual, expected)
    differs = np.zeros(actual.shape, bool)
    with np.errstate(all="ignore"):
        for got, wanted in [(actual.real, expected.real), (actual.imag, expected.imag)]:
            same = got == wanted
            if signed_zeros:
                same &= np.signbit(got) == np.signbit(wanted)
            differs |= ~(same | (np.isnan(got) & np.isnan(wanted)))
    if differs.any():
        _fail(actual, expected, differs)
    return None


def outcome(function, *args, **kwargs):
    """What the call returns, or the built-in type of the exception that it raises."""
    try:
        return function(*args, **kwargs)
    except Exception as error:
        return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")


def snippets(table):
    """The pieces of code in a table that separates them by bars and line breaks."""
    return [code.strip() for line in table.strip().splitlines() for code in line.split("|")]


def values_of(x):
    """An ndarray. Unlike `np.asarray`, it plans a view of a pending value together with it."""
    return x.materialize() if isinstance(x, lt.LazyTensor) else np.asarray(x)


def _same_kind(actual, expected):
    actual, expected = values_of(actual), values_of(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    return actual, expected


def _bytes(array):
    return np.frombuffer(array.tobytes(), f"V{array.itemsize}").reshape(array.shape)


def _fail(actual, expected, differs):
    first = tuple(map(int, np.argwhere(differs)[0]))
    raise AssertionError(
        f"{np.count_nonzero(differs)} of {actual.size} elements differ, first at {first}: "
        f"got {actual[first]!r}, expected {expected[first]!r}"
    )
