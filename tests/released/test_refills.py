"""What ran at once in release 0.1.0 still does, so a program may refill a buffer straight after.

Each line of code runs on tensors, every source is then overwritten behind lazytensor's back, and
the result must be what NumPy gave. The names in the tables:

    x, y  floats        n  floats with NaNs    m  a mask              d  a destination
    i     integers      k  a vector of them    h  bfloat16 values     xp lazytensor, or NumPy
"""

import copy
import functools
import operator
import pickle

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, snippets

# Even the small mask is over 4 KiB, the size up to which a source may simply be copied.
SMALL, LARGE = (160, 128), (768, 512)

# The calls that an engine has most reason to defer. These run on large sources too.
COMMON_READS = """
    x.copy() | x.T.copy() | x[5, 7] | x.argmax(1) | np.argmin(x, 0) | x.take(k, 1) | np.take(x, i)
    np.take_along_axis(x, i, 1) | x[k] | x[m] | np.tile(x, (2, 1)) | x.repeat(2, 0)
    np.roll(x, 3, 1) | np.diff(x) | np.pad(x, 2, "reflect") | np.nansum(n, 0) | np.nanmean(n, 1)
    x.sum(0, where=m) | x.max(1, initial=50) | np.ptp(x, 1) | np.average(x, 0, y)
    np.linalg.norm(x, axis=1) | np.vecdot(x, y) | x @ y[0] | np.nan_to_num(n)
    np.select([m], [x], y) | np.isclose(x, y) | x.cumsum(1)
"""
READS = """
    np.copy(x) | x.copy("F") | copy.copy(x) | copy.deepcopy(x) | pickle.loads(pickle.dumps(x))
    np.array(x) | x.T[7, 5] | x[5][7] | x[-1, -1] | x.item(77) | x.tolist() | list(x[5])
    x.argmax() | x.argmin() | x.argmin(1) | np.argmax(x) | np.argmax(x, 0, keepdims=True)
    x.take(k) | x.take(3, 0) | np.take(x, k, 0) | np.take(x, k + 999, 1, mode="wrap")
    np.take(x, [2, 0, 1], 1) | np.take_along_axis(x, i, 0) | np.compress(m[0], x, 1)
    x[:, k] | x[k, k] | x[[2, 0, 1]] | x[..., [0, 1, 2]] | x[0][i] | x[m[:, 0]] | x[x > 50]
    np.tile(x, 2) | np.tile(x, 1) | np.repeat(x, 2) | np.repeat(x, 3, 1) | np.repeat(x, i[0] % 3, 1)
    np.roll(x, 5) | np.roll(x, 0) | np.roll(x, (1, -2), (0, 1))
    np.diff(x, 2, 0) | np.diff(x, prepend=y) | np.diff(i) | np.gradient(x)
    np.pad(x, 2, "edge") | np.pad(x, 2, "wrap") | np.pad(x, 2, "symmetric") | np.pad(x, 2, "mean")
    np.pad(x, 2, "maximum") | np.pad(x, 2, "linear_ramp")
    np.nansum(n) | np.nanprod(n / 50, 0) | np.nanmean(n) | np.nanvar(n, 0) | np.nanstd(n, 1)
    np.nanmin(n, 0) | np.nanmax(n) | np.nanargmin(n, 0) | np.nanargmax(n, 1) | np.nanmedian(n, 0)
    np.nancumsum(n, 1) | np.nanquantile(n, 0.3)
    np.sum(x, where=m) | x.sum(initial=5) | np.prod(x / 50, 0, initial=2) | x.mean(1, where=m)
    np.min(x, 0, where=m, initial=99) | x.var(0, where=m) | np.std(x, 1, where=m)
    np.any(x > 98, 0, where=m) | (x > 1).all(0, where=m) | np.add.reduce(x, 0, where=m)
    np.add.accumulate(x) | np.add.reduceat(x, [0, 5]) | x.sum(()) | (x * 1j).max(0)
    x.var(0, mean=y[:1]) | x.astype(object).sum(0) | np.errstate(all="raise")(np.sum)(x, 0)
    np.ptp(x) | np.average(x) | np.average(x, 1) | np.average(x, weights=y, returned=True)
    np.linalg.norm(x) | np.linalg.norm(x, 1, 0) | np.linalg.norm(x, np.inf, 1)
    np.linalg.vector_norm(x, axis=0) | np.linalg.matrix_norm(x) | np.linalg.vecdot(x, y, axis=0)
    x.dot(y.T) | np.dot(x, y[0]) | np.dot(x, 2) | np.dot(x.ravel(), y.ravel()) | np.vdot(x, y)
    x @ y.T | y.T @ x | x @ y[:3].T | np.matmul(x, y.T) | np.matvec(x, y[0]) | np.inner(x, y)
    np.outer(x[0], y[0]) | np.tensordot(x, y) | np.einsum("ij,ij->i", x, y) | x.trace()
    np.nan_to_num(n, nan=-1) | np.nan_to_num(i) | np.select([m, x > 50], [x, y]) | np.allclose(x, y)
    np.isclose(x, 50, atol=9) | np.array_equal(x, y) | np.choose(i % 2, [x, y]) | np.isin(i, k[:9])
    np.sort(x) | np.sort(x, 0) | x.argsort(kind="stable") | np.partition(x, 3)[:, 3] | np.unique(x)
    np.cumsum(x) | (x / 50).cumprod(1) | np.median(x, 0) | np.percentile(x, 30, 1) | np.cov(x)
    m.nonzero() | np.where(m) | np.argwhere(m) | np.searchsorted(np.arange(99), x) | np.bincount(k)
    np.histogram(x) | np.digitize(x, [10, 50]) | np.interp(x, [0, 99], [0, 1]) | np.tril(x)
    np.append(x, y) | np.insert(x, 1, 0, 0) | np.delete(x, 1, 0) | np.resize(x, (300, 99))
    np.block([x, y]) | np.column_stack([x, y]) | np.kron(x, [1, 2]) | np.fft.rfft(x)
    np.full_like(x, y) | np.power(i, i % 3) | np.errstate(all="raise")(operator.truediv)(x, y)
"""
ARRAY_API_READS = """
    xp.asarray(x, copy=True) | xp.argmax(x) | xp.argmax(x, axis=1) | xp.argmin(x, axis=0)
    xp.take(x, k, axis=0) | xp.take_along_axis(x, i, axis=1) | xp.tile(x, (2, 1))
    xp.repeat(x, 2, axis=1) | xp.roll(x, 3, axis=0) | xp.diff(x, axis=0) | xp.diff(x, append=y)
    xp.pad(x, 2, mode="edge") | xp.pad(x, 2, mode="reflect") | xp.gradient(x, axis=0)
    xp.linalg.vector_norm(x, axis=1) | xp.linalg.matrix_norm(x) | xp.vecdot(x, y)
    xp.linalg.vecdot(x, y, axis=0) | xp.matmul(x, y.T) | xp.tensordot(x, y) | xp.linalg.trace(x)
    xp.linalg.outer(x[0], y[0]) | xp.einsum("ij,ij->j", x, y) | xp.cross(x[:, :3], y[:, :3])
    xp.sort(x) | xp.argsort(x, stable=True) | xp.cumulative_sum(x, axis=1) | xp.cumsum(x, 0)
    xp.cumulative_prod(x / 50, axis=1) | xp.cumprod(x / 50, 0) | xp.median(x, 0) | xp.nonzero(m)
    xp.quantile(x, 0.3, 1) | xp.searchsorted(np.arange(99), x) | xp.isin(i, k[:9]) | xp.tril(x)
    xp.triu(x) | xp.unique_counts(x) | xp.unique_inverse(i) | xp.fft.rfft(x) | xp.fft.fftshift(x)
"""
BFLOAT16_READS = """
    x.astype(h.dtype) | np.astype(x, h.dtype) | xp.astype(x, h.dtype) | x.T.astype(h.dtype)
    h.astype(np.float32) | xp.astype(h, np.float64)
"""
COMMON_WRITES = """
    d[...] = x | d[m] = 0 | d += x | d *= 2 | np.add(x, y, out=d) | np.copyto(d, x, where=m)
"""
WRITES = """
    d[...] = x * y + 1 | d[::-1] = x | d[:, 3] = x[:, 4] | d[10:] = x[0] | d[5, 7] = x[7, 5]
    d[:] = 3 | d[m] = x[m] | d[d > 50] = 50 | d[k[:1]] = x[0] | d[:, [2, 0]] = x[:, :2]
    d.T[...] = x.T | d[1:] = d[:-1] | d.real = x | d.fill(3) | d[3:] += x[3:] | d[m] += 1
    d -= x | d *= x | d /= x | d //= x | d %= x | d **= 2 | d += d[::-1] | d @= y.T @ x
    d = d.astype(int); d &= i | d = d.astype(int); d ^= i | d = d.astype(int); d.__ior__(i)
    d = d.astype(int); d <<= i % 8 | d = d.astype(int); d >>= i % 8
    np.sqrt(x, out=d) | np.multiply(d, x, d) | np.add(x, y, out=d, where=m) | np.clip(x, 9, y, d)
    x.clip(9, 50, out=d) | np.round(x / 7, 1, d) | np.divmod(x, y, out=(d, None))
    np.matmul(x, y.T @ y, out=d) | np.concatenate([x[:9], y[9:]], out=d) | np.take(x, i, out=d)
    np.stack([x[0], y[0]], out=d[:2]) | np.cumsum(x, 0, out=d) | x.sum(0, out=d[0])
    np.mean(x, 1, out=d[:, 0]) | x.max(0, out=d[1]) | np.std(x, 0, out=d[2])
    np.copyto(d, x) | np.copyto(d, i) | np.put(d, k, x) | d.put(k, x) | np.putmask(d, m, x)
    np.place(d, m, x) | np.put_along_axis(d, i, x, 1) | np.fill_diagonal(d, x)
    np.add.at(d, (i, i), x) | np.maximum.at(d, k, x[0]) | np.negative.at(d, k) | d.sort()
    d.partition(3); d.sort() | np.copyto(d, n); np.nan_to_num(d, copy=False)
"""


