"""What importing lazytensor does, in a new interpreter and in either order with its neighbours."""

import subprocess
import sys
from pathlib import Path

import pytest

import lazytensor as lt


def output_of(*lines):
    run = subprocess.run(
        [sys.executable, "-W", "error", "-c", "\n".join(lines)], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return run.stdout.split()


def test_it_loads_no_library_but_numpy():
    loaded = output_of(
        "import sys, numpy",
        "before = set(sys.modules)",
        "import lazytensor",
        "print(*(name for name in set(sys.modules) - before if sys.modules[name].__spec__))",
    )
    libraries = {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names
    assert libraries <= {"lazytensor", "numpy"}
    assert {"numpy.f2py", "numpy.ma", "numpy.random", "numpy.testing"}.isdisjoint(loaded)


@pytest.mark.skipif(not Path("/proc/self/task").exists(), reason="counts threads in /proc")
def test_it_starts_no_thread():
    count = "print(len(os.listdir('/proc/self/task')))"
    before, after = output_of("import os, numpy", count, "import lazytensor", count)
    # An editable install runs ninja, and OpenBLAS may drop its threads when a process forks.
    assert int(after) <= int(before)


@pytest.mark.parametrize("order", ["lazytensor, threadpoolctl", "threadpoolctl, lazytensor"])
def test_threadpoolctl_lists_and_limits_the_threads(order):
    pytest.importorskip("threadpoolctl")
    assert output_of(
        f"import {order}",
        "lazytensor.set_num_threads(3)",
        "(pool,) = [p for p in threadpoolctl.threadpool_info() if p['user_api'] == 'lazytensor']",
        "print(pool['num_threads'], pool['version'] == lazytensor.__version__)",
        "with threadpoolctl.threadpool_limits(1): print(lazytensor.get_num_threads())",
        "with threadpoolctl.threadpool_limits(1, 'blas'): print(lazytensor.get_num_threads())",
        "print(type(threadpoolctl.__loader__).__name__)",
    ) == ["3", "True", "1", "3", "SourceFileLoader"]


@pytest.mark.parametrize("order", ["lazytensor, dask.array", "dask.array, lazytensor"])
def test_dask_knows_a_tensor(order):
    pytest.importorskip("dask")
    assert output_of(
        f"import {order}",
        "from dask.sizeof import sizeof",
        "tensor = lazytensor.ones(1000)",
        "print(sizeof(tensor), (dask.array.ones(1000) + tensor).sum().compute().item())",
    ) == ["8000", "2000.0"]


def test_looking_for_a_neighbour_does_not_load_it_or_use_up_the_hook():
    pytest.importorskip("threadpoolctl")
    assert output_of(
        "import importlib.util, sys, lazytensor",
        "print(importlib.util.find_spec('threadpoolctl').name in sys.modules)",
        "import threadpoolctl",
        "print(len(threadpoolctl.ThreadpoolController().select(user_api='lazytensor')))",
    ) == ["False", "1"]


@pytest.mark.parametrize("order", ["lazytensor, threadpoolctl", "threadpoolctl, lazytensor"])
def test_a_failed_registration_breaks_neither_import(order, tmp_path):
    (tmp_path / "threadpoolctl.py").write_text("register = print\nis_stand_in = True")
    assert output_of(
        f"import sys; sys.path.insert(0, {str(tmp_path)!r})",
        f"import {order}",
        "print(threadpoolctl.is_stand_in)",
    ) == ["True"]


@pytest.mark.parametrize("limit", [5000, 2**32 + 2])
def test_threadpoolctl_cannot_pass_the_cap(limit):
    threadpoolctl = pytest.importorskip("threadpoolctl")
    with threadpoolctl.threadpool_limits(limit, "lazytensor"):
        assert lt.get_num_threads() == 1024


def test_it_needs_none_of_numpys_private_names():
    assert output_of(
        "import numpy as np",
        "del np._core.umath._extobj_contextvar, np._NoValue, np._core",
        "import lazytensor as lt",
        "print(np.clip(lt.asarray(np.arange(5)) * 2, 1, 6).sum(0).item())",
    ) == ["19"]


def test_importing_sets_no_warning_filter():
    lines = "import warnings, numpy", "before = warnings.filters[:]", "import lazytensor"
    assert output_of(*lines, "print(warnings.filters == before)") == ["True"]
