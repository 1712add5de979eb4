"""What the recorders share: the checks and conversions of their arguments."""

from typing import Any

import numpy as np

from lazytensor._hints import DType
from lazytensor._native.graph import View, constant, is_numeric
from lazytensor._numpy import casts
from lazytensor._numpy.bits import cast_bfloat16
from lazytensor._numpy.operands import Unfused, as_view

NUMBERS = frozenset({bool, int, float, complex})
_MOST_LISTED = 64


def converted(value: Any, dtype: DType, casting: str = "unsafe") -> View:
    view = as_view(value)
    if casts.drops_imaginary_part(view.dtype, dtype):
        raise Unfused  # NumPy warns, on the line.
    if view.dtype.metadata is not None or dtype.metadata is not None:
        raise Unfused
    if casting not in ("no", "equiv", "safe", "same_kind", "unsafe"):
        raise Unfused
    if (
        casting == "unsafe"
        and view.dtype != dtype
        and not (is_numeric(view.dtype) and is_numeric(dtype))
    ):
        return cast_bfloat16(view, dtype)
    return casts.astype(view, dtype, casting)


def require_array(array: Any) -> None:
    if type(array) is not np.ndarray or not array.ndim:
        raise Unfused


def assigned(value: Any, dtype: DType) -> View:
    """A scalar or a short list of numbers, converted as an assignment would, with no warning."""
    is_list = type(value) in (list, tuple)
    if is_list and not (len(value) <= _MOST_LISTED and NUMBERS.issuperset(map(type, value))):
        raise Unfused
    if not (is_list or type(value) in NUMBERS or isinstance(value, np.number | np.bool_)):
        raise Unfused
    if not is_numeric(dtype) or (isinstance(value, complex | np.complex64) and dtype.kind != "c"):
        raise Unfused
    if isinstance(value, np.generic) and not np.can_cast(value.dtype, dtype, "same_kind"):
        raise Unfused  # Whether that raises depends on the kind of index.
    cells = np.empty(len(value) if is_list else (), dtype)
    if dtype.char == "d" and type(value) in (int, float):
        cells[()] = value
    else:
        with np.errstate(all="raise"):
            cells[()] = value
    return constant(cells)
