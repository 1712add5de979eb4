"""Pixelwise multiply: checks its policies and dtypes, and records the product."""

from fractions import Fraction
from typing import Any

import numpy as np

from lazytensor._hints import DType
from lazytensor._native.graph import Handle, View, adopt, constant, operations
from lazytensor._native.record.recording import record
from lazytensor._native.run.evaluate import peek
from lazytensor._numpy.arguments import choice, integer
from lazytensor._numpy.operands import Unfused, as_view
from lazytensor._numpy.scales import exact_scale
from lazytensor._numpy.ufuncs import apply

_CALL = "pixelwise_multiply"
_ROUNDINGS = tuple(operations.ROUNDINGS)
_OVERFLOWS = ("saturate", "wrap")
_DTYPES = [np.dtype(code) for code in ("u1", "i1", "u2", "i2", "i4", "f2", "f4", "f8")]
_MAX_FRACTION_BITS = {np.dtype(np.int8): 7, np.dtype(np.int16): 15}

# A view, or a Python number, which has no dtype of its own.
Factor = View | int | float


def pixelwise_multiply(
    a: Any, b: Any, scale: Any, rounding: Any, overflow: Any, dtype: Any, fraction_bits: Any
) -> View:
    """The pending value of `a * b * scale / 2**fraction_bits`."""
    rounding = choice(_CALL, "rounding", rounding, _ROUNDINGS)
    saturate = choice(_CALL, "overflow", overflow, _OVERFLOWS) == "saturate"
    ratio = exact_scale(_plain_number(scale))
    factors = _factor("a", a), _factor("b", b)
    result = _result_dtype(factors, dtype)
    shift = _fixed_point(fraction_bits, factors, result)
    left, right = (_as_operand(factor, result) for factor in factors)
    _check_shapes(left.shape, right.shape)
    if result.kind == "f":
        return _float_product(left, right, ratio, result)
    if max(ratio.numerator, ratio.denominator) >= 2**63:
        raise ValueError(
            f"{_CALL}: for an integer result, the numerator and denominator of scale must be "
            f"below 2**63, which those of {scale!r} are not; pass a float dtype or a simpler scale"
        )
    operation = operations.pixel_product(result, ratio / (1 << shift), rounding, saturate)
    return record(operation, (left, right))


def _plain_number(scale: Any) -> Any:
    """Reads a 0-d tensor or array, as `1 / t.max()` is."""
    if isinstance(scale, Handle | np.ndarray) and (view := as_view(scale)).ndim == 0:
        return peek(view)[()]
    return scale


def _factor(name: str, value: Any) -> Factor:
    if type(value) is int or type(value) is float:
        return value
    view = as_view(value)
    if _native(view.dtype) not in _DTYPES:
        raise TypeError(
            f"{_CALL}: {name} has dtype {view.dtype}; convert it with astype to one of {_listed()}"
        )
    return view


def _result_dtype(factors: tuple[Factor, Factor], requested: Any) -> DType:
    given = [_native(factor.dtype) for factor in factors if isinstance(factor, View)]
    floats = [factor for factor in factors if isinstance(factor, float)]
    if floats and given and given[0].kind != "f":
        raise TypeError(
            f"{_CALL}: cannot multiply a {given[0]} array by the float {floats[0]!r}; "
            f"pass it as scale={floats[0]!r}, with 1 as the other factor"
        )
    # A Python number's value has no say in promotion, so its type's zero stands in for it.
    natural = np.result_type(*(f.dtype if isinstance(f, View) else type(f)() for f in factors))
    result: DType = natural if requested is None else np.dtype(requested)
    if result not in _DTYPES:
        raise TypeError(f"{_CALL}: the result cannot be {result}; pass as dtype one of {_listed()}")
    if not all(np.can_cast(dtype, result) for dtype in given) or (floats and result.kind != "f"):
        got = " and ".join(str(f.dtype) if isinstance(f, View) else repr(f) for f in factors)
        raise TypeError(
            f"{_CALL}: dtype {result} cannot hold both inputs, got {got}; pass dtype=np.{natural}"
        )
    return np.dtype(result.char)


def _fixed_point(fraction_bits: Any, factors: tuple[Factor, Factor], result: DType) -> int:
    bits = integer(_CALL, "fraction_bits", fraction_bits)
    if bits < 0:
        raise ValueError(f"{_CALL}: fraction_bits cannot be negative, got {bits}")
    if bits == 0:
        return 0
    given = [_native(factor.dtype) for factor in factors if isinstance(factor, View)]
    if result not in _MAX_FRACTION_BITS or any(dtype != result for dtype in given):
        raise TypeError(
            f"{_CALL}: fraction_bits needs inputs and a result that are all int8 or all int16, "
            f"got {', '.join(map(str, [*given, result]))}; divide scale by 2**{bits} instead"
        )
    if bits > _MAX_FRACTION_BITS[result]:
        raise ValueError(
            f"{_CALL}: fraction_bits can be at most {_MAX_FRACTION_BITS[result]} for {result}, "
            f"got {bits}"
        )
    return bits


def _as_operand(factor: Factor, dtype: DType) -> View:
    if isinstance(factor, View):
        return factor
    try:
        return constant(np.array(factor, dtype))
    except OverflowError:
        raise OverflowError(
            f"{_CALL}: {factor} does not fit {dtype}; pass a wider dtype, or make it part of scale"
        ) from None


def _check_shapes(left: tuple[int, ...], right: tuple[int, ...]) -> None:
    if any(m != n and 1 not in (m, n) for m, n in zip(left[::-1], right[::-1], strict=False)):
        raise ValueError(
            f"{_CALL}: a and b could not be broadcast together, with shapes {left} and {right}; "
            "a mask for an HWC image needs an axis for the channels, as in mask[..., None]"
        )


def _float_product(left: View, right: View, ratio: Fraction, dtype: DType) -> View:
    try:
        scale = dtype.type(float(ratio))
    except OverflowError:
        raise ValueError(f"{_CALL}: scale is too large for any float dtype") from None
    try:
        product = apply(np.multiply, left, right, dtype=dtype)
        return product if ratio == 1 else apply(np.multiply, product, scale)
    except Unfused:  # The errstate wants its errors raised on this line.
        values = np.multiply(peek(left), peek(right), dtype=dtype, order="C") * scale
        return adopt(np.asarray(values), origin="np.multiply")


def _native(dtype: DType) -> DType:
    return dtype if dtype.isnative else dtype.newbyteorder("=")


def _listed() -> str:
    return ", ".join(map(str, _DTYPES))
