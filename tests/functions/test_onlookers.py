"""Another thread, a signal handler and the collector look on while a fused function runs."""

import collections
import contextlib
import gc
import signal
import sys
import sysconfig
import threading
import time

import numpy as np
import pytest

import lazytensor as lt
from tests.safety.processes import on_posix, output_of, unemulated

pytestmark = pytest.mark.usefixtures("stress")
shared_global = None
# With no GIL, a collection waits for hundreds of allocations, and then walks the whole heap.
BALLAST = 2000 if sysconfig.get_config_var("Py_GIL_DISABLED") else 0


def make_stage():
    """A function that stores arrays of twos in every kind of place, and one that finds them."""
    box, table, items, queue = Box(), {}, [None], collections.deque(maxlen=1)
    cell = None

    def store(x, turns):
        global shared_global
        nonlocal cell
        for _ in range(turns):
            box.array = x * 2
            box.pair = (1, [x * 2])
            table["key"] = x * 2
            table.update(other=x * 2)
            items[0] = x * 2
            items.append(x * 2)
            del items[1:-1]
            queue.append(x * 2)
            shared_global = x * 2
            cell = x * 2
            own = []
            box.own = own
            own.append(x * 2)
            late = x * 2
            box.closure = lambda: late  # noqa: B023
            late = x * 2
            [[] for _ in range(BALLAST)]

    def find():
        names = dict(vars(box))
        found = [names.get("array"), *names.get("pair", (0, []))[1], *names.get("own", ())]
        found += [*list(table.values()), *items, *list(queue), shared_global, cell]
        found.append(names.get("closure", lambda: None)())
        return [array for array in found if array is not None]

    return store, find


class Box:
    pass


class Witness:
    def __init__(self, find):
        self.find, self.looks, self.wrong = find, 0, 0

    def look(self, *_):
        arrays = self.find()
        self.looks += bool(arrays)
        self.wrong += sum(array.tolist() != [2] * 4 for array in arrays)


@contextlib.contextmanager
def another_thread(witness):
    done, interval = threading.Event(), sys.getswitchinterval()

    def watch():
        while not done.is_set():
            witness.look()

    sys.setswitchinterval(1e-5)
    thread = threading.Thread(target=watch)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)


@contextlib.contextmanager
def a_signal_handler(witness):
    previous = signal.signal(signal.SIGALRM, witness.look)
    signal.setitimer(signal.ITIMER_REAL, 3e-4, 3e-4)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)


@contextlib.contextmanager
def a_finalizer(witness):
    class Garbage:
        def __init__(self):
            self.itself = self

        def __del__(self):
            witness.look()
            if is_running:
                Garbage()

    is_running, thresholds = True, gc.get_threshold()
    Garbage()  # First, or it may grow too old to be collected while it is being made.
    gc.set_threshold(1, 0 if BALLAST else 1, 1 << 30)
    try:
        yield
    finally:
        is_running = False
        gc.set_threshold(*thresholds)
        gc.collect()


@pytest.mark.parametrize(
    "onlooker", [another_thread, pytest.param(a_signal_handler, marks=on_posix), a_finalizer]
)
def test_what_is_stored_where_others_can_reach_it_is_filled(onlooker):
    store, find = make_stage()
    witness, deadline = Witness(find), time.monotonic() + 60
    enough = 30 if BALLAST and onlooker is a_finalizer else 300
    with onlooker(witness):
        while witness.looks < enough and time.monotonic() < deadline:
            lt.fuse(store)(np.ones(4, int), 20)
    assert witness.looks >= enough
    assert witness.wrong == 0


@pytest.mark.parametrize(
    "store", ["flags['go'] = True", "box.go = True", "items.append(1)", "cells[0] = 1"]
)
def test_a_store_may_tell_another_thread_to_change_the_source(store):
    names = {"flags": {}, "box": Box(), "items": [], "cells": np.zeros(1), "done": []}
    exec(f"def f(x):\n y = x * 2\n {store}\n while not done: pass\n return y", names)
    x = np.ones(4, int)

    def change():
        while not (names["flags"] or vars(names["box"]) or names["items"] or names["cells"][0]):
            time.sleep(1e-4)
        x[:] = 0
        names["done"].append(True)

    thread = threading.Thread(target=change)
    thread.start()
    assert lt.fuse(names["f"])(x).tolist() == [2] * 4
    thread.join()


def test_a_finalizer_may_call_a_fused_function():
    results = []

    class Garbage:
        def __del__(self):
            results.append(lt.fuse(lambda x: (x + 1).T)(np.ones((2, 2), int)).tolist())

    @lt.fuse
    def work(x):
        for _ in range(50):
            garbage = Garbage()
            garbage.itself = garbage
            x = np.pad(x, 1)[1:-1] + 1
        return x

    thresholds = gc.get_threshold()
    gc.set_threshold(1)
    try:
        assert work(np.zeros(3, int)).tolist() == [50] * 3
    finally:
        gc.set_threshold(*thresholds)
    gc.collect()
    assert results == [[[2, 2], [2, 2]]] * 50


def test_nothing_is_left_unfilled_under_a_trace_function():
    seen = []

    def trace(frame, event, _):
        if frame.f_code.co_name == "function" and "y" in frame.f_locals:
            seen.append(frame.f_locals["y"].tolist())
        return trace

    @lt.fuse
    def function(x):
        y = x * 2
        return y + 1

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        function(np.ones(2, int))
    finally:
        sys.settrace(previous)
    assert seen == [[2, 2]] * 2


def test_a_tracebacks_frames_hold_filled_arrays():
    @lt.fuse
    def function(x):
        y = x * 2
        return y[9]

    with pytest.raises(IndexError) as raised:
        function(np.ones(2, int))
    assert raised.tb.tb_next.tb_frame.f_locals["y"].tolist() == [2, 2]


@pytest.mark.parametrize(
    "block",
    ["with lock:\n  y = slow(x)", "lock.acquire()\n try: y = slow(x)\n finally: lock.release()"],
)
@on_posix
def test_ctrl_c_in_the_fill_at_the_end_of_a_block_releases_its_lock(block):
    program = f"""
def slow(x):
 for _ in range(30): x = np.sin(x)
 return x
def f(x, lock):
 signal.setitimer(signal.ITIMER_REAL, 0.05)
 {block}
 time.sleep(60)
signal.signal(signal.SIGALRM, signal.default_int_handler)
lock = threading.Lock()
try:
 lt.fuse(f)(np.ones(3_000_000), lock)
except KeyboardInterrupt:
 print(lock.locked())
"""
    assert output_of(program) == "False"


@on_posix
@unemulated
def test_a_child_forked_beside_unfilled_arrays_fuses_too():
    program = """
        import warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        is_done = []
        @lt.fuse
        def hold(x):
            while not is_done:
                y = x * 2
        thread = threading.Thread(target=hold, args=(np.ones(100_000),))
        thread.start()
        for _ in range(5):
            if not os.fork():
                os._exit(int(lt.fuse(lambda x: (x + 1).sum())(np.ones(100_000)) != 200_000))
            assert os.wait()[1] == 0
        is_done.append(True)
        print("done")
    """
    assert output_of(program) == "done"
