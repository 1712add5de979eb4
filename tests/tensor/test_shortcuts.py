"""The compiled shortcuts decide again what the Python path decides, so each is held to NumPy."""

import functools
import itertools
import operator
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lazytensor as lt
from lazytensor._system import machine
from tests.support import (
    NUMERIC_DTYPES,
    assert_same_bits,
    assert_same_values,
    destinations,
    edge_values,
    outcome,
    random_array,
    snippets,
    strided_arrays,
)

REALS = [dtype for dtype in NUMERIC_DTYPES if dtype.kind != "c"]
PYTHON_SCALARS = [
    *[False, True, 0, 1, -1, 2, 127, 128, -129, 255, 256, 65520, 2**31, 2**53 + 1, 2**63 - 1],
    *[-(2**63), 2**63, 2**64, 2**60 + 2**36 + 1],
    *[0.0, -0.0, 0.1, 0.5, -1.5, 2.0, 1e-40, 1e-320, 1e39, 1e308, np.inf, np.nan, 1 + 2j],
]
NUMPY_SCALARS = [value for dtype in NUMERIC_DTYPES for value in edge_values(dtype)[::-3][:6]]
ARITHMETIC = "add sub mul truediv floordiv mod and_ or_ xor lshift rshift"
OPERATORS = [getattr(operator, name) for name in f"{ARITHMETIC} eq ne lt ge".split()]
IN_PLACE = [getattr(operator, f"i{name.rstrip('_')}") for name in ARITHMETIC.split()]

thorough = settings(max_examples=2 * settings().max_examples)
scalars = st.sampled_from(PYTHON_SCALARS) | st.sampled_from(NUMPY_SCALARS)
small_shapes = st.lists(st.sampled_from([1, 2, 3, 5, 17]), min_size=1, max_size=3).map(tuple)
ends = st.none() | st.integers(-7, 7) | st.sampled_from([2**70, -(2**70)])
slices = st.builds(slice, ends, ends, st.sampled_from([None, 1, 2, -1, -3, 2**62, -(2**70), 0]))
items = st.one_of(
    st.integers(-3, 3),
    slices,
    st.sampled_from([None, ..., np.int8(-1), np.uint64(1), np.uint64(2**64 - 1), 2**64, True, 1.0]),
)
keys = items | st.lists(items, max_size=4).map(tuple)


def observe(function, *args):
    """The values or the type of the error, and the kinds of warning given on the way."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        result = outcome(lambda: np.array(function(*args)))
    return result, {str(warning.message).partition(" encountered")[0] for warning in caught}


def assert_alike(got, expected, *, signed_zeros=True):
    if isinstance(got[0], type) or isinstance(expected[0], type):
        assert got[0] is expected[0]
    else:
        assert_same_values(got[0], expected[0], signed_zeros=signed_zeros)
        assert got[1] == expected[1]


def wrapped(value):
    """NumPy's arrays and scalars as tensors. A scalar is read out of an array, as in a loop."""
    if isinstance(value, np.generic):
        return lt.asarray(np.array([value]))[0]
    return lt.asarray(value) if isinstance(value, np.ndarray) else value


def check(function, *args, **options):
    assert_alike(observe(function, *map(wrapped, args)), observe(function, *args), **options)


def check_write(write, target, *args, wrap=wrapped):
    """`write(target, *args)` has NumPy's outcome, and a reader of the target keeps its values."""

    def written(x, *args):
        write(x, *args)
        return x

    expected, before = target.copy(), target.copy()
    t = lt.asarray(target)
    reader = np.where(True, t, t)
    assert_alike(observe(written, t, *map(wrap, args)), observe(written, expected, *args))
    assert_same_values(reader, before)


@thorough
@given(strided_arrays(NUMERIC_DTYPES, small_shapes), keys, st.booleans())
def test_reading_by_any_basic_key(a, key, is_pending):
    check(lambda x: (np.where(True, x, x) if is_pending else x)[key], a)


def test_an_element_keeps_its_value_when_its_array_is_written():
    t = lt.asarray(np.arange(4.0))
    t[0], t[1] = t[1], t[0]
    first = t[0]
    t[:] = 9
    first += 1
    assert (first, t[0]) == (2, 9)


