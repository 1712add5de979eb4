"""Plans are found again by structure, never for another structure, and in bounded memory."""

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._plan.cache import BoundedCache
from tests.support import assert_same_bits

rng = np.random.default_rng(0)


def test_new_data_and_new_scalars_need_no_new_plan(work):
    for scale in np.linspace(3, 4, 10):
        x = rng.random((30, 40))
        assert_same_bits(lt.asarray(x).T * scale + 1, x.T * scale + 1)
    assert (work["plans"], work["passes"]) == (1, 10)


def test_another_crop_of_the_same_size_keeps_its_schedule(work):
    x = rng.random((30, 40))
    for row in range(10):
        assert_same_bits(lt.asarray(x)[row : row + 8].T + 1, x[row : row + 8].T + 1)
    assert work["schedules"] == 1


def test_near_misses_get_plans_of_their_own(work):
    x, y = rng.random((2, 600, 600))
    jobs = [
        lambda a, b: a - b,
        lambda a, b: a - a,
        lambda a, b: a + b,
        lambda a, b: a - b.T,
        lambda a, b: a - b[::-1],
        lambda a, b: a - b[0],
        lambda a, b: a - b[1],
        lambda a, b: a - b.view("i8"),
    ]
    for job in jobs * 2:
        assert_same_bits(job(lt.asarray(x), lt.asarray(y)), job(x, y))
    assert work["plans"] == len(jobs)


@pytest.mark.parametrize("size", [1, 30, 100])
def test_a_cache_never_holds_more_than_its_bound(size):
    cache = BoundedCache(100)
    for key in range(250):
        cache.put(key, -key, size)
        assert cache.get(key) == -key
        assert sum(cache.get(other) is not None for other in range(250)) * size <= 100


def test_ever_new_shapes_push_old_plans_out(work, monkeypatch):
    put = BoundedCache.put
    monkeypatch.setattr(BoundedCache, "put", lambda c, k, v, size: put(c, k, v, size * 100))
    x = rng.random(200)
    for length in [*range(1, 101), 1]:
        assert_same_bits(lt.asarray(x[:length]) + 1, x[:length] + 1)
    assert work["plans"] == 101
