"""Order along a short axis. Every line goes through the same exchanges, in a lane of its own."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from lazytensor._native.graph import View, constant
from lazytensor._native.record.recording import has_scan, record, scanned
from lazytensor._numpy import views
from lazytensor._numpy.arguments import one_axis
from lazytensor._numpy.casts import astype
from lazytensor._numpy.folds import mean_dtype, reducible
from lazytensor._numpy.loops import operation_of
from lazytensor._numpy.operands import Unfused
from lazytensor._numpy.ufuncs import apply, apply_within


def _short_lines(a: Any, axis: Any) -> tuple[View, int]:
    view, _ = reducible(a, None)
    axis = one_axis("sort", axis, view.ndim)
    if view.dtype.char in "eFD" or not has_scan("sort", view.dtype, view.shape[axis]):
        raise Unfused
    return view, axis


def sort(a: Any, axis: Any = -1, kind: Any = None, *, stable: Any = None) -> View:
    view, axis = _short_lines(a, axis)
    np.empty(0).sort(kind=kind, stable=stable)  # For NumPy's errors.
    if view.dtype.kind == "f" and (stable or kind not in (None, "quicksort")):
        raise Unfused  # Zeros of either sign would have to stay in their order.
    return scanned("sort", view, axis, view.dtype, 0)


@cache
def _partition_sorts(code: str, length: int, kth: int) -> bool:
    """Whether NumPy's own does, as it may for short lines. Any other order is left to it."""
    kinds = np.repeat([2, 3, length, 100], 400)[:, None]  # Of values, so that some lines have ties.
    lines = np.random.default_rng(0).integers(0, kinds, (len(kinds), length)).astype(code)
    if lines.dtype.kind == "f":
        with_nans = [np.where(lines % every, np.nan, lines) for every in (2, 5)]
        lines = np.concatenate([lines, *with_nans])
    return np.array_equal(np.partition(lines, kth), np.sort(lines), equal_nan=True)


def partition(a: Any, kth: Any, axis: Any = -1) -> View:
    view, axis = _short_lines(a, axis)
    if type(kth) is not int or not _partition_sorts(view.dtype.char, view.shape[axis], kth):
        raise Unfused
    return scanned("sort", view, axis, view.dtype, 0)


def _exchanges(count: int) -> Iterator[tuple[int, int]]:
    """Batcher's merge exchange, as in `kernels/scans/sort.cpp`."""
    top = part = 1 << (count - 1).bit_length() - 1
    while part:
        span, residue, distance = 2 * top, 0, part
        while span > part:
            yield from ((i, i + distance) for i in range(count - distance) if i & part == residue)
            span, residue = span // 2, part
            distance = span - part
        part //= 2


@cache
def _exchanges_for_middle(count: int) -> list[tuple[int, int, bool, bool]]:
    """Each with whether its lower and its higher result are needed."""
    needed, kept = {(count - 1) // 2, count // 2}, []
    for low, high in reversed(list(_exchanges(count))):
        if needed & {low, high}:
            kept.append((low, high, low in needed, high in needed))
            needed |= {low, high}
    return kept[::-1]


def median(a: Any, axis: Any, keepdims: bool) -> View:
    """As steps, so that it fuses on both sides. A NaN spreads through them to the middle."""
    view, axis = _short_lines(a, axis)
    count, dtype = view.shape[axis], mean_dtype(view.dtype, None)
    lower, higher = (operation_of(f, (view.dtype,) * 3, 0, 0) for f in (np.minimum, np.maximum))
    values = list(views.unstack(view, axis=axis))
    for low, high, needs_low, needs_high in _exchanges_for_middle(count):
        pair = values[low], values[high]
        values[low] = record(lower, pair) if needs_low else pair[0]
        values[high] = record(higher, pair[::-1]) if needs_high else pair[1]
    total = constant(np.zeros((), dtype))
    for middle in values[(count - 1) // 2 : count // 2 + 1]:
        total = apply_within("reduce", np.add, total, astype(middle, dtype))
    result = total if count % 2 else apply(np.divide, total, 2)
    return views.rearrange(np.expand_dims, result, axis) if keepdims else result
