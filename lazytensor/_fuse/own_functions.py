"""Records lazytensor's pixel and layout functions on ndarrays, as steps that give tensors."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from lazytensor._fuse import writes
from lazytensor._native.front.known import Kind, describe
from lazytensor._native.front.steps import Step, new_tensor, tensors
from lazytensor._native.graph import Handle
from lazytensor._numpy.operands import Unfused
from lazytensor._tensor import LazyTensor

Function = TypeVar("Function", bound=Callable[..., LazyTensor])


def register() -> None:
    describe(LazyTensor.materialize, Kind.MATERIALIZES, handler=writes.assign)


def waits_when_fused(function: Function) -> Function:
    """A decorator. The gates guard what it reads, so that needs no hash and no pass of its own."""
    describe(function, Kind.UNKNOWN, handler=partial(_record, function))
    return function


def _record(function: Callable[..., LazyTensor], /, *args: Any, **kwargs: Any) -> Step:
    args, kwargs = tensors(args), {name: tensors(value) for name, value in kwargs.items()}
    view = function(*args, **kwargs)._view
    sources = [each._view for each in (*args, *kwargs.values()) if isinstance(each, Handle)]
    if not (view.ndim and view.is_pending) or any(s.storage is view.storage for s in sources):
        raise Unfused  # It is a scalar, or a view that has to alias its argument.
    return new_tensor(view)
