"""The environment variables, and the limits of containers."""

import os
import sys

import pytest

import lazytensor as lt
from lazytensor._system import machine
from tests.safety.processes import on_linux, output_of, run_python, unemulated

GIB = 1 << 30


@pytest.mark.parametrize(
    ("name", "value"),
    [("LAZYTENSOR_NUM_THREADS", value) for value in ["0", "-2", "two", "1.5", "9" * 5000]]
    + [("LAZYTENSOR_ISA", "sse9")],
    ids=lambda text: text[:22],
)
def test_a_bad_value_is_named(name, value):
    message = run_python("", **{name: value}).stderr.splitlines()[-1]
    assert message.startswith(f"ValueError: {name} must be")
    assert value[:20] in message


def test_good_values_are_obeyed():
    variables = {"LAZYTENSOR_NUM_THREADS": " 5 ", "LAZYTENSOR_ISA": "Baseline"}
    shown = output_of("lt.show_config()", **variables)
    assert "threads: 5\n" in shown
    assert "instruction set: baseline " in shown


@pytest.mark.parametrize("value", ["many", "0", "9" * 5000], ids=lambda text: text[:4])
def test_a_bad_value_for_openmp_is_ignored(value):
    threads = output_of("print(lt.get_num_threads())", OMP_NUM_THREADS=value)
    assert int(threads) == machine.usable_cpus()


@pytest.mark.parametrize(("count", "error"), [(0, ValueError), (-1, ValueError), (2.0, TypeError)])
def test_a_bad_thread_count_changes_nothing(count, error):
    before = lt.get_num_threads()
    with pytest.raises(error):
        lt.set_num_threads(count)
    assert lt.get_num_threads() == before


@pytest.mark.skipif(sys.version_info < (3, 13), reason="older Pythons have no such variable")
def test_the_default_follows_pythons_count_of_cpus():
    assert output_of("print(lt.get_num_threads())", PYTHON_CPU_COUNT="1") == "1"


@on_linux
@unemulated
def test_workers_keep_to_the_cpus_of_the_process_and_not_of_their_first_caller():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("needs two CPUs")
    code = """
        from pathlib import Path

        def job(cpus):
            os.sched_setaffinity(0, cpus)
            (lt.asarray(np.ones(1 << 21)) * 2).materialize()

        def workers_cpus():
            others = {int(task.name) for task in Path("/proc/self/task").iterdir()}
            return [os.sched_getaffinity(n) for n in others - {os.getpid(), thread.native_id}]

        lt.set_num_threads(2)
        every = os.sched_getaffinity(0)
        (thread := threading.Thread(target=job, args=({min(every)},))).start()
        thread.join()
        print(workers_cpus() == [every])
        job({max(every)})
        print(workers_cpus() == [{max(every)}])
    """
    assert output_of(code).split() == ["True", "True"]


def test_large_results_use_the_memory_handler_in_force():
    code = """
        import ctypes as c
        from numpy._core import _multiarray_umath as core

        def api(name, result, *arguments):
            return c.PYFUNCTYPE(result, *arguments)((name, c.pythonapi))

        pointer_in = api("PyCapsule_GetPointer", c.c_void_p, c.py_object, c.c_char_p)
        table = c.cast(pointer_in(core._ARRAY_API, None), c.POINTER(c.c_void_p))
        set_handler = c.PYFUNCTYPE(c.py_object, c.py_object)(table[304])
        default = c.PYFUNCTYPE(c.py_object)(table[305])()

        # The default handler under another name. Its memory has to outlive every array.
        handler = api("PyMem_RawMalloc", c.c_void_p, c.c_size_t)(256)
        c.memmove(handler, pointer_in(default, b"mem_handler"), 128 + 5 * 8)
        c.memmove(handler, b"pinned\\0", 7)
        c.memmove(handler + 192, b"mem_handler\\0", 12)
        new = api("PyCapsule_New", c.py_object, c.c_void_p, c.c_void_p, c.c_void_p)
        set_handler(new(handler, handler + 192, None))

        a = np.ones(1 << 20)
        for result in a * 2, np.array(lt.asarray(a) * 2), lt.fuse(lambda x: x * 2)(a):
            print(core.get_handler_name(result))
    """
    assert output_of(code).split() == ["pinned"] * 3


def fake_root(root, groups, files):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    files |= {"proc/self/cgroup": groups, "proc/meminfo": f"MemAvailable: {GIB >> 10} kB\n"}
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


V1_PERIOD = {"cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("groups", "files", "cpus"),
    [
        ("", {}, 64),
        ("0::/\n", {"cpu.max": "max 100000\n"}, 64),
        ("0::/\n", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/\n", {"cpu.max": "1000 100000\n"}, 1),
        ("0::/a:b/c\n", {"a:b/cpu.max": "400000 100000", "a:b/c/cpu.max": "800000 100000"}, 4),
        ("0::/a\n", {"other/cpu.max": "100000 100000"}, 64),
        ("3:cpu,cpuacct:/hidden\n", {"cpu/cpu.cfs_quota_us": "200000\n", **V1_PERIOD}, 2),
        ("3:cpu:/\n", {"cpu/cpu.cfs_quota_us": "-1\n", **V1_PERIOD}, 64),
        ("nonsense\n0::/a\n", {"cpu.max": "5 0", "a/cpu.max": "500000 100000"}, 5),
        ("0::/\n", {"cpu.max": "a b c"}, 64),
        ("1:cpu:/a\n0::/b\n", {"cpu/b/cpu.cfs_quota_us": "1", "cpu/b/cpu.cfs_period_us": "1"}, 64),
    ],
)
@on_linux
def test_cpu_quotas(tmp_path, monkeypatch, groups, files, cpus):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(os, "process_cpu_count", lambda: 64, raising=False)
    assert machine.usable_cpus(fake_root(tmp_path, groups, files)) == cpus


@pytest.mark.parametrize(
    ("groups", "files", "memory"),
    [
        ("0::/\n", {"memory.max": "max\n"}, GIB),
        ("0::/a/b\n", {"a/memory.max": f"{GIB // 2}", "a/b/memory.high": f"{GIB // 4}"}, GIB // 4),
        ("0::/\n", {"memory.max": f"{GIB}", "memory.stat": "anon 100\nfile 9000\n"}, GIB - 100),
        ("0::/\n", {"memory.max": f"{GIB}", "memory.stat": "anon 100\nshmem 20\n"}, GIB - 120),
        (
            "4:memory:/\n",
            {
                "memory/memory.limit_in_bytes": f"{GIB}",
                "memory/memory.stat": "shmem 5\ntotal_rss 100\ntotal_shmem 20\n",
            },
            GIB - 120,
        ),
        ("4:memory:/a\n", {"memory/a/memory.limit_in_bytes": f"{GIB // 2}\n"}, GIB // 2),
        ("4:memory:/\n", {"memory/memory.limit_in_bytes": f"{2**63 - 4096}\n"}, GIB),
    ],
)
def test_memory_limits(tmp_path, groups, files, memory):
    assert machine.available_memory(fake_root(tmp_path, groups, files)) == memory
