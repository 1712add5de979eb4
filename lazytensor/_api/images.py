"""Arithmetic on pixels."""

from fractions import Fraction
from typing import Any, Literal

import numpy as np
import numpy.typing as npt

from lazytensor._api.entry import opt_in_unless_fusing
from lazytensor._fuse.own_functions import waits_when_fused
from lazytensor._numpy import pixel
from lazytensor._tensor import LazyTensor, tensor_of


@waits_when_fused
def pixelwise_multiply(
    a: npt.ArrayLike,
    b: npt.ArrayLike,
    /,
    *,
    scale: float | Fraction | np.floating[Any] | np.integer[Any] = 1,
    rounding: Literal["toward_zero", "half_up", "half_even"] = "half_even",
    overflow: Literal["saturate", "wrap"] = "saturate",
    dtype: npt.DTypeLike | None = None,
    fraction_bits: int = 0,
) -> LazyTensor:
    """Multiply two images element by element, with a scale and explicit integer policies.

    An integer result is the exact ``a * b * scale / 2**fraction_bits``, rounded once and then
    narrowed to `dtype`. A float result is ``(a * b) * scale`` with all three converted to `dtype`.

    Parameters
    ----------
    a, b : LazyTensor, ndarray or scalar
        The factors, broadcast against each other: uint8, int8, uint16, int16, int32, float16,
        float32 or float64. A Python int takes the result's dtype.
    scale : int, Fraction or float, default 1
        Finite and not negative. A whole float, or one of up to 16 significant bits, means exactly
        itself. Any other means the simplest fraction that rounds to it, so ``1 / 255`` is exact.
    rounding : {"half_even", "half_up", "toward_zero"}, default "half_even"
        How an integer result is rounded. "half_up" sends ties toward positive infinity.
    overflow : {"saturate", "wrap"}, default "saturate"
        Whether an integer result that is out of range is clamped or keeps its low bits.
    dtype : dtype, optional
        The result's dtype, one of those above, which must hold every value of both inputs' dtypes.
        The default is ``np.result_type(a, b)``.
    fraction_bits : int, default 0
        The binary point of fixed-point data. `a`, `b` and the result must be all int8 (up to 7)
        or all int16 (up to 15).

    Returns
    -------
    LazyTensor
        A pending value.

    Raises
    ------
    TypeError
        If a dtype is not allowed, or an integer array meets a Python float.
    ValueError
        If the shapes do not broadcast, or a policy, `scale` or `fraction_bits` is out of range.
    OverflowError
        If a Python int does not fit the result's dtype.

    Examples
    --------
    >>> image, alpha = np.array([255, 200, 10], np.uint8), np.uint8(128)
    >>> lt.pixelwise_multiply(image, alpha, scale=1 / 255).tolist()
    [128, 100, 5]
    """
    a, b = opt_in_unless_fusing(a), opt_in_unless_fusing(b)
    view = pixel.pixelwise_multiply(a, b, scale, rounding, overflow, dtype, fraction_bits)
    return tensor_of(view, is_scalar=view.ndim == 0)
