"""Every loop of every ufunc gives NumPy's bits, on rows that cross chunks, tiles and threads.

Every operand is wrapped, since a bare ndarray may make a call run at once.
"""

import functools
import operator

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._system import machine
from tests.support import assert_same_values, outcome, random_array

NUMERIC = set("?bBhHiIlLqQefdFD")
CLIP = np._core.umath.clip
ZERO_HAS_NO_SIGN = {np.minimum, np.maximum, np.fmin, np.fmax, CLIP}
TINY_CACHES = {"l1": 1024, "l2": 4096, "l3": 8192, "parallel_bytes": 1024}
WITH_ORDERS = ("mathieu", "obl", "pro")  # SciPy's functions that take whole orders first.
PERIOD = 4099  # A prime, so that a misplaced chunk or tile shows.


def name(function):
    return function.__name__


def ufuncs_in(module):
    return sorted({f for f in vars(module).values() if isinstance(f, np.ufunc)}, key=name)


def loops(ufunc, *, numeric):
    """The input types of the loops that the engine runs, or of those that it leaves to NumPy."""
    found = [types.split("->") for types in ufunc.types]
    found = [
        inputs
        for inputs, outputs in found
        if (ufunc.signature is None and set(inputs + outputs) <= NUMERIC) == numeric
    ]
    return list(dict.fromkeys(found))


UFUNCS = [*ufuncs_in(np), CLIP]
FUSED = [f for f in UFUNCS if loops(f, numeric=True)]
NOT_FUSED = [f for f in UFUNCS if loops(f, numeric=False)]


@pytest.fixture(autouse=True)
def _quietly():
    with np.errstate(all="ignore"):
        yield


@pytest.fixture(params=["real", "tiny"])
def caches(request):
    threads = lt.get_num_threads()
    lt.set_num_threads(3)
    with machine.override(**(TINY_CACHES if request.param == "tiny" else {})):
        yield request.param
    lt.set_num_threads(threads)


