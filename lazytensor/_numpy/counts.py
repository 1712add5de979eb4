"""Counts. The pass that works out each element's bin also counts it, so no bins are stored."""

from typing import Any

import numpy as np

from lazytensor._hints import Array
from lazytensor._native.graph import View
from lazytensor._native.run.evaluate import count_each, evaluate, peek, plan_together, run_passes
from lazytensor._numpy import tables, views
from lazytensor._numpy.casts import astype
from lazytensor._numpy.folds import fold
from lazytensor._numpy.operands import Unfused
from lazytensor._numpy.ufuncs import apply

COUNTING = "a count runs on its line"
_MOST_BINS = 1 << 20  # Each thread has its own.
_EXACT = 1 << 53
_BLOCK = 1 << 16  # NumPy's `histogram` sums the weights of so many elements at a time.


def _extremes(*values: View) -> list[Array]:
    """The least and the greatest of each, from shared passes."""
    pairs = [
        [fold(f, view, tuple(range(view.ndim)), view.dtype) for f in (np.minimum, np.maximum)]
        for view in values
    ]
    wanted: list[tuple[View, View | None]] = [(end, None) for pair in pairs for end in pair]
    if (plan := plan_together(wanted, "its range is needed for a count")) is not None:
        run_passes(plan)
    return [np.concatenate([peek(end).ravel() for end in pair]) for pair in pairs]


def _require_real(*values: View) -> None:
    if not all(v.size and v.ndim and v.dtype.isnative and v.dtype.kind in "iuf" for v in values):
        raise Unfused
    if any(view.dtype.char in "eg" for view in values):
        raise Unfused


def bincount(x: View, minlength: Any = 0) -> Array:
    if x.ndim != 1 or not x.size or not np.can_cast(x.dtype, np.intp) or not x.dtype.isnative:
        raise Unfused
    if type(minlength) is not int or minlength < 0:
        raise Unfused
    if x.dtype.char in "?B":
        counts = np.trim_zeros(count_each(x, 256, COUNTING), "b")
    else:
        ((least, most),) = _extremes(x)
        if least < 0 or most >= min(_MOST_BINS, x.size // 4 + 256):
            raise Unfused
        counts = count_each(x, int(most) + 1, COUNTING)
    return np.concatenate([counts, np.zeros(max(minlength - len(counts), 0), np.intp)])


def _places(values: View, edges: Array) -> View:
    """0 below the edges, then the bins, and then all the rest. The last bin has both its edges."""
    common = np.result_type(values.dtype, edges.dtype)
    if common.kind not in "iuf" or common.char in "eg" or not float(abs(edges).max()) < np.inf:
        raise Unfused
    if values.dtype.kind != "f" and max(map(abs, edges[[0, -1]].tolist())) >= _EXACT:
        raise Unfused
    table = edges.astype(common if common.kind == "f" else np.float64)
    with np.errstate(all="ignore"):
        table[-1] = np.nextafter(table[-1], np.inf)
    return tables.positions(table, astype(values, table.dtype), "right")


def _are_far_apart(edges: Array) -> bool:
    """Whether NumPy's arithmetic is sure to come within one bin, which it then corrects."""
    with np.errstate(all="ignore"):
        least = 16 * np.finfo(edges.dtype).eps * abs(edges).max() + np.finfo(edges.dtype).tiny
        return bool(np.diff(edges).min() > least and np.isfinite(edges[-1] - edges[0]))


def histogram(
    a: View, bins: Any, range: Any, density: Any, weights: Array | None
) -> tuple[Array, Array]:
    _require_real(a)
    is_even = type(bins) is int or isinstance(bins, np.integer)
    if not (is_even or isinstance(bins, np.ndarray)) or density not in (None, False, True):
        raise Unfused
    if is_even and bins >= tables.LARGEST_TABLE:
        raise Unfused
    if weights is not None and not (is_even and weights.shape == a.shape):
        raise Unfused
    if weights is not None and (weights.dtype.kind != "f" or weights.itemsize > 8):
        raise Unfused
    sample = _extremes(a)[0] if is_even and range is None else np.empty(0, a.dtype)
    with np.errstate(all="raise"):
        edges = np.histogram_bin_edges(sample, bins, range)
    if len(edges) < 2 or (is_even and not _are_far_apart(edges)):
        raise Unfused
    places = _places(a, edges)
    if weights is None:
        counts = count_each(places, len(edges) + 1, COUNTING)[1:-1].copy()
    else:
        counts = _weighed_by_blocks(places, weights.ravel(), len(edges) + 1)
    if not density:
        return counts, edges
    with np.errstate(all="raise"):
        return counts / np.diff(edges).astype(float) / counts.sum(), edges


def _weighed_by_blocks(places: View, weights: Array, count: int) -> Array:
    found = evaluate(views.reshape(places, -1), "C", COUNTING)
    totals = np.zeros(count - 2, weights.dtype)
    with np.errstate(all="raise"):
        for start in range(0, len(found), _BLOCK):
            block = slice(start, start + _BLOCK)
            totals += np.bincount(found[block], weights[block], count)[1:-1].astype(totals.dtype)
    return totals


def histogram2d(
    x: View, y: View, bins: Any, range: Any, weights: Array | None
) -> tuple[Array, Array, Array]:
    _require_real(x, y)
    if x.ndim != 1 or x.shape != y.shape or (weights is not None and weights.shape != x.shape):
        raise Unfused
    common = np.result_type(x.dtype, y.dtype)
    x, y = astype(x, common), astype(y, common)
    has_range = range is not None and all(ends is not None for ends in range)
    few_x, few_y = [np.empty(0, common)] * 2 if has_range else _extremes(x, y)
    with np.errstate(all="raise"):  # For the edges, and for the layout of the result.
        result, x_edges, y_edges = np.histogram2d(few_x, few_y, bins, range)
    rows, columns = len(x_edges) + 1, len(y_edges) + 1
    if rows * columns > _MOST_BINS or min(rows, columns) < 3:
        raise Unfused
    row, column = (astype(_places(*each), np.int32) for each in [(x, x_edges), (y, y_edges)])
    places = apply(np.add, apply(np.multiply, row, columns), column)
    if weights is None:
        counts = count_each(places, rows * columns, COUNTING)
    else:
        found = evaluate(astype(places, np.intp), "C", COUNTING)
        counts = np.bincount(found, weights, rows * columns)
    result[...] = counts.reshape(rows, columns)[1:-1, 1:-1]
    return result, x_edges, y_edges
