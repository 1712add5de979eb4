"""numexpr: NumPy's views as operands, evaluated on its threads into a C-ordered result."""

from functools import partial
from typing import Any

import numexpr
import numpy as np
from numpy.typing import DTypeLike

from benchmarks.cases import MEAN, STD, Array, Case, Expression
from benchmarks.contenders import Job

VERSION = numexpr.__version__

# A float literal would promote a float32 formula to float64.
_FULL_SCALE = np.float32(255)


def _evaluate(formula: str, dtype: DTypeLike, **operands: Any) -> Array:
    out = np.empty(np.broadcast(*operands.values()).shape, dtype)
    numexpr.evaluate(formula, operands, out=out, order="C", casting="unsafe")
    return out


def _sum(formula: str, axis: int, **operands: Array) -> Any:
    return numexpr.evaluate(f"sum({formula}, axis={axis})", operands)


def _normalise(x: Array) -> Array:
    planar = x.transpose(0, 3, 1, 2)
    return _evaluate("(x / k - m) / s", "f4", x=planar, k=_FULL_SCALE, m=MEAN, s=STD)


def _denormalise(x: Array) -> Array:
    y = "((x * s - m) * k)"
    clipped = f"where({y} < 0, 0, where({y} > k, k, {y}))"
    packed = x.transpose(0, 2, 3, 1)
    return _evaluate(clipped, "u1", x=packed, k=_FULL_SCALE, m=MEAN.ravel(), s=STD.ravel())


def _stencil(a: Array) -> Array:
    n, s, w, e, c = a[:-2, 1:-1], a[2:, 1:-1], a[1:-1, :-2], a[1:-1, 2:], a[1:-1, 1:-1]
    return _evaluate("n + s + w + e - 4 * c", "f4", n=n, s=s, w=w, e=e, c=c)


def _multiply_255(a: Array, b: Array) -> Array:
    return _evaluate("(a * b + 127) / k", "u1", a=a, b=b, k=_FULL_SCALE)


def _multiply_q7(a: Array, b: Array) -> Array:
    y = "(a * b * k)"
    clipped = f"where({y} < -32768, -32768, where({y} > 32767, 32767, {y}))"
    return _evaluate(clipped, "i2", a=a, b=b, k=np.float32(2**-7))


def _collate(*frames: Array) -> Array:
    out = np.empty((len(frames), 3, 480, 640), np.float32)
    for frame, slot in zip(frames, out, strict=True):
        operands = {"x": frame.transpose(2, 0, 1), "k": _FULL_SCALE}
        numexpr.evaluate("x / k", operands, out=slot, order="C", casting="unsafe")
    return out


_EXPRESSIONS: dict[str, Expression] = {
    "transpose-slice": lambda x: _evaluate("x", "f4", x=x[:, :3000].T),
    "normalise": _normalise,
    "denormalise": _denormalise,
    "transposed-product": lambda a, b: _evaluate("a * b", "f4", a=a.T, b=b),
    "symmetrise": lambda a: _evaluate("(a + b) / 2", "f8", a=a, b=a.T),
    "scale-points": lambda a, b: _evaluate("a * b", "f4", a=a, b=b),
    "two-products": lambda a, b, c, d: _evaluate("a * b + c * d", "f8", a=a, b=b, c=c, d=d),
    "blend": lambda a, b, w: _evaluate("a * w + b * (1 - w)", "f4", a=a, b=b, w=w),
    "stencil": _stencil,
    "plane-distances": lambda x, y, u, v: _evaluate(
        "(x - u) ** 2 + (y - v) ** 2", "f4", x=x, y=y, u=u, v=v
    ),
    "multiply-u8": _multiply_255,
    "multiply-mask": _multiply_255,
    "multiply-planar": lambda a, b: _multiply_255(a.transpose(2, 0, 1), b),
    "multiply-i16": _multiply_q7,
    "collate": _collate,
    "squared-error": lambda a, b: _sum("(a - b) ** 2", 1, a=a, b=b),
    "distances": lambda a, b: _sum("(a - b) ** 2", 2, a=a, b=b),
    "column-dots": lambda a, b: _sum("a * b", 0, a=a.T, b=b),
}


def jobs(case: Case, inputs: list[Array]) -> list[Job]:
    """Return numexpr's way to do the case. It permutes only floats without widening them."""
    if case.axes is not None and inputs[0].dtype.kind == "f":
        return [lambda: _evaluate("x", case.dtype, x=case.expression(*inputs))]
    expression = _EXPRESSIONS.get(case.name)
    return [partial(expression, *inputs)] if expression else []
