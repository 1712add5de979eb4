"""The calls that read their sources on their own line, unless a fused function is running.

A program may refill a buffer straight after one of these, so outside `fuse` they cannot wait. Only
large ones come here: NumPy has finished a small one before it could be recorded.
"""

import inspect
import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from lazytensor._inspect.explain import RunAtOnce
from lazytensor._native.eager.operands import is_large
from lazytensor._native.graph import Handle, View, result_of
from lazytensor._native.run.evaluate import compute
from lazytensor._native.run.writes import assign, is_fusing
from lazytensor._numpy import choices, gathers, partial_reductions, products, repeats, searches
from lazytensor._numpy.operands import Unfused, for_write
from lazytensor._tensor.assignment import destination

Recorder = Callable[..., View]


@cache
def _place_of_out(recorder: Recorder) -> int:
    names = list(inspect.signature(recorder).parameters)
    return names.index("out") if "out" in names else sys.maxsize


def _has_metadata(x: Any) -> bool:
    if isinstance(x, Handle):
        return x._view.dtype.metadata is not None
    return isinstance(x, np.ndarray) and x.dtype.metadata is not None


def promptly(name: str, recorder: Recorder, /, *args: Any, **kwargs: Any) -> Any:
    """Raises Unfused for whatever the recorder does not take, so that errors are NumPy's own."""
    if any(map(_has_metadata, (*args, *kwargs.values()))):
        raise Unfused  # Each function has its own rule for passing it on.
    waits, place, out = is_fusing(), _place_of_out(recorder), None
    if place < sys.maxsize:  # A recorder only holds the place of `out`, which is filled here.
        out = args[place] if place < len(args) else kwargs.get("out")
    try:
        target = None if out is None else destination(name, out)
        view = recorder(*(args if waits else map(for_write, args)), **kwargs)
    except (IndexError, OverflowError, TypeError, ValueError):
        raise Unfused from None
    if target is not None:
        if (target.shape, target.dtype) != (view.shape, view.dtype):
            raise Unfused
        assign(view, target)
        return out
    if not waits:
        compute(view.storage, f"outside a fused function, {name} reads its sources at once")
        view.storage.note_origin(RunAtOnce(name))
    return result_of(view)


def or_promptly(
    name: str, usual: Callable[..., Any], recorder: Recorder, /, *args: Any, **kwargs: Any
) -> Any:
    """For a function that waits, except with some of its options."""
    try:
        return usual(*args, **kwargs)
    except Unfused:
        if not (args and is_large(args[0])):
            raise
    return promptly(name, recorder, *args, **kwargs)


def product(ufunc: np.ufunc, operands: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """A call of a ufunc that has core axes."""
    recorder = _PRODUCTS.get(ufunc)
    if recorder is None or not any(map(is_large, operands)):
        raise Unfused
    return promptly(f"np.{ufunc.__name__}", recorder, *operands, **_with_bare_out(kwargs))


def reduction(ufunc: np.ufunc, a: Any, kwargs: dict[str, Any]) -> Any:
    """`ufunc.reduce` with `where=`, `initial=` or `out=`."""
    if ufunc not in _REDUCTIONS or not is_large(a):
        raise Unfused
    return promptly(f"np.{ufunc.__name__}.reduce", _REDUCTIONS[ufunc], a, **_with_bare_out(kwargs))


def _with_bare_out(kwargs: dict[str, Any]) -> dict[str, Any]:
    out = kwargs.get("out")
    return {**kwargs, "out": out[0]} if type(out) is tuple and len(out) == 1 else kwargs


_PRODUCTS: dict[np.ufunc, Recorder] = {np.matmul: products.matmul, np.vecdot: products.vecdot}
_REDUCTIONS: dict[np.ufunc, Recorder] = {
    ufunc: partial(partial_reductions.reduce, ufunc)
    for ufunc in (np.add, np.multiply, np.minimum, np.maximum, np.logical_or, np.logical_and)
}
_NAMES = {
    choices: "nan_to_num select isclose",
    gathers: "take take_along_axis",
    partial_reductions: "nansum nanprod nanmin nanmax nanmean nanvar nanstd",
    products: "dot ptp average",
    repeats: "repeat tile roll diff",
    searches: "argmax argmin",
}
HANDLERS: dict[Callable[..., Any], Callable[..., Any]] = {
    **{
        getattr(np, name): partial(promptly, f"np.{name}", getattr(module, name))
        for module, names in _NAMES.items()
        for name in names.split()
    },
    **{
        getattr(np.linalg, name): partial(promptly, f"np.linalg.{name}", getattr(products, name))
        for name in ("matmul", "norm", "vecdot", "vector_norm")
    },
}
