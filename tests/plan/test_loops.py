"""Loops over offsets, elements and pieces: the planner's work grows no faster than they do."""

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._native.run.readers import readers_of
from lazytensor._system import machine
from tests.support import assert_same_bits
from tests.support.plans import elements_through, passes_run, work_since

rng = np.random.default_rng(0)


@pytest.mark.parametrize("shape", [(200, 100), (20, 50_000), (50, 30, 40)])
@pytest.mark.parametrize("order", "CF")
def test_every_row_has_the_same_program_and_schedule(work, shape, order):
    a = rng.random(shape, "f4").copy(order)
    assert_same_bits([(row * 2).materialize() for row in lt.asarray(a)], a * 2)
    assert work()["programs"] == 1
    assert work()["schedules"] <= 1
    assert work()["passes"] == len(a)


@pytest.mark.parametrize("side", [8, 100])
def test_random_crops_have_the_same_program_and_schedule(work, side):
    def crop(image, y, x):
        return image[y : y + side, x : x + side].transpose(2, 0, 1).astype("f4") / 255

    a = rng.integers(0, 256, (200, 300, 3), "u1")
    for y, x in rng.integers(0, 100, (50, 2)):
        assert_same_bits(crop(lt.asarray(a), y, x), crop(a, y, x))
    assert work()["programs"] == 1
    assert work()["schedules"] <= 1


def test_a_batch_of_other_crops_needs_nothing_that_the_first_did_not(work):
    def batch(image, corners):
        return np.stack([image[y : y + 64, x : x + 64].T * 2 for y, x in corners])

    a = rng.random((200, 300), "f4")
    for corners in rng.integers(0, 100, (4, 32, 2)):
        assert_same_bits(batch(lt.asarray(a), corners), batch(a, corners))
    assert (work()["programs"], work()["schedules"], work()["passes"]) == (1, 1, 4)


@pytest.mark.parametrize("shape", [(200,), (200, 100), (20, 50_000)])
def test_updating_each_row_takes_one_program_and_no_second_pass(work, shape):
    a = rng.random(shape)
    t = lt.asarray(a.copy())
    for i in range(len(a)):
        t[i] += 1
    assert work()["programs"] <= 1
    assert work()["schedules"] <= 1
    assert work()["passes"] <= len(a)
    assert_same_bits(t, a + 1)


@pytest.mark.parametrize("count", [1000, 1500])
def test_repeating_a_loop_over_slices_of_many_lengths_finds_most_of_them_again(work, count):
    a = rng.random(3 * (600 + count), "f4")
    t, made = lt.asarray(a), []
    for _ in range(2):
        for length in range(600, 600 + count):
            assert_same_bits(t[: 3 * length : 3] * 2, a[: 3 * length : 3] * 2)
        made.append(work()["schedules"])
    assert work()["programs"] == 1
    assert made[1] - made[0] <= count // 5


def test_a_full_cache_gives_up_single_entries():
    a = rng.random((400, 40))
    t = lt.asarray(a)
    with machine.override(cache_bytes=200_000):
        work = work_since()
        for length in range(30, 400):
            assert_same_bits(t[:length].T + 1, a[:length].T + 1)
            assert_same_bits(t[:20].T + 1, a[:20].T + 1)
        assert work()["programs"] == 1
        assert work()["schedules"] <= 370 * 1.1


@pytest.mark.parametrize(
    "walk",
    [
        lambda x: max((x * 2)[1:]),
        lambda x: sum(reversed(x * 2)),
        lambda x: max((x.reshape(50, -1) * 2).T.ravel()),
        lambda x: (y := (x * 2)[::-1], max(y[i] for i in range(len(y))))[1],
    ],
    ids=["slice", "reversed", "ravelled", "by index"],
)
def test_walking_over_a_pending_value_computes_it_once(work, walk):
    a = rng.random(5000)
    assert_same_bits(walk(lt.asarray(a)), walk(a))
    assert work()["passes"] <= 16


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_one_frame_of_a_pending_stack_costs_one_frame(axis):
    frames = rng.random((4000, 4, 8))
    stack = np.moveaxis(np.stack([lt.asarray(frame) * 2 for frame in frames], axis), axis, 0)
    for i in [0, 1234, 3999]:
        work = work_since()
        frame, passes = passes_run(stack[i].materialize)
        assert_same_bits(frame, frames[i] * 2)
        assert sum(one.bytes_moved for one in passes) == 2 * frame.nbytes
        assert work()["walks"] <= 2


@pytest.mark.parametrize("width", [16, 3000])
def test_a_write_to_a_row_meets_only_the_reader_of_that_row(width):
    a = rng.random((500, width))
    t = lt.asarray(a).copy()
    doubled = [row * 2 for row in t]
    assert {len(readers_of(row._view)) for row in t} == {1}

    def write():
        for i in range(len(a)):
            t[i] = i

    _, passes = passes_run(write)
    assert sum(one.bytes_moved for one in passes) <= 4 * a.nbytes
    assert_same_bits(np.stack(doubled), a * 2)
    assert_same_bits(t[:, -1], np.arange(500.0))


@pytest.mark.parametrize(
    "join",
    [
        lambda s, d: np.stack([s + d, s - d], -1).reshape(-1),
        lambda s, d: np.concatenate([s + d, (s - d)[::-1]]),
        lambda s, d: np.stack([s + d, s - d]).T.reshape(-1),
    ],
    ids=["woven", "mirrored", "transposed"],
)
def test_nested_joins_are_planned_level_by_level(work, join):
    expected = np.ones(1)
    s = lt.asarray(expected)
    for level in range(12):
        d = rng.random(1 << level)
        s, expected = join(s, lt.asarray(d)), join(expected, d)
    assert_same_bits(s, expected)
    assert work()["plans"] == 1
    assert work()["walks"] <= 20 * 12


@pytest.mark.parametrize("reduce", [np.mean, np.max, lambda x: (x * x).sum() + 1])
def test_a_stack_of_many_reductions_takes_a_few_walks_for_each(work, reduce):
    rows = rng.integers(0, 99, (2000, 50)).astype("f8")
    stack = np.stack([reduce(lt.asarray(row)) for row in rows])
    assert_same_bits(stack, np.stack([reduce(row) for row in rows]))
    assert work()["plans"] == 1
    assert work()["programs"] + work()["schedules"] <= 6
    assert work()["walks"] <= 3 * len(rows)


def test_a_few_elements_of_a_large_pending_value_do_not_compute_it():
    a = rng.random(100_000)
    y = lt.asarray(a) * 2
    values, passes = passes_run(lambda: [float(y[i]) for i in (0, 777, -1)])
    assert values == list(a[[0, 777, -1]] * 2)
    assert elements_through(passes, "multiply") == 3
