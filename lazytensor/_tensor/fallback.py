"""The one general fallback: NumPy runs the call at once, on zero-copy views of the tensors."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds

from lazytensor._graph import View, adopt, operations, wrap
from lazytensor._record.casts import copied
from lazytensor._record.operands import Array, Handle, require_plain
from lazytensor._run import protect, read, share
from lazytensor._tensor.numpy_traits import (
    asks_for_fortran_order,
    gives_read_only_views,
    name_of,
    written_arguments,
)
from lazytensor._tensor.results import tensor_of

_MAY_HOLD_ARRAYS = (Handle, np.ndarray, list, tuple, dict)


def run_in_numpy(
    function: Callable[..., Any],
    args: Sequence[Any],
    kwargs: Mapping[str, Any] | None = None,
    *,
    writes: Collection[int | str] | None = None,
    name: str | None = None,
) -> Any:
    """Calls `function` with arrays for tensors, and gives back tensors for arrays.

    `writes` holds the positions and keywords of the arguments that the function writes to. Those
    of NumPy's own functions are known.
    """
    kwargs = kwargs or {}
    if writes is None:
        writes = written_arguments(function, args, kwargs)
    call = _Call(
        function, name or name_of(function), asks_for_fortran_order(function, args, kwargs)
    )
    arrays = [call.lend(value, i in writes) for i, value in enumerate(args)]
    options = {key: call.lend(value, key in writes) for key, value in kwargs.items()}
    # Past NumPy's dispatch: a tensor in a container that `lend` does not open would bring the
    # call back here for ever.
    return call.adopt(getattr(function, "_implementation", function)(*arrays, **options))


class _Call:
    """Remembers which arrays NumPy was lent, in order to recognise them in its result."""

    def __init__(self, function: Callable[..., Any], name: str, keeps_order: bool) -> None:
        self.name = name
        self.keeps_order = keeps_order
        self.read_only_views = gives_read_only_views(function)
        self.targets: list[tuple[Array, Any]] = []
        self.tensors: list[tuple[Array, View]] = []
        self.plain: list[Array] = []

    def lend(self, value: Any, written: bool) -> Any:
        if isinstance(value, Handle):
            return self._lend_tensor(value, written)
        if isinstance(value, np.ndarray):
            require_plain(type(value))
            if written:
                self._require_writeable(value.flags.writeable)
                protect(np.asarray(value))
                self.targets.append((value, value))
            self.plain.append(value)
        elif type(value) is dict:
            return {key: self.lend(item, written) for key, item in value.items()}
        elif isinstance(value, list | tuple) and _may_hold_arrays(value):
            return _rebuilt(value, [self.lend(item, written) for item in value])
        return value

    def _lend_tensor(self, tensor: Handle, written: bool) -> Any:
        view = tensor._view
        if tensor._is_scalar:
            return read(view).copy() if view.dtype.hasobject else read(view)[()]
        if written:
            self._require_writeable(view.writeable)
            array = share(view)
            self.targets.append((array, tensor))
        else:
            array = read(view)
        self.tensors.append((array, view))
        return array

    def _require_writeable(self, writeable: bool) -> None:
        # Not left to NumPy, whose ufunc.at writes through a read-only array.
        if not writeable:
            raise ValueError(f"{self.name}: the destination is read-only; write to a copy of it")

    def adopt(self, result: Any) -> Any:
        if isinstance(result, np.ndarray):
            return self._adopt_array(result)
        if isinstance(result, np.generic):
            return tensor_of(adopt(np.array(result), self.name), is_scalar=True)
        if isinstance(result, list | tuple):
            return _rebuilt(result, [self.adopt(item) for item in result])
        return result

    def _adopt_array(self, result: Array) -> Any:
        for array, original in self.targets:
            if result is array:
                return original
        if type(result) is not np.ndarray and not isinstance(result, np.memmap):
            return result  # A masked array or the like, which a tensor cannot stand for.
        result = np.asarray(result)
        for array, view in self.tensors:
            if result is array or _lies_within(result, array):
                return tensor_of(self._view_of(view, array, result))
        if any(np.may_share_memory(result, array) for array in self.plain):
            return tensor_of(adopt(result))
        return tensor_of(self._fresh(result))

    def _view_of(self, view: View, array: Array, part: Array) -> View:
        offset = view.offset + _address(part) - _address(array)
        writeable = view.writeable and not self.read_only_views
        if part.dtype != view.dtype:
            # By way of an empty view, which fits its array whatever the size of an element.
            view = view.strided((0,), (0,), 0, writeable).field(part.dtype, 0)
        return view.strided(part.shape, part.strides, offset, writeable)

    def _fresh(self, result: Array) -> View:
        if result.size == 0:
            result = result.copy()  # May be a view of a read-only argument.
        if self.keeps_order or result.flags.c_contiguous:
            return adopt(result, self.name)
        # New arrays are C-ordered, whichever way NumPy happened to lay this one out.
        if operations.is_movable(result.dtype):
            return copied(wrap(result, self.name))
        return adopt(result.copy(), self.name)


def _address(array: Array) -> int:
    return int(array.__array_interface__["data"][0])


def _lies_within(part: Array, array: Array) -> bool:
    if not np.may_share_memory(part, array):
        return False
    (start, end), (low, high) = byte_bounds(part), byte_bounds(array)
    return low <= start and end <= high


def _may_hold_arrays(items: Sequence[Any]) -> bool:
    return any(issubclass(kind, _MAY_HOLD_ARRAYS) for kind in set(map(type, items)))


def _rebuilt(original: Sequence[Any], items: list[Any]) -> Sequence[Any]:
    if isinstance(original, list):
        return items
    make: Callable[[list[Any]], Sequence[Any]] = getattr(original, "_make", tuple)
    return make(items)
