"""Each shortcut that the planner takes gives what NumPy gives one step at a time.

The cases are enumerated and not drawn: a wrong rewrite may show on one chain in thousands.
"""

import contextlib
import functools
import itertools
import operator
from fractions import Fraction

import numpy as np
import pytest

import lazytensor as lt
from tests.support import NUMERIC_DTYPES, assert_same_values, edge_values, outcome

pytestmark = pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")

ALL = "".join(dtype.char for dtype in NUMERIC_DTYPES)
REAL = "".join(dtype.char for dtype in NUMERIC_DTYPES if dtype.kind != "c")
SMALL = "bBhH"
LEAST_LENGTH = 601  # Several blocks of registers, and a tail.

ARITHMETIC = [np.add, np.subtract, np.multiply, np.divide]
COMPARISONS = [np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal]
EXTREMES = [np.maximum, np.minimum]
BITWISE = [np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.left_shift, np.right_shift]
LOGICAL = [np.logical_and, np.logical_or, np.logical_xor]


@pytest.fixture(autouse=True)
def _quietly():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture
def cases(each_engine):
    """Combines choices, dealing them among the four engines that share an instruction set."""
    _, threads, caches = each_engine
    turn = 2 * (threads > 1) + (caches == "tiny")

    def deal(*choices):
        dealt = list(itertools.product(*choices))[turn::4]
        assert dealt
        return dealt

    return deal


@contextlib.contextmanager
def noting(*case):
    try:
        yield
    except AssertionError as error:
        error.add_note(f"in the case {case}")
        raise


def check(program, *arrays, signed_zeros=True):
    """`program` gives the same value or error on tensors as on arrays."""
    expected = outcome(program, *arrays)
    actual = outcome(program, *map(lt.asarray, arrays))
    if isinstance(expected, type) or isinstance(actual, type):
        assert actual is expected
        return
    actual, expected = actual.materialize(), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    if actual.tobytes() != expected.tobytes():
        assert_same_values(actual, expected, signed_zeros=signed_zeros)


def lengthened(values):
    return np.resize(values, max(values.size, LEAST_LENGTH) | 1)


@functools.cache
def values_of(char):
    """Every value of an 8- or 16-bit type. Of a wider one, its edges and the narrower types'."""
    dtype = np.dtype(char)
    if dtype.kind == "b":
        return lengthened(edge_values(dtype))
    if dtype.itemsize <= 2:
        return lengthened(np.arange(256**dtype.itemsize, dtype=f"u{dtype.itemsize}").view(dtype))
    powers = [7, 8, 11, 15, 16, 24, 31, 32, 53, 63]
    whole = [sign * (2**n + step) for n in powers for step in (-1, 0, 1) for sign in (1, -1)]
    # Just past a tie of float32 or float16, where rounding twice goes the other way.
    whole += [2**60 + 2**36 + 1, 2**30 + 2**6 + 1, 65519, 65520]
    if dtype.kind in "iu":
        more = [n for n in whole if np.iinfo(dtype).min <= n <= np.iinfo(dtype).max]
    else:
        more = [*map(float, whole), 1 + 2**-11 + 2**-30, 2**-25 + 2**-60, -0.99, 127.99, -128.99]
    return lengthened(np.concatenate([edge_values(dtype), np.array(more, dtype)]))


@functools.cache
def pairs_of(char):
    """Every pair of 8-bit values, or of a wider type's edge values."""
    values = np.unique(values_of(char)) if np.dtype(char).itemsize == 1 else edge_values(char)
    return tuple(lengthened(x.ravel()) for x in np.meshgrid(values, values))


def running(x):
    """An exact step, whose result the next step finds in the registers."""
    return np.invert(x) if x.dtype.kind in "biu" else np.negative(x)


# Chains of casts


def cast(x, chain):
    for dtype in chain:
        x = x.astype(dtype)
    return x


