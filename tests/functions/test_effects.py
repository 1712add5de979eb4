"""Writes and changes to containers happen when, and where, they do in plain code."""

import asyncio
import threading
import time

import numpy as np
import pytest

import lazytensor as lt
from tests.functions.inputs import grid
from tests.safety.processes import output_of, removes_mapped_file


def test_write_after_asarray_reaches_a_strided_argument():
    @lt.fuse
    def bump(x):
        x = np.asarray(x)
        x += 1

    image = np.zeros((8, 8, 3))
    bump(image[..., 0])
    assert image.sum() == 64


def test_output_of_another_library_fills_a_strided_view():
    ndimage = pytest.importorskip("scipy.ndimage")
    image = np.zeros((8, 8, 3))
    lt.fuse(lambda x: ndimage.uniform_filter(np.ones((8, 8)), output=x[..., 0]))(image)
    assert image.sum() == 64


def test_output_of_another_library_fills_a_contiguous_part_of_a_new_array():
    ndimage = pytest.importorskip("scipy.ndimage")

    @lt.fuse
    def f(x):
        y = x * 0
        ndimage.uniform_filter(x[0], output=y[0])
        return y

    assert f(np.ones((2, 300, 300)))[0].all()


def test_nditer_writes_to_a_fortran_argument():
    @lt.fuse
    def clear(x):
        with np.nditer(x, op_flags=["readwrite"]) as cells:
            for cell in cells:
                cell[...] = 0

    x = np.ones((3, 3), order="F")
    clear(x)
    assert not x.any()


def test_async_function_updates_its_dict():
    @lt.fuse
    async def step(state):
        state["w"] = state["w"] * 2

    state = {"w": np.ones(3)}
    asyncio.run(step(state))
    assert state["w"][0] == 2


def test_generator_drains_its_list():
    @lt.fuse
    def drain(queue):
        while queue:
            yield queue.pop()

    queue = [np.ones(3)]
    list(drain(queue))
    assert not queue


def test_stored_list_is_the_callers():
    class Model:
        @lt.fuse
        def __init__(self, history):
            self.history = history

    history = [np.ones(3)]
    Model(history).history.append(1)
    assert len(history) == 2


def test_dict_shows_changes_made_through_another_name():
    params = {"w": np.ones(3), "rate": 1.0}

    @lt.fuse
    def step(p):
        params["rate"] = 0.5
        return p["w"] * p["rate"]

    assert step(params)[0] == 0.5


def test_updates_under_a_lock_are_all_kept():
    lock, barrier = threading.Lock(), threading.Barrier(4)

    @lt.fuse
    def add(state, x):
        barrier.wait()
        with lock:
            state["total"] = state["total"] + x

    state = {"total": np.zeros(3)}
    threads = [threading.Thread(target=add, args=(state, np.ones(3))) for _ in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert state["total"][0] == 4


def test_loop_sees_a_stop_flag():
    @lt.fuse
    def loop(state, deadline):
        while not state["stop"] and time.time() < deadline:
            state["x"] += 1
        return state["stop"]

    state = {"x": np.zeros(3), "stop": False}
    threading.Timer(0.2, state.update, kwargs={"stop": True}).start()
    assert loop(state, time.time() + 1)


def test_write_through_ravel_of_a_fortran_result():
    @lt.fuse
    def f(x):
        y = np.zeros_like(x)
        y.ravel("F")[:] = 1
        return y

    assert f(grid("F")).all()


def test_argument_written_through_asarray():
    @lt.fuse
    def f(x):
        raw = np.asarray(x)
        y = x * 2
        raw[5, 5] = 9
        return y

    assert f(grid())[5, 5] == grid()[5, 5] * 2


def test_argument_written_through_an_attribute():
    class Solver:
        u = grid()

        @lt.fuse
        def step(self, u):
            before = u.max()
            self.u[5, 5] = 9
            return before

    assert Solver().step(Solver.u) < 1


def test_argument_refilled_by_a_closure():
    frame = np.zeros((480, 640), np.uint8)

    def grab(k):
        frame[:] = 0
        frame[100 + 10 * k : 110 + 10 * k, 200:210] = 1

    @lt.fuse
    def integrate(x):
        total = 0
        for k in range(3):
            grab(k)
            total = total + x
        return total

    assert integrate(frame).max() == 1


def test_argument_refilled_whole_is_not_an_error():
    x = grid()

    @lt.fuse
    def f(a):
        y = a * 2
        x[...] = 0
        return y

    assert np.array_equal(f(x), grid() * 2)


def test_read_under_a_lock_stays_under_it():
    lock, x = threading.Lock(), grid()

    def write():
        with lock:
            x[5, 5] = 9

    @lt.fuse
    def read(a):
        with lock:
            writer = threading.Thread(target=write)
            writer.start()
            y = a * 2
        writer.join()
        return y

    assert read(x)[5, 5] < 2


def test_memmap_that_nobody_wrapped(tmp_path):
    @lt.fuse
    def f(x):
        disk = np.memmap(tmp_path / "a", float, "w+", shape=x.shape)
        y = x + disk
        disk[5, 5] = 9
        return y

    assert f(grid())[5, 5] < 1


@pytest.mark.filterwarnings("ignore")
def test_shuffle_keeps_every_row():
    x = np.arange(20).reshape(10, 2)
    lt.fuse(lambda x: np.random.default_rng(0).shuffle(x))(x)
    assert len(np.unique(x)) == 20


@removes_mapped_file
def test_saving_over_the_mapped_source(tmp_path):
    program = """
        path = os.environ["SAVED"]
        np.save(path, np.ones((1000, 1000)))
        @lt.fuse
        def double(x):
            y = x * 2
            with open(path, "wb") as file:
                np.save(file, y)
        double(np.load(path, mmap_mode="r"))
        print(np.load(path).sum())
    """
    assert output_of(program, SAVED=str(tmp_path / "a.npy")) == "2000000.0"


def test_memmap_can_be_flushed(tmp_path):
    mapped = np.memmap(tmp_path / "a", float, "w+", shape=3)
    lt.fuse(lambda m: (np.add(m, 1, out=m), m.flush()))(mapped)
    assert np.fromfile(tmp_path / "a").tolist() == [1, 1, 1]


def test_label_fills_an_output_made_within():
    ndimage = pytest.importorskip("scipy.ndimage")

    @lt.fuse
    def labels(mask):
        out = np.zeros_like(mask, dtype=np.int32)
        ndimage.label(mask, output=out)
        return out

    assert labels(grid() > 0.6).any()