@thorough
@given(strided_arrays(REALS, small_shapes, broadcast=False), keys, st.data())
def test_writing_by_any_basic_key(a, key, data):
    picked = outcome(a.__getitem__, key)
    shape = () if isinstance(picked, type) else picked.shape
    shape = data.draw(st.sampled_from([shape, shape[1:], (1, *shape), (1,), (), (2,)]))
    value = random_array(shape, data.draw(st.sampled_from([a.dtype, np.dtype("i1")])))
    wrap = data.draw(st.sampled_from([wrapped, lambda x: x]))
    check_write(lambda x, value: x.__setitem__(key, value), a, value, wrap=wrap)


@pytest.mark.parametrize("dtype", NUMERIC_DTYPES, ids=str)
@pytest.mark.parametrize("key", [1, slice(1, None)], ids=["element", "slice"])
def test_writing_any_scalar(dtype, key):
    for value in PYTHON_SCALARS + NUMPY_SCALARS:
        for wrap in (wrapped, lambda x: x):
            check_write(lambda x, v: x.__setitem__(key, v), np.ones(3, dtype), value, wrap=wrap)


def as_ufunc_would(op, x, y):
    """NumPy's scalars warn of integer overflow, which its ufuncs and tensors do not."""
    return op(*[np.array(v) if isinstance(v, np.generic) else v for v in (x, y)])


@pytest.mark.parametrize("op", OPERATORS, ids=lambda op: op.__name__)
def test_arithmetic_on_scalars(op):
    rng = np.random.default_rng(0)
    for first, second in itertools.product(REALS, repeat=2):
        for x, y in zip(*[rng.choice(edge_values(d), 4) for d in (first, second)], strict=True):
            expected = observe(as_ufunc_would, op, x, y)
            assert_alike(observe(op, wrapped(x), wrapped(y)), expected)
            assert_alike(observe(op, wrapped(x), y), expected)
    for dtype, weak in itertools.product(REALS, PYTHON_SCALARS[:-1]):
        x = rng.choice(edge_values(dtype))
        assert_alike(observe(op, wrapped(x), weak), observe(as_ufunc_would, op, x, weak))
        assert_alike(observe(op, weak, wrapped(x)), observe(as_ufunc_would, op, weak, x))


@pytest.mark.parametrize("errors", ["ignore", "warn", "raise"])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_scalars_follow_the_errstate(errors, dtype):
    values = edge_values(dtype)[[0, 1, 2, 5, 9, 10, -1]]
    with np.errstate(all=errors):
        for x, y in itertools.product(values, repeat=2):
            for ufunc in (np.subtract, np.multiply, np.divide, np.hypot):
                check(ufunc, x, y)


@thorough
@given(st.sampled_from(REALS), st.sampled_from(OPERATORS), scalars, st.booleans())
def test_an_array_with_any_scalar(dtype, op, scalar, is_reflected):
    if not np.iscomplexobj(scalar):
        check(op, *(edge_values(dtype), scalar)[:: -1 if is_reflected else 1])


@pytest.mark.parametrize("dtype", NUMERIC_DTYPES, ids=str)
def test_powers_casts_and_unary_operators(dtype):
    a = edge_values(dtype)
    for exponent in (2, 2.0, 0.5, np.float32(0.5), True):
        check(operator.pow, a, exponent)
    for function in (operator.neg, operator.pos, abs, operator.invert):
        check(function, a)
    for value, convert in itertools.product(a[:23], (bool, int, float, complex, operator.index)):
        check(convert, value)
    for other in REALS:  # Small whole numbers, since a cast out of range may give anything.
        check(lambda x, to: x.astype(to), np.arange(3).astype(dtype), other)


@st.composite
def broadcastable(draw, shape, dtypes=REALS):
    kept = shape[draw(st.integers(0, len(shape))) if draw(st.booleans()) else 0 :]
    return draw(strided_arrays(dtypes, tuple(draw(st.sampled_from([n, n, 1])) for n in kept)))


@thorough
@given(strided_arrays(REALS, small_shapes, broadcast=False), st.sampled_from(IN_PLACE), st.data())
def test_in_place_operators(a, op, data):
    other = broadcastable(a.shape, [a.dtype]) | broadcastable(a.shape) | scalars
    check_write(op, a, data.draw(other))


SMALL_JOBS = [
    lambda x, y, z: x * y + z,
    lambda x, y, z: (s := x + y) * s - z * s,
    lambda x, y, z: np.where(x > y, z, x),
    lambda x, y, z: np.fmod(x, y) + np.copysign(z, x),
    lambda x, y, z: (x + x).T.T * y[...] / z,
    lambda x, y, z: (x < y) ^ (z.astype(bool)),
]


