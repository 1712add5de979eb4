"""Runs a program on both sides, and shrinks one that fails.

Compared are each statement's error, each value assigned to `seen`, and at the end the results, the
values named v0, v1 and so on, the floating-point warnings, the sources and the gaps between their
elements.
"""

import functools
import re
import time
import warnings
from typing import NamedTuple

import numpy as np

import lazytensor as lt
from tests.fuzz.compare import difference
from tests.fuzz.references import Exempt
from tests.fuzz.vocabulary import OnArrays, OnTensors, namespace_of

_SHRINKING_SECONDS = 10


class Problem(NamedTuple):
    kind: str  # "error", "value" or "warning"
    detail: str


_ABANDONED = Problem("none", "a loop stopped half way, and the sides cannot be brought level")


@functools.lru_cache(256)
def _compiled(line):
    return compile(line, "<program>", "exec")


class Side:
    """A program's variables on ndarrays or on tensors."""

    def __init__(self, vocabulary):
        self.names, self.sources = namespace_of(vocabulary), vocabulary.sources
        self.warned, self.seconds = set(), 0.0

    def execute(self, line):
        """Returns what the statement raises, or None."""
        return self.attempt(lambda: exec(_compiled(line), self.names))

    def attempt(self, action):
        start, raised = time.process_time() - self.seconds, None  # Attempts may nest.
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                action()
            except Exception as error:
                raised = error
        self.seconds = time.process_time() - start
        messages = [str(warning.message).partition(" encountered in ") for warning in caught]
        self.warned |= {condition for condition, is_floating, _ in messages if is_floating}
        return raised


class Run:
    """One variant of one program."""

    def __init__(self, lines, variant):
        self.lines, self.variant = lines, variant
        self.oracle, self.lazy = Side(OnArrays(variant)), Side(OnTensors(variant))

    def problem(self):
        """The first disagreement, or None."""
        problem = self._in_program() or self._in_values() or self._in_warnings()
        return None if problem is _ABANDONED else problem or self._in_sources()

    def _in_program(self):
        results = self.lazy.names["results"]
        return self._in_statements(self.lines) or self._in_results(lambda: lt.materialize(results))

    def _in_statements(self, lines):
        for line in lines:
            del self.oracle.sources[len(self.lazy.sources) :]  # Those of a skipped statement.
            expected = self.oracle.execute(line)
            if expected is not None and "\n" in line:
                return _ABANDONED
            if isinstance(expected, Exempt | NameError):
                continue
            if problem := self._in_statement(line, expected):
                return problem
        return None

    def _in_statement(self, line, expected):
        actual = self.lazy.execute(line)
        # A call that is wrong in two ways may be refused for either.
        both_refuse = expected is not None and isinstance(actual, TypeError | ValueError)
        if not (isinstance(actual, type(expected)) or both_refuse):
            return Problem("error", f"`{line}` gave {actual!r}, and NumPy {expected!r}")
        is_seen = line.startswith("seen") and expected is None
        if is_seen and (wrong := difference(self.lazy.names["seen"], self.oracle.names["seen"])):
            return Problem("value", f"`{line}`: {wrong}")
        return None

    def _in_results(self, evaluate):
        results = []
        if error := self.lazy.attempt(lambda: results.extend(evaluate())):
            return Problem("error", f"evaluating the results gave {error!r}")
        for at, (got, wanted) in enumerate(zip(results, self.oracle.names["results"], strict=True)):
            if isinstance(got, np.ndarray) != isinstance(wanted, np.ndarray) or not isinstance(
                got, np.ndarray | np.generic
            ):
                return Problem("type", f"result {at}: {type(got)}, not {type(wanted)}")
            if wrong := difference(got, wanted):
                return Problem("value", f"result {at}: {wrong}")
        return None

    def _value_names(self):
        return [name for name in self.oracle.names if re.fullmatch(r"v\d+", name)]

    def _in_values(self):
        names = self._value_names()
        # Read last to first, a value's inputs are still pending; first to last, they are stored.
        for name in names if self.variant == 1 else reversed(names):
            if error := self.lazy.execute(f"seen = np.array({name})"):
                return Problem("error", f"reading {name} gave {error!r}")
            if wrong := difference(self.lazy.names["seen"], self.oracle.names[name]):
                return Problem("value", f"{name}: {wrong}")
        return None

    def _in_warnings(self):
        extra = self.lazy.warned - self.oracle.warned
        # A reduction's flags depend on the order of its terms.
        if extra and not any("near(" in line or "fold(" in line for line in self.lines):
            return Problem("warning", f"{sorted(extra)}, where NumPy gives none")
        return None

    def _in_sources(self):
        for source, twin in zip(self.lazy.sources, self.oracle.sources, strict=False):
            if wrong := difference(source.array, twin.array):
                return Problem("value", f"a source: {wrong}")
            if source.gaps_were_written():
                return Problem("value", "the gaps of a source were written")
        return None


class FusedRun(Run):
    """The program is the body of a fused function, within which more waits on tensors too.

    In variant 1 its variables outlive the call.
    """

    def _in_program(self):
        problems = []

        @lt.fuse
        def body():
            if problem := self._in_statements(self.lines):
                problems.append(problem)
                raise RuntimeError(problem)
            for name in self._value_names() if self.variant != 1 else ():
                del self.lazy.names[name], self.oracle.names[name]
            return list(self.lazy.names["results"])

        problem = self._in_results(body)
        return problems[0] if problems else problem


def find_problem(lines, variant=0, run=Run):
    with warnings.catch_warnings(action="ignore"):
        return run(lines, variant).problem()


def shrink(lines, variant, problem, run=Run):
    """Drops statements for as long as a problem of the same kind remains."""
    deadline, changed = time.monotonic() + _SHRINKING_SECONDS, True
    while changed:
        changed = False
        for at in reversed(range(len(lines))):
            if time.monotonic() > deadline:
                return lines, problem
            fewer = lines[:at] + lines[at + 1 :]
            found = find_problem(fewer, variant, run)
            if found and found.kind == problem.kind:
                lines, problem, changed = fewer, found, True
    return lines, problem
