"""The Array API's questions about dtypes, and its cast. None of them evaluates a tensor."""

from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lazytensor._api.entry import asarray
from lazytensor._api.hints import Device
from lazytensor._tensor import LazyTensor, require_cpu

__all__ = ["astype", "can_cast", "finfo", "iinfo", "isdtype", "result_type"]


def _dtype_of(value: Any) -> Any:
    return value.dtype if isinstance(value, LazyTensor | np.ndarray) else value


def astype(
    x: ArrayLike,
    dtype: DTypeLike,
    /,
    *,
    copy: bool = True,
    device: Device = None,
    order: Literal["C", "F", "A", "K"] = "K",
    casting: Literal["no", "equiv", "safe", "same_kind", "same_value", "unsafe"] = "unsafe",
) -> LazyTensor:
    """`x` cast to `dtype`; with ``copy=False``, `x` itself if it has that dtype already."""
    require_cpu("astype", device)
    return asarray(x).astype(dtype, order=order, casting=casting, copy=copy)


def can_cast(from_: DTypeLike | LazyTensor, to: DTypeLike, /) -> bool:
    """Whether the promotion rules allow a cast from one dtype to the other."""
    return np.can_cast(_dtype_of(from_), to)


def finfo(type: DTypeLike | LazyTensor, /) -> "np.finfo[Any]":
    """The limits of a floating-point dtype, or of a tensor's."""
    return np.finfo(_dtype_of(type))


def iinfo(type: DTypeLike | LazyTensor, /) -> "np.iinfo[Any]":
    """The limits of an integer dtype, or of a tensor's."""
    return np.iinfo(_dtype_of(type))


def isdtype(dtype: np.dtype[Any] | type, kind: DTypeLike | tuple[DTypeLike, ...]) -> bool:
    """Whether `dtype` is of a kind, such as ``"real floating"``, or of any in a tuple."""
    return np.isdtype(dtype, kind)


def result_type(*arrays_and_dtypes: ArrayLike | DTypeLike) -> np.dtype[Any]:
    """The dtype to which these tensors, dtypes and scalars promote."""
    return np.result_type(*map(_dtype_of, arrays_and_dtypes))