@thorough
@given(small_shapes, st.sampled_from(SMALL_JOBS), st.data())
def test_small_jobs_in_any_layout(shape, job, data):
    arrays = [data.draw(strided_arrays(REALS, shape))]
    arrays += [data.draw(broadcastable(shape)) for _ in range(2)]
    check(job, *arrays)
    with np.errstate(all="ignore"):
        if not isinstance(expected := outcome(job, *arrays), type):
            out = data.draw(destinations(shape, expected.dtype))
            job(*map(lt.asarray, arrays)).materialize(out=out)
            assert_same_values(out, expected)
            out[...] = 0
            assert not out.base.any()


OVERLAPS = snippets("""
    u[1:-1] += u[2:] - u[:-2] | u[1:] = u[:-1] * 2 | u[:-1] = u[1:] * 2 | u[1:] += u[:-1]
    u[:] = u[::-1] + 1 | u += u[::-1] * 2 | u -= u[0] * 1 | u *= u[-1] | u[::2] = u[1::2] + u[::2]
    u[:] = u + u | u += u | u[1:] = u[:-1] | u[::-1] = u | u[...] = u[3:4] + 1 | u -= u.max(0)
    u += u.sum() | u[1:] -= (u * 2)[:-1] | u[:] = np.concatenate([u[3:], u[:3] * 2])
    u[1:-1] = np.pad(u, 1)[(slice(4, None), *[slice(1, -1)] * (u.ndim - 1))] + 1
    u[[1, 0]] = u[:2] * 2 | u[u > 4] = (u * 2)[u > 4] | u[0] = u[1] * 2 + u[0] | u[:] = 1 / u
    u += 1 / (u[::-1] - 3) | u[:] = np.where(u > 4, u[::-1], u) | u[:] = np.hypot(u[::-1], u)
    u[2:] = (u[:-2] + 1).astype("i2") | u **= u[::-1] * 0 + 2 | np.add(u[1:], 1, out=u[:-1])
    u[:] = u - u.mean(-1, keepdims=True).astype("i4") | u[..., 1:] *= u[..., :1] + 1
    v = u[2:] - u[:-2]; u[1:-1] += v | u[1:-1] += (v := u[2:] - u[:-2])
    v = u * 2; u += v + 1 | v = u * 2; u[:] = v[::-1] | v = u * 2; u += v[:] | v = u * 2; u[:] = v
    w = u * 2; v = w + 1; u += [w, w := 0][0] * 3 | w = [u * 2]; v = w[0][1:]; u += w.pop()
    w = [u * 2]; v = w[0] + 1; u += w.pop() | w = [u * 2]; u += w[0]; v = w[0]
    w = {0: u * 2}; u[:] = w[0]; v = w[0] | w = [u * 2]; v = w[0].T; u[:] = w.pop() + 1
    w = [u * 2]; v = w[0].sum(0); u -= w.pop() * 2 | v = u[::-1]; u += v * 2
    w = (u * 2,); operator.iadd(u, *w); v = w[0] | w = (..., u * 2); u.__setitem__(*w); v = w[1]
    w = functools.partial(operator.iadd, u, u * 2); w(); v = w.args[1]
    v = u[1:] + 1; u[:-1] = v; u[1:] += v * u[:-1] | v = u * 2; u[0] = 7; u += v * u
""")


@pytest.mark.parametrize("code", OVERLAPS)
def test_a_write_that_overlaps_what_it_reads(code):
    def run(u):
        names = {"np": np, "operator": operator, "functools": functools, "u": u, "v": 0}
        exec(code, names)
        return np.concatenate([np.ravel(np.array(x)) for x in (u, names["v"])])

    for shape, order in [(10, "C"), (700, "C"), (60_000, "C"), ((8, 3), "F"), ((200, 150), "C")]:
        a = np.random.default_rng(0).integers(0, 9, shape).astype("f8", order=order)
        expected = observe(run, a.copy(order))
        assert not isinstance(expected[0], type)
        assert_alike(observe(run, lt.asarray(a.copy(order))), expected)
        assert_alike(observe(run, lt.asarray(a).copy()), expected)
        assert_alike(observe(run, lt.asarray(a) * 1), expected)
        assert_alike(observe(lt.fuse(lambda x: run(x * 1)), a), expected)


