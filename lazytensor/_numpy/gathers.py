"""Gathers. Each becomes a look-up in a flat table, by positions that are computed in the pass."""

import math
from typing import Any, TypeAlias

import numpy as np

from lazytensor._hints import Array, Ints
from lazytensor._native.eager.numpy_names import CLIP
from lazytensor._native.graph import Handle, View, constant, is_numeric
from lazytensor._native.plan import tuning
from lazytensor._native.record.recording import joined, looked_up, record
from lazytensor._native.run.evaluate import peek, plan_together, run_passes
from lazytensor._native.run.snapshots import has_readable_gaps
from lazytensor._numpy import views
from lazytensor._numpy.arguments import one_axis
from lazytensor._numpy.casts import astype, copied
from lazytensor._numpy.elementwise import where
from lazytensor._numpy.folds import fold
from lazytensor._numpy.indexing import basic_key
from lazytensor._numpy.operands import Unfused, as_view
from lazytensor._numpy.ufuncs import apply

# Indices along one axis, shaped to broadcast against the result. Few are worked out by NumPy.
Positions: TypeAlias = Array | View

_INT32 = np.dtype(np.int32)
_LARGEST_TABLE = (1 << 31) - 1
_FEW_SLICES = 16
_MOST_STEPS_GATHERED = 8


def index(a: Any, key: Any) -> View:
    """Indexing by a key that has integer arrays in it."""
    source, items = views.aliased(a), key if isinstance(key, tuple) else (key,)
    skipped = source.ndim - sum(item is not None and item is not Ellipsis for item in items)
    basic: list[Any] = []
    picks: dict[int, View] = {}
    places: dict[int, int] = {}  # For each array or integer: the sliced axes before it.
    axis = 0
    for number, item in enumerate(items):
        plain = None if isinstance(item, tuple) else basic_key(item)
        if plain is None or type(plain[0]) is int:
            places[number] = axis - len(picks)
        if plain is None:
            picks[axis] = as_view(item)
        basic.append(slice(None) if plain is None else plain[0])
        axis += skipped if item is Ellipsis else type(basic[-1]) is not int
    are_adjacent = max(places) - min(places) < len(places)
    place = places[min(places)] if are_adjacent else 0
    result = _gather(views.index(source, tuple(basic)), picks, place)
    if not result.ndim and any(item is Ellipsis for item in items):
        raise Unfused  # NumPy then gives an array, where the caller would make a scalar.
    return result


def take(a: Any, indices: Any, axis: Any = None, out: object = None, mode: str = "raise") -> View:
    source, picked = views.aliased(a), as_view(indices)
    if axis is None:
        source, axis = views.reshape(source, -1), 0
    axis = one_axis("take", axis, source.ndim)
    if not np.can_cast(picked.dtype, np.intp) or picked.dtype.kind == "b" or not source.size:
        raise Unfused
    if mode == "clip":
        picked = apply(CLIP, astype(picked, np.intp), 0, source.shape[axis] - 1)
    elif mode == "wrap":
        picked = apply(np.remainder, astype(picked, np.intp), source.shape[axis])
    elif mode != "raise":
        raise Unfused
    return _gather(source, {axis: picked}, axis, are_in_range=mode != "raise")


def take_along_axis(arr: Any, indices: Any, axis: Any = -1) -> View:
    if not isinstance(indices, np.ndarray | Handle | View):
        raise Unfused
    source, picked = views.aliased(arr), as_view(indices)
    if source.ndim != picked.ndim:
        raise Unfused
    along = one_axis("take_along_axis", axis, source.ndim)
    picks = {
        k: picked if k == along else constant(_counting(n, source.ndim - 1 - k))
        for k, n in enumerate(source.shape)
    }
    return _gather(source, picks, 0)


def _few_positions() -> int:
    return tuning.current()["least_fused"] // 4


def _counting(extent: int, axes_after: int) -> Array:
    return np.arange(extent, dtype=_INT32).reshape(-1, *[1] * axes_after)


def _gather(source: View, picks: dict[int, View], place: int, are_in_range: bool = False) -> View:
    """The axes that are not picked keep their order, and the picks' go in after `place` of them."""
    if not is_numeric(source.dtype) or not source.dtype.isnative or source.dtype.metadata:
        raise Unfused
    if not 0 < max(source.shape) <= _LARGEST_TABLE or not source.size:
        raise Unfused
    block = np.broadcast_shapes(*[picked.shape for picked in picks.values()])
    others = [axis for axis in range(source.ndim) if axis not in picks]
    before, after = ([source.shape[a] for a in part] for part in (others[:place], others[place:]))
    shape = (*before, *block, *after)
    if math.prod(shape) < _few_positions() and not source.is_pending:
        raise Unfused
    positions = {
        axis: _checked(picked, source.shape[axis], are_in_range) for axis, picked in picks.items()
    }
    ((axis, only), *more) = positions.items()
    if not more and isinstance(only, np.ndarray) and only.ndim == 1 and len(only) <= _FEW_SLICES:
        return _slices(views.moveaxis(source, axis, place), place, only.tolist())

    new_axes = (..., *[None] * len(after))
    for axis, at in positions.items():
        positions[axis] = views.index(at, new_axes) if isinstance(at, View) else at[new_axes]
    for number, axis in enumerate(others):
        axes_after = len(others) - 1 - number + len(block) * (number < place)
        positions[axis] = _counting(source.shape[axis], axes_after)
    return _pick(source, positions, shape, [_MOST_STEPS_GATHERED])


