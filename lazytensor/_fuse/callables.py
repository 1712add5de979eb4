"""What is known of the callables of NumPy and of Python. Any other compiled one is a barrier.

A function that NumPy writes in Python needs no entry: it is followed down to those that have one.
"""

import abc
import builtins
import contextvars
import math
import operator
import sys
import threading
from collections.abc import Callable
from functools import partial
from importlib.machinery import ModuleSpec
from types import BuiltinFunctionType
from typing import Any

import numpy as np
from numpy.lib import array_utils, stride_tricks

from lazytensor._fuse import analyses, constructors, layouts, operators, recorders, writes
from lazytensor._fuse.recorders import Recorder, first_of, recorded, reduced
from lazytensor._native.eager import arrays, joins
from lazytensor._native.eager import reductions as quick
from lazytensor._native.eager.shortcut import shortcut
from lazytensor._native.front import following, gates, managers, quick_steps, subscripts
from lazytensor._native.front.calls import describe_ufuncs
from lazytensor._native.front.known import Kind, describe
from lazytensor._numpy import (
    choices,
    elementwise,
    gathers,
    partial_reductions,
    products,
    reductions,
    repeats,
    searches,
)
from lazytensor._numpy import joins as general_joins

_ALL = sys.maxsize  # As the number of inputs: it writes to no argument.
_ndarray = np.ndarray


def register() -> None:
    _describe_python()
    _describe_views()
    _describe_readers()
    _describe_constructors()
    _describe_conversions()
    _describe_steps()
    _describe_reductions()
    _describe_analyses()


def _named(owner: Any, names: str) -> list[Any]:
    return [getattr(owner, name) for name in names.split()]


def _numpys(function: Any, kind: Kind, handler: Recorder | None = None, **facts: Any) -> None:
    """A gate looks past NumPy's dispatch. What is written in Python is followed, not trusted."""
    function = getattr(function, "_implementation", function)
    if kind is Kind.READS and hasattr(function, "__code__"):
        kind = Kind.UNKNOWN
    describe(function, kind, handler=handler, is_numpys=True, **facts)


def _describe_python() -> None:
    kinds: dict[Kind, list[Callable[..., Any]]] = {
        Kind.HARMLESS: [
            *_named(builtins, "callable id slice super"),
            *_named(operator, "is_ is_not"),
            *_named(managers, "entering exiting"),
            *_named(sys, "_getframe"),
            abc.get_cache_token,
            partial,
        ],
        Kind.RELEASES: [type(lock).release for lock in (threading.Lock(), threading.RLock())],
        Kind.CHECKS_TYPE: [isinstance, issubclass],
        Kind.ITERATES: _named(builtins, "enumerate iter list next reversed tuple zip"),
        Kind.LOOKS_UP: [
            *_named(dict, "copy get items keys values"),
            list.copy,
            *_named(contextvars.ContextVar, "get reset set"),
        ],
        Kind.MUTATES: [
            *_named(dict, "clear pop popitem setdefault update"),
            *_named(list, "clear insert pop reverse"),
            *_named(set, "add discard remove update"),
        ],
        Kind.APPENDS: [list.append],
        Kind.EXTENDS: [list.extend],
        Kind.READS: [
            *_named(builtins, "bool chr complex dict divmod float format frozenset hash int max"),
            *_named(builtins, "min ord pow range repr round set sorted str"),
            *_named(operator, "index not_ truth"),
            *_named(tuple, "count index"),
            *_named(list, "count index"),
            *_named(set, "difference intersection isdisjoint issubset issuperset union"),
            *filter(callable, _named(math, " ".join(n for n in dir(math) if n[0] != "_"))),
        ],
    }
    for kind, functions in kinds.items():
        for function in functions:
            describe(function, kind, inputs=_ALL)
    # An import of what is loaded already. Any other starts frames of its own.
    following.trust(ModuleSpec.parent.fget.__code__)  # type: ignore[attr-defined]
    following.trust(sys.modules["importlib._bootstrap"]._handle_fromlist.__code__)
    with_gates: list[tuple[Any, Any, int]] = [
        *operators.functions(),
        (abs, operators.UNARY["abs"], 1),
        (any, gates.builtin_any, 1),
        (all, gates.builtin_all, 1),
        (len, gates.builtin_len, 1),
        (sum, gates.builtin_sum, 2),
        (type, type, 1),
        (getattr, subscripts.builtin_getattr, 3),
        (hasattr, subscripts.builtin_hasattr, 2),
        (operator.getitem, subscripts.get_item, 2),
    ]
    for function, gate, most in with_gates:
        describe(function, Kind.HAS_GATE, handler=gate, inputs=most)