@functools.cache
def originals(shape):
    rng = np.random.default_rng(0)
    # Whole numbers, so that most sums are exact in any order.
    arrays = {name: rng.integers(1, 100, shape).astype(float) for name in "xynd"}
    arrays["n"][rng.random(shape) < 0.1] = np.nan
    return arrays | {
        "m": rng.random(shape) < 0.5,
        "i": rng.integers(0, min(shape), shape),
        "k": rng.integers(0, min(shape), 2000),
    }


def pending(array):
    return lt.asarray(array) * array.dtype.type(1)


# How the destination, `x` and the other operands are passed.
FORMS = {
    "wrapped": (lt.asarray, lt.asarray, lt.asarray),
    "pending": (pending, pending, pending),
    "pending into wrapped": (lt.asarray, pending, pending),
    "with ndarrays": (lt.asarray, lt.asarray, np.asarray),
    "into an ndarray": (np.asarray, pending, lt.asarray),
    "ndarrays": (np.asarray, np.asarray, np.asarray),
}


def run(code, xp, form, arrays):
    """Runs the code on copies of the arrays, then refills those. Gives `d`."""
    program = compile(code, code, "exec")
    sources = {name: arrays[name].copy() for name in program.co_names if name in arrays}
    wrap_d, wrap_x, wrap_others = FORMS[form]
    wraps = {"d": wrap_d, "x": wrap_x}
    names = {name: wraps.get(name, wrap_others)(array) for name, array in sources.items()}
    names |= {"np": np, "xp": xp, "copy": copy, "operator": operator, "pickle": pickle}
    destination = names.get("d")
    exec(program, names)
    # Not through the tensor, which could make up for a write that it had put off.
    is_in_place = names["d"] is destination and wrap_d is not pending
    result = sources["d"].copy() if is_in_place else names["d"]
    for array in sources.values():
        array[...] = ~array if array.dtype == bool else array == 0
    return result


