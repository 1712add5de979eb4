"""Finalizers can run, and use the same graph, at nearly any point of an evaluation."""

import gc

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits


class Intruder:
    """Garbage that outlasts `delay` collections, and then acts, unless `acts` has been emptied."""

    def __init__(self, delay, acts):
        self.delay, self.acts, self.cycle = delay, acts, self

    def __del__(self):
        if self.acts and self.delay:
            Intruder(self.delay - 1, self.acts)
        elif self.acts:
            self.acts.pop()()


@pytest.fixture(autouse=True)
def constant_collections():
    thresholds = gc.get_threshold()
    gc.collect()
    gc.freeze()
    gc.set_threshold(1, 1, 1)
    yield
    gc.set_threshold(*thresholds)
    gc.collect()
    gc.unfreeze()


def build(x, y):
    steps = [x - y]
    for i in range(90):
        steps.append(steps[-1] * 3 - (x if i % 2 else y))
    return steps


@pytest.mark.parametrize("action", ["evaluate", "write"])
def test_a_finalizer_may_use_the_graph_that_is_being_evaluated(action):
    a, b = np.arange(6), np.arange(6) ** 2
    expected = build(a, b)[-1]
    for delay in range(0, 120, 5):
        x, y = lt.asarray(a.copy()), lt.asarray(b.copy())
        steps = build(x, y)
        acts = {"evaluate": steps[40].materialize, "write": lambda x=x: x.__setitem__(0, 9)}
        Intruder(delay, armed := [acts[action]])
        assert_same_bits(steps[-1].materialize(), expected)
        armed.clear()


@pytest.mark.parametrize("is_enabled", [False, True])
def test_the_collector_is_left_as_it_was(is_enabled):
    (gc.enable if is_enabled else gc.disable)()
    try:
        y = lt.asarray(np.zeros(3))
        for _ in range(200):
            y = y + 1
        assert y.tolist() == [200] * 3
        assert gc.isenabled() == is_enabled
    finally:
        gc.enable()
