"""Time Dask jobs on NumPy chunks and on tensor chunks, in a local cluster of worker processes."""

import argparse
from collections.abc import Callable
from time import process_time
from typing import Any
from uuid import uuid4

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

import lazytensor as lt
from benchmarks import system
from benchmarks.display import markdown_table
from benchmarks.timing import time_calls

SIDE, CHUNK = 8000, 2000


def _computed(chunks: Any) -> Any:
    # A pending chunk is only a recipe, so without this the tensors' side would time no work.
    return chunks.map_blocks(np.ascontiguousarray, meta=np.empty((0, 0), chunks.dtype))


JOBS: dict[str, Callable[[Any, Any], Any]] = {
    "`(a * b + 1) / 2 - a`": lambda a, b: (a * b + 1) / 2 - a,
    "`a.T * b`": lambda a, b: a.T * b,
    "`((a - b) ** 2).sum(1)`": lambda a, b: ((a - b) ** 2).sum(1, keepdims=True),
    "`a + 1`": lambda a, b: a + 1,
}


def _time(client: Client, result: Any) -> tuple[float, float]:
    """Return the elapsed seconds, and the CPU seconds of all the workers."""
    # A new name each time, or the scheduler might still hold the last result.
    result = result.map_blocks(np.asarray, name=uuid4().hex)
    start = sum(client.run(process_time).values())
    elapsed = time_calls(lambda: wait(result.persist()))
    return elapsed, sum(client.run(process_time).values()) - start


def _best_times(client: Client, results: list[Any], rounds: int) -> Any:
    """Return the least of each time for each result, in milliseconds, after comparing them."""
    np.testing.assert_allclose(*(result[:CHUNK].compute() for result in results), rtol=1e-5)
    times = [[_time(client, result) for result in results] for _ in range(rounds)]
    return np.min(times, axis=0) * 1000


def main() -> None:
    """Print the best time of each job on each kind of chunk, as Markdown."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dask_chunks", description=__doc__)
    parser.add_argument("--workers", type=system.positive_int, default=2, help="default: 2")
    parser.add_argument("--rounds", type=system.positive_int, default=5, help="default: 5")
    args = parser.parse_args()

    # Dask starts its workers with OMP_NUM_THREADS=1, so each tensor pass has one thread too.
    cluster = LocalCluster(
        n_workers=args.workers,
        threads_per_worker=1,
        host="127.0.0.1",
        # Left out, the scheduler would serve HTTP on one fixed port of every interface.
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with cluster, Client(cluster) as client:
        rng = da.random.default_rng(0)
        arrays = [rng.random((SIDE, SIDE), np.float32, chunks=CHUNK).persist() for _ in "ab"]
        tensors = [array.map_blocks(lt.asarray).persist() for array in arrays]
        wait(tensors)
        rows = []
        for name, job in JOBS.items():
            results = [_computed(job(*pair)) for pair in (arrays, tensors)]
            times = _best_times(client, results, args.rounds)
            rows.append([name, *(f"{time:.0f}" for time in times.T.flat)])
    print(system.describe(args.workers, "default"), end="\n\n")
    header = ["job, in ms", "elapsed, NumPy", "elapsed, tensors", "CPU, NumPy", "CPU, tensors"]
    print(markdown_table(header, rows))


if __name__ == "__main__":
    main()
