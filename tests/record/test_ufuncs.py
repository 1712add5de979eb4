import itertools
import operator

import numpy as np
import pytest

import lazytensor as lt
from tests.support import NUMERIC_DTYPES, assert_same_values, edge_values, outcome, random_array

UFUNCS = sorted({f for f in vars(np).values() if isinstance(f, np.ufunc)}, key=lambda f: f.__name__)
ELEMENTWISE = [f for f in UFUNCS if f.signature is None]
BINARY = [f for f in ELEMENTWISE if f.nin == 2]
OPERATORS = [
    getattr(operator, f"__{name}__")
    for name in "add sub mul truediv floordiv mod pow and or xor lshift rshift eq ne lt ge".split()  # noqa: SIM905
]
PYTHON_SCALARS = [True, 0, 2, -1, 300, -129, 2**63, 2**70, 0.5, 2.0, -1.0, 1e300, np.nan, 1 + 2j]


def name(function):
    return function.__name__


@pytest.fixture(autouse=True)
def _quietly():
    with np.errstate(all="ignore"):
        yield


def all_pairs(first, second):
    return [x.ravel() for x in np.meshgrid(edge_values(first), edge_values(second))]


def check(function, *operands, **options):
    """Compares `function` on tensors with the same call on arrays."""
    expected = outcome(function, *operands, **options)
    tensors = [lt.asarray(x) if type(x) is np.ndarray else x for x in operands]
    actual = outcome(function, *tensors, **options)
    try:
        if isinstance(expected, type) or isinstance(actual, type):
            assert actual is expected
            return
        if not isinstance(expected, tuple):
            actual, expected = (actual,), (expected,)
        for got, wanted in zip(actual, expected, strict=True):
            assert isinstance(got, lt.LazyTensor)
            zero_has_a_sign = name(function) not in ("minimum", "maximum", "fmin", "fmax", "clip")
            assert_same_values(got, wanted, signed_zeros=zero_has_a_sign)
    except AssertionError as error:
        error.add_note(
            f"{name(function)} of {[getattr(x, 'dtype', x) for x in operands]} {options}"
        )
        raise


@pytest.mark.parametrize("ufunc", ELEMENTWISE, ids=name)
def test_every_ufunc_on_every_dtype(ufunc):
    for dtype in NUMERIC_DTYPES:
        check(ufunc, *([edge_values(dtype)] if ufunc.nin == 1 else all_pairs(dtype, dtype)))
        check(ufunc, *(random_array((333,), dtype, seed) for seed in range(ufunc.nin)))


@pytest.mark.parametrize("ufunc", BINARY, ids=name)
def test_every_binary_ufunc_promotes_as_numpy_does(ufunc):
    for first, second in itertools.permutations("?bBiLlefdF", 2):
        check(ufunc, *all_pairs(first, second))


@pytest.mark.parametrize("function", BINARY + OPERATORS, ids=name)
def test_python_scalars_on_either_side(function):
    for dtype, scalar in itertools.product("?bBLefD", PYTHON_SCALARS):
        values = edge_values(dtype)
        if values.dtype.kind == "c":  # The last bit of a complex product varies with the strides.
            values = np.array([0, 1, -2j, 4 + 8j], dtype)
        check(function, values, scalar)
        check(function, scalar, values)


def test_the_steps_kept_in_registers_on_every_engine(each_engine):
    names = (
        "add subtract multiply divide maximum minimum equal not_equal less less_equal greater "
        "greater_equal bitwise_and bitwise_or bitwise_xor logical_and logical_or logical_not "
        "negative absolute square sqrt reciprocal invert rint floor ceil left_shift right_shift"
    )
    for ufunc, dtype in itertools.product(map(vars(np).get, names.split()), "?bBhHiIlLefd"):
        check(ufunc, *all_pairs(dtype, dtype)[: ufunc.nin])


@pytest.mark.parametrize("ufunc", [f for f in UFUNCS if f.signature], ids=name)
def test_generalised_ufuncs(ufunc):
    check(ufunc, random_array((3, 3), "i4"), random_array((3, 3), "i2", 1))


def test_every_numeric_ufunc_is_pending():
    for ufunc in ELEMENTWISE:
        operands = [lt.asarray(np.ones(3, "u1"))] * ufunc.nin
        result = outcome(ufunc, *operands)
        if ufunc is not np.isnat:
            assert "pending" in repr(result), ufunc


