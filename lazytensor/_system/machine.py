"""What the planner knows of the machine: its caches, its CPUs and its memory."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lazytensor._native import engine
from lazytensor._native.plan import cache, tuning
from lazytensor._native.system import probes

_LEAST_MEMORY = 16 << 20
# Each limit, with what counts against it and cannot make way, as cached files do.
_MEMORY_LIMITS = {
    **dict.fromkeys(["memory.max", "memory.high"], ("anon", "shmem", "slab_unreclaimable")),
    "memory.limit_in_bytes": ("total_rss", "total_shmem"),
}
_pretended_memory = 0


def detect_caches() -> None:
    """Tells the planner their sizes, where the system gives them."""
    tuning.update(**{f"l{level}": size for level, size in probes.cache_sizes().items()})


@contextmanager
def override(*, memory: int = 0, **constants: int) -> Iterator[None]:
    """Plans for other sizes, so that tests cross tile and thread boundaries on small arrays."""
    global _pretended_memory
    real, real_memory = tuning.current(), _pretended_memory
    tuning.update(**constants)
    _pretended_memory = memory or real_memory
    cache.clear()
    try:
        yield
    finally:
        tuning.update(**real)
        _pretended_memory = real_memory
        cache.clear()


@contextmanager
def override_cpu(traits: dict[str, bool]) -> Iterator[None]:
    """Takes the routes of another CPU, such as one of `engine.known_cpus()`."""
    real = engine.use_traits(traits)
    try:
        with override():
            yield
    finally:
        engine.use_traits(real)


def usable_cpus(root: Path = Path("/")) -> int:
    if sys.version_info >= (3, 13):
        cpus = os.process_cpu_count()  # It obeys PYTHON_CPU_COUNT and `-X cpu_count`.
    else:
        cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min([cpus or 1, *_cpu_quotas(root)]))


def available_memory(root: Path = Path("/")) -> int:
    """The bytes that the process can count on for the pages of mapped files."""
    if _pretended_memory:
        return _pretended_memory
    sizes = [probes.memory_size()]
    sizes += [size << 10 for size in _figures(root / "proc/meminfo", "MemAvailable:")]
    for folder in _control_groups(root, "memory"):
        for name, kinds in _MEMORY_LIMITS.items():
            taken = sum(_figures(folder / "memory.stat", *kinds))
            sizes += [limit - taken for limit in _numbers(folder, name)]
    return max(min(sizes), _LEAST_MEMORY)


def _cpu_quotas(root: Path) -> Iterator[int]:
    for folder in _control_groups(root, "cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            match _numbers(folder, *names):
                case [quota, period] if quota > 0 and period > 0:
                    yield math.ceil(quota / period)


def _control_groups(root: Path, controller: str) -> list[Path]:
    """Where the limits of the process's groups, and of those above them, may lie: v2 and v1."""
    groups = {"": Path(), controller: Path()}  # Each hierarchy has a path of its own.
    for line in _text(root / "proc/self/cgroup").splitlines():
        match line.split(":", 2):
            case [_, names, path] if not names or controller in names.split(","):
                groups[controller if names else ""] = Path(path.lstrip("/"))
    return [
        root / "sys/fs/cgroup" / tree / group
        for tree, own in groups.items()
        for group in (own, *own.parents)
    ]


def _numbers(folder: Path, *names: str) -> list[int]:
    words = [word for name in names for word in _text(folder / name).split()]
    return [int(word) for word in words if word.isdecimal()]


def _figures(file: Path, *labels: str) -> list[int]:
    rows = [line.split() for line in _text(file).splitlines()]
    return [int(row[1]) for row in rows if row[1:] and row[0] in labels and row[1].isdecimal()]


def _text(file: Path) -> str:
    try:
        return file.read_text(errors="surrogateescape")
    except (OSError, ValueError):
        return ""
