"""What fusing a reduction promises: accuracy, repeatable bits and no temporaries."""

import contextlib
import subprocess
import sys

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._system import machine
from tests.safety.processes import on_posix
from tests.support import assert_same_bits, random_array
from tests.support.memory import assert_no_temporaries, peak_bytes

EPSILON = np.finfo(np.float32).eps


@pytest.fixture
def restore_threads():
    count = lt.get_num_threads()
    yield
    lt.set_num_threads(count)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((10**7,), 0),
        ((5 * 10**6, 2), 0),
        ((10**5, 100), 0),
        ((2, 5 * 10**6), 1),
        ((10**4, 10, 100), (0, 2)),
    ],
)
@pytest.mark.parametrize("constant", [False, True])
def test_ten_million_float32_terms_along_any_axis(shape, axis, constant):
    # Equal terms are the worst case of a running sum: every rounding error has the same sign.
    x = np.full(shape, 0.1, "f4") if constant else np.random.default_rng(0).random(shape, "f4")
    expected = x.sum(axis, np.float64)
    bound = EPSILON / 2 * np.log2(x.size / expected.size)
    np.testing.assert_allclose(lt.asarray(x).sum(axis), expected, rtol=bound)
    np.testing.assert_allclose((lt.asarray(x) * 2).sum(axis), 2 * expected, rtol=bound)


def test_many_small_tiles_are_combined_pairwise_too(each_engine):
    x = np.full((200_000, 3), 0.1, np.float32)
    for axis in (0, None):
        expected = x.sum(axis, np.float64)
        np.testing.assert_allclose(lt.asarray(x).sum(axis), expected, rtol=10 * EPSILON)


@pytest.mark.parametrize(("dtype", "mean"), [("f4", 1e4), ("f8", 1e12), ("c8", 1e4 - 3e3j)])
@pytest.mark.parametrize("axis", [0, 1, None])
def test_a_small_variance_survives_a_large_mean(dtype, mean, axis):
    x = (np.random.default_rng(0).normal(size=(3000, 200)) + mean).astype(dtype)
    centred = x.astype(np.result_type(x, np.float64)) - mean  # Exact, and easy for NumPy.
    np.testing.assert_allclose(lt.asarray(x).var(axis), centred.var(axis), rtol=1e-4)
    np.testing.assert_allclose(lt.asarray(x).std(axis, ddof=1), centred.std(axis, ddof=1), 1e-4)


@pytest.mark.parametrize("function", [np.sum, np.mean, np.var, np.std])
@pytest.mark.parametrize("axis", [0, 1])
def test_float16_is_rounded_only_once(function, axis):
    x = np.random.default_rng(0).uniform(0, 9, (12_000, 40)).astype(np.float16)
    result = function(lt.asarray(x), axis=axis).materialize()
    assert result.dtype == np.float16
    np.testing.assert_allclose(result, function(x.astype(float), axis=axis), rtol=1.01 * 2**-11)


def test_small_integers_do_not_overflow_on_the_way():
    for value in [np.uint8(255), np.int8(-128), np.uint16(65535), np.True_]:
        x = lt.asarray(np.broadcast_to(np.full(4200, value), (4200, 4200)))
        assert x.sum().item() == int(value) * 4200**2
        assert x.mean().item() == value


@pytest.mark.parametrize(
    "caches", [{}, {"l1": 1024, "l2": 4096, "l3": 8192, "parallel_bytes": 1024}]
)
@pytest.mark.parametrize("axis", [None, 0, 1, 2, (0, 1), (0, 2)])
def test_the_bits_do_not_depend_on_the_thread_count(restore_threads, caches, axis):
    x = random_array((61, 67, 9) if caches else (301, 499, 9), "f4", edges=False)

    def results(threads):
        lt.set_num_threads(threads)
        t = lt.asarray(x)
        jobs = [t.sum(axis), t.T.mean(axis), (t * t[::-1]).sum(axis), t.var(axis)]
        return [job.materialize() for job in [*jobs, (1 + t / 4096).prod(axis)]]

    with machine.override(**caches) if caches else contextlib.nullcontext():
        serial = results(1)
        for threads in [2, 3, 8]:
            for result, expected in zip(results(threads), serial, strict=True):
                assert_same_bits(result, expected)


DISTANCES = """
import os, resource, sys
import numpy as np
import lazytensor as lt

def peak():
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit

# The peak is inherited through exec, but a forked child starts from what it holds now.
if pid := os.fork():
    sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))

points = np.random.default_rng(0).random((2000, 32), np.float32)
before = peak()
x = lt.asarray(points)
distances = ((x[:, None] - x[None]) ** 2).sum(-1).materialize()
growth = peak() - before
expected = ((points[::97, None] - points[None]) ** 2).sum(-1)
np.testing.assert_allclose(distances[::97], expected, rtol=1e-5)
print(growth, distances.nbytes)
"""


