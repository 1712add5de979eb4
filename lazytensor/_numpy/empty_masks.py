"""Keeps an empty tensor a mask when it indexes an ndarray.

NumPy casts an empty index to integers unless it is an ndarray, for the sake of `a[[]]`. A mask with
several axes would then index only one. NumPy first tries the index as an integer, which tells this
conversion from any other, and the cast keeps a subclass, which can undo it.
"""

import sys
import threading
from typing import Any

import numpy as np

from lazytensor._hints import Array
from lazytensor._native.graph import View

_last = threading.local()


class _Mask(np.ndarray[Any, Any]):
    def __array_finalize__(self, source: Any) -> None:
        if self.dtype != bool:
            state: Any = 1, self.shape, np.dtype(bool), False, b""
            self.__setstate__(state)


def note_indexing(view: View) -> None:
    """Call from compiled code, when an empty view has been tried as an integer."""
    if view.ndim > 1 and view.dtype == bool:
        _last.attempt = _attempt(view, 2)


def is_indexing(view: View) -> bool:
    """Call from `__array__`: whether the same instruction has just tried it as an integer."""
    return not view.size and vars(_last).pop("attempt", None) == _attempt(view, 3)


def as_index(view: View) -> Array:
    return _Mask(view.shape, bool)


def _attempt(view: View, depth: int) -> tuple[int, ...]:
    try:
        frame = sys._getframe(depth)
    except ValueError:  # A thread that runs no Python code of its own.
        return (id(view),)
    return id(view), id(frame), frame.f_lasti
