"""Runs a piece of code in a fresh interpreter, where it may crash, hang or change limits."""

import os
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
_PRELUDE = """
import os, signal, sys, threading, time
import numpy as np
import lazytensor as lt
from tests.safety.processes import start_on_small_stack, status, workers
"""

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals or resource limits")
removes_mapped_file = pytest.mark.skipif(os.name == "nt", reason="Windows keeps mapped files")
unemulated = pytest.mark.skipif(
    "QEMU_CPU" in os.environ,
    reason="qemu ignores memory limits, has threads of its own, and cannot fork beside others",
)
unsanitized = pytest.mark.skipif(
    "asan" in os.environ.get("LD_PRELOAD", ""), reason="ASan has its own use of memory"
)


def run_python(code, *, seconds=300, **variables):
    """The finished process. The time limit only turns a hang into a failure."""
    ours = ("LAZYTENSOR_", "OMP_NUM_THREADS")
    env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return subprocess.run(
        [sys.executable, "-c", _PRELUDE + textwrap.dedent(code)],
        env=env | {"OPENBLAS_NUM_THREADS": "1"} | variables,
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=seconds,
    )


def output_of(code, **options):
    """What the code prints. It must exit cleanly."""
    process = run_python(code, **options)
    assert process.returncode == 0, process.stderr
    assert not process.stderr
    return process.stdout.strip()


def status(field):
    """One of this process's memory figures, such as VmRSS, in bytes."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) << 10 for line in lines if line.startswith(f"{field}:"))


def workers():
    """How many threads this process has that Python did not start."""
    return len(list(Path("/proc/self/task").iterdir())) - threading.active_count()


def start_on_small_stack(work):
    """On 64 KiB. Python 3.14 frees no container within 64 KiB of the end, so it gets that more."""
    size = (128 if sys.version_info >= (3, 14) else 64) << 10
    threading.stack_size(max(size, os.sysconf("SC_THREAD_STACK_MIN") if os.name == "posix" else 0))
    threading.Thread(target=work).start()
