"""Chains of view functions that apply to an ndarray or a tensor of any shape."""

import math
import random
from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view

_MAX_SIZE = 100_000


def _axis(x, rng):
    return rng.randrange(-x.ndim, x.ndim)


def _slice(extent, rng):
    start = rng.choice([None, None, 1, rng.randint(0, extent // 2)])
    stop = rng.choice([None, None, -1, extent - rng.randint(0, extent // 3)])
    step = rng.choice([1, 1, 1, 2, 3, -1, -1, -2])
    if extent < 3:
        start = stop = None
    return slice(start, stop, step) if step > 0 else slice(stop, start, step)


def _index(x, rng):
    key = [rng.randrange(-n, n) if n and rng.random() < 0.15 else _slice(n, rng) for n in x.shape]
    if rng.random() < 0.2:
        key.insert(rng.randint(0, len(key)), None)
    return x[(*key, ...)]


def _factors(size, rng):
    factors = []
    while size > 1 and len(factors) < 3:
        divisors = [d for d in range(1, math.isqrt(size) + 1) if size % d == 0]
        factors.append(rng.choice(divisors))
        size //= factors[-1]
    return rng.sample([*factors, size], len(factors) + 1)


def _reshape(x, rng):
    """Refactors a run of neighbouring axes, which both merges and splits."""
    first = rng.randint(0, x.ndim - 1)
    last = rng.randint(first + 1, x.ndim)
    middle = _factors(math.prod(x.shape[first:last]), rng) if x.ndim < 6 else [-1]
    if x.size == 0:
        return x.reshape(0, 2)
    return x.reshape(*x.shape[:first], *middle, *x.shape[last:])


def _broadcast(x, rng):
    shape = [rng.choice([1, 3, 8]) if n == 1 else n for n in x.shape]
    shape = [2, *shape] if rng.random() < 0.5 else shape
    return np.broadcast_to(x, shape) if math.prod(shape) <= _MAX_SIZE else x


def _windows(x, rng):
    axis = _axis(x, rng)
    width = min(x.shape[axis], rng.randint(1, 4))
    return sliding_window_view(x, width, axis) if 0 < x.size * width <= _MAX_SIZE else x


def _two_axes(x, rng):
    return rng.sample(range(x.ndim), 2)


# Each step's least rank, and the step.
_STEPS = {
    "transpose": (0, lambda x, rng: np.transpose(x, rng.sample(range(x.ndim), x.ndim))),
    "T": (0, lambda x, rng: x.T),
    "index": (0, _index),
    "reshape": (1, _reshape),
    "ravel": (0, lambda x, rng: x.ravel()),
    "swapaxes": (1, lambda x, rng: x.swapaxes(_axis(x, rng), _axis(x, rng))),
    "moveaxis": (1, lambda x, rng: np.moveaxis(x, _axis(x, rng), _axis(x, rng))),
    "matrix_transpose": (2, lambda x, rng: np.matrix_transpose(x)),
    "flip": (1, lambda x, rng: np.flip(x, rng.choice([None, _axis(x, rng)]))),
    "rot90": (2, lambda x, rng: np.rot90(x, rng.randint(0, 3), _two_axes(x, rng))),
    "expand_dims": (0, lambda x, rng: np.expand_dims(x, rng.randint(0, x.ndim))),
    "squeeze": (0, lambda x, rng: x.squeeze()),
    "broadcast_to": (0, _broadcast),
    "sliding_window_view": (1, _windows),
    "diagonal": (2, lambda x, rng: np.diagonal(x, rng.randint(-1, 1), *_two_axes(x, rng))),
    "array_split": (1, lambda x, rng: np.array_split(x, 2, _axis(x, rng))[rng.randint(0, 1)]),
}
_WEIGHTED = ["transpose", "transpose", "index", "index", "reshape", "reshape", *_STEPS]


@dataclass(frozen=True)
class ViewChain:
    """Named steps, each with a seed from which it picks arguments that fit the shape it meets."""

    steps: tuple[tuple[str, int], ...]

    def __call__(self, x):
        for name, seed in self.steps:
            least_rank, step = _STEPS[name]
            if x.ndim >= least_rank:
                x = step(x, random.Random(seed))
        return x


def random_chain(rng, steps):
    """A chain from a `random.Random`, for tests that need too many to draw each one."""
    return ViewChain(tuple((rng.choice(_WEIGHTED), rng.randrange(1000)) for _ in range(steps)))


def view_chains(max_steps=4, min_steps=1):
    step = st.tuples(st.sampled_from(_WEIGHTED), st.integers(0, 999))
    return st.lists(step, min_size=min_steps, max_size=max_steps).map(tuple).map(ViewChain)