@pytest.mark.parametrize("size", [10, 3000, 60_000])
def test_a_write_through_the_bare_array_or_from_it(size):
    def run(a, u):
        before = u * 2
        u[1:] = a[:-1]
        u += a[::-1]
        np.subtract(u[::-1], a, out=a)
        u[::2] = a[1::2] + u[::2]
        return np.stack([before, u])

    a, b = np.random.default_rng(0).random(size)[None].repeat(2, 0)
    assert_same_bits(run(a, lt.asarray(a)), run(b, b))
    shifted = lt.asarray(a)[:-1] + 1
    shifted.materialize(out=a[1:])
    assert_same_bits(a[1:], b[:-1] + 1)
    assert_same_bits(shifted, b[:-1] + 1)


@pytest.mark.parametrize("size", [10, 60_000])
def test_a_refused_write_of_a_temporary_changes_nothing(size):
    a = np.arange(size)
    u = lt.asarray(a).copy()
    kept = u + 1
    with pytest.raises(TypeError):
        u += u / 2
    with pytest.raises(ValueError, match="broadcast"):
        u[1:] = u * 2
    assert_same_bits(u, a)
    assert_same_bits(kept, a + 1)


@pytest.mark.parametrize("code", OVERLAPS[:15])
def test_an_overlapping_write_to_a_file_that_outgrows_memory(code, tmp_path):
    a = np.random.default_rng(0).integers(0, 9, (300, 200)).astype("f8")
    file = np.memmap(tmp_path / "u", a.dtype, "w+", shape=a.shape)
    file[...] = a
    with machine.override(memory=1 << 16, parallel_bytes=1024):
        exec(code, {"u": lt.asarray(file)})
    exec(code, {"u": a})
    assert_same_bits(file, a)


widths = st.integers(-1, 2) | st.tuples(st.integers(0, 2), st.integers(0, 2))


@thorough
@given(strided_arrays(REALS, small_shapes), widths | st.lists(widths, max_size=3), scalars)
def test_pad(a, width, value):
    check(lambda x: np.pad(x, width, constant_values=value), a)


@thorough
@given(small_shapes, st.sampled_from([np.stack, np.concatenate]), st.integers(-4, 3), st.data())
def test_joins(shape, join, axis, data):
    alike = strided_arrays([data.draw(st.sampled_from(NUMERIC_DTYPES))], shape)
    pieces = data.draw(st.lists(alike, min_size=1, max_size=3))
    pieces += data.draw(st.lists(broadcastable(shape) | scalars, max_size=1))
    check(lambda *pieces: join(pieces, axis), *pieces)


@pytest.mark.parametrize("dtype", REALS, ids=str)
def test_where_and_clip_with_any_scalar(dtype):
    a = edge_values(dtype)
    for scalar in PYTHON_SCALARS[:-1] + [s for s in NUMPY_SCALARS if s.dtype.kind != "c"]:
        check(lambda x, s: np.where(x, x[::-1], s), a, scalar)
        check(lambda x, s: np.where(x, s, 1), a, scalar)
        check(lambda x, s: np.clip(x, s, 100), a, scalar, signed_zeros=False)
        check(lambda x, s: x.clip(1, s), a, scalar, signed_zeros=False)


@pytest.mark.parametrize("low", [300.0, np.int16(300), np.array([0, 300, 9], "i2")], ids=repr)
def test_clip_ignores_an_upper_bound_that_no_integer_exceeds(low):
    check(lambda x, low: np.clip(x, low, 255), np.arange(3, dtype="u1"), low)
    check(lambda x, low: np.clip(x, low, 254), np.arange(3, dtype="u1"), low)


@thorough
@given(small_shapes, st.sampled_from([np.where, np.clip]), st.data())
def test_where_and_clip_in_any_layout(shape, function, data):
    check(function, *[data.draw(broadcastable(shape)) for _ in range(3)], signed_zeros=False)


axes = st.none() | st.integers(-4, 3) | st.lists(st.integers(-3, 2), max_size=3).map(tuple)


