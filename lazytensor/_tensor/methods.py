"""The methods of ndarray that are NumPy's function of the same name, applied to the tensor."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from lazytensor._native.eager.shortcut import shortcut
from lazytensor._native.front.dispatch import SHORTCUTS, NumpyMethod, call_function
from lazytensor._native.front.fallback import run_in_numpy
from lazytensor._native.front.tensor import Tensor
from lazytensor._native.graph import Handle, tensor_of
from lazytensor._native.run.writes import is_fusing
from lazytensor._numpy.bits import seen_as
from lazytensor._numpy.operands import Unfused
from lazytensor._tensor import prompt
from lazytensor._tensor.neighbours import held_object
from lazytensor._tensor.numpy_ufuncs import call_ufunc

if TYPE_CHECKING:
    from lazytensor._tensor.tensor import LazyTensor


def _method(function: Callable[..., Any], summary: str) -> Callable[..., LazyTensor]:
    def method(self: Handle, /, *args: Any, **kwargs: Any) -> Any:
        return call_function(function, (self, *args), kwargs)

    method.__name__ = function.__name__
    method.__qualname__ = f"LazyTensor.{function.__name__}"
    waiting = " Within `fuse`, a large call waits." if function in prompt.HANDLERS else ""
    method.__doc__ = f"{summary}{waiting} The arguments are those of `numpy.{function.__name__}`."
    signature = inspect.signature(function)
    first, *rest = signature.parameters.values()
    parameters = [first.replace(name="self"), *rest]
    method.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
    quick = NumpyMethod(function) if summary.endswith("at once.") else SHORTCUTS.get(function)
    return method if quick is None else shortcut(quick)(method)


class Methods(Tensor):
    __slots__ = ()

    swapaxes = _method(np.swapaxes, "A view with two axes exchanged.")
    squeeze = _method(np.squeeze, "A view without axes of length 1.")
    diagonal = _method(np.diagonal, "A read-only view of a diagonal.")
    ravel = _method(np.ravel, "The elements on one axis: a view if contiguous, else pending.")
    round = _method(np.round, "The values rounded to a number of decimals, pending.")

    sum = _method(np.sum, "The sum over some axes, pending.")
    prod = _method(np.prod, "The product over some axes, pending.")
    min = _method(np.min, "The minimum over some axes, pending.")
    max = _method(np.max, "The maximum over some axes, pending.")
    mean = _method(np.mean, "The mean over some axes, pending.")
    var = _method(np.var, "The variance over some axes, pending.")
    std = _method(np.std, "The standard deviation over some axes, pending.")
    any = _method(np.any, "Whether any element along some axes is true, pending.")
    all = _method(np.all, "Whether every element along some axes is true, pending.")

    argmin = _method(np.argmin, "The indices of the minima, computed at once.")
    argmax = _method(np.argmax, "The indices of the maxima, computed at once.")
    argsort = _method(np.argsort, "The indices that sort the tensor, computed at once.")
    argpartition = _method(np.argpartition, "The indices that partition it, computed at once.")
    searchsorted = _method(np.searchsorted, "Where values belong in it, computed at once.")
    cumsum = _method(np.cumsum, "The running sum, computed at once.")
    cumprod = _method(np.cumprod, "The running product, computed at once.")
    trace = _method(np.trace, "The sum of a diagonal, computed at once.")
    take = _method(np.take, "The elements at some indices, gathered at once.")
    repeat = _method(np.repeat, "Each element repeated, at once.")

    @shortcut(SHORTCUTS[np.clip])
    def clip(self, min: Any = None, max: Any = None, out: Any = None, **kwargs: Any) -> Any:
        """The values limited to the interval from `min` to `max`, pending. None is no bound."""
        return call_function(np.clip, (self, min, max, out), kwargs)

    def conj(self) -> Any:
        """The complex conjugate, pending. A tensor of real numbers is its own conjugate."""
        return self if self._view.dtype.kind in "biuf" else call_ufunc(np.conjugate, (self,))

    conjugate = conj

    def dot(self, other: Any, /, out: Any = None) -> Any:
        """`numpy.dot` of the tensor and `other`, at once. Within `fuse`, a thin one waits."""
        return call_function(np.dot, (self, other) if out is None else (self, other, out))

    def choose(self, *choices: Any, **kwargs: Any) -> Any:
        """Elements of `choices`, by the tensor's indices, at once: see `numpy.ndarray.choose`."""
        if len(choices) > 1:
            choices = (choices,)
        return call_function(np.choose, (self, *choices), kwargs)

    def compress(self, condition: Any, axis: Any = None, out: Any = None) -> Any:
        """The slices along an axis for which `condition` holds, computed at once."""
        return call_function(np.compress, (condition, self, axis, out))

    def nonzero(self) -> Any:
        """The indices of the non-zero elements, one tensor for each axis, computed at once."""
        return run_in_numpy(np.nonzero, (self,))

    def view(self, dtype: Any = None) -> Any:
        """The same memory, read as `dtype` if one is given.

        A pending value is computed first, unless it is within `fuse` and keeps its element size.
        """
        dtype = self._view.dtype if dtype is None else np.dtype(dtype)
        if is_fusing() and self._view.is_pending and not self._is_scalar:
            with suppress(Unfused):
                return tensor_of(seen_as(self, dtype))
        return run_in_numpy(_view, (self, dtype), writes=(), name="view")

    def fill(self, value: Any) -> None:
        """Write one value to every element, at once."""
        run_in_numpy(np.ndarray.fill, (self, held_object(value)), writes=(0,))

    def put(self, indices: Any, values: Any, mode: str = "raise") -> None:
        """Write values at flat indices, at once."""
        run_in_numpy(np.put, (self, indices, values, mode))

    def sort(self, *args: Any, **kwargs: Any) -> None:
        """Sort in place, at once. The arguments are those of `numpy.ndarray.sort`."""
        run_in_numpy(np.ndarray.sort, (self, *args), kwargs, writes=(0,))

    def partition(self, *args: Any, **kwargs: Any) -> None:
        """Partition in place, at once. The arguments are those of `numpy.ndarray.partition`."""
        run_in_numpy(np.ndarray.partition, (self, *args), kwargs, writes=(0,))


def _view(array: Any, dtype: np.dtype[Any]) -> Any:
    return array.view(dtype)
