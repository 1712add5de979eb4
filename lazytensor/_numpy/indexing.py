"""Sorts indices into those that give a view, those that give an element, and the rest."""

import operator
from typing import Any

import numpy as np

from lazytensor._native.graph import Handle, View, adopt
from lazytensor._native.run.evaluate import peek

_BASIC = frozenset({int, slice, type(None), type(Ellipsis)})


def basic_key(key: Any) -> tuple[Any, ...] | None:
    """The key as a tuple of ints, slices, None and Ellipsis; None for advanced indexing."""
    items = key if isinstance(key, tuple) else (key,)
    if _BASIC.issuperset(map(type, items)):
        return items
    if not all(type(item) in _BASIC or _is_integer(item) for item in items):
        return None
    return tuple(item if type(item) in _BASIC else operator.index(item) for item in items)


def _is_integer(item: Any) -> bool:
    if isinstance(item, Handle):
        return item._is_scalar and item._view.dtype.kind in "iu"
    return isinstance(item, np.integer) and not isinstance(item, np.timedelta64)


def picks_element(key: tuple[Any, ...], view: View) -> bool:
    """Whether NumPy would answer this basic key with a scalar."""
    return len(key) == view.ndim and all(type(item) is int for item in key)


def element(view: View) -> View:
    """A private copy of a 0-d view, read now, in the dtype of NumPy's scalar."""
    values = peek(view)
    return adopt(values.copy() if view.dtype.hasobject else np.array(values[()]))
