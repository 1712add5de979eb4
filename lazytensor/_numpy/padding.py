"""Padding, as a join along each padded axis: with broadcast constants, or slices of the array."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from lazytensor._hints import DType
from lazytensor._native.graph import View, constant, is_movable
from lazytensor._native.record.recording import extended, joined
from lazytensor._numpy.casts import copied
from lazytensor._numpy.operands import Unfused, as_view
from lazytensor._numpy.repeats import along
from lazytensor._numpy.views import broadcast_to

_BORDERS = ("edge", "reflect", "symmetric", "wrap")


def pad(array: Any, pad_width: Any, mode: Any = "constant", **kwargs: Any) -> View:
    """`np.pad`, with a constant."""
    values = np.array(kwargs.pop("constant_values", 0))
    if kwargs or not (isinstance(mode, str) and mode == "constant"):
        raise Unfused
    view = as_view(array)
    if view.ndim == 0 or view.size == 0 or not is_movable(view.dtype):
        raise Unfused
    widths = _widths(pad_width, view.ndim)
    fills = _pairs(values, view.ndim, "constant_values")
    if values.size == 1:
        return pad_uniformly(view, widths, _element(fills[0][0], view.dtype))
    # Later axes are padded later, because their values fill the corners.
    for axis, (before, after) in enumerate(fills):
        sides = _element(before, view.dtype), _element(after, view.dtype)
        view = extended(view, axis, *widths[axis], *sides)
    return view if any(map(any, widths)) else copied(view)


def pad_from_within(array: Any, pad_width: Any, mode: Any) -> View:
    """`np.pad`, with a border that repeats the array's own elements, each at most once."""
    view = padded = as_view(array)
    if mode not in _BORDERS or not (view.ndim and view.size and is_movable(view.dtype)):
        raise Unfused
    for axis, (before, after) in reversed(list(enumerate(_widths(pad_width, view.ndim)))):
        backwards = along(padded, axis, None, None, -1)
        first = _border(padded, axis, before, mode)
        last = along(_border(backwards, axis, after, mode), axis, None, None, -1)
        if before or after:
            padded = joined(tuple([p for p in (first, padded, last) if p.size]), axis, view.dtype)
    return copied(view) if padded is view else padded


def _border(view: View, axis: int, width: int, mode: str) -> View:
    """What goes before the view."""
    extent, skipped = view.shape[axis], int(mode == "reflect")
    if mode == "edge":
        shape = (*view.shape[:axis], width, *view.shape[axis + 1 :])
        return broadcast_to(along(view, axis, 1), shape)
    if width + skipped > extent:
        raise Unfused
    if mode == "wrap":
        return along(view, axis, extent - width, None)
    return along(along(view, axis, skipped, skipped + width), axis, None, None, -1)


def pad_uniformly(view: View, widths: Sequence[Sequence[int]], value: View) -> View:
    """A new value: a non-empty view amid copies of one element of the same movable dtype."""
    # Inner axes first, so that the margins of the outer ones are single long runs.
    for axis in reversed(range(view.ndim)):
        before, after = widths[axis]
        view = extended(view, axis, before, after, value, value)
    return view if any(map(any, widths)) else copied(view)


def _element(value: Any, dtype: DType) -> View:
    # Assigning to a slice converts as np.pad does, which differs from np.array(value, dtype).
    element = np.zeros(1, dtype)
    element[:] = value
    return constant(element)


def _widths(pad_width: Any, ndim: int) -> list[tuple[int, int]]:
    if isinstance(pad_width, dict):
        by_axis: list[Any] = [(0, 0)] * ndim
        for axis, width in pad_width.items():
            by_axis[axis] = width if isinstance(width, tuple) else (width, width)
        pad_width = by_axis
    widths = np.asarray(pad_width)
    if widths.dtype.kind != "i":
        raise TypeError(f"pad: pad_width must hold signed integers, got {pad_width!r}")
    if min(widths.flat, default=0) < 0:
        raise ValueError(f"pad: pad_width cannot be negative, got {pad_width!r}; slice to crop")
    return [(int(before), int(after)) for before, after in _pairs(widths, ndim, "pad_width")]


def _pairs(values: np.ndarray[Any, Any], ndim: int, name: str) -> Sequence[Sequence[Any]]:
    """A (before, after) pair for each axis."""
    # np.pad keeps a single pair as NumPy's scalars and turns more into Python's, and the two
    # kinds differ in what they do when they are out of the array's range.
    if values.ndim < 3 and values.size in (1, 2) and values.shape != (2, 1):
        return [(values.flat[0], values.flat[-1])] * ndim
    if values.shape == (ndim, 2):
        return list(values.tolist())
    try:
        pairs: list[list[Any]] = np.broadcast_to(values, (ndim, 2)).tolist()
    except ValueError:
        raise ValueError(
            f"pad: {name} must be one value, one (before, after) pair or a pair for each of the "
            f"{ndim} axes, got shape {values.shape}"
        ) from None
    return pairs
