"""Concatenating and stacking. Each piece is computed into its part of the result."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from lazytensor._graph import View, operations
from lazytensor._graph.operations import DType, is_movable, is_numeric
from lazytensor._record.casts import astype, copied, drops_imaginary_part
from lazytensor._record.operands import Unfused, as_view
from lazytensor._record.padding import resized
from lazytensor._record.views import reshape
from lazytensor._run import evaluate, record

_MANY_PIECES = 64
_MANY_APPENDS = 6
_SMALL_PIECE = 4096
_SMALL_JOIN = 1 << 20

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
        if any(type(item) in (int, float, complex) for item in arrays):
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
    return _join("stack", [p.with_layout(p.layout[key]) for p in pieces], axis, dtype, casting)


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
    return [p.with_layout(p.layout[keys[p.ndim]]) if p.ndim < len(keys) else p for p in pieces]


def _join(name: str, pieces: list[View], axis: Any, dtype: Any, casting: Any) -> View:
    first = pieces[0].shape
    if not first:
        raise ValueError(f"{name}: zero-dimensional arrays cannot be concatenated; use np.stack")
    axis = normalize_axis_index(axis, len(first))
    for number, piece in enumerate(pieces):
        shape = piece.shape
        if len(shape) != len(first) or resized(shape, axis, first[axis]) != first:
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
    joined = resized(first, axis, sum(piece.shape[axis] for piece in pieces))
    result = record(operations.concatenate(dtype, axis), tuple(pieces), joined)
    if _is_cheaper_at_once(pieces, result):
        arrays = [evaluate(p) if p.is_pending else p.as_array(False) for p in pieces]
        result.storage.publish(np.concatenate(arrays, axis, out=np.empty(joined, dtype)))
    return result


def _is_cheaper_at_once(pieces: list[View], result: View) -> bool:
    """Whether copying the pieces takes less time than planning the copy would."""
    size, join = result.size * result.dtype.itemsize, result.storage.operation
    if len(pieces) >= _MANY_PIECES:
        return size <= len(pieces) * _SMALL_PIECE and not any(p.is_pending for p in pieces)
    # A loop that appends to an array gives it a new shape, and so needs a new plan, every time.
    added = [p.size * p.dtype.itemsize for p in pieces if p.storage.operation is not join]
    if size > _SMALL_JOIN or sum(added) > _SMALL_PIECE:
        return False
    for _ in range(_MANY_APPENDS):
        earlier = next((p.storage for p in pieces if p.storage.operation is join), None)
        if earlier is None or earlier.array is not None:
            return earlier is not None
        pieces = [read.view for read in earlier.reads]
    return True


def _common_dtype(dtypes: list[DType], requested: Any, casting: Any) -> DType:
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
