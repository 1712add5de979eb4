"""What the planner knows of the machine: its caches and its CPUs."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from lazytensor._plan import cache


@dataclass(frozen=True, slots=True)
class Machine:
    l1: int = 32 << 10
    l2: int = 512 << 10
    l3: int = 16 << 20
    parallel_bytes: int = 256 << 10  # The least work that pays for one more thread.


def _detect() -> Machine:
    sizes = {}
    for index in Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"):
        with suppress(OSError, ValueError):
            size = int((index / "size").read_text().strip().removesuffix("K")) << 10
            level = int((index / "level").read_text())
            if size and level <= 3 and (index / "type").read_text().strip() != "Instruction":
                sizes[f"l{level}"] = size
    return Machine(**sizes)


_machine = _detect()


def current() -> Machine:
    return _machine


@contextmanager
def override(**sizes: int) -> Iterator[None]:
    """Plans for other sizes, so that tests cross tile and thread boundaries on small arrays."""
    global _machine
    real, _machine = _machine, replace(_machine, **sizes)
    cache.clear()
    try:
        yield
    finally:
        _machine = real
        cache.clear()


def usable_cpus(root: Path = Path("/")) -> int:
    cpus = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min([cpus or 1, *_cpu_quotas(root)]))


def _cpu_quotas(root: Path) -> Iterator[int]:
    """The quotas, in CPUs, of the process's control groups and of those above them."""
    groups = {Path()}
    with suppress(OSError, IndexError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                group = Path(path.lstrip("/"))
                groups |= {group, *group.parents}
    for group in groups:
        for files in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            folder = root / "sys/fs/cgroup" / ("cpu" if len(files) == 2 else "") / group
            with suppress(OSError, ValueError, ZeroDivisionError):
                quota, period = map(int, " ".join((folder / f).read_text() for f in files).split())
                if quota > 0:
                    yield math.ceil(quota / period)
