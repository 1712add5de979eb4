"""Values seen as other dtypes, and casts to and from bfloat16, which are steps on their bits."""

from typing import Any

import numpy as np

from lazytensor._hints import DType
from lazytensor._native.graph import View, is_numeric
from lazytensor._numpy.casts import astype
from lazytensor._numpy.elementwise import where
from lazytensor._numpy.operands import Unfused, as_view
from lazytensor._numpy.ufuncs import apply

_U2, _U4, _F4 = np.dtype(np.uint16), np.dtype(np.uint32), np.dtype(np.float32)


def _is_bfloat16(dtype: DType) -> bool:
    # By name, since ml_dtypes is optional.
    name = dtype.type.__module__, dtype.type.__name__
    return name == ("ml_dtypes", "bfloat16") and dtype.isnative


def seen_as(a: Any, dtype: DType) -> View:
    """`ndarray.view`, for a dtype of the same size."""
    view = as_view(a)
    if not all(is_numeric(each) or _is_bfloat16(each) for each in (view.dtype, dtype)):
        raise Unfused
    if not view.dtype.itemsize == dtype.itemsize <= 8 or dtype.kind == "b":
        raise Unfused
    return view.field(dtype, 0)


def cast_bfloat16(a: Any, dtype: DType) -> View:
    """It is the upper half of a float32."""
    view = as_view(a)
    if _is_bfloat16(view.dtype) and dtype.char in "fd":
        return astype(
            apply(np.left_shift, astype(view.field(_U2, 0), _U4), 16).field(_F4, 0), dtype
        )
    if not (_is_bfloat16(dtype) and is_numeric(view.dtype) and np.can_cast(view.dtype, _F4)):
        raise Unfused
    single = astype(view, _F4)
    bits = single.field(_U4, 0)
    upper = apply(np.right_shift, bits, 16)
    half_to_even = apply(np.add, apply(np.bitwise_and, upper, 1), 0x7FFF)
    rounded = apply(np.right_shift, apply(np.add, bits, half_to_even), 16)
    quiet_nan = apply(np.bitwise_or, apply(np.bitwise_and, upper, 0x8000), 0x7FC0)
    return astype(where(apply(np.isnan, single), quiet_nan, rounded), _U2).field(dtype, 0)