@thorough
@given(
    strided_arrays(REALS, small_shapes),
    st.sampled_from(["sum", "prod", "max", "min", "any", "all", "mean"]),
    axes | st.sampled_from([True, np.int8(0), 1.0, [0]]),
    st.booleans(),
)
def test_reductions(a, name, axis, keepdims):
    if name in ("sum", "mean", "prod") and (a.dtype.kind == "f" or name == "mean"):
        a = np.where(a > 0, 1, -1).astype(a.dtype if a.dtype.kind != "u" else "i1")  # Never rounds.
    check(lambda x: getattr(x, name)(axis, keepdims=keepdims), a, signed_zeros=False)
    check(lambda x: getattr(np, name)(x, axis=axis, keepdims=keepdims), a, signed_zeros=False)


@pytest.mark.parametrize(
    "code",
    snippets("""
        np.add(u.T, u[:1], out=u) | np.add(u[::-1, ::-1], v, out=u) | np.add(v, u[:1, :1], out=u)
        np.add(u, v, out=u)
    """),
)
@pytest.mark.parametrize("side", [4, 20])
def test_a_small_write_that_warns_reads_the_old_values(code, side):
    a = np.arange(1.0, side * side + 1).reshape(side, side) * 1e290
    b = a.copy()
    a[0, 0] = b[0, 0] = b[-1, -1] = 1e308
    check_write(lambda u, v: eval(code), a, b)


@thorough
@given(
    strided_arrays(REALS, small_shapes),
    st.sampled_from(["var", "std"]),
    axes,
    st.sampled_from([0, 1, 2, 17, -1, 0.5, True, 2**31]),
    st.booleans(),
)
def test_variances(a, name, axis, ddof, keepdims):
    a = np.where(a > 0, 3, 0).astype("f4" if a.dtype.char == "e" else a.dtype)
    function = functools.partial(getattr(np, name), axis=axis, ddof=ddof, keepdims=keepdims)
    (got, warned), (expected, wanted) = observe(function, wrapped(a)), observe(function, a)
    if isinstance(expected, type):
        assert got is expected
    else:
        assert warned == wanted
        np.testing.assert_allclose(got, expected, 1e-4, 1e-6, strict=True)


@thorough
@given(strided_arrays(NUMERIC_DTYPES, small_shapes), axes | st.sampled_from([True, 1.0]))
def test_a_flip_is_a_view(a, axis):
    check(lambda x: np.flip(x, axis), a)
    check(lambda x: np.flip(np.where(True, x, x), axis=axis), a)
    if not isinstance(outcome(np.flip, a, axis), type):
        check_write(lambda x: np.flip(x, axis).__setitem__(0, 1), a.copy())


def test_a_flip_of_a_read_only_array_is_read_only():
    check(lambda x: np.flip(x).__setitem__(0, 1), np.broadcast_to(0, 3))


@pytest.mark.parametrize("join", [np.hstack, np.vstack])
def test_stacking_by_rows_or_columns(join):
    shapes = [(), (0,), (1,), (3,), (1, 3), (2, 3), (2, 1), (2, 3, 2)]
    for first, second in itertools.product(shapes, shapes):
        pieces = random_array(first, "i2"), random_array(second, "i2") + 1
        check(lambda *pieces: join(pieces), *map(np.asarray, pieces))
        check(lambda x, other=pieces[1]: join([other, x]), np.asarray(pieces[0]))


@pytest.mark.parametrize("product", [np.dot, operator.matmul])
@pytest.mark.parametrize("dtype", ["f4", "f8", ">f8", "f2", "c8", "i4"])
def test_products_of_vectors(product, dtype):
    values = (np.random.default_rng(0).standard_normal(300) * 9).astype(dtype)
    unaligned = np.frombuffer(b"." + values.tobytes(), dtype, offset=1)
    vectors = [values[:99], values[1:298:3], values[98::-1], unaligned[:99], values[:1], values[:0]]
    vectors += [np.broadcast_to(values[7], 99), values[:99].real.astype("f4")]
    vectors += [np.resize(edge_values(dtype), 99)]
    for a, b in itertools.product(vectors, vectors):
        check(product, a, b)


@pytest.mark.parametrize("errors", ["warn", "raise", "ignore"])
@pytest.mark.parametrize("size", [1e-30, 1e30])
def test_a_product_of_vectors_follows_the_errstate(errors, size):
    with np.errstate(all=errors):
        check(np.dot, *[np.full(9, size, "f4")] * 2)


