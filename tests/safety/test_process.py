"""Forks, thread limits, signals and exits, each in an interpreter of its own."""

import pytest

from tests.safety.processes import (
    on_linux,
    on_posix,
    output_of,
    run_python,
    unemulated,
    unsanitized,
)

THREADED = """
lt.set_num_threads(4)
a = np.arange(1500 * 1500).reshape(1500, 1500)
expected = a.T * 2
def is_right():
    return np.array_equal((lt.asarray(a).T * 2).materialize(), expected)
"""

FORKING = """
import warnings
warnings.filterwarnings("ignore", ".*fork", DeprecationWarning)
def child_is_right():
    child = os.fork()
    if child == 0:
        signal.alarm(100)
        os._exit(0 if is_right() and workers() > 0 else 1)
    return os.waitpid(child, 0)[1] == 0
"""

# Many minutes of work, and little memory.
ENDLESS = "endless = np.exp(lt.asarray(np.arange(1e6))[:, None] * np.linspace(0, 1e-6, 10**6))\n"


@on_linux
def test_a_forked_child_starts_workers_of_its_own():
    assert output_of(THREADED + FORKING + "print(is_right(), child_is_right(), is_right())") == (
        "True True True"
    )


@on_linux
@unemulated
def test_idle_workers_end_before_a_fork_and_start_again():
    code = """
is_right(), child_is_right()
while workers() > 0:  # The kernel lists a thread for a moment after it has been joined.
    time.sleep(0.01)
print(is_right(), workers())
"""
    assert output_of(THREADED + FORKING + code) == "True 3"


@on_linux
@unsanitized
@unemulated
def test_forking_while_other_threads_compute():
    code = """
results, done = [], threading.Event()
def keep_busy():
    while not done.is_set():
        results.append(is_right())
threads = [threading.Thread(target=keep_busy) for _ in range(2)]
[thread.start() for thread in threads]
children = [child_is_right() for _ in range(12)]
done.set()
[thread.join() for thread in threads]
print(all(children), all(results), len(results) > 0)
"""
    assert output_of(THREADED + FORKING + code) == "True True True"


@on_linux
@pytest.mark.parametrize(
    ("variables", "count"),
    [
        ({"OMP_NUM_THREADS": "1"}, 0),
        ({"OMP_NUM_THREADS": "3,2"}, 2),
        ({"OMP_NUM_THREADS": "8", "LAZYTENSOR_NUM_THREADS": "1"}, 0),
    ],
)
@unemulated
def test_workers_start_on_first_use_and_within_the_limit(variables, count):
    code = """
        before = workers()
        lt.asarray(np.ones((20, 20))).T.materialize()
        small = workers()
        lt.asarray(np.ones((2000, 2000))).T.materialize()
        print(before, small, workers())
    """
    assert output_of(code, **variables) == f"0 0 {count}"


@on_linux
@unsanitized
@unemulated
def test_the_work_runs_serially_while_threads_cannot_start():
    code = """
import resource
out = np.zeros_like(a)
limits = resource.getrlimit(resource.RLIMIT_AS)
resource.setrlimit(resource.RLIMIT_AS, (status("VmSize") + (3 << 19), limits[1]))  # No stack fits.
(lt.asarray(a).T * 2).materialize(out=out)
resource.setrlimit(resource.RLIMIT_AS, limits)
print(np.array_equal(out, expected), workers(), is_right(), workers())
"""
    assert output_of(THREADED + code) == "True 0 True 3"


@pytest.mark.parametrize("threads", [1, 3])
def test_ctrl_c_stops_an_evaluation_and_leaves_the_tensor_usable(threads):
    code = """
signal.signal(signal.SIGINT, signal.default_int_handler)
total = endless.sum()
for _ in range(2):
    threading.Timer(0.3, signal.raise_signal, (signal.SIGINT,)).start()
    try:
        total.materialize()
    except KeyboardInterrupt:
        print("stopped")
print(endless[0, :2].tolist(), is_right())
"""
    output = output_of(f"{THREADED}lt.set_num_threads({threads})\n{ENDLESS}{code}")
    assert output == "stopped\nstopped\n[1.0, 1.0] True"


@on_posix
def test_an_interrupted_value_is_not_kept_half_done():
    code = """
        a = np.linspace(0, 1, 2_000_000)
        def build(x):
            for _ in range(30):
                x = np.arctan(x) + 1
            return x
        def interrupt(number, frame):
            raise KeyboardInterrupt
        y = build(lt.asarray(a))
        signal.signal(signal.SIGALRM, interrupt)
        lt.explain(y)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.005)
            y.materialize()
        except KeyboardInterrupt:
            print("pending" in repr(y), np.array_equal(y, build(a)))
    """
    assert output_of(code, LAZYTENSOR_NUM_THREADS="2") == "True True"


@pytest.mark.parametrize(
    "ending",
    [
        "assert is_right()",
        "import atexit; atexit.register(lambda: is_right() or os._exit(1))",
        "threading.Thread(target=endless.sum().materialize, daemon=True).start(); time.sleep(0.3)",
        "threading.Thread(target=all, args=[iter(is_right, 0)], daemon=True).start(); is_right()",
    ],
    ids=["idle", "at-exit", "busy-daemon", "looping-daemon"],
)
def test_the_interpreter_exits_cleanly(ending):
    process = run_python(f"{THREADED}{ENDLESS}{ending}\nsys.exit(7)")
    assert (process.returncode, process.stderr) == (7, "")


@pytest.mark.parametrize(
    "write",
    [
        "lt.fuse(lambda x: np.sin(x, out=x))(x)",
        "t = lt.asarray(x); np.sin(t, out=t)",
        "np.sin(lt.asarray(x.copy(), constant=True)).materialize(out=x)",
    ],
)
@on_posix
def test_ctrl_c_leaves_a_write_whole_or_undone(write):
    code = f"""
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        x = np.full(20_000_000, 1e22)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            {write}
            while True:
                time.sleep(0.01)
        except KeyboardInterrupt:
            print(x.min() == x.max())
    """
    assert output_of(code) == "True"
