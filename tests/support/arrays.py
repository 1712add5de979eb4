"""Arrays of awkward values, in awkward layouts."""

import math

import numpy as np
from hypothesis import strategies as st

NUMERIC_DTYPES = [np.dtype(char) for char in "?bBhHiIlLefdFD"]

# Every cell width that has a kernel of its own, and some that have none.
MOVABLE_DTYPES = [
    np.dtype(name)
    for name in [
        *["u1", "i2", "f4", "f8", "c16", ">i4", "M8[s]"],
        *["S3", "S5", "S6", "U3", "V24", "S67", "u1,<f4,<i2"],
    ]
]

# Short axes, and both sides of each vector width and tile edge.
_EXTENTS = [1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 100, 129, 257]


def edge_values(dtype):
    """The values of a numeric dtype at which arithmetic goes wrong."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        bits = 8 * dtype.itemsize
        values = [0, 1, 2, 3, 7, bits - 1, bits, high // 2, high // 2 + 1, high - 1, high]
        return np.array(values + ([-1, -2, -7, low + 1, low] if low else []), dtype)
    info = np.finfo(dtype)
    sizes = [0, info.smallest_subnormal, info.tiny, 0.1, 0.5, 1, 1.5, 2.5, 255.5, info.max, np.inf]
    reals = np.array([*sizes, *(-float(x) for x in sizes), np.nan], info.dtype)
    if dtype.kind == "f":
        return reals.astype(dtype)
    values = np.empty(3 * reals.size, dtype)
    values.real = np.tile(reals, 3)
    values.imag = np.concatenate([np.zeros_like(reals), reals[::-1], np.roll(reals, 5)])
    return values


def random_array(shape, dtype, seed=0, *, edges=True):
    """A C-ordered array. Numbers are a mix of ordinary and edge values; the rest, random bytes."""
    rng, dtype, size = np.random.default_rng(seed), np.dtype(dtype), math.prod(shape)
    if dtype.kind == "U":
        letters = rng.integers(65, 91, size * dtype.itemsize // 4, np.uint32)
        return letters.view(dtype).reshape(shape)
    if dtype.kind == "b":
        return (rng.random(size) < 0.5).reshape(shape)
    if dtype.kind in "fc":
        values = rng.normal(0, 10, size)
        values = (values + 1j * rng.normal(0, 10, size) if dtype.kind == "c" else values).astype(
            dtype
        )
    else:
        values = rng.integers(0, 256, size * dtype.itemsize, np.uint8).view(dtype)
    if edges and dtype.kind in "iufc":
        chosen = rng.random(size) < 0.25
        values[chosen] = rng.choice(edge_values(dtype), np.count_nonzero(chosen))
    return values.reshape(shape)


@st.composite
def shapes(draw, max_dims=5, max_size=20_000, min_dims=0):
    shape = []
    for _ in range(draw(st.integers(min_dims, max_dims))):
        room = max_size // math.prod(shape)
        shape.append(draw(st.sampled_from([n for n in _EXTENTS if n <= room])))
    if shape and draw(st.integers(0, 29)) == 29:
        shape[0] = 0
    return tuple(draw(st.permutations(shape)))


@st.composite
def destinations(draw, shape, dtype):
    """A zeroed, writeable array: permuted, padded, stepped, reversed and perhaps unaligned.

    Its `base` is the whole allocation as bytes, for checking that the gaps stay untouched.
    """
    dtype = np.dtype(dtype)
    strides, span, start = [0] * len(shape), dtype.itemsize, 0
    dense = draw(st.booleans())
    for axis in reversed(draw(st.permutations(range(len(shape))))):
        step = 1 if dense else draw(st.sampled_from([1, 1, 1, 1, -1, 2, -2]))
        padding = 0 if dense else draw(st.sampled_from([0, 0, 0, 1, 3]))
        strides[axis] = span * step
        if step < 0:
            start += span * -step * max(shape[axis] - 1, 0)
        span *= max(shape[axis], 1) * abs(step) + padding
    lead = draw(st.sampled_from([0, 0, dtype.itemsize, 1]))
    memory = np.zeros(lead + span + dtype.itemsize, np.uint8)
    return np.ndarray(shape, dtype, memory, lead + start, strides)


@st.composite
def strided_arrays(draw, dtypes=MOVABLE_DTYPES, shape=None, *, edges=True, broadcast=True):
    """An array of random values in any layout. `shape` is a tuple, a strategy or None."""
    if not isinstance(shape, tuple):
        shape = draw(shapes() if shape is None else shape)
    dtype = np.dtype(draw(st.sampled_from(dtypes)))
    stored = shape
    if broadcast and shape and draw(st.integers(0, 7)) == 7:
        stored = tuple(min(n, 1) if draw(st.booleans()) else n for n in shape)
    array = draw(destinations(stored, dtype))
    array[...] = random_array(stored, dtype, draw(st.integers(0, 255)), edges=edges)
    return array if stored == shape else np.broadcast_to(array, shape)
