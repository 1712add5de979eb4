"""The Array API's dtypes and constants, which are NumPy's own, and its inspection entry point."""

from typing import TYPE_CHECKING, Final

from numpy import (
    bool,
    complex64,
    complex128,
    e,
    float16,
    float32,
    float64,
    inf,
    int8,
    int16,
    int32,
    int64,
    nan,
    newaxis,
    pi,
    uint8,
    uint16,
    uint32,
    uint64,
)

if TYPE_CHECKING:
    from array_api_compat.numpy._info import __array_namespace_info__ as _Info

__all__ = [
    "__array_api_version__",
    "__array_namespace_info__",
    "bool",
    "complex64",
    "complex128",
    "e",
    "float16",
    "float32",
    "float64",
    "inf",
    "int8",
    "int16",
    "int32",
    "int64",
    "nan",
    "newaxis",
    "pi",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]

__array_api_version__: Final = "2025.12"


def __array_namespace_info__() -> "_Info":
    """An object that lists the capabilities, devices and dtypes, which are the same as NumPy's."""
    from array_api_compat.numpy import _info

    return _info.__array_namespace_info__()