@on_posix
def test_pairwise_distances_need_little_beyond_the_result():
    run = subprocess.run([sys.executable, "-c", DISTANCES], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    growth, result = map(int, run.stdout.split())
    assert result / 2 < growth < result + 32e6


def standardise(x):
    return (x - x.mean(0)) / x.std(0)


def normalise(x):
    shifted = x - x.min(1, keepdims=True)
    return shifted / shifted.sum(1, keepdims=True)


def pool(x):
    return (x * 2).reshape(1000, 2, 500, 2).max((1, 3))


@pytest.mark.parametrize("job", [standardise, normalise, pool])
def test_what_follows_a_reduction_makes_no_full_size_temporary(job):
    x = np.random.default_rng(0).normal(size=(2000, 1000))
    expected = job(x)
    result = assert_no_temporaries(lambda: job(lt.asarray(x)), expected)
    np.testing.assert_allclose(result, expected, rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("function", [np.sum, np.max, np.mean, np.std, np.any, np.count_nonzero])
@pytest.mark.parametrize("axis", [0, 1, None])
def test_the_input_is_never_stored(function, axis):
    a, b = random_array((2, 1500, 1500), "i2")

    def job(a, b):
        return function(a.T * 3 - b[::-1], axis=axis)

    result, peak = peak_bytes(lambda: job(lt.asarray(a), lt.asarray(b)).materialize())
    assert peak < a.nbytes / 2
    np.testing.assert_allclose(result, job(a, b), rtol=1e-9)


def softmax(x):
    powers = np.exp(x - x.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


@pytest.mark.parametrize(
    "job",
    [
        softmax,
        lambda x: np.tanh(x).var(0),
        lambda x: np.stack([x, x * 2, x[::-1]]).mean(0),
        lambda x: np.pad(x, 1, constant_values=-np.inf).reshape(31, 2, 26, 2).max((1, 3)),
        lambda x: x.T.reshape(60, 50).sum(1),
        lambda x: x.sum(0)[::-1].max() - x.mean(1).std(),
    ],
)
def test_inputs_that_may_have_to_be_stored_first(each_engine, job):
    x = np.random.default_rng(0).normal(size=(60, 50))
    np.testing.assert_allclose(job(lt.asarray(x)), job(x), rtol=1e-11, atol=1e-13)


def test_a_reduction_is_computed_whole_and_kept():
    x = np.ones((100, 100))
    totals = lt.asarray(x).sum(0)
    assert totals[3].item() == 100
    x[:] = 2
    assert lt.explain(totals).passes == 0
    assert totals.tolist() == [100] * 100


@pytest.mark.parametrize("rows", [4, 7, 80, 1001])
@pytest.mark.parametrize("dtype", ["i4", "u1", "f4", "f8", "c8"])
def test_long_rows_are_folded_where_they_lie(each_engine, dtype, rows):
    source = np.random.default_rng(0).integers(0, 99, (rows, 2100)).astype(dtype)[:, 3:-50]
    for fold in (np.sum, np.max) if dtype != "c8" else (np.sum,):
        assert np.array_equal(fold(lt.asarray(source), 0), fold(source, 0))


@pytest.mark.parametrize("dtype", ["u1", "i4", "f4", "f8"])
@pytest.mark.parametrize("dims", [2, 3, 8, 33, 200])
def test_distances_between_two_sets_in_any_dimension(each_engine, dims, dtype):
    # Small whole numbers, so that every order of adding is exact.
    a, b = (np.random.default_rng(n).integers(0, 9, (n, dims)).astype(dtype) for n in (67, 301))
    for left, right in [(a, b), (b, np.asfortranarray(a))]:
        expected = (left[:, None] - right) ** 2
        terms = (lt.asarray(left)[:, None] - lt.asarray(right)) ** 2
        assert_same_bits(terms.sum(2), expected.sum(2))
        assert_same_bits(terms.max(2).T, expected.max(2).T)


@pytest.mark.parametrize("dtype", ["i2", "i8", "f4", "f8"])
@pytest.mark.parametrize(
    "shape", [(4, 1000), (24, 1003), (35, 70), (8, 9), (1003, 24), (5, 16, 200), (12_000, 3)]
)
def test_terms_that_a_chain_adds_up_count_once(each_engine, shape, dtype):
    a, b = np.random.default_rng(0).integers(0, 9, (2, *shape)).astype(dtype)
    for terms in (np.multiply, lambda a, b: (a - b[0]) ** 2, lambda a, b: abs(a - b) * 2 + 1):
        for axis in (None, 0, -1, (0, 1)):
            total = terms(lt.asarray(a), lt.asarray(b)).sum(axis, dtype).materialize()
            assert_same_bits(total, terms(a, b).sum(axis, dtype))


@pytest.mark.parametrize("axis", [0, 1])
def test_an_overflow_within_a_chain_is_the_sums(each_engine, axis):
    x = np.full((16, 4000), 1e38, np.float32)
    with pytest.warns(RuntimeWarning, match="overflow encountered in reduce") as caught:
        total = (lt.asarray(x) * 2).sum(axis).materialize()
    assert len(caught) == 1
    assert np.isposinf(total).all()


@pytest.mark.parametrize("shape", [(21, 3001), (3001, 21), (7, 130, 33)])
@pytest.mark.parametrize("axis", [0, 1])
def test_a_costly_value_that_is_both_summed_and_kept(each_engine, shape, axis):
    def share(x):
        costly = np.gcd(x, 360)
        return costly * 1000 // costly.sum(axis, keepdims=True) - costly.max(axis, keepdims=True)

    x = np.random.default_rng(0).integers(1, 9999, shape)
    assert_same_bits(share(lt.asarray(x)), share(x))


@pytest.mark.parametrize("dims", [8, 12, 32])
def test_distances_between_sets_so_large_that_a_tile_takes_several_of_each(each_engine, dims):
    a, b = (np.random.default_rng(n).integers(0, 9, (n, dims)) for n in (403, 1103))
    expected = (a * a).sum(1)[:, None] + (b * b).sum(1) - 2 * a @ b.T
    terms = (lt.asarray(a.astype("f4"))[:, None] - lt.asarray(b.astype("f4"))) ** 2
    assert_same_bits(terms.sum(2), expected.astype("f4"))
