"""Joins: the work of planning their pieces, and reductions and writes across their seams."""

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits
from tests.support.memory import peak_bytes

rng = np.random.default_rng(0)


def test_a_stack_of_padded_frames_is_planned_once_and_its_frames_alike(work):
    def job(frames):
        padded = [np.pad(frame, ((2, 2), (1, 1), (0, 0))) for frame in frames]
        return np.stack([frame.transpose(2, 0, 1).astype("f4") / 255 for frame in padded])

    frames = rng.integers(0, 256, (300, 6, 8, 3), "u1")
    assert_same_bits(job(list(map(lt.asarray, frames))), job(frames))
    assert (work()["plans"], work()["passes"]) == (1, 1)
    assert work()["walks"] <= 10 * len(frames)
    assert work()["programs"] <= 5


def test_many_small_arrays_are_joined_with_a_walk_or_two_each(work):
    arrays = [rng.random((k % 7, 2))[:, ::-1] for k in range(1000)]
    joined = np.concatenate(list(map(lt.asarray, arrays)))
    assert_same_bits(joined, np.concatenate(arrays))
    assert (work()["plans"], work()["programs"]) == (1, 1)
    assert work()["walks"] <= 2 * len(arrays)
    assert work()["schedules"] <= 7
    assert joined.materialize().flags.c_contiguous


def test_many_pending_pieces_share_their_programs(work):
    arrays = [rng.random(k % 7 + 1) for k in range(1000)]
    joined = np.concatenate([lt.asarray(array) * k for k, array in enumerate(arrays)])
    assert_same_bits(joined, np.concatenate([array * k for k, array in enumerate(arrays)]))
    assert work()["plans"] == 1
    assert work()["programs"] <= 3


def test_pieces_of_one_shape_keep_their_own_steps_layouts_and_alignment(each_engine):
    x = rng.random((12, 12))
    unaligned = np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1).reshape(x.shape)

    def job(a, b, c):
        halves = [a - b, b - a, a - a, a - b.T, a + b, np.hypot(a, b), np.hypot(a, c), c.real]
        return np.stack([*halves, (a + 1j * b).real, (a + 1j * b).imag, a[::-1], b[::-1]], axis=1)

    arrays = x, rng.random((12, 12)), unaligned
    assert_same_bits(job(*map(lt.asarray, arrays)), job(*arrays))


@pytest.mark.parametrize("order", [(0, 2, 1), (0, 1, 2), (0, 0, 1), (2, 1, 0)])
def test_any_of_several_alike_pieces_may_overlap_the_output(order):
    x = rng.random((3, 700))
    expected = np.stack([x[row] * 2 for row in order])
    t = lt.asarray(x)
    np.concatenate([t[row] for row in order]).__mul__(2).reshape(x.shape).materialize(out=x)
    assert_same_bits(x, expected)
    t *= np.stack([t[row] for row in order])
    assert_same_bits(x, expected * expected[list(order)])


def test_appending_in_a_loop_needs_few_plans(work):
    r = lt.asarray(np.zeros(1))
    for value in range(1, 500):
        r = np.concatenate([r, [value]])
    assert_same_bits(r, np.arange(500.0))
    assert work()["plans"] <= 3


def test_a_deep_nest_of_joins_is_stored_in_stages():
    expected = np.ones(1)
    r = lt.asarray(expected)
    for value in range(40):
        r, expected = np.concatenate([r * 2, [value]]), np.concatenate([expected * 2, [value]])
    assert 3 <= lt.explain(r + r.sum()).passes <= 12
    assert_same_bits(r, expected)


def test_reducing_each_piece_of_a_stack_does_not_store_the_stack():
    frames = rng.integers(0, 256, (8, 300, 400), "i4")
    totals = np.stack(list(map(lt.asarray, frames))).sum((1, 2))
    result, peak = peak_bytes(totals.materialize)
    assert_same_bits(result, frames.sum((1, 2)))
    assert peak < frames.nbytes / 8


@pytest.mark.parametrize("dtype", ["u1", "f8", "c8"])
def test_reductions_along_and_across_seams(each_engine, dtype):
    a, b = rng.integers(0, 9, (2, 5, 3, 700)).astype(dtype)
    jobs = [
        lambda a, b: np.concatenate([a, b[:1] * 2, b[::-1]]),
        lambda a, b: np.concatenate([a[..., :1], b], axis=2),
        lambda a, b: np.pad(a, ((1, 2), (1, 0), (0, 0)), constant_values=3),
    ]
    for job in jobs:
        for axis in [0, 2, (1, 2), (0, 1)]:
            assert_same_bits(job(lt.asarray(a), lt.asarray(b)).sum(axis), job(a, b).sum(axis))


@pytest.mark.parametrize("is_written", [False, True])
def test_reshapes_that_share_no_factors_are_planned_in_few_walks(work, is_written):
    def twisted(x, row):
        y = np.stack([x, x, x.T.reshape(x.shape)], 3)
        y = y.T.reshape(y.shape) ^ row
        return y.T.reshape(y.shape) if is_written else y

    x = np.arange(8 * 27 * 2 * 8 * 26).reshape(8, 27, 2, 8, 26)
    row = np.arange(27 * 6 * 26).reshape(27, 2, 3, 1, 26)
    out = np.empty((8, 27, 2, 3, 8, 27), int)[..., 1:] if is_written else None
    assert_same_bits(twisted(lt.asarray(x), lt.asarray(row)).materialize(out), twisted(x, row))
    assert work()["walks"] < 2000
