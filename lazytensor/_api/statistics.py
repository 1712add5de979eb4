"""The Array API's reductions and running totals. With no `axis`, a reduction covers them all."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from lazytensor._api.dispatch import dispatch
from lazytensor._api.hints import Axes
from lazytensor._tensor import LazyTensor

__all__ = [
    "all",
    "any",
    "count_nonzero",
    "cumulative_prod",
    "cumulative_sum",
    "diff",
    "max",
    "mean",
    "min",
    "prod",
    "std",
    "sum",
    "var",
]


def all(
    x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, out: Any = None
) -> LazyTensor:
    """Whether every element along `axis` is true."""
    return dispatch(np.all, x, axis=axis, out=out, keepdims=keepdims)


def any(
    x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, out: Any = None
) -> LazyTensor:
    """Whether some element along `axis` is true."""
    return dispatch(np.any, x, axis=axis, out=out, keepdims=keepdims)


def count_nonzero(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False) -> LazyTensor:
    """The number of elements along `axis` that are not zero."""
    return dispatch(np.count_nonzero, x, axis=axis, keepdims=keepdims)


def max(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False) -> LazyTensor:
    """The largest element along `axis`; NaN if there is one."""
    return dispatch(np.max, x, axis=axis, keepdims=keepdims)


def min(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False) -> LazyTensor:
    """The smallest element along `axis`; NaN if there is one."""
    return dispatch(np.min, x, axis=axis, keepdims=keepdims)


def sum(
    x: ArrayLike, /, *, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False
) -> LazyTensor:
    """The sum along `axis`, computed in `dtype`."""
    return dispatch(np.sum, x, axis=axis, dtype=dtype, keepdims=keepdims)


def prod(
    x: ArrayLike, /, *, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False
) -> LazyTensor:
    """The product along `axis`, computed in `dtype`."""
    return dispatch(np.prod, x, axis=axis, dtype=dtype, keepdims=keepdims)


def mean(
    x: ArrayLike, /, *, axis: Axes = None, dtype: DTypeLike | None = None, keepdims: bool = False
) -> LazyTensor:
    """The arithmetic mean along `axis`, computed in `dtype`."""
    return dispatch(np.mean, x, axis=axis, dtype=dtype, keepdims=keepdims)


def _lost_degrees(name: str, correction: float, ddof: float) -> float:
    if correction and ddof:
        raise ValueError(
            f"{name}: correction={correction} and ddof={ddof} are one option; pass only one"
        )
    return correction or ddof


def var(
    x: ArrayLike,
    /,
    *,
    axis: Axes = None,
    correction: float = 0.0,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    ddof: float = 0,
) -> LazyTensor:
    """The variance along `axis`, with the divisor ``n - correction``.

    `ddof` is NumPy's name for `correction`.
    """
    ddof = _lost_degrees("var", correction, ddof)
    return dispatch(np.var, x, axis=axis, dtype=dtype, ddof=ddof, keepdims=keepdims)


def std(
    x: ArrayLike,
    /,
    *,
    axis: Axes = None,
    correction: float = 0.0,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    ddof: float = 0,
) -> LazyTensor:
    """The standard deviation along `axis`, with the divisor ``n - correction``.

    `ddof` is NumPy's name for `correction`.
    """
    ddof = _lost_degrees("std", correction, ddof)
    return dispatch(np.std, x, axis=axis, dtype=dtype, ddof=ddof, keepdims=keepdims)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> LazyTensor:
    """The running sum along `axis`, starting with 0 if `include_initial` is true."""
    return dispatch(np.cumulative_sum, x, axis=axis, dtype=dtype, include_initial=include_initial)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike | None = None,
    include_initial: bool = False,
) -> LazyTensor:
    """The running product along `axis`, starting with 1 if `include_initial` is true."""
    return dispatch(np.cumulative_prod, x, axis=axis, dtype=dtype, include_initial=include_initial)


def diff(
    x: ArrayLike,
    /,
    *,
    axis: int = -1,
    n: int = 1,
    prepend: ArrayLike | None = None,
    append: ArrayLike | None = None,
) -> LazyTensor:
    """The `n`-th difference of neighbours along `axis`, after adding values at either end."""
    ends = {"prepend": prepend, "append": append}
    given = {name: values for name, values in ends.items() if values is not None}
    return dispatch(np.diff, x, n=n, axis=axis, **given)
