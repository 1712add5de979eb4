"""Concatenating and stacking. Each piece is computed into its part of the result."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from lazytensor._hints import DType
from lazytensor._native.graph import View, is_movable, is_numeric
from lazytensor._native.record.recording import joined
from lazytensor._numpy.casts import RULES_OF_DTYPE, astype, copied, drops_imaginary_part
from lazytensor._numpy.operands import WEAK_SCALARS, Unfused, as_view
from lazytensor._numpy.views import reshape

# Indexes that give a piece of each low rank the rank that the function needs.
_AT_LEAST_1D = [(None, ...)]
_AT_LEAST_2D = [(None, None, ...), (None, ...)]
_AT_LEAST_3D = [(None, None, None, ...), (None, ..., None), (..., None)]


def concatenate(
    arrays: Any, /, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: Any = "same_kind"
) -> View:
    """`np.concatenate`."""
    pieces = _pieces(arrays, out)
    if axis is None:
        if any(type(item) in WEAK_SCALARS for item in arrays):
            raise Unfused  # Here alone, Python scalars take the dtype of the other pieces.
        pieces, axis = [reshape(piece, (-1,)) for piece in pieces], 0
    if isinstance(axis, bool):
        raise TypeError(f"concatenate: axis must be an integer or None, got {axis!r}")
    return _join("concatenate", pieces, axis, dtype, casting)


def stack(
    arrays: Any, axis: Any = 0, out: Any = None, *, dtype: Any = None, casting: Any = "same_kind"
) -> View:
    """`np.stack`."""
    pieces = _pieces(arrays, out)
    shape = pieces[0].shape
    for number, piece in enumerate(pieces):
        if piece.shape != shape:
            raise ValueError(
                f"stack: all input arrays must have the same shape, but array 0 has {shape} "
                f"and array {number} has {piece.shape}"
            )
    axis = normalize_axis_index(axis, len(shape) + 1)
    key = (*(slice(None),) * axis, None, ...)
    return _join("stack", [p.with_phantom(p.phantom[key]) for p in pieces], axis, dtype, casting)


def hstack(tup: Any, *, dtype: Any = None, casting: Any = "same_kind") -> View:
    """`np.hstack`."""
    pieces = _raised(_pieces(tup), _AT_LEAST_1D)
    return _join("hstack", pieces, 0 if pieces[0].ndim == 1 else 1, dtype, casting)


def vstack(tup: Any, *, dtype: Any = None, casting: Any = "same_kind") -> View:
    """`np.vstack`."""
    return _join("vstack", _raised(_pieces(tup), _AT_LEAST_2D), 0, dtype, casting)


def dstack(tup: Any) -> View:
    """`np.dstack`."""
    return _join("dstack", _raised(_pieces(tup), _AT_LEAST_3D), 2, None, "same_kind")


def _pieces(arrays: Any, out: Any = None) -> list[View]:
    if out is not None or not isinstance(arrays, list | tuple) or not arrays:
        raise Unfused
    return [as_view(item) for item in arrays]


def _raised(pieces: list[View], keys: Sequence[Any]) -> list[View]:
    return [p.with_phantom(p.phantom[keys[p.ndim]]) if p.ndim < len(keys) else p for p in pieces]


def _join(name: str, pieces: list[View], axis: Any, dtype: Any, casting: Any) -> View:
    first = pieces[0].shape
    if not first:
        raise ValueError(f"{name}: zero-dimensional arrays cannot be concatenated; use np.stack")
    axis = normalize_axis_index(axis, len(first))
    for number, piece in enumerate(pieces):
        shape = piece.shape
        if len(shape) != len(first) or (*shape[:axis], first[axis], *shape[axis + 1 :]) != first:
            raise ValueError(
                f"{name}: the arrays must have the same shape except along axis {axis}, "
                f"but array 0 has {first} and array {number} has {shape}"
            )
    dtype = _common_dtype([piece.dtype for piece in pieces], dtype, casting)
    pieces = [astype(piece, dtype) for piece in pieces if piece.size]
    if not pieces:
        raise Unfused
    if len(pieces) == 1:
        return copied(pieces[0])
    return joined(tuple(pieces), axis, dtype)


def _common_dtype(dtypes: list[DType], requested: Any, casting: Any) -> DType:
    if casting not in RULES_OF_DTYPE:
        raise Unfused
    distinct = list({(dtype, dtype.char): dtype for dtype in dtypes}.values())
    target = None if requested is None else np.dtype(requested)
    if target is not None and any(drops_imaginary_part(dtype, target) for dtype in distinct):
        raise Unfused  # NumPy warns once, not once for each piece.
    # Joining nothing gives NumPy's promotion and its errors.
    nothing = [np.empty(0, dtype) for dtype in distinct]
    common: DType = np.concatenate(nothing, dtype=target, casting=casting).dtype
    if not is_movable(common):
        raise Unfused
    if not all(dtype == common or (is_numeric(dtype) and is_numeric(common)) for dtype in distinct):
        raise Unfused
    return common