def castable(source, chain):
    """The source's values, less those that some float-to-integer cast finds out of range."""
    values = reached = values_of(source)
    for dtype in map(np.dtype, chain):
        if reached.dtype.kind in "fc" and dtype.kind in "iu":
            whole, limits = np.trunc(reached.real.astype("f8")), np.iinfo(dtype)
            fits = (whole >= limits.min) & (whole < float(limits.max + 1))
            values, reached = values[fits], reached[fits]
        reached = reached.astype(dtype)
    return lengthened(values)


def check_sum(values, chain, axis=1, dtype=None):
    """Integers sum exactly, and floats within the error bound of pairwise summation."""
    terms = cast(values, chain)
    total = terms[:0].sum(dtype=dtype).dtype
    if total.kind in "fc":
        values = lengthened(values[np.abs(terms) < 2.0**100])  # No NaN, and no overflow.
    # Short rows, lest errors of opposite signs cancel.
    rows = np.resize(values, (-(-values.size // 67), 67))
    if total.kind not in "fc":
        check(lambda x: cast(x, chain).sum(axis, dtype), rows)
        return
    actual = cast(lt.asarray(rows), chain).sum(axis, dtype).materialize()
    terms = cast(rows, [*chain, total, np.result_type(total, "f8")])
    expected = terms.sum(axis)
    assert (actual.shape, actual.dtype) == (expected.shape, total)
    bound = (2 if total == "e" else 20) * float(np.finfo(total).eps) * np.abs(terms).sum(axis)
    assert np.all((np.abs(actual - expected) <= bound) | (actual == expected.astype(total)))


def check_chains(chains):
    for source, *chain in chains:
        with noting(source, *chain):
            values = castable(source, chain)
            check(functools.partial(cast, chain=chain), values)
            check_sum(values, chain)


def test_every_chain_of_two_casts_and_its_sum(cases):
    check_chains(cases(ALL, ALL, ALL))


def test_chains_of_three_casts_of_small_integers_and_their_sums(cases):
    check_chains(cases(SMALL, SMALL, SMALL + "iIf", SMALL + "iIlfd"))


@pytest.mark.slow
@pytest.mark.parametrize("source", ALL)
def test_every_chain_of_three_casts_and_its_sum(cases, source):
    check_chains(cases(source, ALL, ALL, ALL))


WIDENINGS = {
    "of a running value": lambda x, a, b: cast(running(x), [a, b]),
    "whose middle is used again": lambda x, a, b: (y := x.astype(a)).astype(b) - y,
    "whose source is used again": lambda x, a, b: cast(x, [a, b]) - x,
    "of a value loaded again": lambda x, a, b: cast(y := running(x), [b]) - cast(y, [a, b]),
    "of a broadcast column": lambda x, a, b: cast(x[::251, None], [a, b]) - x[:99],
    "by promotion": lambda x, a, b: x.astype(a) * np.ones((), b)[()],
    "of swapped bytes": lambda x, a, b: cast(x, [np.dtype(a).newbyteorder(), b]),
}


@pytest.mark.parametrize("program", WIDENINGS.values(), ids=WIDENINGS)
def test_a_widening(cases, program):
    for source, middle, wide in cases(SMALL, SMALL, "iIlf"):
        with noting(source, middle, wide):
            check(functools.partial(program, a=middle, b=wide), values_of(source))


# Sums of small integers


@pytest.mark.parametrize("axis", [None, 0, 1])
def test_small_integers_summed_in_another_dtype(cases, axis):
    for source, middle, total in cases("?" + SMALL, "?" + SMALL + "iIf", "?hilLfd"):
        if middle != "f" or total in "?ilfd":
            with noting(source, middle, total):
                keeps_range = [middle, total] if middle == "f" else [middle]
                check_sum(castable(source, keeps_range), [middle], axis, total)


@pytest.mark.parametrize("shape", [(140_001, 2), (2, 140_001)], ids=str)
def test_long_sums_of_extremes_overflow_no_narrow_accumulator(cases, shape):
    for source, end, total, axis in cases(SMALL, ["min", "max"], "ld", [0, 1]):
        values = np.full(shape, getattr(np.iinfo(source), end), source)
        with noting(source, end, total, axis):
            check(operator.methodcaller("sum", axis, total), values)


def test_any_nonzero_byte_of_a_boolean_counts_as_one(cases):
    flags = values_of("B").view(bool)
    for (dtype,) in cases(ALL[1:]):
        with noting(dtype):
            check(operator.methodcaller("astype", dtype), flags)
            check(operator.methodcaller("sum", dtype=dtype), flags)
            check(lambda x, dtype=dtype: x.astype(dtype).sum(), flags)


# Operands that change places

PLACES = {
    "left": lambda f, x, y: f(running(x), y),
    "right": lambda f, x, y: f(x, running(y)),
    "two values": lambda f, x, y: f(running(x), running(y)),
    "two values, the left one newer": lambda f, x, y: (r := running(y), f(running(x), r))[1],
    "one value on both sides": lambda f, x, y: f(r := running(x), r),
    "right, and used again": lambda f, x, y: np.where(x < y, f(x, r := running(y)), r),
    "right of a scalar": lambda f, x, y: f(x[9], running(y)),
    "right of a column": lambda f, x, y: f(x[:24, None], running(y[::7])),
}


@pytest.mark.parametrize("place", PLACES.values(), ids=PLACES)
def test_a_binary_step_with_the_running_value_on_either_side(cases, place):
    for char, ufunc in cases(REAL, [*ARITHMETIC, *COMPARISONS, *EXTREMES, *BITWISE, *LOGICAL]):
        with noting(ufunc, char):
            program = functools.partial(place, ufunc)
            check(program, *pairs_of(char), signed_zeros=ufunc not in EXTREMES)


def test_where_with_the_running_value_in_any_place(cases):
    def program(steps, *operands):
        return np.where(*(step(x) for step, x in zip(steps, operands, strict=True)))

    for char, *steps in cases(ALL, *[[running, lambda x: x]] * 3):
        x, y = pairs_of(char)
        with noting(char, [step is running for step in steps]):
            check(functools.partial(program, steps), np.arange(x.size) % 3 == 0, x, y)


def exact_product(x, y, scale, rounding, overflow):
    top, bottom = x.astype("i8") * y.astype("i8") * scale.numerator, scale.denominator
    whole, rest = np.divmod(top, bottom)
    whole += {
        "toward_zero": (top < 0) & (rest > 0),
        "half_up": 2 * rest >= bottom,
        "half_even": 2 * rest + whole % 2 > bottom,
    }[rounding]
    limits = np.iinfo(x.dtype)
    return (whole.clip(limits.min, limits.max) if overflow == "saturate" else whole).astype(x.dtype)


def test_the_tuned_scales_of_a_pixelwise_product(cases):
    scales = [Fraction(1, n) for n in (255, 1, 2, 2**8, 2**15, 2**16, 2**31, 2**32)]
    policies = [["toward_zero", "half_up", "half_even"], ["saturate", "wrap"]]
    for scale, rounding, overflow, char in cases(scales, *policies, SMALL + "i"):
        x, y = pairs_of(char)
        actual = lt.pixelwise_multiply(
            lt.asarray(x), running(lt.asarray(y)), scale=scale, rounding=rounding, overflow=overflow
        )
        with noting(char, scale, rounding, overflow):
            assert_same_values(actual, exact_product(x, running(y), scale, rounding, overflow))


# Bounds that are known when the call is recorded


def bounds_for(char):
    """Python's scalars, in and out of range, and NumPy's."""
    if np.dtype(char).kind == "f":
        scalar = np.dtype(char).type
        return [-np.inf, -1, -0.0, 0.1, 1e300, np.nan, scalar(2.5), scalar("nan"), np.float64(0.1)]
    low, high = (0, 1) if char == "?" else (np.iinfo(char).min, np.iinfo(char).max)
    return [low - 1, low, 1, high, high + 1, 2.5, np.nan, np.dtype(char).type(7), np.int8(-7)]


def test_clip_between_scalars(cases):
    for char, low, high in cases(REAL, range(10), range(10)):
        bounds = [*bounds_for(char), None]
        with noting(char, bounds[low], bounds[high]):
            program = operator.methodcaller("clip", bounds[low], bounds[high])
            check(program, values_of(char), signed_zeros=False)


def test_clip_with_the_running_value_as_a_bound(cases):
    programs = [
        lambda x, y: np.clip(x, running(y), 1),
        lambda x, y: np.clip(x, 1, running(y)),
        lambda x, y: np.clip(x, r := running(y), r),
        lambda x, y: np.clip(r := running(x), y, r),
    ]
    for at, char in cases(range(len(programs)), REAL):
        with noting(at, char):
            check(programs[at], *pairs_of(char), signed_zeros=False)


@pytest.mark.parametrize("side", [1, -1], ids=["right", "left"])
def test_extremes_and_comparisons_with_a_scalar(cases, side):
    def program(ufunc, bound, x):
        return ufunc(*[running(x), bound][::side])

    for char, ufunc, at in cases(REAL, [*EXTREMES, np.less, np.equal], range(9)):
        bound = bounds_for(char)[at]
        with noting(char, ufunc, bound):
            check(functools.partial(program, ufunc, bound), values_of(char), signed_zeros=False)


# float16 by way of float32


def test_every_float16_is_rounded_after_each_step(cases):
    x = values_of("e")
    partners = [np.random.default_rng(0).permutation(x), np.roll(x, 1), np.roll(x, 11 << 10)]
    for ufunc, at in cases([*ARITHMETIC, *COMPARISONS], range(len(partners))):
        with noting(ufunc, at):
            check(ufunc, x, partners[at])
    for first, second in cases(ARITHMETIC, ARITHMETIC):
        with noting(first, second):
            check(lambda x, y, f=first, g=second: g(f(x, y), y), x, partners[0])


def test_every_float16_through_the_unary_steps(cases):
    steps = [np.square, np.sqrt, np.reciprocal, np.negative, np.absolute]
    for first, second in cases(steps, [*steps, operator.methodcaller("astype", "f4")]):
        with noting(first, second):
            check(lambda x, f=first, g=second: g(f(x)), values_of("e"))


# Powers and rounding

EXPONENTS = [-2, -1, 0, 1, 2, 3, -1.0, -0.5, 0.0, 0.5, 1.0, 2.0, True, 2 + 0j]
NUMPY_EXPONENTS = [np.int8(-1), np.int64(2), np.uint8(2), np.float16(0.5), np.float32(0.5)]
NUMPY_EXPONENTS += [np.float32(2), np.float64(-1), np.float64(0.5), np.float64(2), np.array(0.5)]
POWERS = {
    "operator": operator.pow,
    "in place": lambda x, exponent: operator.ipow(x.copy(), exponent),
    "ufunc": np.power,
}


@pytest.mark.parametrize("exponents", [EXPONENTS, NUMPY_EXPONENTS], ids=["python", "numpy"])
@pytest.mark.parametrize("power", POWERS.values(), ids=POWERS)
def test_a_power_with_a_scalar_exponent(cases, power, exponents):
    for exponent, char in cases(exponents, ALL):
        with noting(char, exponent):
            check(lambda x, exponent=exponent: power(x, exponent), values_of(char))


def test_round_as_a_product_and_a_quotient(cases):
    for char, decimals in cases("efd", [-308, -23, -5, -1, 0, 1, 2, 5, 22, 23, 39, 308]):
        with noting(char, decimals):
            check(operator.methodcaller("round", decimals), values_of(char))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_float_that_only_uint64_holds_is_cast_without_a_warning(each_engine, dtype):
    x = np.resize(np.array([0, 1.5, 2.0**63, 1e19], dtype), 3001)
    assert_same_values(lt.asarray(x).astype("u8"), x.astype("u8"))