def _describe_views() -> None:
    for function in (
        *_named(_ndarray, "diagonal squeeze swapaxes transpose view __array_namespace__"),
        *_named(np, "broadcast_to diagonal expand_dims flip fliplr flipud moveaxis rollaxis rot90"),
        *_named(np, "imag iscomplexobj isrealobj ndim real shape size squeeze swapaxes transpose"),
        *_named(stride_tricks, "sliding_window_view"),
    ):
        _numpys(function, Kind.VIEWS)
    for function in (
        *_named(np, "atleast_1d atleast_2d atleast_3d broadcast_arrays can_cast common_type"),
        *_named(np, "isscalar iterable may_share_memory result_type shares_memory"),
    ):
        _numpys(function, Kind.MEASURES)


def _describe_readers() -> None:
    """Of arguments that are not arrays, most of these make small arrays or dtypes."""
    for function in (
        *_named(np, "dtype errstate finfo iinfo inner lexsort min_scalar_type"),
        *_named(np, "packbits promote_types ravel_multi_index unpackbits unravel_index vdot"),
        *_named(array_utils, "normalize_axis_index"),
        *_named(_ndarray, "argpartition argsort item nonzero tobytes tolist"),
    ):
        _numpys(function, Kind.READS, inputs=_ALL)
    for function in (
        *_named(np, "broadcast_shapes geterr isdtype issubdtype"),
        array_utils.normalize_axis_tuple,
    ):
        describe(function, Kind.READS, inputs=_ALL, is_numpys=True)
    for module, name, kind in [
        ("umath", "_make_extobj", Kind.READS),  # For an `np.errstate` that decorates a function.
        ("fromnumeric", "_wrapfunc", Kind.CALLS_METHOD),  # In Python until NumPy 2.6.
    ]:
        helper = getattr(sys.modules.get(f"numpy._core.{module}"), name, None)
        if isinstance(helper, BuiltinFunctionType):
            _numpys(helper, kind)
    _numpys(_ndarray.trace, Kind.READS)
    for function in (_ndarray.compress, _ndarray.choose):
        _numpys(function, Kind.READS, inputs=2)


def _describe_constructors() -> None:
    make = partial(_numpys, kind=Kind.READS, makes=True)
    for name, fill in [("empty", None), ("zeros", 0), ("ones", 1)]:
        make(getattr(np, name), handler=partial(constructors.of_shape, fill), order_at=2)
        like = partial(constructors.like, fill)
        _numpys(getattr(np, f"{name}_like"), Kind.VIEWS, like, order_at=2)
    make(np.full, handler=constructors.full, order_at=3)
    _numpys(np.full_like, Kind.VIEWS, constructors.full_like, order_at=3)
    make(np.arange, handler=constructors.arange, inputs=_ALL)
    for name in ("indices", "linspace", "meshgrid", "outer"):
        make(getattr(np, name), handler=getattr(constructors, name))


def _describe_conversions() -> None:
    convert = partial(_numpys, kind=Kind.READS, is_elementwise=True)
    convert(_ndarray.astype, handler=recorders.astype, order_at=2)
    convert(_ndarray.copy, handler=recorders.copy, order_at=1)
    convert(_ndarray.reshape, handler=recorders.reshape, inputs=_ALL)
    convert(_ndarray.ravel, handler=recorders.ravel)
    convert(_ndarray.flatten, handler=recorders.flatten)
    convert(np.array, handler=recorders.convert)
    convert(np.asarray, handler=recorders.asarray, order_at=2)
    convert(np.asanyarray, handler=recorders.asanyarray, order_at=2)
    convert(np.ascontiguousarray, handler=recorders.ascontiguousarray)
    convert(np.asfortranarray, handler=recorders.asfortranarray, gives_fortran=True)
    for code in "?bBhHiIlLqQefdFD":
        kind = np.dtype(code).type
        convert(kind, handler=partial(recorders.to_scalar_type, kind))


