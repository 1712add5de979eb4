"""`lt.explain` foretells what `lt.profile` then sees."""

import numpy as np
import pytest

import lazytensor as lt
from tests.support import snippets


def polynomial(x, degree):
    y = x
    for k in range(degree):
        y = y * x + 1 / (k + 1)
    return y


def softmax(x, axis):
    e = np.exp(x - x.max(axis, keepdims=True))
    return e / e.sum(axis, keepdims=True)


def repeated(step, x, times):
    for _ in range(times):
        x = step(x)
    return x


VALUES = """
    x | x.T | x[:0] + 1 | x[1, 2] | x.sum() | x.std(0) | x / x.max() | polynomial(x, 150)
    softmax(x, 0) | softmax(x, 1) | sum(x[k : k + 100] * k for k in range(100))
    repeated(lambda y: y - y.mean(0) - y.mean(1)[:, None], x, 12)
    repeated(lambda y: np.sin(y[1:] + y[:-1]), x, 40) | np.stack([np.sin(x) * k for k in range(9)])
    (x + 1, x * 2) | (x.min(), x.max(), x.sum()) | (x.T, (x + 1).T, x.sum(0)) | (x.T,) | (x, 3)
    (y := np.exp(x), y, y.T, y[1:], y.sum()) | tuple(x * k for k in range(40))
    [polynomial(x, 90), {"k": polynomial(x, 120).sum(1)}]
"""


@pytest.mark.parametrize("text", snippets(VALUES))
@pytest.mark.parametrize("shape", [(200, 4), (600, 500)])
def test_the_passes_are_those_that_run(text, shape):
    x = lt.asarray(np.random.default_rng(0).random(shape, np.float32))
    value = eval(text, {**globals(), "x": x})
    with lt.profile() as planning:
        plan = lt.explain(value)
    with lt.profile() as report:
        lt.materialize(value)
    assert not planning.events
    assert plan.passes == len(report.events)
    moved = [row.rpartition(" ")[2] for row in str(plan).splitlines() if "bytes moved" in row]
    assert moved == [f"{event.bytes:,}" for event in report.events]


def test_tensors_together_take_fewer_passes_than_apart():
    x = lt.asarray(np.ones((300, 300)))
    plan = lt.explain((x + 1, x.max()))
    assert plan.passes == 1
    assert str(plan).startswith("float64 (300, 300), float64 (): 1 pass")


def test_a_tuple_of_numbers_is_still_an_array():
    assert str(lt.explain((1.0, 2.0))).startswith("float64 (2,): nothing to do")


def test_out_needs_a_single_tensor():
    with pytest.raises(TypeError, match="explain: out goes with a single tensor"):
        lt.explain((lt.ones(2), lt.ones(2)), np.ones(2))


@pytest.mark.parametrize("size", [100, 100_000])
@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("t[t < 50] = 50", "assignment by a mask"),
        ("t = t * 2; t[t < 50] = 50", "assignment by a mask"),
        ("t = np.take(t, [3, 1])", "np.take"),
        ("t = np.take(t * 2, np.arange(t.size))", "np.take"),
        ("t = t.take([3, 1])", "take"),
    ],
)
def test_a_call_that_has_already_run_is_named(code, named, size):
    names = {"np": np, "t": lt.asarray(np.arange(size))}
    assert "already run" not in str(lt.explain(names["t"] + 1))
    exec(code, names)
    t = names["t"]
    for value in (t, t + 1, (t + 1, t * 2)):
        assert named in str(lt.explain(value)).partition("already run")[2]
