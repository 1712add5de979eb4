"""What NumPy has no function for, in plain NumPy, and the cases that have no one right answer."""

import math

import numpy as np

from tests.fuzz.compare import Near


class Exempt(Exception):
    """NumPy leaves the result to the CPU, or cannot say what it should be."""


def require_definite_cast(x, dtype):
    x, dtype = np.asarray(x), np.dtype(dtype)
    if x.dtype.kind in "fc" and dtype.kind in "iu" and x.size:
        real, limits = x.real.astype("f8"), np.iinfo(dtype)
        if not (np.all(real >= limits.min) and np.all(real < min(limits.max, 2.0**62))):
            raise Exempt
    if (x.dtype.kind in "SUVMm" or dtype.kind in "SUVMm") and x.dtype != dtype:
        raise Exempt


def require_exact_sum(x, axis, initial=0):
    """Floats sum alike in every order only if they are whole, and their total is small."""
    wide, limit = np.asarray(x).astype("c16"), 2.0 ** np.finfo(x.dtype).nmant
    if not (np.all(wide == np.rint(wide)) and np.all(np.abs(wide).sum(axis) + initial < limit)):
        raise Exempt


def bounded_reduction(name, x, **options):
    """The sum, mean, variance or deviation in double precision, with a bound on the error."""
    wide = np.array(x, "c16" if x.dtype.kind == "c" else "f8", order="C")
    sizes = np.abs(np.where(np.isnan(wide), 0, wide) if name.startswith("nan") else wide)
    if not x.size or not np.all(sizes < (200 if x.dtype.char == "e" else 1e12)):
        raise Exempt
    dtype = getattr(np, name)(x, **options).dtype
    if dtype.char == "e" and (name.startswith("nan") or "where" in options):
        raise Exempt  # NumPy runs these, and sums in float16.
    if dtype.char == "e" and name == "sum" and sizes.sum(**options).max() > 6e4:
        raise Exempt
    terms = sizes ** (2 if name.endswith("var") else 1) + 0 * wide.real  # NaN where it is.
    scale = (np.sum if name == "sum" else np.nanmean)(terms, **options)
    info = np.finfo(dtype)
    slack = (2 if dtype.char == "e" else 40) * float(info.eps) + 2e-16 * x.size
    floor = float(info.tiny) ** (0.5 if name.endswith("std") else 1)
    return Near(getattr(np, name)(wide, **options), slack * scale + floor, dtype)


def blocked(x, axis, block):
    """Pads an axis with zeros to whole blocks, and makes the block a new last axis."""
    count = -(-x.shape[axis] // block)
    before, after = x.shape[:axis], x.shape[axis + 1 :]
    padded = np.zeros((*before, count * block, *after), x.dtype)
    padded[tuple(map(slice, x.shape))] = x
    return np.moveaxis(padded.reshape(*before, count, block, *after), axis + 1, -1)


def interleaved(x, height, width):
    blocks = blocked(blocked(x, x.ndim - 2, height), x.ndim - 1, width)
    return blocks.reshape(*blocks.shape[:-3], math.prod(blocks.shape[-3:]))


def exact_product(a, b, scale, rounding, overflow):
    if not {a.dtype.str[1:], b.dtype.str[1:]} <= {"u1", "i1", "u2", "i2"}:
        raise Exempt
    top, bottom = a.astype("i8") * b.astype("i8") * scale.numerator, scale.denominator
    whole, rest = np.divmod(top, bottom)
    whole += {
        "toward_zero": (top < 0) & (rest > 0),
        "half_up": 2 * rest >= bottom,
        "half_even": 2 * rest + whole % 2 > bottom,
    }[rounding]
    dtype = np.result_type(a, b)
    if overflow == "saturate":
        whole = np.clip(whole, np.iinfo(dtype).min, np.iinfo(dtype).max)
    return whole.astype(dtype)
