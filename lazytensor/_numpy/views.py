"""View functions. NumPy itself runs them on the phantom layout, and so raises its own errors."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from lazytensor._native.graph import Handle, View, adopt, constant
from lazytensor._numpy.casts import copied, order_letter, reversed_axes
from lazytensor._numpy.operands import Unfused, as_ndarray


def aliased(x: Any) -> View:
    """What a view of `x` looks at: an ndarray itself however small, but a copy of a scalar."""
    if isinstance(x, Handle):
        return copied(x._view) if x._is_scalar else x._view
    return x if isinstance(x, View) else adopt(as_ndarray(x))


def rearrange(function: Callable[..., Any], x: Any, /, *args: Any, **kwargs: Any) -> View:
    """Applies a NumPy function that returns one view of its first argument."""
    view = aliased(x)
    layout = function(view.phantom, *args, **kwargs)
    # np.flip of a 0-d array is a scalar.
    return view.with_phantom(layout) if isinstance(layout, np.ndarray) else copied(view)


def divide(function: Callable[..., Any], x: Any, /, *args: Any, **kwargs: Any) -> list[View]:
    """Applies `np.split` or one of its kin."""
    view = aliased(x)
    return [view.with_phantom(part) for part in function(view.phantom, *args, **kwargs)]


def transpose(a: Any, axes: Sequence[int] | None = None) -> View:
    view = aliased(a)
    return view.with_phantom(view.phantom.transpose(axes))


def moveaxis(a: Any, source: int | Sequence[int], destination: int | Sequence[int]) -> View:
    return rearrange(np.moveaxis, a, source, destination)


def squeeze(a: Any, axis: int | Sequence[int] | None = None) -> View:
    return rearrange(np.squeeze, a, axis)


def broadcast_to(array: Any, shape: int | Sequence[int]) -> View:
    return rearrange(np.broadcast_to, array, shape)


def broadcast_arrays(*args: Any) -> tuple[View, ...]:
    views = [aliased(x) for x in args]
    shape = views[0].shape if views else ()
    if any(view.shape != shape for view in views):
        shape = np.broadcast_shapes(*(view.shape for view in views))
    return tuple(view if view.shape == shape else broadcast_to(view, shape) for view in views)


def index(a: Any, key: Any) -> View:
    """Basic indexing. A single element comes back as a 0-d view."""
    view = aliased(a)
    key = key if isinstance(key, tuple) else (key,)
    if not any(item is Ellipsis for item in key):
        key = (*key, Ellipsis)
    return view.with_phantom(view.phantom[key])


def reshape(
    a: Any, /, shape: int | Sequence[int], order: str | None = "C", *, copy: bool | None = None
) -> View:
    view = aliased(a)
    letter: Any = "C" if order == "C" else reading_order(view, order)
    if not copy:
        try:
            return view.with_phantom(view.phantom.reshape(shape, order=letter, copy=False))
        except ValueError:
            # A wrong size raises again below.
            if copy is not None:
                raise
    view = copied(view, letter)
    return view.with_phantom(view.phantom.reshape(shape, order=letter, copy=False))


def ravel(a: Any, order: str | None = "C") -> View:
    view = aliased(a)
    letter = reading_order(view, order)
    if letter == "K":
        view = _in_memory_order(view)
    elif letter == "F":
        view = reversed_axes(view)
    # Unlike reshape, ravel always gives contiguous memory.
    return reshape(view if view.is_contiguous() else copied(view), -1)


def reading_order(view: View, order: str | None) -> str:
    """The order's letter, with "A" settled by the view's layout."""
    letter = order_letter(order, "C")
    if letter == "A":
        return "F" if view.is_contiguous("F") and not view.is_contiguous("C") else "C"
    return letter


def _in_memory_order(view: View) -> View:
    view = squeeze(view)
    steps = [abs(stride) for stride in view.strides]
    if view.size and 0 in steps:
        raise Unfused  # Where a broadcast axis goes is up to NumPy's iterator.
    return transpose(view, sorted(range(view.ndim), key=lambda axis: -steps[axis]))


def real(val: Any) -> View:
    view = _with_known_parts(val)
    if view.dtype.kind == "c":
        return view.field(_part_dtype(view), 0)
    return view


def imag(val: Any) -> View:
    view = _with_known_parts(val)
    if view.dtype.kind == "c":
        part = _part_dtype(view)
        return view.field(part, part.itemsize)
    zeros = copied(broadcast_to(constant(np.zeros((), view.dtype)), view.shape))
    return broadcast_to(zeros, view.shape)  # Read-only, as in NumPy.


def _with_known_parts(val: Any) -> View:
    view = aliased(val)
    # Another library's dtype, such as a complex bfloat16, says for itself what its parts are.
    if view.dtype.hasobject or view.dtype.type.__module__ not in ("numpy", "builtins"):
        raise Unfused
    return view


def _part_dtype(view: View) -> np.dtype[Any]:
    return np.empty(0, view.dtype).real.dtype


def unstack(x: Any, /, *, axis: int = 0) -> tuple[View, ...]:
    view = aliased(x)
    if view.ndim == 0:
        raise ValueError("unstack: the input must have at least one axis")
    rows = moveaxis(view, axis, 0)
    return tuple(index(rows, i) for i in range(rows.shape[0]))
