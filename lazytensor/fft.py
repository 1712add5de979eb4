"""The Array API's Fourier transforms, which NumPy computes at once.

`n` and `s` give the lengths of the signal, to which it is cut or padded with zeros.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lazytensor._api.dispatch import delegate, dispatch
from lazytensor._api.entry import asarray
from lazytensor._api.hints import Axes, Device
from lazytensor._tensor import LazyTensor

__all__ = [
    "fft",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfftn",
    "rfft",
    "rfftfreq",
    "rfftn",
]


_Norm: TypeAlias = Literal["backward", "ortho", "forward"]
_Ints: TypeAlias = Sequence[int] | None


def fft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> LazyTensor:
    """The discrete Fourier transform along one axis."""
    return delegate("fft.fft", asarray(x), n=n, axis=axis, norm=norm)


def ifft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> LazyTensor:
    """The inverse of `fft`."""
    return delegate("fft.ifft", asarray(x), n=n, axis=axis, norm=norm)


def rfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> LazyTensor:
    """The transform of a real signal, without the negative frequencies."""
    return delegate("fft.rfft", asarray(x), n=n, axis=axis, norm=norm)


def irfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> LazyTensor:
    """The inverse of `rfft`."""
    return delegate("fft.irfft", asarray(x), n=n, axis=axis, norm=norm)


def hfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> LazyTensor:
    """The real transform of a signal with Hermitian symmetry."""
    return delegate("fft.hfft", asarray(x), n=n, axis=axis, norm=norm)


def ihfft(
    x: ArrayLike, /, *, n: int | None = None, axis: int = -1, norm: _Norm = "backward"
) -> LazyTensor:
    """The inverse of `hfft`."""
    return delegate("fft.ihfft", asarray(x), n=n, axis=axis, norm=norm)


def fftn(
    x: ArrayLike, /, *, s: _Ints = None, axes: _Ints = None, norm: _Norm = "backward"
) -> LazyTensor:
    """The discrete Fourier transform along several axes."""
    return delegate("fft.fftn", asarray(x), s=s, axes=axes, norm=norm)


def ifftn(
    x: ArrayLike, /, *, s: _Ints = None, axes: _Ints = None, norm: _Norm = "backward"
) -> LazyTensor:
    """The inverse of `fftn`."""
    return delegate("fft.ifftn", asarray(x), s=s, axes=axes, norm=norm)


def rfftn(
    x: ArrayLike, /, *, s: _Ints = None, axes: _Ints = None, norm: _Norm = "backward"
) -> LazyTensor:
    """`fftn` of a real signal, without the last axis's negative frequencies."""
    return delegate("fft.rfftn", asarray(x), s=s, axes=axes, norm=norm)


def irfftn(
    x: ArrayLike, /, *, s: _Ints = None, axes: _Ints = None, norm: _Norm = "backward"
) -> LazyTensor:
    """The inverse of `rfftn`."""
    return delegate("fft.irfftn", asarray(x), s=s, axes=axes, norm=norm)


def fftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: Device = None
) -> LazyTensor:
    """The frequencies of `fft`'s result, for `n` samples that are `d` apart."""
    return delegate("fft.fftfreq", n, d=d, dtype=dtype, device=device)


def rfftfreq(
    n: int, /, *, d: float = 1.0, dtype: DTypeLike | None = None, device: Device = None
) -> LazyTensor:
    """The frequencies of `rfft`'s result, for `n` samples that are `d` apart."""
    return delegate("fft.rfftfreq", n, d=d, dtype=dtype, device=device)


def fftshift(x: ArrayLike, /, *, axes: Axes = None) -> LazyTensor:
    """A spectrum rolled so that the zero frequency is in the middle."""
    return dispatch(np.fft.fftshift, x, axes=axes)


def ifftshift(x: ArrayLike, /, *, axes: Axes = None) -> LazyTensor:
    """The inverse of `fftshift`."""
    return dispatch(np.fft.ifftshift, x, axes=axes)
