"""The `LazyTensor` class."""

from __future__ import annotations

import copy
import operator
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import repeat
from types import ModuleType
from typing import Any, Literal

import numpy as np
import numpy.typing as npt

from lazytensor._native.eager import arrays
from lazytensor._native.eager.gathers import is_large_gather
from lazytensor._native.eager.operands import is_large
from lazytensor._native.eager.shortcut import shortcut
from lazytensor._native.front import dispatch
from lazytensor._native.front.dispatch import call_function
from lazytensor._native.front.fallback import run_in_numpy
from lazytensor._native.graph import adopt, constant, derived_from, tensor_of
from lazytensor._native.run.evaluate import evaluate, peek
from lazytensor._numpy import casts, gathers, views
from lazytensor._numpy.bits import cast_bfloat16
from lazytensor._numpy.indexing import basic_key, element, picks_element
from lazytensor._numpy.operands import Unfused
from lazytensor._tensor.assignment import set_items
from lazytensor._tensor.conversions import Conversions
from lazytensor._tensor.memory import Memory
from lazytensor._tensor.methods import Methods
from lazytensor._tensor.neighbours import call_torch, element_value
from lazytensor._tensor.numpy_ufuncs import dispatch_ufunc
from lazytensor._tensor.operators import Operators
from lazytensor._tensor.prompt import promptly
from lazytensor._tensor.type_checks import class_for

_API_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")


def require_cpu(call: str, device: object) -> None:
    if device is not None and not (isinstance(device, str) and device == "cpu"):
        raise ValueError(f'{call}: the only device is "cpu", got {device!r}')


