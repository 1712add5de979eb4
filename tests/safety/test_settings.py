"""The environment variables, and the limits of containers."""

import os

import pytest

import lazytensor as lt
from lazytensor._evaluate import machine
from tests.safety.processes import output_of, run_python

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
    ],
)
def test_cpu_quotas(tmp_path, monkeypatch, groups, files, cpus):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert machine.usable_cpus(fake_root(tmp_path, groups, files)) == cpus


@pytest.mark.parametrize(
    ("groups", "files", "memory"),
    [
        ("0::/\n", {"memory.max": "max\n"}, GIB),
        ("0::/a/b\n", {"a/memory.max": f"{GIB // 2}", "a/b/memory.high": f"{GIB // 4}"}, GIB // 4),
        ("0::/\n", {"memory.max": f"{GIB}", "memory.stat": "anon 100\nfile 9000\n"}, GIB - 100),
        ("4:memory:/a\n", {"memory/a/memory.limit_in_bytes": f"{GIB // 2}\n"}, GIB // 2),
        ("4:memory:/\n", {"memory/memory.limit_in_bytes": f"{2**63 - 4096}\n"}, GIB),
    ],
)
def test_memory_limits(tmp_path, groups, files, memory):
    assert machine.available_memory(fake_root(tmp_path, groups, files)) == memory
