"""Many threads record, write and fill at once. With no GIL, they truly do."""

import gc
import queue
import sys
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lazytensor as lt
from tests.safety.processes import output_of

THREADS = 8
without_gil = pytest.mark.skipif(
    not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python has a GIL"
)


@pytest.fixture(autouse=True)
def frequent_switches():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def together(*jobs):
    start = threading.Barrier(len(jobs))

    def run(job, number):
        start.wait()
        return job(number)

    with ThreadPoolExecutor(len(jobs)) as pool:
        return [each.result() for each in [pool.submit(run, j, n) for n, j in enumerate(jobs)]]


def relax(grid, gain):
    out = np.zeros_like(grid)
    out[1:-1, 1:-1] = (grid[:-2, 1:-1] + grid[2:, 1:-1] + grid[1:-1, :-2].T.T) * gain
    out[out > 900] = -1
    out += grid.T
    return out, (out * 2).max(0)


@without_gil
def test_the_gil_stays_off():
    assert (
        output_of("lt.fuse(np.square)(np.ones(1 << 17)); print(sys._is_gil_enabled())") == "False"
    )


def test_threads_record_write_and_fill_at_once():
    side = 300
    grid = np.random.default_rng(0).integers(0, 200, (side, side)).astype(np.float64)
    shared, board = lt.asarray(grid), lt.zeros((THREADS, side))
    fused = lt.fuse(relax)

    def job(number):
        own, expected = lt.asarray(grid, copy=True), grid.copy()
        for turn in range(40):
            gain = number + turn
            for got, wanted in zip(fused(grid, gain), relax(grid, gain), strict=True):
                np.testing.assert_array_equal(got, wanted)
            before, old = own.T * 2 + shared, expected.T * 2 + grid
            own[turn] += shared[number]
            expected[turn] += grid[number]
            row = board[number] + 1
            board[number] = row * 1
            np.testing.assert_array_equal(np.asarray(before), old)
            np.testing.assert_array_equal(np.asarray(row), np.full(side, turn + 1))
            if turn % 16 == number:
                gc.collect()
        np.testing.assert_array_equal(np.asarray(own), expected)

    together(*[job] * THREADS)
    np.testing.assert_array_equal(np.asarray(board), np.full((THREADS, side), 40))


def test_values_die_on_one_thread_while_another_writes_their_source():
    source = lt.zeros((64, 64))
    handed = queue.SimpleQueue()
    turns = 3000

    def record(_):
        for _ in range(turns):
            handed.put((source[1:] * 0 + 1, source[1:] * 2))
        handed.put(None)

    def drop(_):
        totals = []
        while (pair := handed.get()) is not None:
            totals.append(float(pair[0][0, 0]))
        return totals

    def write(_):
        for turn in range(turns):
            source[turn % 64] = turn

    totals = together(record, record, drop, drop, write, write)
    assert totals[2] + totals[3] == [1.0] * (2 * turns)
    np.testing.assert_array_equal(np.asarray(source)[:, 0] % 64, np.arange(64))


def test_threads_fill_one_value_at_once():
    array = np.arange(1 << 17, dtype=np.float64).reshape(512, -1)
    for gain in range(30):
        value = (lt.asarray(array).T + 1) * gain
        for got in together(*[lambda _, value=value: np.asarray(value)] * 4):
            np.testing.assert_array_equal(got, (array.T + 1) * gain)


def test_an_argument_may_change_while_a_fused_function_is_entered():
    state = {"items": [], "done": False}
    first = lt.fuse(lambda state, x: x + 1)

    def change(_):
        while not state["done"]:
            state["items"].extend([np.ones(3), [np.ones(2)]] * 8)
            state["extra"] = [np.ones(4)]
            state["items"].clear()
            del state["extra"]

    def call(_):
        try:
            return [first(state, turn) for turn in range(20_000)]
        finally:
            state["done"] = True

    assert together(change, call)[1] == list(range(1, 20_001))


def test_a_fused_function_that_spins_does_not_hold_up_other_threads():
    code = """
        done = []

        @lt.fuse
        def spin():
            while not done:
                pass

        thread = threading.Thread(target=spin)
        thread.start()
        time.sleep(0.05)
        done.append(float((lt.arange(1000) * 2).sum()))
        thread.join()
        print(*done)
    """
    assert output_of(code) == "999000.0"