def row_length(caches, types):
    """Several chunks of 4 KiB, and with real caches enough bytes for a second thread."""
    if caches == "tiny":
        return 9_001
    return max(50_021, 600_001 // sum(np.dtype(char).itemsize for char in types + types[0]))


@functools.cache
def period_of(char, position):
    return random_array((PERIOD,), char, position)


def numpy_operands(ufunc, types, length):
    operands = [np.resize(period_of(char, at), length) for at, char in enumerate(types)]
    if ufunc is np.power and operands[1].dtype.kind == "i":
        operands[1] &= 127  # A negative exponent is an error.
    return operands


def every_other(array):
    spread = np.zeros(2 * array.size, array.dtype)
    spread[::2] = array
    return spread[::2]


def flipped(x):
    """An exact step that every numeric dtype has, and that undoes itself."""
    return np.invert(x) if x.dtype.kind in "biu" else np.negative(x)


def outputs_of(ufunc, operands):
    results = ufunc(*operands)
    return results if ufunc.nout > 1 else (results,)


def programs(ufunc):
    """Functions of the operands, by name: each use of the outputs, alone and inside a chain."""
    uses = {f"output {at}": operator.itemgetter(at) for at in range(ufunc.nout)}
    if ufunc.nout > 1:
        uses["all outputs stacked"] = np.stack
        uses["all outputs in one value"] = functools.partial(functools.reduce, np.subtract)

    def alone(use, operands):
        return use(outputs_of(ufunc, operands))

    def chained(use, operands):
        return flipped(alone(use, [flipped(flipped(x)) for x in operands]))

    return {
        f"{label}, {name(form)}": functools.partial(form, use)
        for label, use in uses.items()
        for form in (alone, chained)
    }


def assert_numpys(actual, program, operands, expected, signed_zeros):
    """Where NumPy's own last bit varies with the strides, either of its results will do."""
    if (actual.shape, actual.dtype) == (expected.shape, expected.dtype):
        if actual.tobytes() == expected.tobytes():
            return
        other = program(operands)
        expected = np.where((other != expected) & (actual == other), other, expected)
    assert_same_values(actual, expected, signed_zeros=signed_zeros)


def check_loop(ufunc, operands):
    layouts = {"contiguous": operands, "strided": [every_other(x) for x in operands]}
    for label, program in programs(ufunc).items():
        expected = program(operands)
        for layout, arrays in layouts.items():
            actual = program([lt.asarray(x) for x in arrays]).materialize()
            try:
                assert_numpys(actual, program, arrays, expected, ufunc not in ZERO_HAS_NO_SIGN)
            except AssertionError as error:
                error.add_note(f"{name(ufunc)} of {layout} {[x.dtype for x in arrays]}: {label}")
                raise
    if ufunc.nout > 1:  # Each output in turn, while the rest are still wanted.
        pending = outputs_of(ufunc, map(lt.asarray, operands))
        for actual, expected in zip(pending, outputs_of(ufunc, operands), strict=True):
            assert_same_values(actual, expected)


def check_numeric_loops(ufunc, caches):
    for types in loops(ufunc, numeric=True):
        check_loop(ufunc, numpy_operands(ufunc, types, row_length(caches, types)))


@pytest.mark.parametrize("ufunc", [f for f in FUSED if f.nout == 1], ids=name)
def test_every_numeric_loop(ufunc, caches):
    check_numeric_loops(ufunc, caches)


@pytest.mark.parametrize("ufunc", [f for f in FUSED if f.nout > 1], ids=name)
def test_every_loop_with_several_outputs_on_every_engine(each_engine, ufunc):
    *_, caches = each_engine
    check_numeric_loops(ufunc, caches)


@pytest.mark.slow
@pytest.mark.parametrize("ufunc", [f for f in FUSED if f.nout == 1], ids=name)
def test_every_numeric_loop_on_every_engine(each_engine, ufunc):
    *_, caches = each_engine
    check_numeric_loops(ufunc, caches)


class Symbol(int):
    """Has whichever method an object loop asks for, such as `sin` or `hypot`."""

    def __getattr__(self, method):
        if method.startswith("_"):
            raise AttributeError(method)
        return lambda *others: f"{method}{(self, *others)}"


def other_operand(char, position):
    numbers = np.arange(1, 10).reshape(3, 3) + position
    if char == "O":
        return np.frompyfunc(Symbol, 1, 1)(numbers)
    return numbers.astype(f"{char}8[s]" if char in "mM" else char)


@pytest.mark.parametrize("ufunc", NOT_FUSED, ids=name)
def test_every_loop_that_is_left_to_numpy(ufunc):
    for types in loops(ufunc, numeric=False):
        operands = [other_operand(char, at) for at, char in enumerate(types)]
        expected = outcome(outputs_of, ufunc, operands)
        actual = outcome(outputs_of, ufunc, map(lt.asarray, operands))
        if isinstance(expected, type):
            assert actual is expected, types
            continue
        for got, wanted in zip(actual, expected, strict=True):
            assert isinstance(got, lt.LazyTensor), types
            assert_same_values(got, wanted)


def scipy_operands(ufunc, types, length):
    """Orders, then arguments, that lie in the function's domain."""
    rng, family = np.random.default_rng(0), name(ufunc)
    operands = [rng.uniform(0.1, 0.9, length) for _ in types]
    if family.startswith(WITH_ORDERS):
        operands[0] = rng.integers(1, 3, length).astype(float)
    if family.startswith(("obl", "pro")):
        operands[1] = operands[0] + rng.integers(0, 3, length)
    if family.startswith("pro_rad"):
        operands[-1] += 1
    if family.startswith(WITH_ORDERS):
        operands[0][np.arange(length) % 101 > 0] = np.nan  # These are slow, except on NaN.
    assert np.isfinite(ufunc(*(x[0] for x in operands))).all(), family
    return [x.astype(char) for x, char in zip(operands, types, strict=True)]


def check_scipys_loops(length):
    several = [f for f in ufuncs_in(pytest.importorskip("scipy.special")) if f.nout > 1]
    assert several
    for ufunc in several:
        for types in loops(ufunc, numeric=True):
            # In SciPy 1.17, their float32 loops give only NaN or never return, on ndarrays too.
            if not (name(ufunc).startswith(WITH_ORDERS) and "f" in types):
                check_loop(ufunc, scipy_operands(ufunc, types, length))


def test_scipys_loops_with_several_outputs(caches):
    check_scipys_loops(length=3_001 if caches == "real" else 1_103)


@pytest.mark.slow
def test_scipys_loops_with_several_outputs_on_every_engine(each_engine):
    check_scipys_loops(length=20_011)
