"""Runs the cases by turns, with each contender in a process that is stopped while another runs."""

import json
import math
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from benchmarks import system
from benchmarks.cases import Case
from benchmarks.contenders import AGAINST, LAZYTENSOR, LIMIT, PEERS
from benchmarks.display import progress
from benchmarks.results import Results, Row
from benchmarks.turns import Turn, take_turns


class _WorkerError(Exception):
    """A worker died, or could not do what it was asked."""


class _Worker:
    """The parent's end of a worker process.

    The process runs only while it answers, or its idle threads could spin during another's turn.
    """

    def __init__(self, name: str, threads: int, environment: dict[str, str]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-m", "benchmarks.worker", name, str(threads)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=system.ROOT,
            env=environment,
            # If the parent is killed, the kernel hangs up on a stopped group that it leaves.
            process_group=0,
        )

    def receive(self) -> Any:
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line:
            raise _WorkerError(f"the worker exited with status {self._process.wait()}")
        self._process.send_signal(signal.SIGSTOP)
        if self._process.returncode is None:
            os.waitpid(self._process.pid, os.WUNTRACED)
        reply = json.loads(line)
        if "error" in reply:
            raise _WorkerError(reply["error"])
        return reply["value"]

    def ask(self, request: str, subject: str) -> Any:
        assert self._process.stdin
        self._process.send_signal(signal.SIGCONT)
        with suppress(BrokenPipeError):  # `receive` reports a dead worker
            print(json.dumps([request, subject]), file=self._process.stdin, flush=True)
        return self.receive()

    def close(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.communicate()


def run(
    cases: Sequence[Case],
    peers: Sequence[str],
    *,
    against: Path | None,
    turns: int,
    threads: int,
    allocator: str,
) -> Results:
    """Time `cases` for lazytensor, its build in `against`, the limit and the installed `peers`."""
    rows = [Row(case.name, case.group, case.description) for case in cases]
    results = Results(system.describe(threads, allocator), turns, rows)
    results.skipped = [peer for peer in peers if find_spec(PEERS[peer].package) is None]
    system.confine(threads)
    usual = system.environment(threads, allocator)
    environments = {LAZYTENSOR: usual}
    if against:
        environments[AGAINST] = _with_build(against, usual)
    environments |= {name: usual for name in (LIMIT, *peers) if name not in results.skipped}
    with ExitStack() as stack:
        workers = {
            name: stack.enter_context(closing(_Worker(name, threads, environment)))
            for name, environment in environments.items()
        }
        for name in environments:
            try:
                results.versions[name] = workers[name].receive()
            except _WorkerError as error:
                results.failures.append(f"{name} did not start: {error}")
                del workers[name]
        for row in progress(rows):
            results.failures += _measure(row, workers, turns)
    return results


def _with_build(directory: Path, environment: dict[str, str]) -> dict[str, str]:
    """Return `environment`, changed so that lazytensor is imported from `directory`."""
    # An editable install's finder comes before any path, unless its build directory is listed.
    editable = [
        finder._build_path
        for finder in sys.meta_path
        if "lazytensor" in getattr(finder, "_top_level_modules", ())
    ]
    additions = {"PYTHONPATH": [str(directory.resolve())], "MESONPY_EDITABLE_SKIP": editable}
    return environment | {
        variable: os.pathsep.join(filter(None, [*first, environment.get(variable)]))
        for variable, first in additions.items()
    }


def _measure(row: Row, workers: dict[str, _Worker], turns: int) -> list[str]:
    """Fill in the row's times, and return its failures."""
    errors: dict[str, _WorkerError] = {}

    def turn(name: str, column: str) -> float:
        try:
            return float(workers[name].ask("time", column))
        except _WorkerError as error:
            errors.setdefault(name, error)
            return math.nan

    columns: dict[str, Turn] = {}
    for name, worker in workers.items():
        try:
            columns |= {c: partial(turn, name, c) for c in worker.ask("prepare", row.name)}
        except _WorkerError as error:
            errors[name] = error
    seconds = take_turns(columns, turns)
    row.seconds = {c: times for c, times in seconds.items() if not any(map(math.isnan, times))}
    return [f"{name} on {row.name}: {error}" for name, error in errors.items()]
