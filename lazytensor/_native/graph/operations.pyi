import enum
from collections.abc import Callable
from contextlib import AbstractContextManager
from fractions import Fraction
from typing import Final, final

import numpy as np

from lazytensor._hints import DType

INVALID_FLAG: int
LOOP_COST: int
ROUNDINGS: dict[str, int]

class Kind(enum.IntEnum):
    CAST = 0
    UFUNC = 1
    WHERE = 2
    PIXEL = 3
    JOIN = 4
    PATCH = 5
    FOLD = 6
    SCAN = 7
    SELECTION = 8

class Exponent(enum.IntEnum):
    ANY = 0
    SCALAR = 1
    FULL = 2

@final
class Operation:
    kind: Final[Kind]
    name: Final[str]
    is_elementwise: Final[bool]
    cost: Final[int]
    inputs: Final[tuple[DType, ...]]
    dtype: Final[DType]
    warn: Final[int]
    detail: Final[object]

def cast(dtype: DType, warn: int = 0) -> Operation: ...
def where(dtype: DType) -> Operation: ...
def join(dtype: DType, axis: int, name: str = "concatenate") -> Operation: ...
def has_loop(ufunc: np.ufunc, dtypes: tuple[DType, ...]) -> bool: ...
def call(
    ufunc: np.ufunc,
    dtypes: tuple[DType, ...],
    warn: int,
    output: int,
    has_plain_bounds: bool,
    exponent: Exponent,
    is_thread_safe: bool,
    context: Callable[[], AbstractContextManager[object]] | None,
    wording: str | None,
) -> Operation: ...
def look_up(dtype_code: str, index_code: str) -> Operation: ...
def search(dtype_code: str, from_right: bool, is_even: bool) -> Operation: ...
def scan(name: str, dtype_code: str, axis: int, warn: int) -> Operation: ...
def pixel_product(dtype: DType, scale: Fraction, rounding: str, saturate: bool) -> Operation: ...
