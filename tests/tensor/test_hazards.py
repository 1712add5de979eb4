"""Inputs on which similar libraries have given wrong values, or taken for ever."""

import asyncio
import functools
import itertools
import operator
import tracemalloc

import numpy as np
import pytest

import lazytensor as lt
from tests.support import assert_same_bits, assert_same_values


@pytest.mark.parametrize("size", [1, 100, 300_000])
def test_promotion_does_not_depend_on_size(size):
    floats, bytes_ = np.full(size, 0.1, np.float32), np.full(size, 200, np.uint8)
    assert_same_bits(lt.asarray(floats) * 2.5, floats * 2.5)
    assert_same_bits(lt.asarray(bytes_) + bytes_, np.full(size, 144, np.uint8))


def test_a_scalar_out_of_range():
    pixels = lt.asarray(np.array([0, 255], np.uint8))
    with pytest.raises(OverflowError):
        pixels * 65535
    below = pixels < 300
    assert "pending" in repr(below)
    below[0] = False
    assert below.tolist() == [False, True]


def test_nan_passes_through_bounds():
    assert_same_values(np.maximum(lt.asarray([np.nan, 1]), 2), [np.nan, 2])
    assert_same_values(np.clip(lt.asarray(np.nan), 0, 1), np.nan)


def test_a_long_loop():
    expected = np.linspace(1, 2, 5)
    y = lt.asarray(expected)
    for _ in range(100_000):
        y = y + y * 1e-6
        expected = expected + expected * 1e-6
    assert_same_bits(y, expected)


def test_an_accumulator_does_not_keep_every_frame():
    total = lt.asarray(np.zeros((500, 500)))
    tracemalloc.start()
    try:
        for i in range(400):
            total = total + np.full((500, 500), float(i))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 200 * total.nbytes
    assert_same_bits(total, np.full((500, 500), float(sum(range(400)))))


@pytest.mark.parametrize(
    "step",
    [lambda y: y + y, lambda y: y[1:] + y[:-1], lambda y: y + y[::-1], lambda y: y.T * 0.5 + y],
    ids=["same", "shifted", "flipped", "transposed"],
)
def test_a_node_that_is_read_twice_is_not_computed_twice(step):
    expected = np.random.default_rng(0).random((70, 70))
    y = lt.asarray(expected)
    for _ in range(60):
        y, expected = step(y), step(expected)
    assert_same_bits(y, expected)


def test_a_solver_that_tests_for_convergence_each_round():
    def solve(u):
        for rounds in range(2000):
            previous = u
            u = np.pad((u[:-2] + u[2:]) / 2, 1, constant_values=1)
            if abs(u - previous).max() < 1e-4:
                return rounds, u
        raise AssertionError("no convergence")

    rounds, u = solve(lt.asarray(np.zeros(24)))
    expected_rounds, expected = solve(np.zeros(24))
    assert rounds == expected_rounds > 100
    assert_same_bits(u, expected)


def test_probing_computes_one_element():
    column = np.arange(10.0**6)
    eight_terabytes = (lt.asarray(column)[:, None] + column * 2).T
    assert np.reshape(eight_terabytes, (-1,))[0] == 0
    assert np.reshape(eight_terabytes, (-1,))[10**6 + 3] == 5


def _unaligned():
    array = np.zeros(8 * 12 + 1, np.uint8)[1:].view(np.float64).reshape(3, 4)
    array[...] = np.arange(12).reshape(3, 4)
    return array


EDGES = {
    "empty": np.zeros((3, 0, 2)),
    "0-d": np.array(2.5),
    "64 axes": np.arange(8.0).reshape((2,) + (1,) * 30 + (2,) + (1,) * 31 + (2,)),
    "zero strides": np.broadcast_to(np.arange(3.0), (4, 3)),
    "negative strides": np.arange(12.0).reshape(3, 4)[::-1, ::-2],
    "unaligned": _unaligned(),
    "big-endian": np.arange(12, dtype=">f4").reshape(3, 4),
    "read-only": np.frombuffer(bytes(range(12)), np.uint8).reshape(3, 4),
}


@pytest.mark.parametrize("array", EDGES.values(), ids=EDGES)
@pytest.mark.parametrize(
    "expression",
    ["x", "x.T", "x.T.reshape(-1)", "x.T * 2 + 1", "np.sqrt(x) > x", "x.astype('>i2')", "x.copy()"],
)
def test_edges(array, expression):
    expected = eval(expression, {"np": np, "x": array})
    assert_same_bits(eval(expression, {"np": np, "x": lt.asarray(array)}), expected)


def test_compiled_code_may_lend_its_only_reference_to_an_operator():
    u = lt.asarray(np.arange(100_000.0))
    kept = [(u, u * 2)]

    class Compiled:  # As a Cython class would be: its operator has no Python frame.
        __mul__ = staticmethod(functools.partial(next, itertools.starmap(operator.iadd, kept)))

    Compiled() * None
    assert_same_bits(kept[0][1], np.arange(100_000.0) * 2)


def test_a_local_tensor_is_not_taken_for_a_temporary():
    t = lt.asarray(np.arange(100_000.0)) * 2
    assert not t.materialize().flags.owndata  # Or else `resize` could free the tensor's memory.
    assert t[5] == 10


def test_a_prompt_call_stays_prompt_in_a_task_that_a_fused_function_started():
    values = np.random.default_rng(0).random((300, 300))

    async def later():
        x = values.copy()
        best = lt.asarray(x).argmax(0)
        x[5, 5] = 9
        return int(best[5])

    async def main():
        return await lt.fuse(lambda: asyncio.ensure_future(later()))()

    assert asyncio.run(main()) == values.argmax(0)[5]


def test_records_keep_their_own_c_types():
    for code in "lqlq":
        records = np.zeros(5000, [("a", code)])
        assert lt.concat([records, records]).materialize()["a"].dtype.char == code
        assert lt.asarray(records)[::2].copy().materialize()["a"].dtype.char == code
