"""Scans. Each line is accumulated in order, so floats have NumPy's bits."""

from typing import Any

import numpy as np

from lazytensor._native.graph import View, warning_flags
from lazytensor._native.record.recording import has_scan, scanned
from lazytensor._numpy.arguments import one_axis
from lazytensor._numpy.casts import astype
from lazytensor._numpy.folds import reducible, result_dtype
from lazytensor._numpy.operands import Unfused
from lazytensor._numpy.ufuncs import apply

_BOOL = np.dtype(bool)
_ON_BOOL: dict[np.ufunc, str] = {
    np.logical_or: "maximum",
    np.logical_and: "minimum",
    np.logical_xor: "bitwise_xor",
}
_ARITHMETIC = (np.add, np.multiply)


def accumulate(ufunc: np.ufunc, array: Any, axis: Any = 0, dtype: Any = None) -> View:
    view, _ = reducible(array, None)
    axis, warn = one_axis("accumulate", axis, view.ndim), warning_flags()
    if view.dtype.kind == "c" or warn < 0:
        raise Unfused
    if ufunc in _ON_BOOL and (dtype is None or np.dtype(dtype) == _BOOL):
        name, dtype, view = _ON_BOOL[ufunc], _BOOL, apply(np.not_equal, view, 0)
    elif ufunc in (*_ARITHMETIC, np.maximum, np.minimum):
        name, dtype = ufunc.__name__, result_dtype(ufunc, view.dtype, dtype)
    else:
        raise Unfused
    if not has_scan(name, dtype, view.shape[axis]):
        raise Unfused
    # Comparing a NaN raises a flag that NumPy never reports.
    return scanned(name, astype(view, dtype), axis, dtype, warn * (ufunc in _ARITHMETIC))
