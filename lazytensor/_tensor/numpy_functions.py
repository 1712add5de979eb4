"""The table of NumPy's functions that have code of their own."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from lazytensor._native.eager.operands import stand_in
from lazytensor._native.front import dispatch
from lazytensor._native.front.fallback import run_in_numpy
from lazytensor._native.graph import Handle, View, adopt, derived_from, result_of, tensor_of
from lazytensor._native.run.evaluate import evaluate, peek
from lazytensor._numpy import (
    casts,
    elementwise,
    joins,
    padding,
    partial_reductions,
    reductions,
    views,
)
from lazytensor._numpy.indexing import element
from lazytensor._numpy.operands import Unfused, as_view
from lazytensor._tensor import assignment, prompt
from lazytensor._tensor.neighbours import wraps_results
from lazytensor._tensor.numpy_ufuncs import call_ufunc

Function: TypeAlias = Callable[..., Any]

_ABSENT: Any = object()


def register() -> None:
    dispatch.handle(_HANDLERS, prompt.HANDLERS)


def _view(recorder: Callable[..., View], x: Any, /, *args: Any, **kwargs: Any) -> Any:
    return derived_from(x, recorder(x, *args, **kwargs))


def _array(recorder: Callable[..., View], /, *args: Any, **kwargs: Any) -> Any:
    return tensor_of(recorder(*args, **kwargs))


def _value(recorder: Callable[..., View], /, *args: Any, **kwargs: Any) -> Any:
    return result_of(recorder(*args, **kwargs))


def _split(function: Function, x: Any, /, *args: Any, **kwargs: Any) -> Any:
    def known(value: Any) -> Any:
        return peek(value._view) if isinstance(value, Handle) else value

    options = {key: known(value) for key, value in kwargs.items()}
    return list(map(tensor_of, views.divide(function, x, *map(known, args), **options)))


def _at_least(function: Function, /, *arrays: Any) -> Any:
    results = tuple(tensor_of(views.rearrange(function, x)) for x in arrays)
    return results[0] if len(results) == 1 else results


def _from_metadata(function: Function, x: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Runs a function that looks only at the shape and dtype of its first argument."""
    return run_in_numpy(function, (_hollow(x), *args), kwargs)


def _from_dtypes(function: Function, /, *args: Any, **kwargs: Any) -> Any:
    return function(*map(_hollow, args), **{key: _hollow(x) for key, x in kwargs.items()})


def _hollow(x: Any) -> Any:
    return stand_in(x._view) if isinstance(x, Handle) else x


def _broadcast_arrays(*args: Any, subok: bool = False) -> Any:
    # Matplotlib broadcasts its options beside the data, and needs None and strings back as such.
    return tuple(
        tensor_of(view) if isinstance(x, Handle) or view.dtype.kind not in "OU" else peek(view)
        for x, view in zip(args, views.broadcast_arrays(*args), strict=True)
    )


def _unstack(x: Any, /, *, axis: int = 0) -> Any:
    parts = views.unstack(x, axis=axis)
    return tuple(result_of(part if part.ndim else element(part)) for part in parts)


def _clip(
    a: Any, a_min: Any = _ABSENT, a_max: Any = _ABSENT, out: Any = None, **kwargs: Any
) -> Any:
    if a_min is _ABSENT and a_max is _ABSENT:
        a_min, a_max = kwargs.pop("min", None), kwargs.pop("max", None)
    elif a_min is _ABSENT or a_max is _ABSENT or "min" in kwargs or "max" in kwargs:
        raise Unfused  # For NumPy's error.
    if wraps_results(a_min) or wraps_results(a_max):
        raise Unfused
    a = a if isinstance(a, Handle | np.ndarray) else tensor_of(as_view(a))
    return call_ufunc(*elementwise.clip_call(a, a_min, a_max), {**kwargs, "out": out})


def _astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Any = None) -> Any:
    if device not in (None, "cpu") or not isinstance(x, Handle):
        raise Unfused
    return x.astype(dtype, copy=copy)  # type: ignore[attr-defined]


def _copy(a: Any, order: str = "K", subok: bool = False) -> Any:
    return tensor_of(adopt(evaluate(views.aliased(a), casts.new_order(order))))


def _reduction(name: str, name_with_options: str) -> Function:
    usual = partial(_value, getattr(reductions, name))
    return partial(
        prompt.or_promptly, f"np.{name}", usual, getattr(partial_reductions, name_with_options)
    )


def _named(names: str, module: Any = np) -> list[Function]:
    return [getattr(module, name) for name in names.split()]


_REARRANGING: list[Function] = [
    *_named("swapaxes moveaxis rollaxis matrix_transpose squeeze flip flipud fliplr rot90"),
    *_named("matrix_transpose diagonal", np.linalg),
    np.diagonal,
]
_REDUCTIONS = "sum prod mean var std any all"
_JOINS = "concatenate stack hstack vstack dstack"
_SHAPE_ONLY = (
    "empty_like zeros_like ones_like full_like tril_indices_from triu_indices_from "
    "diag_indices_from"
)
_DTYPE_ONLY = "shape ndim size result_type can_cast common_type iscomplexobj isrealobj"

_HANDLERS: dict[Function, Function] = {
    **{f: partial(_view, partial(views.rearrange, f)) for f in _REARRANGING},
    **{
        f: partial(_view, getattr(views, f.__name__))
        for f in _named("transpose reshape ravel real imag")
    },
    **{f: partial(_array, views.rearrange, f) for f in _named("expand_dims broadcast_to")},
    sliding_window_view: partial(_array, views.rearrange, sliding_window_view),
    **{f: partial(_split, f) for f in _named("split array_split hsplit vsplit dsplit")},
    **{f: partial(_at_least, f) for f in _named("atleast_1d atleast_2d atleast_3d")},
    **{f: _reduction(f.__name__, f.__name__) for f in _named(_REDUCTIONS)},
    **{f: partial(_array, getattr(joins, f.__name__)) for f in _named(_JOINS)},
    **{f: partial(_from_metadata, f) for f in _named(_SHAPE_ONLY)},
    **{f: partial(_from_dtypes, f) for f in _named(_DTYPE_ONLY)},
    **dict.fromkeys([np.min, np.amin], _reduction("min", "amin")),
    **dict.fromkeys([np.max, np.amax], _reduction("max", "amax")),
    np.count_nonzero: partial(_value, reductions.count_nonzero),
    np.round: partial(_value, elementwise.round),
    np.around: partial(_value, elementwise.round),
    np.pad: partial(
        prompt.or_promptly, "np.pad", partial(_array, padding.pad), padding.pad_from_within
    ),
    np.where: partial(_array, elementwise.where),
    np.clip: _clip,
    np.astype: _astype,
    np.copy: _copy,
    np.copyto: assignment.copyto,
    np.broadcast_arrays: _broadcast_arrays,
    np.unstack: _unstack,
}
