"""Functions whose result is their argument over again: as a broadcast, or as a join of slices."""

import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from lazytensor._native.eager.numpy_names import UNSET
from lazytensor._native.graph import View, is_movable
from lazytensor._native.record.recording import joined
from lazytensor._numpy import joins, views
from lazytensor._numpy.arguments import one_axis
from lazytensor._numpy.casts import copied
from lazytensor._numpy.operands import Unfused, as_view
from lazytensor._numpy.ufuncs import apply

_HIGHEST_DIFFERENCE = 4


def _movable(a: Any) -> View:
    view = as_view(a)
    if not (view.size and view.ndim and is_movable(view.dtype)):
        raise Unfused
    return view


def _integers(values: Any) -> list[int]:
    values = values if isinstance(values, tuple | list) else [values]
    if not all(type(value) is int or isinstance(value, np.integer) for value in values):
        raise Unfused
    return [int(value) for value in values]


def along(view: View, axis: int, *bounds: int | None) -> View:
    """A slice of one axis."""
    return views.index(view, (*[slice(None)] * axis, slice(*bounds)))


def repeat(a: Any, repeats: Any, axis: Any = None) -> View:
    view, counts = _movable(a), _integers(repeats)
    if len(counts) != 1 or counts[0] < 1:
        raise Unfused
    last = view.ndim - 1 if axis is None else one_axis("repeat", axis, view.ndim)
    before, after = view.shape[: last + 1], view.shape[last + 1 :]
    spread = views.broadcast_to(
        views.reshape(view, (*before, 1, *after)), (*before, *counts, *after)
    )
    return views.reshape(copied(spread), -1 if axis is None else (*before[:-1], -1, *after))


def tile(A: Any, reps: Any) -> View:
    view, counts = _movable(A), _integers(reps)
    if min(counts, default=1) < 1:
        raise Unfused
    shape = (1,) * (len(counts) - view.ndim) + view.shape
    pairs = list(zip([1] * (len(shape) - len(counts)) + counts, shape, strict=True))
    apart = views.reshape(view, [n for extent in shape for n in (1, extent)])
    spread = views.broadcast_to(apart, [n for pair in pairs for n in pair])
    return views.reshape(copied(spread), [count * extent for count, extent in pairs])


def roll(a: Any, shift: Any, axis: Any = None) -> View:
    view = _movable(a)
    if axis is None:
        return views.reshape(roll(views.reshape(view, -1), shift, 0), view.shape)
    totals = [0] * view.ndim
    for amount, number in np.broadcast(_integers(shift), _integers(axis)):
        totals[normalize_axis_index(number, view.ndim)] += int(amount)
    rolled = view
    for number in reversed(range(view.ndim)):
        if seam := -totals[number] % view.shape[number]:
            pieces = along(rolled, number, seam, None), along(rolled, number, seam)
            rolled = joined(pieces, number, view.dtype)
    return copied(view) if rolled is view else rolled


def diff(a: Any, n: Any = 1, axis: Any = -1, prepend: Any = UNSET, append: Any = UNSET) -> View:
    view = _movable(a)
    axis = normalize_axis_index(axis, view.ndim)
    if not 0 < operator.index(n) <= min(_HIGHEST_DIFFERENCE, view.shape[axis] - 1):
        raise Unfused
    end = (*view.shape[:axis], 1, *view.shape[axis + 1 :])
    pieces = [as_view(piece) for piece in (prepend, view, append) if piece is not UNSET]
    if len(pieces) > 1:
        view = joins.concatenate(
            [p if p.ndim else views.broadcast_to(p, end) for p in pieces], axis
        )
    for _ in range(n):
        ufunc = np.not_equal if view.dtype == bool else np.subtract
        view = apply(ufunc, along(view, axis, 1, None), along(view, axis, -1))
    return view
