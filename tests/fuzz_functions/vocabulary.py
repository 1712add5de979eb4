"""What a drawn function and its setup can call."""

import numpy as np


def data(seed, shape, dtype, special=False):
    """`special` asks for an integer's whole range, or some NaNs, infinities and zeros."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "b":
        return np.array(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        low, high = (info.min, info.max) if special else (max(info.min, -100), 100)
        native = dtype.newbyteorder("=")
        return np.array(rng.integers(low, high, shape, native, endpoint=True)).astype(dtype)
    x = np.array(rng.standard_normal(shape) * 10)
    if dtype.kind == "c":
        return np.array(x + 1j * rng.standard_normal(shape)).astype(dtype)
    if special and x.size:
        places = rng.integers(0, x.size, x.size // 20 + 1)
        x.reshape(-1)[places] = rng.choice([np.nan, np.nan, np.inf, -np.inf, 0.0], places.size)
    return x.astype(dtype)


def whole(x):
    """Small whole numbers, whose sum is exact in any order."""
    return np.clip(np.rint(np.where(np.isfinite(x), x, 0)), -3, 3) + 0.0


def rounded(x, decimals):
    """Halves integers first, because rounding up past the largest is an out-of-range cast."""
    return np.round(x // 2 if x.dtype.kind in "iu" and decimals < 0 else x, decimals)


def unaligned(x):
    copy = np.ndarray(x.shape, x.dtype, np.empty(x.nbytes + 1, np.uint8), offset=1)
    copy[...] = x
    return copy


def frozen(x):
    view = x.view()
    view.flags.writeable = False
    return view


def bump(x, y):
    x += y
    return x


def scale(x):
    return x * 2, x[..., ::-1]


def namespace(fuse=None):
    """With `fuse`, two of the helpers are fused themselves, so that fused calls nest."""
    return {
        "np": np,
        "data": data,
        "whole": whole,
        "rounded": rounded,
        "unaligned": unaligned,
        "frozen": frozen,
        "bump": fuse(bump) if fuse else bump,
        "scale": fuse(scale) if fuse else scale,
        "windows": np.lib.stride_tricks.sliding_window_view,
    }