def check(code, form, arrays):
    assert_close(run(code, lt, form, arrays), run(code, np, "ndarrays", arrays))


def check_read(code, form, arrays):
    check(f"d = {code}", form, {name: a for name, a in arrays.items() if name != "d"})


def assert_close(actual, expected):
    if isinstance(expected, tuple):
        for part, wanted in zip(actual, expected, strict=True):
            assert_close(part, wanted)
        return
    actual, expected = np.asarray(actual), np.asarray(expected)
    if expected.dtype.kind not in "fc":
        assert_same_bits(actual, expected)
    else:  # A floating-point reduction may add in another order than NumPy's.
        np.testing.assert_allclose(actual, expected, rtol=1e-12, atol=1e-9, strict=True)


def cases(table, forms, shape=SMALL):
    return [
        pytest.param(code, form, shape, id=f"{code}-{form}-{shape[0]}")
        for code in snippets(table)
        for form in forms
    ]


@pytest.mark.parametrize(
    ("code", "form", "shape"),
    [
        *cases(COMMON_READS, ["wrapped", "pending", "with ndarrays"]),
        *cases(COMMON_READS, ["wrapped", "pending"], LARGE),
        *cases(READS, ["wrapped", "pending"]),
        *cases(ARRAY_API_READS, ["wrapped", "pending", "ndarrays"]),
        # Only of a pending value: `view` of a wrapped array aliases it, as in NumPy.
        *cases("(x + 1).view(int) | (x + 1).view(np.uint8) | (x + 1).T.view(int)", ["wrapped"]),
        # Many small pieces are joined at once.
        *cases("np.stack(list(x)) | np.concatenate(list(x))", ["wrapped"]),
    ],
)
def test_a_result_survives_a_refill(code, form, shape):
    check_read(code, form, originals(shape))


@pytest.mark.parametrize(
    ("code", "form", "shape"),
    [
        *cases(COMMON_WRITES, ["wrapped", "pending", "pending into wrapped", "with ndarrays"]),
        *cases(COMMON_WRITES, ["wrapped", "pending", "pending into wrapped"], LARGE),
        *cases(WRITES, ["wrapped", "pending", "pending into wrapped"]),
        *cases("d[...] = x | d += x | np.add(x, y, out=d) | np.copyto(d, x)", ["into an ndarray"]),
        *cases("x.sum(0, out=d[0]) | x.take(i, out=d)", ["into an ndarray"]),
    ],
)
def test_a_write_survives_a_refill(code, form, shape):
    check(code, form, originals(shape))


@pytest.mark.parametrize(("code", "form", "shape"), cases(BFLOAT16_READS, ["wrapped", "pending"]))
def test_a_bfloat16_cast_survives_a_refill(code, form, shape):
    bfloat16 = pytest.importorskip("ml_dtypes").bfloat16
    x = originals(shape)["x"].astype(np.float32)
    check_read(code, form, {"x": x, "h": x.astype(bfloat16)})


@pytest.mark.parametrize("form", ["wrapped", "pending"])
def test_the_check_catches_a_late_read(form):
    with pytest.raises((AssertionError, lt.StaleSourceError)):
        check_read("x + 1", form, originals(LARGE))
