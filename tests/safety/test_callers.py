"""Several Python threads at once."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import lazytensor as lt
from lazytensor._native.run import readers
from tests.safety.processes import output_of, unsanitized
from tests.support import assert_same_bits, random_array

CALLERS = 8


@pytest.fixture(autouse=True)
def frequent_switches():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(interval)


def at_once(function):
    barrier = threading.Barrier(CALLERS)

    def call(index):
        barrier.wait()
        return function(index)

    with ThreadPoolExecutor(CALLERS) as executor:
        return list(executor.map(call, range(CALLERS)))


def test_callers_with_their_own_tensors(each_engine):
    def work(index):
        for size in (5, 60 + index, 300):
            a = random_array((size, size), "i4", index)
            assert_same_bits(lt.asarray(a).T * 3 + a, a.T * 3 + a)
            assert_same_bits(lt.asarray(a).max(axis=0), a.max(axis=0))

    at_once(work)


def test_callers_on_one_tensor_share_one_result(each_engine):
    a = random_array((300, 300), "i4")
    for _ in range(4):
        x = lt.asarray(a)
        y = (x.T - x.max(axis=0)) * 3
        results = at_once(lambda _, y=y: y.materialize())
        assert len({result.ctypes.data for result in results}) == 1
        assert_same_bits(results[0], (a.T - a.max(axis=0)) * 3)


def test_callers_on_different_parts_of_one_graph(each_engine):
    a = random_array((200, 200), "i8")
    tensors, arrays = [lt.asarray(a)], [a]
    for values in (tensors, arrays):
        for _ in range(CALLERS):
            values.append(values[-1].T // 3 + values[-1])
    for got, expected in zip(
        at_once(lambda i: np.asarray(tensors[i + 1])), arrays[1:], strict=True
    ):
        assert_same_bits(got, expected)


def test_a_pending_value_survives_writes_from_other_threads(each_engine):
    for _ in range(4):
        x = lt.asarray(np.ones((CALLERS, 20_000)))
        doubled = x * 2

        def read_or_write(index, x=x, doubled=doubled):
            if index % 2:
                x[index] = 5
            return np.array(doubled)

        assert all((result == 2).all() for result in at_once(read_or_write))


def test_a_snapshot_that_another_write_overtakes_is_dropped(monkeypatch):
    x = lt.asarray(np.ones((2, 30_000)))
    doubled = x * 2
    snapshots = readers.snapshots

    def overtaken(views):
        monkeypatch.undo()
        x[1] = 7  # As another thread might, while this one copies.
        return snapshots(views)

    monkeypatch.setattr(readers, "snapshots", overtaken)
    x[0] = 5
    assert doubled.tolist() == [[2] * 30_000] * 2
    assert x.tolist() == [[5] * 30_000, [7] * 30_000]


@pytest.mark.parametrize("size", [3000, 400_000])
def test_an_update_in_place_reads_the_old_values_while_another_thread_writes(size):
    for round in range(30):
        x, y = lt.asarray(np.zeros(size)), lt.asarray(np.ones(size))
        p, barrier = np.sin(y), threading.Barrier(2)

        def overwrite(y=y, barrier=barrier, round=round):
            barrier.wait()
            y[slice(None) if round % 2 else slice(-9, None)] = 0

        writer = threading.Thread(target=overwrite)
        writer.start()
        barrier.wait()
        x += p
        writer.join()
        assert_same_bits(x, np.sin(np.ones(size)))


def test_two_updates_that_read_each_others_targets():
    for _ in range(20):
        x, y = lt.asarray(np.ones(300_000)), lt.asarray(np.full(300_000, 2.0))
        updates = [(x, np.exp2(y)), (y, np.exp2(x))]
        with ThreadPoolExecutor(2) as executor:
            list(executor.map(lambda update: update[0].__iadd__(update[1]), updates))
        assert_same_bits(np.stack([x, y]), np.full((300_000, 2), [5.0, 4.0]).T)


@unsanitized
def test_a_caller_with_a_small_stack():
    code = """
        from tests.safety.tour import JOBS

        def work():
            for side in (20, 100, 1100):
                for dtype in ("u1", "f4"):
                    array = np.random.default_rng(0).integers(0, 200, (side, side, 3)).astype(dtype)
                    for job in JOBS:
                        assert np.array_equal(job(lt.asarray(array)).materialize(), job(array))
            print("right")

        start_on_small_stack(work)
    """
    assert output_of(code) == "right"
