"""Turns whatever a user passes into views."""

from typing import Any

import numpy as np
import numpy.typing as npt

from lazytensor._hints import Array
from lazytensor._native.eager.operands import Unfused, require_plain
from lazytensor._native.graph import SMALL_VIEW_BYTES, Handle, View, adopt, constant, wrap

__all__ = ["WEAK_SCALARS", "Unfused", "as_ndarray", "as_view", "for_write"]

# Python's own numbers take the dtype of the array that they meet (NEP 50); subclasses do not.
WEAK_SCALARS = frozenset({int, float, complex})

_MAX_NESTING = 64


def as_view(obj: Any) -> View:
    """The view that an operation reads for this operand."""
    if isinstance(obj, Handle):
        return obj._view
    if type(obj) is not np.ndarray:
        if isinstance(obj, View):
            return obj
        if isinstance(obj, list | tuple):
            return constant(as_ndarray(obj))
        obj = as_ndarray(obj)
    return constant(obj.copy()) if obj.nbytes <= SMALL_VIEW_BYTES else adopt(obj)


def for_write(obj: Any) -> Any:
    """An operand of a write, which runs before anything can change, and so needs no hash."""
    if isinstance(obj, np.ndarray) and obj.nbytes > SMALL_VIEW_BYTES:
        return wrap(as_ndarray(obj), is_promised=True)
    view = obj._view if isinstance(obj, Handle) else obj
    if isinstance(view, View) and view.distinct_bytes > SMALL_VIEW_BYTES:
        is_ready = view.is_pending or view.storage.is_promised
        return view if is_ready else wrap(view.as_array(), is_promised=True)
    return obj


def as_ndarray(obj: Any, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> Array:
    """`np.asarray`, but it takes DLPack objects too, and never drops a mask or a unit."""
    if isinstance(obj, np.ndarray):
        require_plain(type(obj))
    elif isinstance(obj, list | tuple):
        _require_plain_items(obj, _MAX_NESTING)
    elif hasattr(obj, "__dlpack__") and not hasattr(obj, "__array__"):
        obj = np.from_dlpack(obj)
    return np.asarray(obj, dtype=dtype, copy=copy)


def _require_plain_items(items: list[Any] | tuple[Any, ...], depth: int) -> None:
    nested = False
    for kind in set(map(type, items)):
        if issubclass(kind, np.ndarray):
            require_plain(kind)
        nested = nested or issubclass(kind, list | tuple)
    if nested and depth:
        for item in items:
            if isinstance(item, list | tuple):
                _require_plain_items(item, depth - 1)
