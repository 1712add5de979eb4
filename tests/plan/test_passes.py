"""As few passes as the maths allows: how often the input is read, and each step computed."""

import math

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, assert_same_values
from tests.support.plans import elements_through, passes_run, work_since

rng = np.random.default_rng(0)


def softmax(x, axis):
    e = np.exp(x - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)


def log_softmax(x, axis):
    shifted = x - x.max(axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis, keepdims=True))


def layer_norm(x, axis):
    return (x - x.mean(axis, keepdims=True)) / np.sqrt(x.var(axis, keepdims=True) + 1e-5)


def layer_norm_by_hand(x, axis):
    centred = x - x.mean(axis, keepdims=True)
    return centred / np.sqrt((centred * centred).mean(axis, keepdims=True) + 1e-5)


def rms_norm(x, axis):
    return x / np.sqrt((x * x).mean(axis, keepdims=True) + 1e-5)


def rescale(x, axis):
    low, high = x.min(axis, keepdims=True), x.max(axis, keepdims=True)
    return (x - low) / (high - low)


def assert_close(actual, expected):
    np.testing.assert_allclose(actual, expected, rtol=1e-4, atol=1e-5, strict=True)


def sweeps(passes, a):
    """The passes that move about as much as the input holds, or more."""
    return [one for one in passes if one.bytes_moved > a.nbytes // 2]


@pytest.mark.parametrize(
    "job", [softmax, log_softmax, layer_norm, layer_norm_by_hand, rms_norm, rescale]
)
@pytest.mark.parametrize(
    ("shape", "axis"), [((300, 512), -1), ((4, 100, 384), -1), ((4, 40, 1000), 1)]
)
def test_reducing_and_broadcasting_back_reads_the_input_once(job, shape, axis):
    a = rng.random(shape, "f4")
    result, passes = passes_run(job(lt.asarray(a), axis).materialize)
    assert_close(result, job(a, axis))
    assert len(sweeps(passes, a)) == 1
    assert sum(one.bytes_moved for one in passes) < 2.2 * a.nbytes


@pytest.mark.parametrize("axis", [None, 0, 1])
@pytest.mark.parametrize("dtype", ["u1", "f4"])
def test_a_range_reads_the_input_once(axis, dtype):
    a = (rng.random((500, 600)) * 200).astype(dtype)
    t = lt.asarray(a)
    result, passes = passes_run(lambda: lt.materialize(t.max(axis) - t.min(axis)))
    assert_same_bits(result, np.ptp(a, axis))
    assert len(sweeps(passes, a)) == 1


@pytest.mark.parametrize(
    "job",
    [
        lambda x: (x.min(), x.max(), x.sum()),
        lambda x: (x + 1, x * 2),
        lambda x: (x * x, (x * x).sum(1)),
        lambda x: (x.mean(0), (x * x).mean(0)),
    ],
    ids=["folds", "stores", "both", "moments"],
)
def test_results_that_are_asked_for_together_read_the_input_once(job):
    a = rng.random((500, 600))
    results, passes = passes_run(lambda: lt.materialize(*job(lt.asarray(a))))
    for result, expected in zip(results, job(a), strict=True):
        assert_close(result, expected)
    assert len(sweeps(passes, a)) == 1


@pytest.mark.parametrize(
    "job",
    [
        lambda x: np.exp(x) + np.exp(x),
        lambda x: np.exp(x * 2) / (1 + np.exp(x * 2)),
        lambda x: np.exp(x.T).T - np.exp(x[:]) * 3,
        lambda x: np.where(x > 0.5, np.exp(-x), 1 - np.exp(-x)),
    ],
)
@pytest.mark.parametrize("side", [10, 300])
def test_equal_steps_are_computed_once(job, side):
    a = rng.random((side, side))
    result, passes = passes_run(job(lt.asarray(a).copy()).materialize)
    assert_close(result, job(a))
    assert elements_through(passes, "exp") == a.size


@pytest.mark.parametrize(("count", "axis"), [(2, 0), (9, 0), (9, 1), (9, -1), (30, 0), (30, -1)])
@pytest.mark.parametrize("join", [np.stack, np.concatenate])
def test_a_costly_value_is_computed_once_for_all_the_pieces_of_a_join(join, count, axis):
    def job(x):
        s = np.sin(x)
        return join([s * k for k in range(count)], axis)

    a = rng.random((100, 120), "f4")
    result, passes = passes_run(job(lt.asarray(a)).materialize)
    assert_same_bits(result, job(a))
    assert elements_through(passes, "sin") == a.size


@pytest.mark.parametrize("scalar", [float, np.float32, lambda c: np.array(c, "f4")])
@pytest.mark.parametrize("count", [100, 180])
def test_a_polynomial_is_one_pass_however_many_its_scalars(work, scalar, count):
    def horner(x):
        y = x
        for k in range(1, count + 1):
            y = y * x + scalar(1 / k)
        return y

    a = rng.random(50_000, "f4")
    assert_same_bits(horner(lt.asarray(a)), horner(a))
    assert work()["passes"] == 1


@pytest.mark.parametrize("dtype", ["u1", "u2", "i2", "i4", "i8"])
@pytest.mark.parametrize("floats", ["f4", "f8"])
def test_a_flag_that_no_watching_step_can_raise_causes_no_replay(dtype, floats):
    """A small job takes a plan only to be replayed, and heeds the same flags as a tile."""

    def index(n, r, errors):
        n, r = n.astype(floats), r.astype(floats)
        with np.errstate(all=errors):
            return (n - r) / (n + r)

    bands = rng.integers(0, 2, (2, 500)).astype(dtype)
    expected, work = index(*bands, "ignore"), work_since()
    assert_same_values(index(*map(lt.asarray, bands), "ignore"), expected)
    assert (work()["plans"], work()["passes"]) == (0, 1)
    with pytest.warns(RuntimeWarning, match="invalid value encountered in divide"):
        assert_same_values(index(*map(lt.asarray, bands), "warn"), expected)
    assert work()["plans"] == 1


@pytest.mark.parametrize(
    ("shape", "order", "reduce", "axis"),
    [
        ((64, 64, 10, 60), "F", np.mean, -1),
        ((64, 64, 10, 60), "F", np.std, -1),
        ((64, 64, 10, 60), "F", np.max, 1),
        ((128, 128, 128), "C", np.sum, 0),
        ((128, 128, 128), "C", np.sum, 1),
    ],
)
def test_a_reduction_reads_its_source_once_and_in_its_own_order(shape, order, reduce, axis):
    a = rng.random(math.prod(shape), "f4").reshape(shape, order=order)
    result, passes = passes_run(reduce(lt.asarray(a), axis).materialize)
    assert_close(result, reduce(a, axis))
    [sweep] = sweeps(passes, a)
    [region] = sweep.regions
    assert region.sources[0].arranged_strides[0] == a.itemsize
    assert region.tile[0] * a.itemsize >= 256


@pytest.mark.parametrize(("dtype", "count"), [("u1", 3), ("u1", 4), ("u2", 3), ("f4", 2)])
@pytest.mark.parametrize("step", [lambda x: x, lambda x: x + 1], ids=["moved", "computed"])
def test_stacked_channels_are_woven_as_a_transpose_would_weave_them(dtype, count, step):
    planes = rng.integers(0, 256, (count, 270, 480)).astype(dtype)
    stacked = np.stack([step(lt.asarray(plane.copy())) for plane in planes], -1)
    result, [one] = passes_run(stacked.materialize)
    _, [transpose] = passes_run(lt.asarray(planes).transpose(1, 2, 0).materialize)
    assert_same_bits(result, step(planes).transpose(1, 2, 0))
    [region] = one.regions
    assert one.bytes_moved == transpose.bytes_moved
    assert set(transpose.regions[0].kernels) <= set(region.kernels)
    assert "cells" not in region.kernels


@pytest.mark.parametrize("count", [8, 9, 16, 17, 40])
@pytest.mark.parametrize("order", "CF")
def test_reductions_within_reductions_go_eight_to_a_pass(count, order):
    def reflect(x):
        for _ in range(count):
            x = x.max(1, keepdims=True) - x
        return x

    array = rng.random((300, 300))
    result, passes = passes_run(lambda: reflect(lt.asarray(array)).materialize(order=order))
    assert_same_values(result, reflect(array))
    assert max(region.phases for one in passes for region in one.regions) <= 2 * 8 + 1