def _checked(picked: View, extent: int, is_in_range: bool) -> Positions:
    """The indices counted from the start. If any is out of range, NumPy is left to say so."""
    dtype = picked.dtype
    if dtype.kind not in "iu" or not picked.size:
        raise Unfused
    if picked.size <= _few_positions():
        values = peek(picked)
        if not -extent <= int(values.min()) <= int(values.max()) < extent:
            raise Unfused
        values = values.astype(_INT32)
        return np.asarray(np.where(values < 0, values + extent, values))
    picked = astype(picked, dtype.newbyteorder("="))
    if is_in_range or (dtype.kind == "u" and np.iinfo(dtype).max < extent):
        return picked
    axes = tuple(range(picked.ndim))
    ends = [fold(ufunc, picked, axes, picked.dtype) for ufunc in (np.minimum, np.maximum)]
    if plan := plan_together([(end, None) for end in ends]):
        run_passes(plan)
    low, high = (peek(end).item() for end in ends)
    if not -extent <= low <= high < extent:
        raise Unfused
    if low >= 0:
        return picked
    picked = astype(picked, _INT32)
    return where(apply(np.less, picked, 0), apply(np.add, picked, extent), picked)


def _slices(source: View, axis: int, indices: list[int]) -> View:
    """A short list, such as one of channels, is a view if it is evenly spaced, and else a join."""
    lead = (slice(None),) * axis
    first, last = indices[0], indices[-1]
    step = indices[1] - first if indices[1:] else 1
    if step and indices == list(range(first, last + step, step)):
        stop = last + step
        return copied(views.index(source, (*lead, slice(first, stop if stop >= 0 else None, step))))
    pieces = tuple([views.index(source, (*lead, slice(k, k + 1))) for k in indices])
    return joined(pieces, axis, source.dtype)


def _pick(source: View, positions: dict[int, Positions], shape: Ints, steps: list[int]) -> View:
    """To gather less than all of an elementwise value, its inputs are gathered instead."""
    storage = source.storage
    operation, reads = storage.operation, storage.reads
    if not (
        source.is_pending
        and steps[0] > 0
        and math.prod(shape) <= source.size > 1
        and source.is_whole
        and (source.shape, source.dtype) == (storage.shape, storage.dtype)
        and operation.is_elementwise
        and all(read.view.dtype.isnative and is_numeric(read.view.dtype) for read in reads)
        and not any(read.is_stale for read in reads)
    ):
        return _look_up(source, positions, shape)
    steps[0] -= 1
    inputs = []
    for view in [read.view for read in reads]:
        if view.size == 1:
            inputs.append(views.reshape(view, ()))
        else:
            inputs.append(_pick(views.broadcast_to(view, source.shape), positions, shape, steps))
    return record(operation, tuple(inputs))


def _may_read_gaps(source: View) -> bool:
    """A table includes its gaps. If they are another array's, a write there would look stale."""
    if source.is_pending:
        return True
    arrays = source, source.storage.whole()
    is_covered = any(view.span[1] - view.span[0] <= view.distinct_bytes for view in arrays)
    return is_covered and has_readable_gaps(source.storage)


def _look_up(source: View, positions: dict[int, Positions], shape: Ints) -> View:
    size, (low, high) = source.dtype.itemsize, source.span
    is_flat = not any(stride % size for stride in source.strides)
    if not (is_flat and high - low <= _LARGEST_TABLE and _may_read_gaps(source)):
        if source.size > 4 * math.prod(shape) or source.size * size > _LARGEST_TABLE:
            raise Unfused
        return _look_up(copied(source), positions, shape)
    table = source.strided(((high - low) // size,), (size,), low, False)
    terms = [(at, source.strides[axis] // size) for axis, at in positions.items()]
    flat = _sum_of([term for term in terms if term[1]], (source.offset - low) // size)
    return looked_up(table, flat if flat.shape == shape else views.broadcast_to(flat, shape))


def _sum_of(terms: list[tuple[Positions, int]], start: int) -> View:
    """Small terms are added now, from the innermost axes out, so that the pass has long rows."""
    pending = [(at, step) for at, step in terms if isinstance(at, View)]
    if len(terms) == len(pending) == 1 and (pending[0][1], start) == (1, 0):
        return pending[0][0]
    sums = [np.array(start, _INT32)]
    known = [at * step for at, step in terms if isinstance(at, np.ndarray)]
    for term in sorted(known, key=np.ndim):
        if np.broadcast(sums[-1], term).size <= max(_few_positions(), term.size):
            sums[-1] = np.asarray(sums[-1] + term)
        else:
            sums.append(term)
    parts = [apply(np.multiply, astype(at, _INT32), step) for at, step in pending]
    total, *rest = *parts, *map(constant, sums)
    for part in rest:
        total = apply(np.add, total, part)
    return total
