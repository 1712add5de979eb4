"""Runs the cases in interleaved rounds, with each contender in a process of its own."""

import json
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from typing import Any

from tqdm import tqdm

from benchmarks import system
from benchmarks.cases import Case
from benchmarks.contenders import PEERS
from benchmarks.results import Results, Row

_SMALL_JOB_CONTENDERS = ("lazytensor", "numpy", "torch")


class _Worker:
    """The parent's end of a worker process."""

    def __init__(self, name: str, threads: int, allocator: str) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.worker", name, str(threads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=Path(__file__).parent.parent,
            env=system.environment(threads, allocator),
        )

    def receive(self) -> Any:
        assert self._process.stdout
        if line := self._process.stdout.readline():
            return json.loads(line)
        return {"error": f"the worker exited with status {self._process.wait()}"}

    def measure(self, name: str) -> Any:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # `receive` reports a dead worker
            print(json.dumps(name), file=self._process.stdin, flush=True)
        return self.receive()

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._process.communicate()


def run(
    cases: Sequence[Case], peers: Sequence[str], *, rounds: int, threads: int, allocator: str
) -> Results:
    """Time `cases` for lazytensor and those of `peers` that are installed."""
    rows = [Row(case.name, case.group, case.description) for case in cases]
    results = Results(system.describe(threads, allocator), rounds, rows)
    results.skipped = [peer for peer in peers if find_spec(PEERS[peer].package) is None]
    system.confine(threads)
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(closing(_Worker(name, threads, allocator)))
            for name in ("lazytensor", *peers)
            if name not in results.skipped
        }
        for name, worker in workers.items():
            greeting = worker.receive()
            if "error" in greeting:
                results.failures.append(f"{name} did not start: {greeting['error']}")
            else:
                results.versions[name] = greeting["version"]
        _measure({name: workers[name] for name in results.versions}, results)
    return results


def _measure(workers: dict[str, _Worker], results: Results) -> None:
    steps = [
        (row, name)
        for _, row, name in product(range(results.rounds), results.rows, workers)
        if row.group != "small" or name in _SMALL_JOB_CONTENDERS
    ]
    progress = tqdm(steps, leave=False, disable=None, unit="job")
    for row, name in progress:
        progress.set_postfix_str(f"{row.name}, {name}")
        reply = workers[name].measure(row.name)
        if "error" in reply:
            failure = f"{name} on {row.name}: {reply['error']}"
            if failure not in results.failures:
                results.failures.append(failure)
        for column, seconds in reply.get("seconds", {}).items():
            row.seconds[column] = min(seconds, row.seconds.get(column, seconds))
