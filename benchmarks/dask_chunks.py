"""Time Dask jobs on NumPy chunks and on tensor chunks, in a local cluster of worker processes."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster, wait

import lazytensor as lt
from benchmarks import report, system
from benchmarks.timing import time_once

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


def _run(result: Any) -> None:
    wait(result.persist())


def _time_job(job: Callable[[Any, Any], Any], inputs: list[list[Any]], rounds: int) -> list[float]:
    with_numpy, with_tensors = (_computed(job(*pair)) for pair in inputs)
    np.testing.assert_allclose(with_tensors[:CHUNK].compute(), with_numpy[:CHUNK].compute(), 1e-5)
    best = [float("inf")] * len(inputs)
    for round_ in range(rounds):
        for side, pair in enumerate(inputs):
            # A new name for each round, or the scheduler might still hold the last result.
            result = _computed(job(*pair))
            result = result.map_blocks(np.asarray, name=f"round-{round_}-{result.name}")
            best[side] = min(best[side], time_once(partial(_run, result)))
    return best


def main() -> None:
    """Print the best time of each job on each kind of chunk, as Markdown."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.dask_chunks", description=__doc__)
    parser.add_argument("--workers", type=system.positive_int, default=2, help="default: 2")
    parser.add_argument("--rounds", type=system.positive_int, default=5, help="default: 5")
    args = parser.parse_args()

    # Dask starts its workers with OMP_NUM_THREADS=1, so each tensor pass has one thread too.
    cluster = LocalCluster(
        n_workers=args.workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster):
        rng = da.random.default_rng(0)
        arrays = [rng.random((SIDE, SIDE), np.float32, chunks=CHUNK).persist() for _ in "ab"]
        tensors = [array.map_blocks(lt.asarray).persist() for array in arrays]
        wait(tensors)
        rows = []
        for name, job in JOBS.items():
            numpy, lazy = _time_job(job, [arrays, tensors], args.rounds)
            rows.append([name, f"{numpy * 1e3:.0f}", f"{lazy * 1e3:.0f}", f"{numpy / lazy:.1f}"])
    print(system.describe(args.workers, "default"), end="\n\n")
    print(report.markdown_table(["job", "NumPy chunks, ms", "tensor chunks, ms", "ratio"], rows))


if __name__ == "__main__":
    main()
