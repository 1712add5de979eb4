"""`LazyTensor.flags`, which computes nothing."""

from typing import Any

from lazytensor._native.graph import Handle

_NAMES = (
    "c_contiguous", "f_contiguous", "owndata", "writeable", "aligned", "writebackifcopy",
)  # fmt: skip
_KEYS = {
    **{name.upper(): name for name in (*_NAMES, "contiguous", "fortran", "fnc", "forc")},
    **{name.upper(): name for name in ("behaved", "carray", "farray")},
    **dict(zip("CFOWAX", _NAMES, strict=True)),
    "B": "behaved",
    "CA": "carray",
    "FA": "farray",
}


class Flags:
    """As `numpy.ndarray.flags`, for the memory that `np.asarray` would give."""

    __slots__ = ("_tensor",)

    owndata = writebackifcopy = False

    def __init__(self, tensor: Handle) -> None:
        self._tensor = tensor

    @property
    def c_contiguous(self) -> bool:
        return self._tensor._view.is_contiguous("C")

    @property
    def f_contiguous(self) -> bool:
        return self._tensor._view.is_contiguous("F")

    contiguous, fortran = c_contiguous, f_contiguous

    @property
    def aligned(self) -> bool:
        view = self._tensor._view
        start = view.offset if view.is_pending else view.address
        steps = [stride for stride, n in zip(view.strides, view.shape, strict=True) if n > 1]
        return not view.size or not any(step % view.dtype.alignment for step in (start, *steps))

    @property
    def writeable(self) -> bool:
        return self._tensor._view.writeable and not self._tensor._is_scalar

    @writeable.setter
    def writeable(self, value: object) -> None:
        view = self._tensor._view
        if self._tensor._is_scalar:
            raise ValueError("cannot set the flags of a scalar")
        if value and not view.storage.whole().writeable:
            raise ValueError("cannot make a tensor of read-only memory writeable; copy it")
        self._tensor._view = view.strided(view.shape, view.strides, view.offset, bool(value))

    @property
    def fnc(self) -> bool:
        return self.f_contiguous and not self.c_contiguous

    @property
    def forc(self) -> bool:
        return self.f_contiguous or self.c_contiguous

    @property
    def behaved(self) -> bool:
        return self.aligned and self.writeable

    @property
    def carray(self) -> bool:
        return self.behaved and self.c_contiguous

    @property
    def farray(self) -> bool:
        return self.behaved and self.fnc

    def __getitem__(self, key: str) -> bool:
        return bool(getattr(self, _KEYS[key]))

    def __setitem__(self, key: str, value: Any) -> None:
        setattr(self, _KEYS[key], value)

    def __eq__(self, other: object) -> bool:
        return all(getattr(self, name) == getattr(other, name, None) for name in _NAMES)

    def __repr__(self) -> str:
        return "".join(f"  {name.upper()} : {getattr(self, name)}\n" for name in _NAMES)
