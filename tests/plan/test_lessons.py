"""What the rounds of one plan found out spares the next plan those rounds, and changes nothing."""

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._native.plan import cache
from tests.support import assert_same_bits
from tests.support.plans import passes_run

pytestmark = pytest.mark.filterwarnings("default::RuntimeWarning")


def transport(q, wind, shift):
    """Several regions read each flux, so the planner finds late that it is better stored."""
    change = np.zeros_like(q)
    for _ in range(3):
        flux = np.zeros_like(q)
        jump = q[:, 1:] - q[:, :-1]
        flux[:, 1:] = np.maximum(0, wind[:, 1:] * jump / (1 + np.abs(jump))) * q[:, 1:] + jump
        change[:, shift:] += flux[:, shift:] - flux[:, :-shift]
        change[1:] -= flux[:-1]
        q = q + 0.1 * change
    return q


def outline_of(passes):
    return [[(region.shape, region.operations) for region in one.regions] for one in passes]


def planned(work, shift, seed):
    q, wind = np.random.default_rng(seed).normal(size=(2, 300, 400))
    before = work()["walks"]
    result, passes = passes_run(lambda: lt.fuse(transport)(q, wind, shift))
    assert_same_bits(result, transport(q, wind, shift))
    return work()["walks"] - before, outline_of(passes)


def test_a_graph_that_comes_again_gets_the_same_plan_in_fewer_walks(work):
    first_walks, first = planned(work, 1, seed=0)
    walks, again = planned(work, 1, seed=1)
    assert again == first
    assert walks < 0.6 * first_walks


def test_a_graph_with_other_views_is_planned_as_if_it_came_first(work):
    alone = planned(work, 2, seed=0)
    cache.clear()
    planned(work, 1, seed=0)
    assert planned(work, 2, seed=0) == alone
