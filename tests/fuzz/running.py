"""Runs a program on both sides, and shrinks one that fails.

Compared are each statement's error, each value assigned to `seen`, and at the end the values named
v0, v1 and so on, the floating-point warnings, the sources and the gaps between their elements.
"""

import functools
import re
import time
import warnings
from typing import NamedTuple

from tests.fuzz.compare import difference
from tests.fuzz.references import Exempt
from tests.fuzz.vocabulary import OnArrays, OnTensors, namespace_of

_SHRINKING_SECONDS = 10


class Problem(NamedTuple):
    kind: str  # "error", "value" or "warning"
    detail: str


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
        start, raised = time.process_time(), None
        with warnings.catch_warnings(record=True, action="always") as caught:
            try:
                exec(_compiled(line), self.names)
            except Exception as error:
                raised = error
        self.seconds += time.process_time() - start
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
        for line in self.lines:
            del self.oracle.sources[len(self.lazy.sources) :]  # Those of a skipped statement.
            expected = self.oracle.execute(line)
            if expected is not None and "\n" in line:
                return None  # A loop stopped half way, and the sides cannot be brought level.
            if isinstance(expected, Exempt | NameError):
                continue
            if problem := self._in_statement(line, expected):
                return problem
        return self._in_values() or self._in_warnings() or self._in_sources()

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

    def _in_values(self):
        names = [name for name in self.oracle.names if re.fullmatch(r"v\d+", name)]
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


def find_problem(lines, variant=0):
    with warnings.catch_warnings(action="ignore"):
        return Run(lines, variant).problem()


def shrink(lines, variant, problem):
    """Drops statements for as long as a problem of the same kind remains."""
    deadline, changed = time.monotonic() + _SHRINKING_SECONDS, True
    while changed:
        changed = False
        for at in reversed(range(len(lines))):
            if time.monotonic() > deadline:
                return lines, problem
            fewer = lines[:at] + lines[at + 1 :]
            found = find_problem(fewer, variant)
            if found and found.kind == problem.kind:
                lines, problem, changed = fewer, found, True
    return lines, problem
