"""What the fallback must know of NumPy's functions: above all, which arguments they write to."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

Function: TypeAlias = Callable[..., Any]

# The position and keyword of each writer's target. By name, since some live in modules that
# NumPy does not import.
_TARGETS = {
    "copyto": (0, "dst"),
    "put": (0, "a"),
    "putmask": (0, "a"),
    "place": (0, "arr"),
    "put_along_axis": (0, "arr"),
    "fill_diagonal": (0, "a"),
    "assign_fields_by_name": (0, "dst"),
    "recursive_fill_fields": (1, "output"),
}

# Functions written in C, which have no signature to inspect before NumPy 2.4.
_OUT_POSITIONS = {"dot": 2, "concatenate": 2, "is_busday": 4, "busday_count": 5, "busday_offset": 6}

_READ_ONLY_VIEWS = frozenset({"diag", "diagonal", "broadcast_to", "sliding_window_view"})


def name_of(function: Function) -> str:
    """The name that `explain` and error messages give the function."""
    name: str = getattr(function, "__name__", type(function).__name__)
    owner = getattr(function, "__self__", None)
    if isinstance(owner, np.ufunc):
        return f"{name_of(owner)}.{name}"
    module = getattr(function, "__module__", None) or ""
    return f"np{module.removeprefix('numpy')}.{name}" if module.startswith("numpy") else name


def written_arguments(
    function: Function, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> set[int | str]:
    """The positions and keywords of the arguments that this call may write to."""
    written: set[int | str] = {"out"}
    if isinstance(function, np.ufunc):
        return written.union(range(function.nin, function.nargs))
    name = getattr(function, "__name__", "")
    if isinstance(getattr(function, "__self__", None), np.ufunc):
        out_position = {"at": 0, "reduce": 3, "accumulate": 3, "reduceat": 4}.get(name)
        return written if out_position is None else written | {out_position}

    parameters = _positional_parameters(function)
    given = dict(zip(parameters, args, strict=False)) | dict(kwargs)
    if "out" in parameters:
        written.add(parameters.index("out"))
    elif not parameters and name in _OUT_POSITIONS:
        written.add(_OUT_POSITIONS[name])
    written.update(_TARGETS.get(name, ()))
    if given.get("overwrite_input") or (name == "nan_to_num" and not given.get("copy", True)):
        written.update((0, *parameters[:1]))
    return written


@lru_cache(maxsize=1024)
def _positional_parameters(function: Function) -> tuple[str, ...]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return ()
    return tuple(p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD)


def first_parameter(function: Function) -> str:
    return next(iter(_positional_parameters(function)), "")


def gives_read_only_views(function: Function) -> bool:
    """Whether its views are read-only even when its argument is not."""
    return getattr(function, "__name__", "") in _READ_ONLY_VIEWS


def asks_for_fortran_order(
    function: Function, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> bool:
    if function is np.asfortranarray or function is np.require:
        return True
    order = kwargs.get("order")
    if order is None and "order" in (parameters := _positional_parameters(function)):
        order = dict(zip(parameters, args, strict=False)).get("order")
    return isinstance(order, str) and order.upper() == "F"
