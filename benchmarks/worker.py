"""The process that checks and times one contender: a JSON request per line, a reply per line.

The first reply gives the version. After that, ``["prepare", case]`` checks a case and names its
columns, and ``["time", column]`` takes one turn.
"""

import json
import os
import sys
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import system
from benchmarks.cases import CASES, Array, Case
from benchmarks.checks import OFF_BY_ONE, Tolerance, check, describe_failure
from benchmarks.contenders import (
    AGAINST,
    LAZYTENSOR,
    LIMIT,
    PEERS,
    Job,
    with_asarray,
    with_constant,
    with_out,
)
from benchmarks.copy_speed import Copier
from benchmarks.timing import best_time
from benchmarks.turns import Turn

_SECONDS_PER_TURN = 0.04
_PEER_TOLERANCE = Tolerance(1e-4, 1e-4)
_REDUCTION_ULPS = 256  # NumPy itself sums an outer axis term by term, and drifts by dozens


class Library:
    """A peer, or a build of lazytensor."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._is_peer = name in PEERS
        module = name if self._is_peer else LAZYTENSOR
        self._module = import_module(f"benchmarks.contenders.with_{module}")
        self.version: str = self._module.VERSION

    def prepare(self, case: Case) -> dict[str, Turn]:
        """Check the library's ways to do `case`, and return a turn for each of its columns."""
        inputs = case.inputs()
        columns: dict[str, list[Job]] = {self._name: self._module.jobs(case, inputs)}
        if not columns[self._name]:
            return {}
        expected = np.ascontiguousarray(case.expression(*inputs))
        if not self._is_peer:
            columns[with_asarray(self._name)] = self._module.asarray_jobs(case, inputs)
        if self._name == LAZYTENSOR and case.group != "small":
            jobs = self._module.asarray_jobs(case, inputs, constant=True)
            columns[with_constant(self._name)] = jobs
        if not self._is_peer and case.group != "small":
            columns[with_out(self._name)] = self._module.jobs(case, inputs, np.zeros_like(expected))
        for jobs in columns.values():
            for job in jobs:
                check(np.asarray(job()), expected, inputs, self._tolerance(case, expected))
        return {column: partial(_fastest, jobs) for column, jobs in columns.items()}

    def _tolerance(self, case: Case, expected: Array) -> Tolerance | None:
        if not self._is_peer:
            if case.group != "reduce":
                return None
            return Tolerance(_REDUCTION_ULPS * float(np.finfo(expected.dtype).eps))
        if expected.dtype.kind == "f":
            return _PEER_TOLERANCE
        return OFF_BY_ONE if case.group in ("fused", "pixel") else None


class Limit:
    """A plain copy that moves as many bytes as the case reads and writes."""

    def __init__(self, threads: int) -> None:
        self._copier = Copier(threads)
        self.version = self._copier.description

    def prepare(self, case: Case) -> dict[str, Turn]:
        """Return the copy's turn, if `case` is one that memory should bound."""
        if case.group in ("small", "reduce"):
            return {}
        inputs = case.inputs()
        moved = sum(x.nbytes for x in inputs) - case.unread_bytes + case.expression(*inputs).nbytes
        return {LIMIT: partial(self._copier.best_time, moved // 2, _SECONDS_PER_TURN)}


def _fastest(jobs: list[Job]) -> float:
    return min(best_time(job, _SECONDS_PER_TURN) for job in jobs)


def _other_build() -> Library:
    """Import the lazytensor that is first on PYTHONPATH, and no other."""
    # `python -m` puts this checkout even before PYTHONPATH. That picks these benchmarks over the
    # other build's, as it should, but would pick this lazytensor too.
    if Path(sys.path[0]) == system.ROOT:
        del sys.path[0]
    wanted = Path(os.environ["PYTHONPATH"].split(os.pathsep)[0])
    library = Library(AGAINST)
    found = Path(str(sys.modules["lazytensor"].__file__)).parent.parent
    if found != wanted:
        raise ImportError(f"lazytensor came from {found}, not from {wanted}")
    library.version += f" in {found}"
    return library


def _start(name: str, threads: int) -> Library | Limit:
    if name == LIMIT:
        return Limit(threads)
    return _other_build() if name == AGAINST else Library(name)


def main(name: str, threads: int) -> None:
    """Serve requests until the input ends."""
    # Replies get a descriptor of their own, out of reach of whatever a library prints.
    with os.fdopen(os.dup(1), "w", buffering=1) as replies:
        os.dup2(2, 1)
        contender = _start(name, threads)
        print(json.dumps({"value": contender.version}), file=replies)
        turns: dict[str, Turn] = {}
        for request, subject in map(json.loads, sys.stdin):
            reply: dict[str, Any]
            try:
                if request == "prepare":
                    turns.clear()  # Frees the last case's arrays first.
                    turns |= contender.prepare(CASES[subject])
                    reply = {"value": list(turns)}
                else:
                    reply = {"value": turns[subject]()}
            except Exception as error:  # one failed case must not cost the whole run
                reply = {"error": describe_failure(error)}
            print(json.dumps(reply), file=replies)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
