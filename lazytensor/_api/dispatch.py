"""The two ways in which the namespace reaches an operation. It defines none itself."""

from collections.abc import Callable
from functools import cache
from operator import attrgetter
from typing import Any, cast

import numpy as np

from lazytensor._api.entry import opt_in
from lazytensor._tensor import LazyTensor, call_function, call_ufunc, run_in_numpy


def dispatch(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> LazyTensor:
    """What NumPy's `function` gives on tensors: a lazy result wherever the engine has one."""
    args = tuple(map(opt_in, args))
    if isinstance(function, np.ufunc):
        return cast("LazyTensor", call_ufunc(function, args, kwargs))
    return cast("LazyTensor", call_function(function, args, kwargs))


def dispatch_many(
    function: Callable[..., Any], /, *args: Any, **kwargs: Any
) -> tuple[LazyTensor, ...]:
    """`dispatch`, for a function with several results."""
    return tuple(call_function(function, args, kwargs))


def delegate(name: str, /, *args: Any, **kwargs: Any) -> LazyTensor:
    """Runs array_api_compat's version of a function, which follows the standard, at once."""
    return cast("LazyTensor", run_in_numpy(_standard_function(name), args, kwargs))


def delegate_many(name: str, /, *args: Any, **kwargs: Any) -> tuple[LazyTensor, ...]:
    """`delegate`, for a function with several results."""
    return tuple(run_in_numpy(_standard_function(name), args, kwargs))


@cache
def _standard_function(name: str) -> Callable[..., Any]:
    # On first use, because it loads all of NumPy's submodules, f2py and testing among them.
    from array_api_compat import numpy as compat

    return cast("Callable[..., Any]", attrgetter(name)(compat))