@pytest.mark.parametrize("dtype", [None, "?", "u1", "i8", "f4", "c8", ">f8", "O", "U3"])
@pytest.mark.parametrize("casting", ["no", "equiv", "safe", "same_kind", "unsafe", "nonsense"])
def test_dtype_and_casting_options(dtype, casting):
    a, b = np.arange(6, dtype="i2"), np.arange(6, dtype=">f4") / 2
    for ufunc, operands in itertools.product(
        [np.add, np.less, np.divide], [(a, a), (a, b), (a, 2), (a, 2.5), (b, np.int8(3))]
    ):
        check(ufunc, *operands, dtype=dtype, casting=casting)


@pytest.mark.parametrize(
    "values",
    [
        np.array(["2020-01-01", "NaT"], "M8[D]"),
        np.array([3, 4], "m8[s]"),
        np.array(["ab", "c"]),
        np.array([2**80, 3], object),
        np.array([1.5, 2], np.longdouble),
    ],
    ids=lambda x: str(x.dtype),
)
def test_other_dtypes_go_through_numpy(values):
    for function, other in itertools.product(OPERATORS[:4] + OPERATORS[-4:], [values, 2, "c"]):
        expected, actual = (outcome(function, x, other) for x in (values, lt.asarray(values)))
        if isinstance(expected, type):
            assert actual is expected
        else:
            np.testing.assert_array_equal(actual.materialize(), expected, strict=True)


def test_errors_of_dtype_and_shape_come_without_evaluating():
    huge = np.broadcast_to(lt.asarray(np.float32(1)), (10**6, 10**6)) + 1
    with pytest.raises(TypeError):
        huge << 1
    with pytest.raises(ValueError, match="broadcast"):
        huge + np.ones(3)
    with pytest.raises(TypeError):
        huge += 1j


def test_an_integer_power_raises_on_its_own_line():
    bases = lt.asarray(np.arange(4))
    for exponent in [-1, np.array([1, 2, -3, 4]), bases - 1]:
        with pytest.raises(ValueError, match="negative"):
            bases**exponent
    assert "pending" in repr(bases**3)


def test_outer_is_pending():
    a, b = np.arange(6).reshape(2, 3), np.arange(4.0)
    assert "pending" in repr(np.subtract.outer(lt.asarray(a), b))
    check(np.subtract.outer, a, b)


def test_scipys_ufuncs_are_pending_unless_they_may_raise():
    # Under SCIPY_ARRAY_API=1, the public names are wrappers.
    special = pytest.importorskip("scipy.special")._ufuncs
    values = np.linspace(-3, 3, 50)
    assert "pending" in repr(special.erf(lt.asarray(values)))
    check(special.erf, values)
    check(special.xlogy, values, values[::-1])
    with special.errstate(singular="raise"), pytest.raises(Exception, match="singularity"):
        special.gammaln(lt.asarray(np.zeros(3)))


@pytest.mark.parametrize("dtype", NUMERIC_DTYPES, ids=str)
def test_where(dtype):
    x, mask = random_array((5, 40), dtype), random_array((40,), "?")
    for other in [x[::-1], random_array((5, 1), "i1"), np.float32(2), 0, -1, 300, 2.5, 1j, 2**70]:
        check(np.where, mask, x, other)
        check(np.where, x, other, x)
    check(np.where, mask, 1, 2.5)
    check(np.where, x)
    check(np.where, mask, x)
    check(np.where, mask[:3], x, x)


@pytest.mark.parametrize("dtype", NUMERIC_DTYPES, ids=str)
def test_clip(dtype):
    x = edge_values(dtype)
    bounds = [None, 0, 2, -1000, 1000, 1.5, np.nan, np.float32(1), x[::-1]]
    for low, high in itertools.product(bounds, repeat=2):
        check(np.clip, x, low, high)
    check(np.clip, x, max=1)
    check(np.clip, x, 1)
    check(np.clip, x, 0, 1, min=0)


@pytest.mark.parametrize("dtype", [*NUMERIC_DTYPES, np.dtype(">f8")], ids=str)
def test_round(dtype):
    x = random_array((200,), dtype, edges=dtype.kind in "fc")
    if dtype.kind in "iu":  # Rounding past the largest integer is a cast out of range.
        x //= 2
    for decimals in [0, 1, 3, 25, 400, -1, -2, 1.5]:
        check(np.round, x, decimals)
