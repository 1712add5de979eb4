"""Threads, the instruction set and the caches: their defaults, and the user's controls."""

import operator
import os

from lazytensor._native import engine
from lazytensor._native.front import following
from lazytensor._native.plan import cache, tuning
from lazytensor._native.runtime import buffers
from lazytensor._system import machine

# Each name allows the instruction sets up to its own, in its own family.
_ISA_CAPS = {
    "baseline": {"baseline"},
    "avx2": {"baseline", "avx2"},
    "avx512": {"baseline", "avx2", "avx512"},
    "neon": {"baseline", "neon"},
}


def set_num_threads(n: int) -> None:
    """Set how many threads an evaluation may use, the calling one included.

    Parameters
    ----------
    n : int
        At least 1. Values above 1024 count as 1024.
    """
    count = operator.index(n)
    if count < 1:
        raise ValueError(f"set_num_threads: n must be at least 1, got {count}")
    engine.set_num_threads(count)


def get_num_threads() -> int:
    """Return how many threads an evaluation may use.

    The default is ``LAZYTENSOR_NUM_THREADS``, else ``OMP_NUM_THREADS``, else the number of CPUs
    that the process's affinity and container quota allow. From Python 3.13, ``PYTHON_CPU_COUNT``
    stands in for the affinity.
    """
    return engine.get_num_threads()


def show_config() -> None:
    """Print the instruction set, the thread count and the cache sizes that plans are made for."""
    caches = [f"L{level} {tuning.current()[f'l{level}'] >> 10} KiB" for level in (1, 2, 3)]
    print(f"instruction set: {engine.isa()} (available: {', '.join(engine.available_isas())})")
    print(f"threads: {get_num_threads()}")
    print(f"caches: {', '.join(caches)}")


def empty_cache() -> None:
    """Give back the freed result buffers (at most 256 MiB) and the plans kept for reuse."""
    cache.clear()
    buffers.empty_cache()


def _default_threads() -> int:
    text = os.environ.get("LAZYTENSOR_NUM_THREADS", "").strip()
    if text and not _count_in(text):
        raise ValueError(f"LAZYTENSOR_NUM_THREADS must be a positive integer, got {text!r}")
    # OpenMP allows a list, one count for each level of nesting. A bad value is not ours to refuse.
    text = text or os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    return _count_in(text) or machine.usable_cpus()


def _count_in(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 20 else 0


def _default_isa() -> str:
    cap = os.environ.get("LAZYTENSOR_ISA", "").strip().lower()
    if cap and cap not in _ISA_CAPS:
        raise ValueError(f"LAZYTENSOR_ISA must be one of {', '.join(_ISA_CAPS)}, got {cap!r}")
    return [name for name in engine.available_isas() if not cap or name in _ISA_CAPS[cap]][-1]


def _is_stressed() -> bool:
    text = os.environ.get("LAZYTENSOR_STRESS", "").strip()
    if text not in ("", "0", "1"):
        raise ValueError(f"LAZYTENSOR_STRESS must be 0 or 1, got {text!r}")
    return text == "1"


machine.detect_caches()
following.set_stress(_is_stressed())
set_num_threads(_default_threads())
engine.use_isa(_default_isa())
