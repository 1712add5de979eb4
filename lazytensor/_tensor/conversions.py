"""The ways out of a tensor: to an ndarray, to DLPack, to Python's own types and to text."""

import math
import operator
from collections.abc import Callable
from typing import Any, Literal, SupportsIndex, TypeVar, overload

import numpy as np
import numpy.typing as npt

from lazytensor._hints import Array
from lazytensor._inspect.progress import Progress, materialize_with_progress
from lazytensor._native.eager import arrays
from lazytensor._native.eager.operands import stand_in
from lazytensor._native.eager.shortcut import shortcut
from lazytensor._native.front.tensor import Tensor
from lazytensor._native.graph import Handle
from lazytensor._native.run.evaluate import evaluate, peek
from lazytensor._native.run.readers import materialize, share
from lazytensor._native.run.writes import assign
from lazytensor._numpy import empty_masks, views
from lazytensor._numpy.casts import astype
from lazytensor._numpy.operands import Unfused
from lazytensor._tensor import dlpack, pickling, printing, tokens
from lazytensor._tensor.assignment import destination

Out = TypeVar("Out", bound=Array | Handle)


class Conversions(Tensor):
    __slots__ = ()

    @overload
    def materialize(
        self, out: None = None, *, order: Literal["C", "F"] = "C", progress: Progress = False
    ) -> Array: ...
    @overload
    def materialize(
        self, out: Out, *, order: Literal["C", "F"] = "C", progress: Progress = False
    ) -> Out: ...
    @shortcut(arrays.materialize_into, alone=arrays.values_of)
    def materialize(self, out: Any = None, *, order: str = "C", progress: Progress = False) -> Any:
        """Compute the values, and return them as an ndarray.

        Parameters
        ----------
        out : ndarray, optional
            An array of the same shape and dtype to fill. It may have any strides, and may overlap
            a source.
        order : {"C", "F"}
            The memory order of the result, when there is no `out`.
        progress : bool or callable, optional
            True shows a bar, and needs tqdm. A callable is given ``(done, total)`` in bytes of the
            result, on the calling thread. `done` only grows, and equals `total` at the end.

        Returns
        -------
        ndarray
            `out`, if given. Otherwise the wrapped memory, if the tensor is a view of it that
            already lies in `order`; the tensor's own storage, if it is a whole pending value or a
            reshape of one, in C order; or else a new array.

        Raises
        ------
        StaleSourceError
            If a wrapped array is seen to have changed since a pending value recorded it.
        ValueError
            If `out` has another shape, is read-only, or has elements that overlap one another.
        TypeError
            If `out` has another dtype, or `progress` is neither a bool nor callable.
        """
        if order != "C" and order != "F":
            raise ValueError(f'materialize: order must be "C" or "F", got {order!r}')
        if progress is not False and progress is not None:
            target = None if out is None else destination("materialize", out)
            array = materialize_with_progress(self._view, target, order, progress)
            return out if array is None else array.copy() if self._is_scalar else array
        if out is not None:
            assign(self._view, destination("materialize", out))
            return out
        return peek(self._view).copy() if self._is_scalar else materialize(self._view, order)

    @shortcut(arrays.to_array, alone=arrays.memory_of)
    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> Array:
        view = self._view
        if dtype is not None and np.dtype(dtype) != view.dtype:
            if copy is False:
                raise ValueError(
                    f"a tensor of {view.dtype} cannot become {np.dtype(dtype)} without a copy; "
                    "pass copy=None"
                )
            try:
                return evaluate(astype(view, dtype))
            except Unfused:
                return peek(view).astype(dtype, order="C")
        if self._is_scalar:
            return peek(view).copy()
        if empty_masks.is_indexing(view):
            return empty_masks.as_index(view)
        return evaluate(view) if copy else share(view)

    def __dlpack__(
        self,
        /,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        return dlpack.export(self, max_version, copy, stream=stream, dl_device=dl_device)

    def __dlpack_device__(self, /) -> tuple[int, int]:
        return dlpack.CPU

    def __reduce_ex__(self, protocol: SupportsIndex, /) -> tuple[Any, ...]:
        return pickling.reduce(self)

    def __dask_tokenize__(self) -> tuple[object, ...]:
        return tokens.token(self)

    def to_numpy(self) -> Array:
        """`materialize()`, under the name that Matplotlib and xarray look for."""
        return self.materialize()

    def item(self, *index: Any) -> Any:
        """One element as a Python scalar, by its flat index or by one index for each axis."""
        view = self._view
        if not index or not view.is_pending:
            # With a stand-in, NumPy refuses in its own words.
            return (peek(view) if index or view.size == 1 else stand_in(view)).item(*index)
        stand_in(view).item(*index)  # For NumPy's errors.
        position = index[0] if isinstance(index[0], tuple) else index
        key = tuple(map(operator.index, position))
        if len(key) == 1 and view.ndim != 1:
            key = tuple(map(int, np.unravel_index(key[0] % view.size, view.shape)))
        return peek(views.index(view, key)).item()

    def tolist(self) -> Any:
        """The values as nested lists of Python scalars."""
        return peek(self._view).tolist()

    def tobytes(self, order: str = "C") -> bytes:
        """The elements' bytes, in C or Fortran order."""
        is_fortran = views.reading_order(self._view, order) == "F"
        return peek(self._view).tobytes("F" if is_fortran else "C")

    def __bytes__(self) -> bytes:
        # Without this, bytes() would iterate, and make one byte of each integer.
        return bytes(self._number() if self._is_scalar else peek(self._view))

    def __trunc__(self) -> int:
        return self._integer(math.trunc)

    def __floor__(self) -> int:
        return self._integer(math.floor)

    def __ceil__(self) -> int:
        return self._integer(math.ceil)

    def _integer(self, rounded: Callable[[Any], int]) -> int:
        # Not by way of a float, which cannot hold every integer.
        is_exact = not self._view.ndim and self._view.dtype.kind in "iuO"
        return rounded(self.item() if is_exact else float(self))

    def __hash__(self) -> int:
        if not self._is_scalar:
            raise TypeError("unhashable type: 'LazyTensor'")
        return hash(self._number())

    def __format__(self, spec: str) -> str:
        if not self._view.ndim:
            return format(self._number(), spec)
        return object.__format__(self, spec)

    def __str__(self) -> str:
        return printing.show_values(self._view)

    def __repr__(self) -> str:
        return printing.describe(self._view)
