"""The operations that a pending value can hold. The front end has validated their arguments."""

import enum
import itertools
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from lazytensor._native import engine

DType: TypeAlias = np.dtype[Any]

# Floating-point flags, numbered as NumPy numbers them.
DIVIDE, OVERFLOW, UNDERFLOW, INVALID = 1, 2, 4, 8

_intern = lru_cache(maxsize=4096)


class Kind(enum.Enum):
    CAST = enum.auto()
    UFUNC = enum.auto()
    WHERE = enum.auto()
    PIXEL = enum.auto()
    CONCATENATE = enum.auto()
    REDUCE = enum.auto()


class Exponent(enum.Enum):
    """How NumPy would hand a power's loop its exponent. A stride of 0 lets it take shortcuts."""

    ANY = enum.auto()
    SCALAR = enum.auto()
    FULL = enum.auto()


@dataclass(frozen=True, slots=True, eq=False)
class Operation:
    """Interned, so that a plan's key can name it by `serial`."""

    kind: Kind
    name: str
    inputs: tuple[DType, ...]  # Inputs of other numeric dtypes are cast to these in the pass.
    dtype: DType
    warn: int = 0  # The flags that were set to "warn" when the operation was recorded.
    detail: Any = None
    serial: int = field(default_factory=itertools.count(1).__next__)


@dataclass(frozen=True, slots=True)
class UfuncCall:
    ufunc: np.ufunc
    outputs: tuple[DType, ...]
    output: int
    plain_bounds: bool
    exponent: Exponent


@dataclass(frozen=True, slots=True)
class PixelRule:
    scale: Fraction
    rounding: str
    saturate: bool


def is_movable(dtype: DType) -> bool:
    """Whether the engine can relay out elements of this dtype as plain bytes."""
    return not dtype.hasobject and dtype.itemsize > 0


def is_numeric(dtype: DType) -> bool:
    """Whether the engine can compute with this dtype, in either byte order."""
    return dtype.char in "?bBhHiIlLqQefdFD" and dtype.isbuiltin != 2


def has_loop(ufunc: np.ufunc, dtypes: tuple[DType, ...]) -> bool:
    """Whether `call` can fuse this ufunc, for dtypes as `ufunc.resolve_dtypes` gives them."""
    return (
        ufunc.signature is None and all(map(is_numeric, dtypes)) and engine.has_loop(ufunc, dtypes)
    )


@_intern
def _cast(dtype: DType, warn: int, _identity: object) -> Operation:
    return Operation(Kind.CAST, "cast", (dtype,), dtype, warn)


def cast(dtype: DType, warn: int = 0) -> Operation:
    """A cast between numeric dtypes, or a plain copy of any movable dtype to itself."""
    # Dtypes that differ only in their metadata or C type compare equal.
    return _cast(dtype, warn, id(dtype) if dtype.metadata else dtype.char)


@_intern
def call(
    ufunc: np.ufunc,
    dtypes: tuple[DType, ...],
    warn: int,
    output: int = 0,
    plain_bounds: bool = False,
    exponent: Exponent = Exponent.ANY,
) -> Operation:
    """One output of a ufunc.

    `plain_bounds` promises that every input of a clip, maximum or minimum but the first is a
    scalar other than NaN, which allows a cheaper step.
    """
    inputs, outputs = dtypes[: ufunc.nin], dtypes[ufunc.nin :]
    detail = UfuncCall(ufunc, outputs, output, plain_bounds, exponent)
    return Operation(Kind.UFUNC, ufunc.__name__, inputs, outputs[output], warn, detail)


@_intern
def where(dtype: DType) -> Operation:
    """`np.where(condition, x, y)` with a native numeric result."""
    return Operation(Kind.WHERE, "where", (np.dtype(bool), dtype, dtype), dtype)


@_intern
def pixel_product(dtype: DType, scale: Fraction, rounding: str, saturate: bool) -> Operation:
    """The exact `a * b * scale`, rounded once, for integers of up to 32 bits.

    The scale's numerator is below 2**63 and its denominator below 2**96.
    """
    rule = PixelRule(scale, rounding, saturate)
    return Operation(Kind.PIXEL, "pixelwise_multiply", (dtype, dtype), dtype, detail=rule)


@_intern
def concatenate(dtype: DType, axis: int) -> Operation:
    """Joins non-empty pieces that already have this movable dtype, along a non-negative axis."""
    return Operation(Kind.CONCATENATE, "concatenate", (), dtype, detail=axis)


@_intern
def patchwork(dtype: DType, axis: int) -> Operation:
    """A join that stands for a source, some slabs of which have been copied before a write."""
    return Operation(Kind.CONCATENATE, "patchwork", (), dtype, detail=axis)


@_intern
def reduce(ufunc: np.ufunc, dtype: DType, axes: tuple[int, ...], warn: int) -> Operation:
    """Reduces a non-empty input over sorted axes, which the result keeps with length 1.

    Sums take integers, float32, float64 and complex; products the same but complex; maximum and
    minimum the same as products, and bool. The input is cast to `dtype`, which is native.
    """
    return Operation(Kind.REDUCE, ufunc.__name__, (dtype,), dtype, warn, axes)
