"""Random programs run twice, on ndarrays and on tensors, must agree in every value and error."""

import operator
import random

import numpy as np
import pytest
from hypothesis import given, note, settings
from hypothesis import strategies as st

import lazytensor as lt
from tests.support import (
    NUMERIC_DTYPES,
    assert_same_values,
    outcome,
    random_chain,
    shapes,
    strided_arrays,
)

# Left out is what NumPy leaves to the CPU, since a later step could magnify the difference.
UNARY = [np.negative, np.invert, np.logical_not, np.isnan, np.conjugate, np.rint, np.floor]
UNARY_REAL = [np.absolute, np.sqrt, np.square, np.sign]
BINARY = [operator.add, operator.sub, operator.lt, operator.eq, operator.xor, np.logical_or]
BINARY_REAL = [operator.mul, operator.truediv, operator.floordiv, operator.mod, operator.rshift]
IN_PLACE = [operator.iadd, operator.isub, operator.ior]
SCALARS = [0, 1, -1, 3, 300, 2**40, 0.5, -0.0, np.inf, True, np.float32(1.5), np.int8(-7)]
MAX_SIZE = 50_000


class Turn:
    """One step's random choices. They depend only on shapes and dtypes, so both runs agree."""

    def __init__(self, values, seed):
        self.values, self.rng = values, random.Random(seed)
        self.chain = random_chain(self.rng, self.rng.randint(1, 2))
        self.x = self.rng.choice(values[-3:] if self.rng.random() < 0.7 else values)

    def partner(self, scalars=True):
        """Something that usually broadcasts into `x`, and often overlaps it."""
        x, rng = self.x, self.rng
        if scalars and rng.random() < 0.25:
            return rng.choice(SCALARS)
        options = [x, *(v for v in self.values if v.shape == x.shape)]
        options += [v.T for v in self.values if v.shape[::-1] == x.shape]
        if x.ndim and x.size:
            options += [np.flip(x, rng.randrange(x.ndim)), x[0, ...], x[..., :1]]
        other = rng.choice(self.values)
        if other.size * x.size <= MAX_SIZE:
            options.append(other)
        return rng.choice(options)

    def function(self, general, real, *operands):
        return self.rng.choice(general if any(map(np.iscomplexobj, operands)) else general + real)


def new(value):
    """The oracle's new arrays are C-ordered."""
    return value.copy() if isinstance(value, np.ndarray) else value


def view(turn):
    return turn.chain(turn.x[...])


def part(turn):
    x = turn.x[...]
    if x.dtype.kind != "c":
        x = x.copy()  # Its imaginary part is a new array, which NumPy lays out like `x`.
    return turn.rng.choice([np.real, np.imag])(x)


def unary(turn):
    return new(turn.function(UNARY, UNARY_REAL, turn.x)(turn.x))


def binary(turn):
    operands = turn.rng.sample([turn.x[...], turn.partner()], 2)
    return new(turn.function(BINARY, BINARY_REAL, *operands)(*operands))


def bound(turn):
    # Adding zero makes the sign of a zero definite.
    return new(turn.rng.choice([np.maximum, np.minimum])(turn.x, turn.partner()) + np.uint8(0))


def select(turn):
    return new(np.where(turn.partner(scalars=False), turn.x, turn.partner()))


def cast(turn):
    x, dtype = turn.x, turn.rng.choice(NUMERIC_DTYPES)
    if x.dtype.kind in "fc" and dtype.kind in "iu":
        x = np.where((x.real >= 0) & (x.real < 127), x, 1)
    return new(x.astype(dtype))


def element(turn):
    return turn.x[tuple(turn.rng.randrange(n or 1) for n in turn.x.shape)]


def concatenate(turn):
    pieces = [turn.x, turn.partner(scalars=False)]
    join = turn.rng.choice([np.concatenate, np.stack])
    return new(join(pieces, axis=turn.rng.randrange(turn.x.ndim or 1)))


def pad(turn):
    widths = [(turn.rng.randint(0, 2), turn.rng.randint(0, 1)) for _ in turn.x.shape]
    if not 0 < turn.x.ndim < 5:
        return None
    return new(np.pad(turn.x, widths, constant_values=turn.rng.randint(0, 1)))


def assign(turn):
    turn.x, value = turn.x[...], turn.partner()
    if np.can_cast(np.result_type(value), turn.x.dtype, "same_kind"):
        turn.x[...] = new(value)


def assign_part(turn):
    target = turn.chain(turn.x[...])
    target[...] = turn.rng.randint(0, 1)


def in_place(turn):
    turn.rng.choice(IN_PLACE)(turn.x[...], turn.partner())


def into(turn):
    np.subtract(turn.partner(scalars=False), turn.partner(), out=turn.x[...])


def look(turn):
    turn.rng.choice([np.asarray, np.array, str])(turn.x)


VALUES = [view, view, view, part, unary, binary, binary, binary, bound, select, cast, element]
STEPS = [*VALUES, concatenate, pad, assign, assign_part, in_place, into, look]


@st.composite
def programs(draw):
    shape = draw(shapes(max_dims=4, max_size=4000, min_dims=1))
    dtypes = [*NUMERIC_DTYPES, np.dtype(">f4"), np.dtype(">i2")]
    sources = draw(st.lists(strided_arrays(dtypes, shape, broadcast=False), min_size=1, max_size=2))
    step = st.tuples(st.sampled_from(STEPS), st.integers(0, 99_999))
    return sources, draw(st.lists(step, min_size=6, max_size=14))


def twin(array):
    """A copy with the same strides, so that both runs choose alike between view and copy."""
    offset = array.ctypes.data - array.base.ctypes.data
    return np.ndarray(array.shape, array.dtype, array.base.copy(), offset, array.strides)


def run_both_ways(sources, steps, backwards):
    arrays, tensors = list(map(twin, sources)), [lt.asarray(twin(x)) for x in sources]
    for step, seed in steps:
        expected, actual = (outcome(step, Turn(pool, seed)) for pool in (arrays, tensors))
        note(f"{step.__name__}: {actual!r}")
        if expected is None or isinstance(expected, type):
            assert actual is expected
        elif expected.size <= MAX_SIZE:
            assert isinstance(actual, lt.LazyTensor)
            assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
            arrays.append(expected)
            tensors.append(actual)
    pairs = list(zip(tensors, arrays, strict=True))
    for actual, expected in reversed(pairs) if backwards else pairs:
        assert_same_values(actual, expected)


pytestmark = pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")


@settings(max_examples=settings().max_examples * 4)
@given(programs(), st.booleans())
def test_random_programs_match_numpy(program, backwards):
    with np.errstate(all="ignore"):
        run_both_ways(*program, backwards)


@settings(max_examples=settings().max_examples // 3)
@given(programs())
def test_random_programs_match_numpy_on_every_engine(each_engine, program):
    with np.errstate(all="ignore"):
        run_both_ways(*program, backwards=True)
