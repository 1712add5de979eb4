"""The error of the inexact functions. As a program, it tries every float32 in the unary ones."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import lazytensor as lt
from tests.support.calls import any_size

UNARY = [
    *["exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt", "sin", "cos", "tan"],
    *["tanh", "arctan", "arcsin", "arccos"],
]
BINARY = ["power", "arctan2", "hypot"]
BOUND = 4  # In units in the last place.
_BLOCK = 1 << 16


@lt.fuse(exact=False)
def _applied(ufunc, *operands):
    return ufunc(*operands)


def inexact(name, *operands):
    with any_size():
        return _applied(getattr(np, name), *operands)


def errors(actual, nearest, rest=0):
    """In last places of `nearest + rest`. A wrong sign, infinity or NaN is infinitely wrong."""
    limits = np.finfo(actual.dtype)
    with np.errstate(all="ignore"):
        rounded = nearest.astype(actual.dtype)
        place = np.spacing(np.minimum(abs(rounded), np.nextafter(limits.max, 0)))
        error = abs((actual - nearest) - rest) / place
    error[(actual == rounded) & np.isinf(rounded) | np.isnan(actual) & np.isnan(rounded)] = 0
    error[np.isnan(error) | (np.signbit(actual) != np.signbit(rounded)) & ~np.isnan(rounded)] = (
        np.inf
    )
    return error


def worst_of_all(name):
    """The greatest error, and its argument. Float64 is the oracle."""
    lt.set_num_threads(1)
    worst, counts = (0.0, 0.0), np.arange(_BLOCK, dtype=np.uint32)
    with np.errstate(all="ignore"):
        for start in range(0, 1 << 32, _BLOCK):
            x = (counts + start).view(np.float32)
            actual, wanted = inexact(name, x), getattr(np, name)(x, dtype=np.float64)
            # What is next to the rounded value errs by at most one and a half places.
            steps = actual.view(np.uint32) - wanted.astype(np.float32).view(np.uint32) + 1
            if (far := np.flatnonzero((steps > 2) & ~(np.isnan(actual) & np.isnan(wanted)))).size:
                error = errors(actual[far], wanted[far])
                worst = max(worst, (float(error.max()), float(x[far[error.argmax()]])))
    return worst


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=UNARY)
    names, is_within = parser.parse_args().names, True
    with ProcessPoolExecutor() as pool:
        for name, (error, x) in zip(names, pool.map(worst_of_all, names), strict=True):
            print(f"{name:8}", f"{error:.2f} at {x!r}" if error else "at most 1.5", flush=True)
            is_within &= error <= BOUND
    return not is_within


if __name__ == "__main__":
    sys.exit(main())
