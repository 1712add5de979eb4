"""Chooses a ufunc's loop for the kinds of its operands, once for each combination."""

from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from lazytensor._native.eager.numpy_names import CLIP, NUMPY_UFUNCS
from lazytensor._native.graph import is_numeric, operations
from lazytensor._native.graph.operations import Exponent, Operation
from lazytensor._numpy import foreign
from lazytensor._numpy.casts import drops_imaginary_part

# A dtype, or int, float or complex for a Python scalar.
OperandKind: TypeAlias = np.dtype[Any] | type

_BOUNDING = (CLIP, np.maximum, np.minimum)


class Loop(NamedTuple):
    """How to record a ufunc."""

    dtypes: tuple[np.dtype[Any], ...]  # Of the inputs, then the outputs.
    outputs: tuple[Operation, ...]
    with_plain_bounds: Operation | None  # For a clip, maximum or minimum.
    with_scalar_exponent: Operation | None  # For a power of floats.
    raises_on_values: bool  # A signed power, which refuses negative exponents.
    is_foreign: bool  # Not one of NumPy's own.
    is_routine: bool  # Has one output, and is neither a power nor foreign.


# `long` and `longlong` compare equal, so only their classes keep them apart.
@lru_cache(maxsize=4096, typed=True)
def find_loop(
    ufunc: np.ufunc,
    warn: int,
    dtype: np.dtype[Any] | None,
    casting: str,
    out_dtype: np.dtype[Any] | None,
    *kinds: OperandKind,
) -> Loop | None:
    """The loop, or None if NumPy must run the call. Raises NumPy's errors of dtype."""
    given = [kind for kind in kinds if isinstance(kind, np.dtype)]
    asked = [d for d in (dtype, out_dtype) if d is not None]
    if ufunc.signature or not given or not all(map(is_numeric, given + asked)):
        return None
    if casting not in ("safe", "same_kind", "unsafe") or not (dtype is None or dtype.isnative):
        return None
    options: dict[str, Any] = {"casting": casting}
    if dtype is not None:
        options["signature"] = (None,) * ufunc.nin + (type(dtype),) * ufunc.nout
    dtypes = ufunc.resolve_dtypes(kinds + (out_dtype,) * ufunc.nout, **options)
    if warn < 0 or not all(map(is_numeric, dtypes)):
        return None
    # Dtypes with and without metadata share a cache entry, so neither may keep it.
    dtypes = tuple(np.dtype(d.char) for d in dtypes)
    if not operations.has_loop(ufunc, dtypes) or any(map(_needs_numpy_cast, kinds, dtypes)):
        return None

    outputs = tuple(operation_of(ufunc, dtypes, warn, i) for i in range(ufunc.nout))
    bounded = operation_of(ufunc, dtypes, warn, 0, True) if ufunc in _BOUNDING else None
    raises = ufunc is np.power and dtypes[1].kind == "i"
    is_foreign = ufunc not in NUMPY_UFUNCS
    routine = ufunc.nout == 1 and not (ufunc is np.power or is_foreign)
    has_float_exponent = ufunc is np.power and dtypes[1].char in "fd"
    power = (
        operation_of(ufunc, dtypes, warn, 0, False, Exponent.SCALAR) if has_float_exponent else None
    )
    return Loop(dtypes, outputs, bounded, power, raises, is_foreign, routine)


def operation_of(
    ufunc: np.ufunc,
    dtypes: tuple[np.dtype[Any], ...],
    warn: int,
    output: int,
    has_plain_bounds: bool = False,
    exponent: Exponent = Exponent.ANY,
    wording: str | None = None,
) -> Operation:
    """The same object for the same call, so that its plans are found again."""
    codes = "".join([dtype.char for dtype in dtypes])
    return _operation_of(ufunc, codes, warn, output, has_plain_bounds, exponent, wording)


@lru_cache(maxsize=4096)
def _operation_of(
    ufunc: np.ufunc,
    codes: str,
    warn: int,
    output: int,
    has_plain_bounds: bool,
    exponent: Exponent,
    wording: str | None,
) -> Operation:
    dtypes = tuple(map(np.dtype, codes))
    context = None if ufunc in NUMPY_UFUNCS else foreign.as_recorded
    is_thread_safe = foreign.is_thread_safe(ufunc)
    return operations.call(
        ufunc, dtypes, warn, output, has_plain_bounds, exponent, is_thread_safe, context, wording
    )


def _needs_numpy_cast(kind: OperandKind, dtype: np.dtype[Any]) -> bool:
    """Whether an input is cast in a way that has rules or warnings of its own."""
    if isinstance(kind, np.dtype):
        return drops_imaginary_part(kind, dtype)
    return dtype.kind not in {int: "iufc", float: "bfc", complex: "bc"}[kind]
