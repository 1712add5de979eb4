"""The process that checks and times one contender: a JSON request per line, a reply per line."""

import json
import os
import sys
from importlib import import_module
from types import ModuleType

import numpy as np

from benchmarks.cases import CASES, Case
from benchmarks.checks import check
from benchmarks.contenders import Job
from benchmarks.copy_speed import Copier
from benchmarks.timing import best_time

_SECONDS_PER_JOB = 0.12


class Contender:
    """Times the jobs of one library, checking each case the first time it is asked for."""

    def __init__(self, name: str, threads: int) -> None:
        self.name = name
        self.module: ModuleType = import_module(f"benchmarks.contenders.with_{name}")
        self._copier = Copier(threads) if name == "lazytensor" else None
        self._checked: set[str] = set()

    def measure(self, case: Case) -> dict[str, float]:
        """Return the best seconds for each of this contender's columns."""
        inputs = case.inputs()
        columns: dict[str, list[Job]] = {self.name: self.module.jobs(case, inputs)}
        if not columns[self.name]:
            return {}
        seconds = {}
        if self._copier and case.group != "small":
            out = np.zeros_like(columns[self.name][0]())
            columns["out"] = self.module.jobs(case, inputs, out)
            if case.group != "reduce":
                moved = sum(x.nbytes for x in inputs) - case.unread_bytes + out.nbytes
                seconds["copy"] = self._copier.best_time(moved // 2, _SECONDS_PER_JOB)
        if case.name not in self._checked:
            expected = np.ascontiguousarray(case.expression(*inputs))
            exact = self.name == "lazytensor"
            for jobs in columns.values():
                for job in jobs:
                    check(case, np.asarray(job()), expected, inputs, exact=exact)
            self._checked.add(case.name)
        for column, jobs in columns.items():
            seconds[column] = min(best_time(job, _SECONDS_PER_JOB) for job in jobs)
        return seconds


def main(name: str, threads: int) -> None:
    """Serve requests until the input ends."""
    # Replies get a descriptor of their own, out of reach of whatever a library prints.
    with os.fdopen(os.dup(1), "w", buffering=1) as replies:
        os.dup2(2, 1)
        contender = Contender(name, threads)
        print(json.dumps({"version": contender.module.VERSION}), file=replies)
        for line in sys.stdin:
            reply: dict[str, object]
            try:
                reply = {"seconds": contender.measure(CASES[json.loads(line)])}
            except Exception as error:  # one failed case must not cost the whole run
                reply = {"error": f"{type(error).__name__}: {error}".splitlines()[0]}
            print(json.dumps(reply), file=replies)


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