@pytest.mark.parametrize("dtype", ["f4", "f8", "i8"])
def test_every_pair_of_edge_values_as_scalars(dtype):
    values = list(edge_values(dtype))
    steps = [*OPERATORS[:4], *OPERATORS[-4:], operator.le, operator.gt]
    with np.errstate(under="warn"):
        for op, a, b in itertools.product(steps, values, values):
            assert_alike(observe(op, wrapped(a), wrapped(b)), observe(as_ufunc_would, op, a, b))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "c8", ">f4"])
def test_a_power_by_any_of_pythons_numbers(dtype):
    for exponent in [*PYTHON_SCALARS, -1.0, 3, -2]:
        check(operator.pow, edge_values(dtype), exponent)


@pytest.mark.parametrize("copy", [None, True, False])
@pytest.mark.parametrize("dtype", [None, "f8", "f4", ">f8"])
@pytest.mark.parametrize("code", ["x", "x.T", "x + 1", "x[0, 1]", "x.sum()", "x[0, 1, ...]"])
def test_a_conversion_has_the_values_and_a_copy_is_private(code, dtype, copy):
    a = np.arange(6.0).reshape(2, 3)
    tensor, expected = eval(code, {"x": lt.asarray(a)}), np.array(eval(code, {"x": a}), dtype)
    array = outcome(np.array, tensor, dtype, copy=copy)
    if copy is False and dtype in ("f4", ">f8"):
        assert array is ValueError
        return
    assert_same_bits(array, expected)
    if copy:
        array[...] = -1
        assert_same_bits(np.array(tensor, dtype), expected)


@thorough
@given(
    strided_arrays(NUMERIC_DTYPES, (17,)),
    st.sampled_from(["?", "i8", "i4", "u4", "u8", "i2"]),
    st.data(),
)
def test_a_short_gather(a, dtype, data):
    length = data.draw(st.sampled_from([0, 1, 17, 17]))
    picks = data.draw(st.lists(st.integers(-18, 17), min_size=length, max_size=length))
    key = np.array(picks, int).astype(dtype)
    check(operator.getitem, a, key)
    check(lambda x, k: np.where(True, x, x)[::-1][k[::-1]], a, key)


@pytest.mark.parametrize("dtype", ["f4", "c8", "c16", ">c8"])
@pytest.mark.parametrize(
    "code",
    snippets("""
        x.ravel() | x.T.ravel() | x[:0].ravel() | x[1, 2, ...].ravel() | np.ravel(x, "F")
        x.swapaxes(0, -1) | x.swapaxes(0, 2) | np.swapaxes(x, 0, axis2=1) | x[:1].squeeze()
        np.squeeze(x[:1, :1], axis=1) | x.squeeze(0) | x.real | np.imag(x.T) | x[:0].imag
        np.subtract.outer(x[0], x.T)
    """),
)
def test_views_and_what_they_alias(code, dtype):
    a = np.arange(12, dtype="f8").view("c16").reshape(2, 3)
    a = (a if "c" in dtype else a.real).astype(dtype)
    check(lambda x: eval(code), a)
    check(lambda x: eval(code, {"np": np, "x": x + 1}), a)
    if a.dtype.isnative:
        check_write(lambda x: eval(code).__setitem__(..., 7), a)


@pytest.mark.parametrize("dtype", ["i1", "u1", "i8", "u8", "?", "f8"])
def test_an_element_as_an_index(dtype):
    a = np.arange(300.0).reshape(150, 2)
    for index in [*edge_values(dtype)[:12], *np.array([-1, 1, 149, 150]).astype(dtype)]:
        check(lambda x, i: x[i, 1], a, index)
        check_write(lambda x, i: x.__setitem__((i, 1), 5), a.copy(), index)


@pytest.mark.parametrize(
    "code",
    snippets("""
        x + x | -x | x * 2 | x // x | x ** 2 | x ** 3 | np.add(x, [1], casting="safe") | x.sum()
        np.add(x, x, dtype=x.dtype) | np.divmod(x, x)[1] | x[0] + x[1] | np.where(x, x, x)
        x.astype("l", order="C") | x.astype("q", order="C") | x.astype("L") | np.maximum(x, 1)
    """),
)
def test_long_and_long_long_stay_apart(code):
    for char in "lqLQql":
        a = np.arange(1, 4, dtype=char)
        got, expected = (eval(code, {"np": np, "x": x}) for x in (lt.asarray(a), a))
        assert np.asarray(got).dtype.char == expected.dtype.char
