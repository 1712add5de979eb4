"""Records `x[mask]`, and turns steps on such selections into steps on the whole arrays."""

import math

import numpy as np

from lazytensor._fuse import layouts
from lazytensor._hints import Array
from lazytensor._native.front.steps import Step, filled, new_array, tensors
from lazytensor._native.graph import Storage, View, constant, is_movable, operations
from lazytensor._native.record.recording import for_line_of, record, selected
from lazytensor._native.run.evaluate import evaluate
from lazytensor._native.run.masks import are_same_flags, count_picked
from lazytensor._numpy import casts, elementwise, views
from lazytensor._numpy.operands import Unfused, as_view

_MOST_STEPS = 64
_WIDEST_CHOICE = 8  # In bytes. A wider one is no step in registers.
_SPARSE = 64  # If a mask picks less than one cell in so many, they are better fetched one by one.
_SPARSE_IF_STRIDED = 8
# Compressing and expanding cost about as much as a loop over this share of all the elements.
_MOVES_AS_LOOPS = 0.75


def counted(mask: Array) -> tuple[View, int]:
    flags = filled(mask, "it is a mask, whose count is needed")
    return flags, count_picked(flags)


def select(array: Array, mask: Array) -> Step | Array:
    """For a mask that has the shape of the leading axes."""
    if not is_movable(array.dtype) or array.dtype.metadata is not None or not array.size:
        raise Unfused
    if array.ndim > mask.ndim + 1:
        layouts.if_c_ordered(array[(0,) * mask.ndim])
    source, (flags, count) = as_view(tensors(array)), counted(mask)
    if not count:
        return np.empty((0, *array.shape[mask.ndim :]), array.dtype)
    if count * _SPARSE_IF_STRIDED < flags.size and not (
        array.flags.c_contiguous or source.is_pending
    ):
        raise Unfused  # All of it would be copied into order first.
    return new_array(selected(source, flags, count))


def spread(value: View, flags: View, count: int) -> View:
    """`value` where the mask picks, and anything elsewhere. Unfused if that does not pay."""
    steps = _steps_beneath(value, flags, count)
    sources = [step.reads[0].view for step in steps if _is_selection(step)]
    if count * _SPARSE < flags.size and not any(source.is_pending for source in sources):
        raise Unfused
    if any(view.dtype.itemsize > _WIDEST_CHOICE for view in (value, *sources)):
        raise Unfused
    loops = sum(step.operation.cost >= operations.LOOP_COST for step in steps)
    if loops * (flags.size - count) > _MOVES_AS_LOOPS * flags.size:
        raise Unfused
    is_copy = len(sources) == len(steps)
    wholes: dict[Storage, View] = {}
    for step in steps:
        if _is_selection(step):
            source = step.reads[0].view
            whole = casts.copied(source) if is_copy else _without_others(source, flags)
        else:
            inputs = [_over_all(read.view, step, wholes, flags.size) for read in step.reads]
            whole = record(step.operation, tuple(inputs))
        wholes[step] = for_line_of(step, whole)
    if not steps:
        return views.index(value, (slice(1),))
    rows = _with_rows(value, wholes[value.storage], flags.size)
    return views.reshape(rows, (*flags.shape, *value.shape[1:]))


def _is_selection(step: Storage) -> bool:
    return bool(step.operation.kind == operations.Kind.SELECTION)


def _varies(view: View, rank: int) -> bool:
    """Whether, broadcast to this rank, it differs from one picked cell to the next."""
    return view.ndim == rank and view.shape[0] > 1 and view.strides[0] != 0


def _steps_beneath(value: View, flags: View, count: int) -> list[Storage]:
    """Down to selections by this mask, each after those that it reads."""
    steps: dict[Storage, None] = {}
    todo = [value] if _varies(value, value.ndim) else []
    while todo:
        view, step = todo[-1], todo[-1].storage
        if not (step.is_pending and step.shape[:1] == (count,) == view.shape[:1]):
            raise Unfused
        row = math.prod(step.shape[1:]) * step.dtype.itemsize
        if view.strides[0] != row or len(steps) + len(todo) > _MOST_STEPS:
            raise Unfused
        inputs = [read.view for read in step.reads]
        if _is_selection(step):
            if not are_same_flags(inputs[1], flags):
                raise Unfused
            inputs = []
        else:
            inputs = [each for each in inputs if _varies(each, len(step.shape))]
            if not (inputs and step.operation.is_elementwise):
                raise Unfused
            if any(each.strides[0] * count != _bytes_in(each.storage) for each in inputs):
                raise Unfused
        if waiting := [each for each in inputs if each.storage not in steps]:
            todo += waiting
        else:
            steps[step] = None
            todo.pop()
    return list(steps)


def _bytes_in(step: Storage) -> int:
    return math.prod(step.shape) * step.dtype.itemsize


def _without_others(source: View, flags: View) -> View:
    """A picked cell takes the place of those that are not, so they can give no other warning."""
    first = np.unravel_index(flags.as_array(False).argmax(), flags.shape)
    cell = views.index(source, (*map(int, first), ...))
    mask = views.index(flags, (..., *[None] * cell.ndim))
    stand_in = constant(evaluate(cell, "C", "it stands in for what a mask leaves out"))
    return casts.astype(elementwise.where(mask, source, stand_in), source.dtype)


def _over_all(view: View, reader: Storage, wholes: dict[Storage, View], rows: int) -> View:
    if _varies(view, len(reader.shape)):
        return _with_rows(view, wholes[view.storage], rows)
    return views.index(view, (slice(1),)) if view.ndim == len(reader.shape) else view


def _with_rows(view: View, whole: View, rows: int) -> View:
    """The same part of each row, of the value that has a row for every flag."""
    first = whole.strided((), (), 0, False).field(view.dtype, 0)
    return first.strided((rows, *view.shape[1:]), view.strides, view.offset, False)
