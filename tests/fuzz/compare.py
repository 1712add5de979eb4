"""Says how a result differs from NumPy's."""

from typing import NamedTuple

import numpy as np


class Near(NamedTuple):
    """What an inexact reduction should give: a more precise value, and the error allowed."""

    value: np.ndarray
    tolerance: np.ndarray
    dtype: np.dtype


def difference(actual, expected):
    """A description, or None if the bits are the same. Any NaN matches any other."""
    if isinstance(expected, Near):
        return _other_kind(actual, expected.dtype, expected.value) or _too_far(actual, expected)
    actual, expected = np.array(actual, order="C"), np.array(expected, order="C")
    return _other_kind(actual, expected.dtype, expected) or _other_bits(actual, expected)


def _other_kind(actual, dtype, expected):
    if (actual.dtype, actual.shape) == (dtype, np.shape(expected)):
        return None
    return f"{actual.dtype}{actual.shape}, not {dtype}{np.shape(expected)}"


def _too_far(actual, expected):
    close = np.abs(actual - expected.value) <= expected.tolerance
    close |= np.isnan(actual) & np.isnan(expected.value)
    return None if np.all(close) else f"{np.sum(~close)} values are outside the error bound"


def _other_bits(actual, expected):
    if actual.tobytes() == expected.tobytes():
        return None
    got, wanted = actual.ravel(), expected.ravel()
    if got.dtype.kind == "c":
        got, wanted = got.view(got.real.dtype), wanted.view(wanted.real.dtype)
    wrong = got.view(f"V{got.itemsize}") != wanted.view(f"V{wanted.itemsize}")
    if got.dtype.kind == "f":
        wrong &= ~(np.isnan(got) & np.isnan(wanted))
    if not wrong.any():
        return None
    at = int(wrong.argmax())
    return f"{wrong.sum()} of {got.size} values differ; at {at}: {got[at]!r}, not {wanted[at]!r}"