def _describe_steps() -> None:
    describe_ufuncs(recorders.ufunc_with_options)
    step = partial(_numpys, kind=Kind.READS, is_elementwise=True)
    step(_ndarray.clip, handler=recorders.clip, inputs=3)
    step(_ndarray.round, handler=recorders.round)
    step(_ndarray.conj, handler=recorders.conjugate)
    step(_ndarray.conjugate, handler=recorders.conjugate)
    step(np.ufunc.outer, handler=recorders.outer, inputs=3)
    choose = partial(recorded, first_of(arrays.where, elementwise.where), layouts.of_elementwise)
    step(np.where, handler=shortcut(quick_steps.where)(choose), inputs=_ALL)
    _numpys(_ndarray.take, Kind.READS, recorders.take, inputs=2)
    _numpys(np.copyto, Kind.WRITES_FIRST, writes.copyto)
    _numpys(_ndarray.fill, Kind.WRITES_FIRST, writes.fill)
    _numpys(np.putmask, Kind.WRITES_FIRST, writes.putmask)
    _numpys(np.place, Kind.WRITES_FIRST, writes.place)
    for function in _named(_ndarray, "partition put"):
        _numpys(function, Kind.WRITES_FIRST)
    concatenate = first_of(joins.concatenate, general_joins.concatenate)
    steps: list[tuple[Any, Recorder, layouts.Layout, int]] = [
        (np.concatenate, concatenate, layouts.of_concatenation, 1),
        (np.stack, first_of(joins.stack, general_joins.stack), layouts.of_stack, 1),
        (np.pad, recorders.pad, layouts.of_padding, 1),
        (np.take_along_axis, gathers.take_along_axis, layouts.if_c_ordered, 2),
        (_ndarray.repeat, repeats.repeat, layouts.always_c, 2),
        (np.roll, repeats.roll, layouts.of_roll, 1),
        (np.tile, repeats.tile, layouts.if_c_ordered, 1),
        (np.dot, products.dot, layouts.always_c, 2),
        (_ndarray.dot, products.dot, layouts.always_c, 2),
        (np.isclose, choices.isclose, layouts.if_c_ordered, 2),
        (np.nan_to_num, choices.nan_to_num, layouts.if_c_ordered, 1),
        (np.select, choices.select, layouts.if_c_ordered, 2),
    ]
    for function, recorder, layout, inputs in steps:
        _numpys(function, Kind.READS, partial(recorded, recorder, layout), inputs=inputs)


def _describe_reductions() -> None:
    _numpys(np.ufunc.reduce, Kind.READS, recorders.reduce, inputs=2)
    for names, quickest, general in [
        ("sum", quick.total, "sum"),
        ("prod", quick.product, "prod"),
        ("max amax", quick.greatest, "amax"),
        ("min amin", quick.least, "amin"),
        ("any", quick.any_true, "any"),
        ("all", quick.all_true, "all"),
        ("mean", quick.mean, "mean"),
        ("var", None, "var"),
        ("std", None, "std"),
    ]:
        name = names.split()[0]
        ways = quickest, getattr(reductions, name), getattr(partial_reductions, general)
        recorder = first_of(*filter(None, ways))
        for function in (*_named(np, names), getattr(_ndarray, name)):
            _numpys(function, Kind.READS, partial(reduced, recorder, layouts.of_statistic))
    for name in ("argmax", "argmin"):
        recorder = partial(recorded, getattr(searches, name), layouts.always_c)
        _numpys(getattr(_ndarray, name), Kind.READS, recorder)
    others: list[tuple[Any, Recorder]] = [
        (np.count_nonzero, reductions.count_nonzero),
        (np.linalg.norm, products.norm),
        (np.linalg.vector_norm, products.vector_norm),
        *[
            (getattr(np, f"nan{name}"), getattr(partial_reductions, f"nan{name}"))
            for name in ("sum", "prod", "min", "max", "mean", "var", "std")
        ],
    ]
    for function, recorder in others:
        _numpys(function, Kind.READS, partial(reduced, recorder, layouts.if_c_ordered))


def _describe_analyses() -> None:
    _numpys(np.ufunc.accumulate, Kind.READS, analyses.accumulate, inputs=2)
    _numpys(_ndarray.cumsum, Kind.READS, partial(analyses.cumulative, np.add))
    _numpys(_ndarray.cumprod, Kind.READS, partial(analyses.cumulative, np.multiply))
    _numpys(_ndarray.sort, Kind.WRITES_FIRST, analyses.sort_in_place)
    _numpys(_ndarray.searchsorted, Kind.READS, analyses.searchsorted, inputs=_ALL)
    names = "bincount digitize einsum histogram histogram2d interp isin median"
    for name in [*names.split(), "partition", "sort"]:
        _numpys(getattr(np, name), Kind.READS, getattr(analyses, name), inputs=_ALL)
