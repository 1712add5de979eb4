"""Reads the `np.errstate` in force, in the form that operations carry."""

from contextvars import ContextVar

import numpy as np
from numpy._core import umath

from lazytensor._graph.operations import DIVIDE, INVALID, OVERFLOW, UNDERFLOW

_FLAGS = {"divide": DIVIDE, "over": OVERFLOW, "under": UNDERFLOW, "invalid": INVALID}

# np.geterr costs as much as recording an operation, so its answer is kept for as long as the
# object that NumPy holds the state in stays the same.
_state: ContextVar[object] | None = getattr(umath, "_extobj_contextvar", None)
_last: tuple[object, int | None] = (object(), None)


def warning_flags() -> int | None:
    """The flags set to "warn", or None if the state needs NumPy to run the operation at once."""
    global _last
    state = _state.get() if _state is not None else object()
    seen, flags = _last
    if state is not seen:
        modes = np.geterr()
        flags = sum(_FLAGS[name] for name, mode in modes.items() if mode == "warn")
        if not set(modes.values()) <= {"warn", "ignore"}:
            flags = None
        _last = (state, flags)
    return flags
