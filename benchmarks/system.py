"""The conditions of a run: threads, allocator, turns and hardware."""

import argparse
import os
import platform
import sys
from contextlib import suppress
from pathlib import Path

from benchmarks.turns import TURNS

ROOT = Path(__file__).resolve().parent.parent

# Page faults can triple a time at random, so malloc keeps its memory for every contender.
_KEEP_MEMORY = (
    "glibc.malloc.mmap_max=0:glibc.malloc.arena_max=1:"
    "glibc.malloc.hugetlb=1:glibc.malloc.trim_threshold=17179869184"
)
_THREAD_VARIABLES = (
    "LAZYTENSOR_NUM_THREADS",
    "MKL_NUM_THREADS",
    "NUMEXPR_MAX_THREADS",
    "NUMEXPR_NUM_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)


def positive_int(text: str) -> int:
    """Parse a count from the command line."""
    if int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be at least 1, got {text}")
    return int(text)


def parser(module: str, description: str | None) -> argparse.ArgumentParser:
    """Return a command's parser, with the options that set the conditions."""
    result = argparse.ArgumentParser(prog=f"python -m {module}", description=description)
    add = result.add_argument
    add("--threads", type=positive_int, default=len(_cpus()), metavar="N", help="default: all")
    add(
        "--allocator",
        choices=("keep", "default"),
        default="keep",
        help="'keep' (the default) stops glibc's malloc from returning memory to the system",
    )
    add("--turns", type=positive_int, default=TURNS, metavar="N", help=f"default: {TURNS}")
    return result


def environment(threads: int, allocator: str) -> dict[str, str]:
    """Return the environment for a process that takes timings."""
    variables = dict(os.environ) | dict.fromkeys(_THREAD_VARIABLES, str(threads))
    # Or torch.compile starts a pool of processes, which would run on while its own is stopped.
    variables["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    variables.pop("GLIBC_TUNABLES", None)
    if allocator == "keep":
        variables["GLIBC_TUNABLES"] = _KEEP_MEMORY
    return variables


def confine(threads: int) -> None:
    """Keep this process and its children to `threads` CPUs, the only limit that JAX obeys."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, _cpus()[:threads])


def enter(threads: int, allocator: str) -> None:
    """Put this process under the conditions, which may start its command again."""
    confine(threads)
    wanted = environment(threads, allocator)
    # glibc reads its tunables only when a process starts.
    if wanted != dict(os.environ):
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], wanted)


def describe(threads: int, allocator: str) -> str:
    """Return the hardware and conditions in one line."""
    malloc = "malloc keeping its memory" if allocator == "keep" else "default allocator"
    cap = os.environ.get("LAZYTENSOR_ISA")
    return (
        f"{_cpu_model()}, {threads} of {os.cpu_count()} CPUs, {malloc}; "
        f"{platform.system()} {platform.machine()}, Python {platform.python_version()}"
        + (f"; LAZYTENSOR_ISA={cap}" if cap else "")
    )


def _cpus() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def _cpu_model() -> str:
    with suppress(OSError):
        text = Path("/proc/cpuinfo").read_text()
        pairs = (line.partition(":") for line in text.splitlines())
        fields = {key.strip(): value.strip() for key, _, value in pairs}
        flags = fields.get("flags", "").split()
        simd = [name for flag, name in (("avx2", "AVX2"), ("avx512f", "AVX-512")) if flag in flags]
        if "model name" in fields:
            return fields["model name"] + (f" ({simd[-1]})" if simd else "")
    return platform.processor() or platform.machine()
