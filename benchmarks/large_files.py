"""Transposes one mapped file into another with too little memory for both.

Run `python -m benchmarks.large_files`. Linux only, and it needs no privileges: in place of a real
limit, a watcher evicts both files from the page cache whenever they fill more than the cap.
"""

import argparse
import ctypes
import mmap
import os
import tempfile
import threading
import time
from collections.abc import Callable
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import lazytensor as lt
from benchmarks.cases import Array
from lazytensor._system import machine

MIB = 1 << 20
_MOST_TRAFFIC = 10  # Times the two files' size; a run that has moved this much is thrashing.


class MappedFile:
    def __init__(self, path: Path, side: int) -> None:
        self.descriptor = os.open(path, os.O_RDWR)
        self.map = mmap.mmap(self.descriptor, 0)
        self.array = np.frombuffer(self.map, np.uint32).reshape(side, side)
        self._residency = np.zeros(-(-len(self.map) // mmap.PAGESIZE), np.uint8)

    def cached_bytes(self) -> int:
        start, size = ctypes.c_void_p(self.array.ctypes.data), ctypes.c_size_t(len(self.map))
        ctypes.CDLL(None).mincore(start, size, ctypes.c_void_p(self._residency.ctypes.data))
        return int(np.count_nonzero(self._residency & 1)) * mmap.PAGESIZE

    def evict(self) -> None:
        self.map.flush()
        self.map.madvise(mmap.MADV_DONTNEED)
        os.posix_fadvise(self.descriptor, 0, 0, os.POSIX_FADV_DONTNEED)


def _disk_traffic() -> Array:
    figures = dict(line.split(": ") for line in Path("/proc/self/io").read_text().splitlines())
    return np.array([int(figures["read_bytes"]), int(figures["write_bytes"])])


def _with_lazytensor(source: Array, out: Array, memory: int) -> None:
    with machine.override(memory=memory):
        lt.asarray(source).T.materialize(out=out)


CONTENDERS: dict[str, Callable[[Array, Array, int], None]] = {
    "lazytensor": _with_lazytensor,
    "lazytensor, one pass": lambda source, out, _: _with_lazytensor(source, out, 1 << 60),
    "NumPy": lambda source, out, _: np.copyto(out, source.T),
}


def _measure(name: str, folder: Path, side: int, cap: int) -> None:
    files = [MappedFile(folder / file, side) for file in ("source", "out")]
    source, out = (file.array for file in files)
    size = source.nbytes
    files[0].evict()
    before, start = _disk_traffic(), time.perf_counter()
    job = threading.Thread(target=CONTENDERS[name], args=(source, out, cap), daemon=True)
    job.start()
    while job.is_alive() and (_disk_traffic() - before).sum() < _MOST_TRAFFIC * 2 * size:
        job.join(0.01)
        if sum(file.cached_bytes() for file in files) > cap:
            for file in files:
                file.evict()
    files[1].map.flush()
    read, written = (_disk_traffic() - before) / size
    seconds = f"{time.perf_counter() - start:.1f}"
    if job.is_alive():
        seconds = f"stopped after {seconds}"
    else:
        assert np.array_equal(out[::997], source[:, ::997].T)
    print(f"| {name} | {read:.1f} | {written:.1f} | {seconds} |", flush=True)
    os._exit(0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=16384, help="of the square uint32 matrix")
    parser.add_argument("--cap", type=int, default=512, help="MiB of page cache")
    parser.add_argument("--folder", default=".", help="where the two temporary files go")
    args = parser.parse_args()
    size = 4 * args.side**2
    print(f"{size // MIB} MiB a file, {args.cap} MiB of cache; traffic in multiples of a file\n")
    print("| | read | written | seconds |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory(dir=args.folder) as name:
        folder = Path(name)
        with (folder / "source").open("wb") as file:
            for row in range(args.side):
                file.write((np.arange(args.side, dtype=np.uint32) + row * args.side).data)
        for contender in CONTENDERS:
            with (folder / "out").open("wb") as file:
                file.truncate(size)
            task = (contender, folder, args.side, args.cap * MIB)
            process = get_context("spawn").Process(target=_measure, args=task)
            process.start()
            process.join()


if __name__ == "__main__":
    main()
