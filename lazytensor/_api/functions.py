"""The front door: whole functions, and several results at once."""

import functools
import operator
import sys
import warnings
from collections.abc import Callable
from typing import Any, Literal, ParamSpec, TypeVar, overload

import numpy as np

from lazytensor import _fuse
from lazytensor._fuse.opcodes import is_known_python
from lazytensor._native.front import results
from lazytensor._native.front.fused import Fused

Params = ParamSpec("Params")
Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

# What `inspect` needs to take an object for a function, and so for a generator or a coroutine.
_OF_FUNCTIONS = ("__code__", "__defaults__", "__kwdefaults__", "__globals__")

_fuse.register()


@overload
def fuse(
    function: Callable[Params, Result], *, order: Literal["C", "K"] = "C", exact: bool = True
) -> Callable[Params, Result]: ...
@overload
def fuse(
    *, order: Literal["C", "K"] = "C", exact: bool = True
) -> Callable[[Function], Function]: ...
def fuse(function: Any = ..., *, order: str = "C", exact: bool = True) -> Any:
    """Run a function's steps on large arrays in a few shared passes, with the same results.

    The function gets the caller's own objects, and every array in it is an ndarray. Its steps wait
    until something could see their values, and so do those of the Python that it calls. Nothing is
    traced or compiled, so control flow and new shapes just work.

    Parameters
    ----------
    function : callable
        Without it, `fuse` gives a decorator.
    order : {"C", "K"}
        "C" gives each new result in C order, unless it shares memory with something else or was
        asked for in Fortran order. "K" leaves it as NumPy lays it out.
    exact : bool
        With False, `exp`, `log`, `power`, `sin` and the like are several times faster on large
        float32 and float64 arrays. They are then within 4 units in the last place, rather than
        having NumPy's bits.

    Returns
    -------
    callable
        It has the name, docstring and signature of `function`, and can be pickled if that can.

    Raises
    ------
    TypeError
        If `function` is not callable, or `exact` is not a bool.
    ValueError
        If `order` is neither "C" nor "K".

    Examples
    --------
    >>> @lt.fuse
    ... def centre(x):
    ...     return x - x.mean(), x.max()
    >>> centre(np.array([1.0, 2.0, 6.0]))
    (array([-2., -1.,  3.]), np.float64(6.0))
    """
    if not isinstance(order, str) or order not in ("C", "K"):
        raise ValueError(f'fuse: order must be "C" or "K", got {order!r}')
    if not isinstance(exact, bool | np.bool_):
        raise TypeError(f"fuse: exact must be True or False, got {exact!r}")
    options: dict[str, Any] = {"order": order, "exact": bool(exact)}
    if function is ...:
        return functools.partial(fuse, **options)
    if isinstance(function, staticmethod | classmethod):
        return type(function)(fuse(function.__func__, **options))
    if not callable(function):
        raise TypeError(f"fuse: function must be callable, got {type(function).__name__}")
    if not is_known_python():
        _warn_of_unknown_python()
    return _Fused(function, options)


@functools.cache
def _warn_of_unknown_python() -> None:
    version = ".".join(map(str, sys.version_info[:2]))
    message = f"fuse: this lazytensor does not know Python {version}, so functions run unfused"
    warnings.warn(message, RuntimeWarning, stacklevel=3)


class _Fused(Fused):
    __wrapped__: Callable[..., Any]

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        super().__init__(function, options["order"] == "K", not options["exact"])
        functools.update_wrapper(self, function, updated=())
        if hasattr(function, "__code__"):
            vars(self).update(vars(function), __wrapped__=function)
            vars(self).update({name: getattr(function, name, None) for name in _OF_FUNCTIONS})
        vars(self).pop("_function", None)
        self._options = options

    @functools.cached_property
    def _function(self) -> Callable[..., Any]:
        """What is pickled once this has taken the function's name.

        For pickle it has a name of its own, and for cloudpickle it is a function to copy.
        """
        function, options = self.__wrapped__, self._options

        def stand_in(*args: Any, **kwargs: Any) -> Any:
            return fuse(function, **options)(*args, **kwargs)

        functools.update_wrapper(stand_in, function, updated=())
        stand_in.__qualname__ += "._function"
        vars(stand_in)["_options"] = options
        return stand_in

    def __reduce__(self) -> Any:
        if _found_by_name(self) is self:
            return unpickle_fused, (self._function,)
        return functools.partial(fuse, **self._options), (self.__wrapped__,)

    def __repr__(self) -> str:
        return f"lazytensor.fuse({self.__wrapped__!r})"


def unpickle_fused(stand_in: Any) -> Any:
    """Stored pickles name this function."""
    found = _found_by_name(stand_in, "._function")
    if getattr(found, "_function", None) is stand_in:
        return found
    if not hasattr(stand_in, "_options"):
        return stand_in  # It calls itself, and so is not whole yet.
    return fuse(stand_in.__wrapped__, **stand_in._options)


def _found_by_name(function: Any, suffix: str = "") -> Any:
    try:
        name = function.__qualname__.removesuffix(suffix)
        return operator.attrgetter(name)(sys.modules[function.__module__])
    except (AttributeError, KeyError):
        return None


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
