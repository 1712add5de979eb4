"""The front door: whole functions, and several results at once."""

import functools
import operator
import sys
from collections.abc import Callable
from types import FunctionType, MethodType
from typing import Any, ParamSpec, TypeVar

from lazytensor._native.tensor import results
from lazytensor._native.tensor.fusing import call_fused

Params = ParamSpec("Params")
Result = TypeVar("Result")


def fuse(function: Callable[Params, Result]) -> Callable[Params, Result]:
    """Run a NumPy function on the engine: arrays go in, and arrays come out.

    Each call wraps the ndarrays among the arguments, within tuples, lists and dicts too, calls
    `function`, and returns `materialize` of its result. Nothing is traced or compiled, so control
    flow and new shapes just work. Given any tensor, it returns tensors, so fused functions nest.

    Parameters
    ----------
    function : callable
        Its writes to an argument, and its changes to a list or dict, reach the caller's.

    Returns
    -------
    callable
        It has the name, docstring and signature of `function`, and can be pickled if that can.

    Raises
    ------
    TypeError
        If `function` is not callable.

    Examples
    --------
    >>> @lt.fuse
    ... def centre(x):
    ...     return x - x.mean(), x.max()
    >>> centre(np.array([1.0, 2.0, 6.0]))
    (array([-2., -1.,  3.]), np.float64(6.0))
    """
    if isinstance(function, staticmethod | classmethod):
        return type(function)(fuse(function.__func__))
    if not callable(function):
        raise TypeError(f"fuse: function must be callable, got {type(function).__name__}")
    if not isinstance(function, FunctionType) or _is_found_by_name(function):
        return _Fused(function)
    # A decorated function takes over the name, by which it is then pickled like any other.
    return _as_function(function)


def _as_function(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function)
    def fused(*args: Any, **kwargs: Any) -> Any:
        return call_fused(function, args, kwargs)

    return fused


class _Fused:
    """For a function that keeps its own name, as in `fast = fuse(slow)`."""

    __wrapped__: Callable[..., Any]

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function, updated=())
        # After `f = fuse(f)` in a script, pickle needs a name, and cloudpickle a function to copy.
        self._function = _as_function(function)
        self._function.__qualname__ += "._function"

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return call_fused(self.__wrapped__, args, kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        binds = instance is not None and isinstance(self.__wrapped__, FunctionType)
        return MethodType(self, instance) if binds else self

    def __reduce__(self) -> Any:
        if _is_found_by_name(self):
            return operator.getitem, ((self._function,), 0)
        return fuse, (self.__wrapped__,)

    def __repr__(self) -> str:
        return f"lazytensor.fuse({self.__wrapped__!r})"


def _is_found_by_name(function: Any) -> bool:
    try:
        found = operator.attrgetter(function.__qualname__)(sys.modules[function.__module__])
    except (AttributeError, KeyError):
        return False
    return found is function


def materialize(*values: Any) -> Any:
    """Evaluate tensors together, so that they share their passes and their common steps.

    Parameters
    ----------
    *values
        Tensors, or tuples, lists and dicts that hold some. Anything else passes through.

    Returns
    -------
    object
        For one value its result, and for several a tuple. Each tensor gives what its own
        `materialize` would, except that a scalar gives NumPy's scalar.

    Examples
    --------
    >>> x = lt.asarray(np.array([3, 1, 2]))
    >>> lt.materialize(x * 2, {"least": x.min()})
    (array([6, 2, 4]), {'least': np.int64(1)})
    """
    return results.materialize(values[0] if len(values) == 1 else values)