class LazyTensor(Conversions, Operators, Methods, Memory, is_public=True):
    """An array whose views and elementwise operations wait until their values are needed.

    Make one with `asarray`, use it as you would an ndarray, and get the result with
    `materialize`. What was recorded in between then runs in as few passes over memory as it can.
    """

    __slots__ = ()
    __module__ = "lazytensor"
    __array_priority__ = 0.0  # An ndarray's. Dask picks among its chunks' types by it.

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("LazyTensor cannot be called; make a tensor with lazytensor.asarray")

    @property
    def itemsize(self) -> int:
        """The bytes in one element."""
        return self._view.dtype.itemsize

    @property
    def nbytes(self) -> int:
        """The bytes that the elements would fill once materialized."""
        return self._view.size * self._view.dtype.itemsize

    @property
    def device(self) -> Literal["cpu"]:
        """Always "cpu"."""
        return "cpu"

    @property
    def mT(self) -> LazyTensor:
        """A view with the last two axes exchanged."""
        return tensor_of(self._view.with_phantom(self._view.phantom.mT))

    @property
    def real(self) -> Any:
        """A view of the real parts."""
        return call_function(np.real, (self,))

    @real.setter
    def real(self, value: Any) -> None:
        set_items(self._part("real"), Ellipsis, value)

    @property
    def imag(self) -> Any:
        """A view of the imaginary parts; read-only zeros if the dtype is not complex."""
        return call_function(np.imag, (self,))

    @imag.setter
    def imag(self, value: Any) -> None:
        if self.dtype.type in (np.complex64, np.complex128, np.clongdouble):
            set_items(self._part("imag"), Ellipsis, value)
        elif self._is_scalar or self.dtype.hasobject:
            raise TypeError(f"a tensor of {self.dtype} has no imaginary part to set")
        else:
            run_in_numpy(setattr, (self, "imag", value), writes=(0,))

    def _part(self, name: str) -> Any:
        if self._is_scalar or self.dtype.hasobject:
            raise AttributeError(f"the {name} part of a scalar or of Python objects cannot be set")
        return getattr(self, name)

    @shortcut(arrays.transpose)
    def transpose(self, *axes: Any) -> LazyTensor:
        """A view with the axes in the given order, or reversed if none is given."""
        view = self._view
        return derived_from(self, view.with_phantom(view.phantom.transpose(*axes)))

    @shortcut(arrays.reshape)
    def reshape(self, *shape: Any, order: str = "C", copy: bool | None = None) -> LazyTensor:
        """The elements in another shape: a view where NumPy gives one, else a pending value."""
        if not shape:
            raise TypeError("reshape: a shape is needed")
        view = views.reshape(self, shape[0] if len(shape) == 1 else shape, order, copy=copy)
        return derived_from(self, view)

    def flatten(self, order: str = "C") -> LazyTensor:
        """A pending copy of the elements, on one axis."""
        return tensor_of(casts.copied(call_function(np.ravel, (self, order))))

    @shortcut(arrays.astype)
    def astype(
        self,
        dtype: npt.DTypeLike,
        order: str = "K",
        casting: str = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> LazyTensor:
        """The values cast to `dtype`, pending. The result is C-ordered unless `order` is "F"."""
        source, letter = self._view, casts.order_letter(order, "K")
        if self._is_scalar and not np.dtype(dtype).isnative and np.dtype(dtype).names is None:
            if casting == "no":
                raise TypeError(f"astype: cannot cast {source.dtype} to {dtype} by the rule 'no'")
            dtype = np.dtype(dtype).newbyteorder("=")  # NumPy's scalars have no other order.
        if (
            not copy
            and casting in casts.RULES_OF_DTYPE
            and np.dtype(dtype) == source.dtype
            and (letter == "K" or any(map(source.is_contiguous, "CF" if letter == "A" else letter)))
        ):
            return self
        try:
            view = casts.astype(source, dtype, casting)
        except Unfused:
            view = None
        if view is None and is_large(self) and casting == "unsafe" and letter != "F":
            with suppress(Unfused):
                converted: LazyTensor = promptly("astype", cast_bfloat16, self, np.dtype(dtype))
                return converted
        if view is None:
            new_order: Any = casts.new_order(letter)
            array: Any = peek(source)
            values = array.astype(dtype, new_order if copy else letter, casting, copy=bool(copy))
            if values is array:
                return self
            cast = adopt(np.asarray(values, order=new_order), "astype")
            return derived_from(self, element(cast) if self._is_scalar and not cast.ndim else cast)
        if view is source or letter == "F":
            view = casts.copied(view, casts.new_order(letter))
        return derived_from(self, view)

    @shortcut(alone=arrays.copy)
    def copy(self, order: str = "C") -> LazyTensor:
        """A snapshot, taken now: no later write to a source can reach it."""
        return derived_from(self, adopt(evaluate(self._view, casts.new_order(order))))

    def __copy__(self) -> LazyTensor:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> LazyTensor:
        values = evaluate(self._view)
        if values.dtype.hasobject:
            values = copy.deepcopy(values, memo)
        return derived_from(self, adopt(values))

    def to_device(self, device: str, /, *, stream: None = None) -> LazyTensor:
        """The tensor itself, since the only device is "cpu"."""
        require_cpu("to_device", device)
        if stream is not None:
            raise ValueError(f"to_device: the CPU has no streams, got stream={stream!r}")
        return self

    def __iter__(self) -> Iterator[LazyTensor]:
        if not self._view.ndim:
            raise TypeError("iteration over a 0-d tensor")
        return (
            self._pending_elements() if self.ndim == 1 and self._view.is_pending else self._rows()
        )

    def _rows(self, start: int = 0) -> Iterator[LazyTensor]:
        return map(operator.getitem, repeat(self), range(start, len(self)))

    def _pending_elements(self) -> Iterator[LazyTensor]:
        view, done = self._view, 0
        if view.is_pending and view.dtype.names is None:
            values = tensor_of(constant(peek(view)))  # One pass, instead of one for each element.
            # Nothing can be written to it before it has been computed.
            while view.is_pending and done < len(self):
                yield values[done]
                done += 1
        yield from self._rows(done)

    def __contains__(self, value: Any) -> bool:
        if self._is_scalar or self._is_record:
            return element_value(value) in element_value(self)
        return bool(np.any(self == value))

    def __round__(self, ndigits: int | None = None) -> Any:
        if not self._is_scalar:
            raise TypeError("round() takes only a scalar; use np.round for a tensor")
        return round(self._number()) if ndigits is None else self.round(ndigits)

    def _class_for_caller(self) -> type:
        return class_for(self, sys._getframe(1))

    def _get_items(self, key: Any) -> LazyTensor:
        basic = basic_key(key)
        if basic is None:
            return self._gathered(key)  # type: ignore[no-any-return]
        view = views.index(self, basic)
        is_element = not view.ndim and picks_element(basic, self._view)
        is_copy = is_element and view.dtype.names is None
        return tensor_of(element(view) if is_copy else view, is_scalar=is_element)

    def _gathered(self, key: Any) -> Any:
        if is_large_gather(self._view, key):
            with suppress(Unfused):
                return promptly("indexing", gathers.index, self, key)
        return run_in_numpy(operator.getitem, (self, key), writes=(), name="indexing")

    def _set_items(self, key: Any, value: Any) -> None:
        set_items(self, key, value)

    @shortcut(dispatch.array_ufunc)
    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **kwargs: Any) -> Any:
        return dispatch_ufunc(ufunc, method, inputs, kwargs)

    @shortcut(dispatch.array_function)
    def __array_function__(
        self,
        function: Callable[..., Any],
        types: Collection[type],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> Any:
        return NotImplemented  # Another library's array is among the arguments.

    @property
    def __torch_function__(self) -> Callable[..., Any]:
        # Only for numbers and indices: `torch.Tensor(x)` refuses whatever has this attribute.
        if self._is_scalar or self.dtype.kind in "biu":
            return call_torch
        raise AttributeError("only scalars and tensors of integers have __torch_function__")

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version is not None and api_version not in _API_VERSIONS:
            raise ValueError(
                f"__array_namespace__: api_version must be one of {', '.join(_API_VERSIONS)}, "
                f"got {api_version!r}"
            )
        return sys.modules["lazytensor"]
