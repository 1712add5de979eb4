"""The attributes and methods of ndarray that concern its memory."""

import os
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

from lazytensor._hints import Array, Ints
from lazytensor._native.front.fallback import run_in_numpy
from lazytensor._native.front.tensor import Tensor
from lazytensor._native.graph import adopt
from lazytensor._native.run.evaluate import evaluate, peek, read
from lazytensor._native.run.readers import share
from lazytensor._tensor.flags import Flags


class Memory(Tensor):
    __slots__ = ()

    @property
    def strides(self) -> Ints:
        """The bytes from one element to the next along each axis. Nothing is computed."""
        return self._view.strides

    @property
    def flags(self) -> Flags:
        """As `numpy.ndarray.flags`. Nothing is computed, and only `writeable` can be set."""
        return Flags(self)

    def setflags(self, write: Any = None, align: Any = None, uic: Any = None) -> None:
        """Make the tensor read-only, or writeable again. The other flags cannot be changed."""
        if uic or (align is not None and bool(align) != self.flags.aligned):
            raise ValueError(f"setflags: only write can be changed, got {align=} and {uic=}")
        if write is not None:
            self.flags.writeable = write

    @property
    def base(self) -> Array | None:
        """The ndarray that holds the elements, computed first; None for a scalar."""
        return None if self._is_scalar else share(self._view.storage.whole())

    @property
    def data(self) -> memoryview:
        """A buffer of the tensor's memory, computed first."""
        return np.asarray(self).data

    @property
    def ctypes(self) -> Any:
        """As `numpy.ndarray.ctypes`, for the tensor's memory, computed first."""
        return np.asarray(self).ctypes

    @property
    def flat(self) -> "np.flatiter[Array]":
        """NumPy's flat iterator over the tensor's memory, computed first."""
        return np.asarray(self).flat

    @flat.setter
    def flat(self, value: Any) -> None:
        run_in_numpy(setattr, (self, "flat", value), writes=(0,))

    def byteswap(self, inplace: bool = False) -> Any:
        """The elements with their bytes reversed, at once: in a new tensor, or in this one."""
        writes = (0,) if inplace else ()
        return run_in_numpy(_call, (self, "byteswap", inplace), writes=writes, name="byteswap")

    def getfield(self, dtype: npt.DTypeLike, offset: int = 0) -> Any:
        """A view of the bytes at `offset` in each element as `dtype`, computed first."""
        return run_in_numpy(_call, (self, "getfield", dtype, offset), writes=(), name="getfield")

    def setfield(self, val: Any, /, dtype: npt.DTypeLike, offset: int = 0) -> None:
        """Write to the view that `getfield` gives, at once."""
        run_in_numpy(_call, (self, "setfield", val, dtype, offset), writes=(0,), name="setfield")

    def resize(self, *new_shape: Any, refcheck: bool = True) -> None:
        """Change the shape in place, as `numpy.ndarray.resize` does.

        A view, or a wrapped array, must keep its size. Any other tensor that changes size moves to
        new memory, and its views keep the old, so `refcheck` has nothing to guard.
        """
        view = self._view
        if self._is_scalar or self._is_record:
            raise TypeError("resize: a scalar cannot change its shape; use np.resize")
        read(view)
        array = view.as_array()  # Some releases of NumPy refuse to resize what is read-only.
        try:
            array.resize(*new_shape)
        except ValueError:
            is_all = view.is_contiguous() and view.size == view.storage.whole().size
            if view.storage.is_opted_in or not (is_all and view.writeable):
                raise
            array = evaluate(view)
            array.resize(*new_shape, refcheck=False)
            self._view = adopt(array)
        else:
            self._view = view.strided(array.shape, array.strides, view.offset, view.writeable)

    def tofile(self, fid: Any, /, sep: str = "", format: str = "%s") -> None:
        """Write the elements to a file in C order, as `numpy.ndarray.tofile` does."""
        peek(self._view).tofile(fid, sep, format)

    def dumps(self) -> bytes:
        """The tensor's pickle."""
        return pickle.dumps(self)

    def dump(self, file: Any) -> None:
        """Write the tensor's pickle to a path or an open file."""
        if isinstance(file, str | os.PathLike):
            Path(file).write_bytes(self.dumps())
        else:
            pickle.dump(self, file)


def _call(array: Any, method: str, *args: Any) -> Any:
    """By name, since it may be one of NumPy's scalars."""
    return getattr(array, method)(*args)
