"""The Array API's elementwise functions: NumPy's, under the standard's names, and lazy."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from lazytensor._api.dispatch import dispatch
from lazytensor._api.entry import asarray
from lazytensor._tensor import LazyTensor
from lazytensor._tensor.neighbours import wraps_results

__all__ = [
    "abs",
    "acos",
    "acosh",
    "add",
    "asin",
    "asinh",
    "atan",
    "atan2",
    "atanh",
    "bitwise_and",
    "bitwise_invert",
    "bitwise_left_shift",
    "bitwise_or",
    "bitwise_right_shift",
    "bitwise_xor",
    "ceil",
    "clip",
    "conj",
    "copysign",
    "cos",
    "cosh",
    "divide",
    "equal",
    "exp",
    "expm1",
    "floor",
    "floor_divide",
    "greater",
    "greater_equal",
    "hypot",
    "imag",
    "isfinite",
    "isinf",
    "isnan",
    "less",
    "less_equal",
    "log",
    "log1p",
    "log2",
    "log10",
    "logaddexp",
    "logical_and",
    "logical_not",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "multiply",
    "negative",
    "nextafter",
    "not_equal",
    "positive",
    "pow",
    "real",
    "reciprocal",
    "remainder",
    "round",
    "sign",
    "signbit",
    "sin",
    "sinh",
    "sqrt",
    "square",
    "subtract",
    "tan",
    "tanh",
    "trunc",
]


class _Unary(Protocol):
    def __call__(self, x: ArrayLike, /) -> LazyTensor: ...


class _Binary(Protocol):
    def __call__(self, x1: ArrayLike, x2: ArrayLike, /) -> LazyTensor: ...


def _describe(function: Callable[..., LazyTensor], name: str, source: str, summary: str) -> None:
    # With these, pickle finds the function by name, which Dask relies on.
    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"{summary}, for each element. A lazy `numpy.{source}`."


def _unary(name: str, source: Callable[..., Any], summary: str) -> _Unary:
    def function(x: ArrayLike, /) -> LazyTensor:
        return dispatch(source, x)

    _describe(function, name, source.__name__, summary)
    return function


def _binary(name: str, source: np.ufunc, summary: str) -> _Binary:
    def function(x1: ArrayLike, x2: ArrayLike, /) -> LazyTensor:
        return dispatch(source, x1, x2)

    _describe(function, name, source.__name__, summary)
    return function


abs = _unary("abs", np.absolute, "The absolute value")
acos = _unary("acos", np.arccos, "The inverse cosine")
acosh = _unary("acosh", np.arccosh, "The inverse hyperbolic cosine")
asin = _unary("asin", np.arcsin, "The inverse sine")
asinh = _unary("asinh", np.arcsinh, "The inverse hyperbolic sine")
atan = _unary("atan", np.arctan, "The inverse tangent")
atanh = _unary("atanh", np.arctanh, "The inverse hyperbolic tangent")
bitwise_invert = _unary("bitwise_invert", np.invert, "``~x``")
ceil = _unary("ceil", np.ceil, "The nearest integer not below `x`")
conj = _unary("conj", np.conjugate, "The complex conjugate")
cos = _unary("cos", np.cos, "The cosine")
cosh = _unary("cosh", np.cosh, "The hyperbolic cosine")
exp = _unary("exp", np.exp, "``e ** x``")
expm1 = _unary("expm1", np.expm1, "``exp(x) - 1``, accurate near zero")
floor = _unary("floor", np.floor, "The nearest integer not above `x`")
isfinite = _unary("isfinite", np.isfinite, "Whether `x` is neither infinite nor NaN")
isinf = _unary("isinf", np.isinf, "Whether `x` is infinite")
isnan = _unary("isnan", np.isnan, "Whether `x` is NaN")
log = _unary("log", np.log, "The natural logarithm")
log1p = _unary("log1p", np.log1p, "``log(1 + x)``, accurate near zero")
log2 = _unary("log2", np.log2, "The logarithm to base 2")
log10 = _unary("log10", np.log10, "The logarithm to base 10")
logical_not = _unary("logical_not", np.logical_not, "``not x``")
negative = _unary("negative", np.negative, "``-x``")
positive = _unary("positive", np.positive, "``+x``")
reciprocal = _unary("reciprocal", np.reciprocal, "``1 / x``, in the dtype of `x`")
round = _unary("round", np.round, "The nearest integer, ties going to the even one")
sign = _unary("sign", np.sign, "``x / abs(x)``, or zero at zero")
signbit = _unary("signbit", np.signbit, "Whether the sign bit is set")
sin = _unary("sin", np.sin, "The sine")
sinh = _unary("sinh", np.sinh, "The hyperbolic sine")
sqrt = _unary("sqrt", np.sqrt, "The square root")
square = _unary("square", np.square, "``x * x``")
tan = _unary("tan", np.tan, "The tangent")
tanh = _unary("tanh", np.tanh, "The hyperbolic tangent")
trunc = _unary("trunc", np.trunc, "The nearest integer toward zero")

add = _binary("add", np.add, "``x1 + x2``")
atan2 = _binary("atan2", np.arctan2, "The angle of the point ``(x2, x1)``")
bitwise_and = _binary("bitwise_and", np.bitwise_and, "``x1 & x2``")
bitwise_left_shift = _binary("bitwise_left_shift", np.left_shift, "``x1 << x2``")
bitwise_or = _binary("bitwise_or", np.bitwise_or, "``x1 | x2``")
bitwise_right_shift = _binary("bitwise_right_shift", np.right_shift, "``x1 >> x2``")
bitwise_xor = _binary("bitwise_xor", np.bitwise_xor, "``x1 ^ x2``")
copysign = _binary("copysign", np.copysign, "The magnitude of `x1` with the sign of `x2`")
divide = _binary("divide", np.divide, "``x1 / x2``")
equal = _binary("equal", np.equal, "``x1 == x2``")
floor_divide = _binary("floor_divide", np.floor_divide, "``x1 // x2``")
greater = _binary("greater", np.greater, "``x1 > x2``")
greater_equal = _binary("greater_equal", np.greater_equal, "``x1 >= x2``")
hypot = _binary("hypot", np.hypot, "``sqrt(x1**2 + x2**2)``, without overflow on the way")
less = _binary("less", np.less, "``x1 < x2``")
less_equal = _binary("less_equal", np.less_equal, "``x1 <= x2``")
logaddexp = _binary("logaddexp", np.logaddexp, "``log(exp(x1) + exp(x2))``, without overflow")
logical_and = _binary("logical_and", np.logical_and, "Whether both are true")
logical_or = _binary("logical_or", np.logical_or, "Whether either is true")
logical_xor = _binary("logical_xor", np.logical_xor, "Whether exactly one is true")
maximum = _binary("maximum", np.maximum, "The larger value, or NaN if either is")
minimum = _binary("minimum", np.minimum, "The smaller value, or NaN if either is")
multiply = _binary("multiply", np.multiply, "``x1 * x2``")
nextafter = _binary("nextafter", np.nextafter, "The next float after `x1`, toward `x2`")
not_equal = _binary("not_equal", np.not_equal, "``x1 != x2``")
pow = _binary("pow", np.power, "``x1 ** x2``")
remainder = _binary("remainder", np.remainder, "``x1 % x2``, with the sign of `x2`")
subtract = _binary("subtract", np.subtract, "``x1 - x2``")


def real(x: ArrayLike, /) -> LazyTensor:
    """A view of the real part."""
    return dispatch(np.real, asarray(x))


def imag(x: ArrayLike, /) -> LazyTensor:
    """A view of the imaginary part."""
    return dispatch(np.imag, asarray(x))


def clip(x: ArrayLike, /, min: ArrayLike | None = None, max: ArrayLike | None = None) -> LazyTensor:
    """`x` limited to the range from `min` to `max`.

    As the standard asks, wider bounds do not widen the result. Where it is silent, as for integers
    with floating-point bounds, the result is that of `numpy.clip`.
    """
    x = asarray(x)
    bounds = [asarray(bound) if wraps_results(bound) else bound for bound in (min, max)]
    clipped = dispatch(np.clip, x, *bounds)
    kinds = {x.dtype.kind, clipped.dtype.kind}
    if clipped.dtype == x.dtype or not (kinds == {"f"} or kinds <= {"i", "u"}):
        return clipped
    if kinds != {"f"}:
        # A bound beyond the dtype's range must not wrap around.
        limits = np.iinfo(x.dtype)
        clipped = dispatch(np.clip, clipped, limits.min, limits.max)
    return clipped.astype(x.dtype)
