"""What is stored rather than fused, and that asking for it always ends."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lazytensor as lt
from lazytensor._native.plan import tuning
from lazytensor._system import machine
from tests.support import assert_same_bits
from tests.support.memory import peak_bytes
from tests.support.plans import elements_through, passes_for, passes_run

rng = np.random.default_rng(0)
MAX_SOURCES, MAX_STEPS = tuning.current()["most_sources"], tuning.current()["most_steps"]


def tree(terms, combine):
    while len(terms) > 1:
        terms = [*terms[2:], combine(*terms[:2])]
    return terms[0]


@pytest.mark.parametrize("count", [MAX_SOURCES, MAX_SOURCES + 1, 3 * MAX_SOURCES])
def test_programs_at_the_source_cap(each_engine, count):
    arrays = [x.T if k % 3 else x for k, x in enumerate(rng.random((count, 21, 21), "f4"))]
    result = tree(list(map(lt.asarray, arrays)), np.subtract)
    assert (lt.explain(result).passes == 1) == (count <= MAX_SOURCES)
    assert_same_bits(result, tree(arrays, np.subtract))


@pytest.mark.parametrize("steps", [MAX_STEPS - 1, MAX_STEPS + 1])
@pytest.mark.parametrize(("dtype", "leaf"), [("f8", np.add), (">f2", np.add), ("f4", np.hypot)])
def test_programs_at_the_step_cap(steps, dtype, leaf):
    def job(x, y):  # The leaves differ, or they would be merged.
        return tree([leaf(x, k / 256) for k in range(steps // 2)] + [leaf(x, y)], np.add)

    x, y = rng.random((2, 1500)).astype(dtype)
    result = job(lt.asarray(x), lt.asarray(y))
    assert (lt.explain(result).passes == 1) == (steps <= MAX_STEPS)
    assert_same_bits(result, job(x, y))


STEPS = [
    lambda x: x.T.reshape(x.shape),
    lambda x: np.concatenate([x[:, 2:], x[:, :2]], axis=1),
    lambda x: np.pad(x, 1)[:-2, 2:],
    lambda x: x - x[::-1],
    lambda x: np.where(x > 3, x, x[:1]),
    lambda x: x + x.max(0),
    lambda x: x // 3,
]


@given(st.lists(st.sampled_from(STEPS), min_size=1, max_size=6), st.integers(0, 3))
def test_evaluation_ends_however_tight_the_limits(steps, limit):
    limits = "costly few_elements most_cuts most_seams seams_per_piece most_steps most_sources"
    expected = np.arange(35).reshape(5, 7)
    result = lt.asarray(expected)
    with machine.override(**dict.fromkeys(limits.split(), limit)):
        for step in steps:
            result, expected = step(result), step(expected)
        assert len(passes_for(result)) <= 3 * len(steps) + 1
        assert_same_bits(result, expected)


def test_storing_a_reused_value_stores_nothing_beneath_it():
    x = rng.random(500_000)
    p = np.exp(lt.asarray(x)) * 2 + 1
    total, peak = peak_bytes(lambda: float(p.sum()) + float((p * p).sum()))
    assert total == pytest.approx(((np.exp(x) * 2 + 1) * (np.exp(x) * 2 + 2)).sum())
    assert x.nbytes < peak < 1.5 * x.nbytes


@pytest.mark.parametrize("shape", [(60, 70), (2, 200_000)], ids=["short rows", "long rows"])
def test_a_softmax_computes_its_exponentials_once(shape):
    x = rng.random(shape)
    exponentials = np.exp(lt.asarray(x))
    result, passes = passes_run((exponentials / exponentials.sum(1, keepdims=True)).materialize)
    assert np.allclose(result, np.exp(x) / np.exp(x).sum(1, keepdims=True), atol=0)
    assert elements_through(passes, "exp") == x.size


def test_a_costly_value_under_two_reductions_of_a_small_result_is_not_stored_for_the_first():
    x = lt.asarray(rng.random(600))
    weights = np.exp(x[:, None] - x)
    assert lt.explain(weights.sum(1) + x).passes == 2


def test_overlapping_slices_get_several_rounds_into_each_pass(work):
    expected = rng.random(5000)
    y = lt.asarray(expected)
    for _ in range(60):
        y, expected = y[1:] + y[:-1], expected[1:] + expected[:-1]
    assert_same_bits(y, expected)
    assert work()["passes"] <= 20


def test_a_solver_that_tests_every_round_settles_on_a_few_programs(work):
    def solve(u):
        changes = []
        for _ in range(40):
            previous = u
            u = np.pad((u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]) / 4, 1)
            changes.append(float(abs(u - previous).max()))
        return changes

    start = rng.random((40, 50))
    assert solve(lt.asarray(start)) == solve(start)
    assert work()["passes"] <= 3 * 40
    assert work()["programs"] <= 15
    assert work()["schedules"] <= 30
