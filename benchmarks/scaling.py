"""Checks that time and memory grow linearly: benchmark cases at their size and at ten times it.

Run `python -m benchmarks.scaling`. Linux only; it needs about 4 GB.
"""

import time
from pathlib import Path

import numpy as np

import lazytensor as lt
from benchmarks.cases import MEAN, STD, random_array

FACTOR = 10

# The dtype, the shape whose first axis is scaled, and the job.
JOBS = {
    "transpose": ("f4", (4096, 4096), lambda x: x.T),
    "split channels": ("u1", (2160, 3840, 3), lambda x: x.transpose(2, 0, 1)),
    "NCHW to NHWC": ("f4", (32, 64, 56, 56), lambda x: x.transpose(0, 2, 3, 1)),
    "normalise": (
        "u1",
        (64, 224, 224, 3),
        lambda x: (x.transpose(0, 3, 1, 2).astype(np.float32) / 255 - MEAN) / STD,
    ),
    "pixelwise": (
        "u1",
        (2160, 3840, 3),
        lambda x: lt.pixelwise_multiply(x, x[::-1], scale=1 / 255),
    ),
    "pad": ("f4", (4096, 4096), lambda x: np.pad(x, 1)),
    "column variance": ("f4", (4096, 4096), lambda x: x.var(axis=0)),
    "sum of squares": ("f4", (4096, 4096), lambda x: (x * x).sum(keepdims=True)),
}


def _status(field: str) -> int:
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) << 10 for line in lines if line.startswith(f"{field}:"))


def measure(name: str, factor: int) -> tuple[float, int]:
    """Return the least CPU time of five runs, and the peak memory beyond the input and output."""
    dtype, shape, job = JOBS[name]
    x = lt.asarray(random_array(np.random.default_rng(0), (factor * shape[0], *shape[1:]), dtype))
    out = np.ones(job(x).shape, job(x).dtype)
    Path("/proc/self/clear_refs").write_text("5")  # Resets this process's peak.
    before, seconds = _status("VmRSS"), []
    for _ in range(5):
        start = time.process_time()
        job(x).materialize(out=out)
        seconds.append(time.process_time() - start)
    return min(seconds), _status("VmHWM") - before


def main() -> None:
    print(f"| job | CPU time at {FACTOR}x, as a multiple | extra MiB at 1x | at {FACTOR}x |")
    print("|---|---|---|---|")
    for name in JOBS:
        (small, small_extra), (large, large_extra) = measure(name, 1), measure(name, FACTOR)
        extras = " | ".join(f"{extra / 2**20:.1f}" for extra in (small_extra, large_extra))
        print(f"| {name} | {large / small:.1f} | {extras} |", flush=True)


if __name__ == "__main__":
    main()
