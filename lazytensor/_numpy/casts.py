"""Casts and copies."""

import warnings
from typing import Any

import numpy as np
import numpy.typing as npt

from lazytensor._native.graph import View, adopt, is_movable, is_numeric, operations, warning_flags
from lazytensor._native.record.recording import record
from lazytensor._native.run.evaluate import evaluate
from lazytensor._numpy.operands import Unfused, as_view

# The rules of casting that look at no values, unlike "same_value".
RULES_OF_DTYPE = ("no", "equiv", "safe", "same_kind", "unsafe")


def astype(x: Any, dtype: npt.DTypeLike, casting: Any = "unsafe") -> View:
    """The values in another dtype, or the view itself if it has that dtype already."""
    view, target = as_view(x), np.dtype(dtype)
    source = view.dtype
    if casting not in RULES_OF_DTYPE:
        raise Unfused
    if not (is_numeric(source) and is_numeric(target)):
        if source == target:
            return view
        raise Unfused
    if casting != "unsafe":
        np.empty(0, source).astype(target, casting=casting)  # For NumPy's error.
    if source == target and source.num == target.num:  # `long` equals `longlong`.
        return view
    warn = warning_flags()
    if warn < 0:
        raise Unfused
    if drops_imaginary_part(source, target):
        message = "Casting complex values to real discards the imaginary part"
        warnings.warn(message, np.exceptions.ComplexWarning, stacklevel=3)
    return record(operations.cast(target, warn), (view,))


def drops_imaginary_part(source: np.dtype[Any], target: np.dtype[Any]) -> bool:
    return source.kind == "c" and target.kind not in "cb"


def copied(x: Any, order: str = "C") -> View:
    """A new array of the same values, in order "C" or "F". Pending, if the engine can move them."""
    view = as_view(x)
    if order == "F":
        return reversed_axes(copied(reversed_axes(view)))
    if not is_movable(view.dtype):
        return adopt(evaluate(view))
    return record(operations.cast(view.dtype), (view,))


def reversed_axes(view: View) -> View:
    return view.with_phantom(view.phantom.T)


def order_letter(order: str | None, default: str) -> str:
    """One of "C", "F", "A" and "K", from any spelling that NumPy takes."""
    if order is None:
        return default
    if order in ("C", "F", "A", "K"):
        return order
    np.empty(0).ravel(order)  # type: ignore[arg-type]  # For NumPy's error.
    return (order.decode() if isinstance(order, bytes) else order).upper()


def new_order(order: str | None) -> str:
    """The order of a new array: "C", unless "F" was asked for."""
    return "F" if order_letter(order, "C") == "F" else "C"
