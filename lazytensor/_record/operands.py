"""Turns whatever a user passes into views."""

from typing import Any

import numpy as np
import numpy.typing as npt

from lazytensor._hints import Array
from lazytensor._native.graph import SMALL_VIEW_BYTES, Handle, View, adopt, constant, wrap

# Python's own numbers take the dtype of the array that they meet (NEP 50); subclasses do not.
WEAK_SCALARS = frozenset({int, float, complex})

_PLAIN_SUBCLASSES = (np.memmap, np.recarray)
_MAX_NESTING = 64


class Unfused(Exception):
    """The engine does not take this call, so NumPy must run it."""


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


def require_plain(kind: type) -> None:
    """Refuses a subclass of ndarray that may mean more than its elements."""
    if kind is np.ndarray or issubclass(kind, _PLAIN_SUBCLASSES):
        return
    # By name, because touching np.ma imports it.
    if any(base.__name__ == "MaskedArray" for base in kind.__mro__):
        lost, way_out = "its mask", "x.filled(value), or x.data to ignore the mask"
    else:
        lost, way_out = "what it adds to an ndarray", "np.asarray(x) for the bare elements"
    raise TypeError(
        f"lazytensor cannot take a {kind.__name__} without losing {lost}; pass {way_out}"
    )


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


def stand_in(view: View) -> Array:
    """A read-only array of the view's shape and dtype, for asking NumPy about those alone."""
    return np.broadcast_to(np.zeros((), view.dtype), view.shape)
