"""Hands another library NumPy's values for a tensor, where it would not know what one is."""

from collections.abc import Callable
from typing import Any

import numpy as np

from lazytensor._native.graph import Handle
from lazytensor._native.run.evaluate import peek
from lazytensor._native.run.readers import materialize


def adds_meaning(x: Any) -> bool:
    """Whether it is a subclass of ndarray, with a mask or a unit, that no tensor can stand for."""
    is_subclass = type(x) is not np.ndarray and isinstance(x, np.ndarray)
    return is_subclass and not isinstance(x, np.memmap | np.recarray)


def wraps_results(x: Any) -> bool:
    """Whether a ufunc gives its result the type of this operand, as it does for PyTorch's."""
    return hasattr(type(x), "__array_wrap__") and not isinstance(x, np.ndarray | np.generic)


def element_value(x: Any) -> Any:
    """What NumPy would have in place of a tensor that stands for an element; else `x`."""
    is_element = isinstance(x, Handle) and (x._is_scalar or x._is_record)
    return peek(x._view).copy()[()] if is_element else x


def held_object(x: Any) -> Any:
    """The Python object, for an element of dtype object: a 0-d array would act otherwise."""
    is_object = isinstance(x, Handle) and x._is_scalar and x._view.dtype.hasobject
    return element_value(x) if is_object else x


def operand(x: Any) -> Any:
    """NumPy's scalar or a read-only array for a tensor; anything else as it is."""
    if not isinstance(x, Handle):
        return x
    values = peek(x._view)
    return values.copy()[()] if x._is_scalar else values


def call_torch(function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
    return function(*_for_torch(args), **_for_torch(kwargs or {}))


def _for_torch(x: Any) -> Any:
    if isinstance(x, Handle):
        # PyTorch warns of a read-only array, and refuses a negative stride.
        return operand(x) if x._is_scalar else np.require(materialize(x._view), requirements="W")
    if isinstance(x, list | tuple):
        items = list(map(_for_torch, x))
        return items if isinstance(x, list) else tuple(items)
    if isinstance(x, dict):
        return {key: _for_torch(item) for key, item in x.items()}
    if isinstance(x, slice):
        return slice(*_for_torch((x.start, x.stop, x.step)))
    return x
