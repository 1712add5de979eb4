"""Programs and schedules are found again, never for another job, and in bounded memory."""

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._native.plan import cache
from lazytensor._system import machine
from tests.support import assert_same_bits

rng = np.random.default_rng(0)


def test_new_data_and_new_scalars_need_no_new_program_or_schedule(work):
    for scale in np.linspace(3, 4, 10):
        x = rng.random((130, 140))
        assert_same_bits(lt.asarray(x).T * scale + 1, x.T * scale + 1)
    assert (work()["programs"], work()["schedules"], work()["passes"]) == (1, 1, 10)


def test_another_crop_of_the_same_size_keeps_its_schedule(work):
    x = rng.random((130, 140))
    for row in range(10):
        assert_same_bits(lt.asarray(x)[row : row + 80].T + 1, x[row : row + 80].T + 1)
    assert work()["schedules"] == 1


def test_another_shape_or_layout_keeps_its_program(work):
    x = rng.random((130, 140))
    for view in [x, x.T, x[::-1], x[:90, ::2], x[0], x.reshape(10, 13, 140).swapaxes(0, 2)]:
        assert_same_bits(lt.asarray(view) * 2 + 1, view * 2 + 1)
    assert work()["programs"] == 1


@pytest.mark.parametrize("side", [12, 300])
def test_near_misses_are_told_apart_and_found_again(work, side):
    x, y = rng.random((2, side, side))
    jobs = [
        lambda a, b: a - b,
        lambda a, b: a - a,
        lambda a, b: a + b,
        lambda a, b: a - b.T,
        lambda a, b: a - b[::-1],
        lambda a, b: a - b[0],
        lambda a, b: a - b[1],
        lambda a, b: a - b[:, :1],
        lambda a, b: a - b.view("i8"),
        lambda a, b: a - b.view(">i8"),
        lambda a, b: (a - 2) * 2,
        lambda a, b: (a - 2) * 3,
        lambda a, b: (2 - a) * 3,
        lambda a, b: a * 0.0 * -0.0,
        lambda a, b: a * 0.0 * 0.0,
    ]
    made = []
    for _ in range(2):
        for job in jobs:
            assert_same_bits(job(lt.asarray(x), lt.asarray(y)), job(x, y))
        made.append((work()["programs"], work()["schedules"]))
    assert made[0] == made[1]


def transpose_rows(x, length):
    assert_same_bits(lt.asarray(x)[:length].T + 1, x[:length].T + 1)


@pytest.mark.parametrize("bound", [30_000, 100_000])
def test_ever_new_shapes_push_old_schedules_out(work, bound):
    x = rng.random((220, 40))
    with machine.override(cache_bytes=bound):
        for length in range(20, 220):
            transpose_rows(x, length)
            assert 0 < cache.bytes_held() <= 2 * bound  # Programs have as much again.
        for length in range(20, 220):
            transpose_rows(x, length)
    assert work()["schedules"] > 300


def test_a_cache_too_small_for_any_entry_still_gives_the_values():
    x = rng.random((40, 40))
    with machine.override(cache_bytes=1):
        for length in [20, 30, 20]:
            t = lt.asarray(x)[:length]
            assert_same_bits(
                np.concatenate([t.T + 1, -t.T]), np.r_[x[:length].T + 1, -x[:length].T]
            )


def test_clearing_leaves_nothing():
    transpose_rows(rng.random((40, 40)), 30)
    assert cache.bytes_held() > 0
    cache.clear()
    assert cache.bytes_held() == 0
