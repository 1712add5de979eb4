"""The Array API's linear algebra extension. Matrices are the last two axes.

Apart from the views, thin products and vector norms, NumPy computes these at once.
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.linalg import LinAlgError
from numpy.typing import ArrayLike, DTypeLike

from lazytensor._api.dispatch import delegate, delegate_many, dispatch
from lazytensor._api.entry import asarray
from lazytensor._api.hints import Axes
from lazytensor._api.manipulation import matrix_transpose
from lazytensor._api.products import matmul, tensordot, vecdot
from lazytensor._tensor import LazyTensor

__all__ = [
    "LinAlgError",
    "cholesky",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]


class EigResult(NamedTuple):
    """What `eig` and `eigh` return."""

    eigenvalues: LazyTensor
    eigenvectors: LazyTensor


class QRResult(NamedTuple):
    """What `qr` returns."""

    Q: LazyTensor
    R: LazyTensor


class SlogdetResult(NamedTuple):
    """What `slogdet` returns."""

    sign: LazyTensor
    logabsdet: LazyTensor


class SVDResult(NamedTuple):
    """What `svd` returns."""

    U: LazyTensor
    S: LazyTensor
    Vh: LazyTensor


def cholesky(x: ArrayLike, /, *, upper: bool = False) -> LazyTensor:
    """The lower, or upper, Cholesky factor of Hermitian positive-definite matrices."""
    return delegate("linalg.cholesky", asarray(x), upper=upper)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> LazyTensor:
    """The cross product of 3-element vectors along `axis`."""
    return delegate("linalg.cross", asarray(x1), asarray(x2), axis=axis)


def det(x: ArrayLike, /) -> LazyTensor:
    """The determinant of square matrices."""
    return delegate("linalg.det", asarray(x))


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> LazyTensor:
    """A read-only view of each matrix's diagonal, `offset` above the main one."""
    return dispatch(np.diagonal, asarray(x), offset, -2, -1)


def eig(x: ArrayLike, /) -> EigResult:
    """The complex eigenvalues and eigenvectors of square matrices."""
    return EigResult(*delegate_many("linalg.eig", asarray(x)))


def eigh(x: ArrayLike, /) -> EigResult:
    """The eigenvalues and eigenvectors of Hermitian matrices."""
    return EigResult(*delegate_many("linalg.eigh", asarray(x)))


def eigvals(x: ArrayLike, /) -> LazyTensor:
    """The complex eigenvalues of square matrices."""
    return delegate("linalg.eigvals", asarray(x))


def eigvalsh(x: ArrayLike, /) -> LazyTensor:
    """The eigenvalues of Hermitian matrices."""
    return delegate("linalg.eigvalsh", asarray(x))


def inv(x: ArrayLike, /) -> LazyTensor:
    """The inverse of square matrices."""
    return delegate("linalg.inv", asarray(x))


def matrix_norm(
    x: ArrayLike, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] = "fro"
) -> LazyTensor:
    """The norm of each matrix."""
    return delegate("linalg.matrix_norm", asarray(x), keepdims=keepdims, ord=ord)


def matrix_power(x: ArrayLike, n: int, /) -> LazyTensor:
    """Square matrices raised to the integer power `n`."""
    return delegate("linalg.matrix_power", asarray(x), n)


def matrix_rank(x: ArrayLike, /, *, rtol: ArrayLike | None = None) -> LazyTensor:
    """The number of singular values above `rtol` times the largest."""
    return delegate("linalg.matrix_rank", asarray(x), rtol=rtol)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> LazyTensor:
    """The outer product of two vectors."""
    return delegate("linalg.outer", asarray(x1), asarray(x2))


def pinv(x: ArrayLike, /, *, rtol: ArrayLike | None = None) -> LazyTensor:
    """The pseudo-inverse, ignoring singular values up to `rtol` times the largest."""
    return delegate("linalg.pinv", asarray(x), rtol=rtol)


def qr(x: ArrayLike, /, *, mode: Literal["reduced", "complete"] = "reduced") -> QRResult:
    """The factors of ``x = Q @ R``: orthonormal columns, and an upper triangle."""
    return QRResult(*delegate_many("linalg.qr", asarray(x), mode=mode))


def slogdet(x: ArrayLike, /) -> SlogdetResult:
    """The determinant's sign, and the logarithm of its absolute value."""
    return SlogdetResult(*delegate_many("linalg.slogdet", asarray(x)))


def solve(x1: ArrayLike, x2: ArrayLike, /) -> LazyTensor:
    """The solution of ``x1 @ result = x2``."""
    return delegate("linalg.solve", asarray(x1), asarray(x2))


def svd(x: ArrayLike, /, *, full_matrices: bool = True) -> SVDResult:
    """The singular value decomposition."""
    return SVDResult(*delegate_many("linalg.svd", asarray(x), full_matrices=full_matrices))


def svdvals(x: ArrayLike, /) -> LazyTensor:
    """The singular values, largest first."""
    return delegate("linalg.svdvals", asarray(x))


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> LazyTensor:
    """The sum of each matrix's diagonal, `offset` above the main one."""
    return delegate("linalg.trace", asarray(x), offset=offset, dtype=dtype)


def vector_norm(
    x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> LazyTensor:
    """The norm of order `ord` along `axis`; by default, of all the elements."""
    return dispatch(np.linalg.vector_norm, asarray(x), axis=axis, keepdims=keepdims, ord=ord)
