"""Runs a program on fresh arguments, and notes all that its caller could see."""

import contextlib
import linecache
import re
import warnings
from typing import NamedTuple

import numpy as np

from lazytensor._native.front import following
from tests.fuzz_functions.vocabulary import namespace

_FILENAME = "<fuzzed>"


class Outcome(NamedTuple):
    values: dict  # What was returned or logged.
    buffers: dict  # The memory behind the arguments and globals.
    error: Exception | None
    warned: set[tuple[str, str]]


@contextlib.contextmanager
def stress_mode(is_stressed):
    was_stressed = following.set_stress(is_stressed)
    try:
        yield
    finally:
        following.set_stress(was_stressed)


def run(program, fuse=None):
    source = program.source
    linecache.cache[_FILENAME] = (len(source), None, source.splitlines(keepends=True), _FILENAME)
    scope = namespace(fuse)
    exec(compile(source, _FILENAME, "exec"), scope)
    log, results, error = [], {}, None
    arguments = [scope[name] for name in program.parameters] + [log] * program.takes_log
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        np.errstate(all="warn", under="ignore"),
    ):
        try:
            returned = (fuse(scope["f"]) if fuse else scope["f"])(*arguments)
            results = returned if len(program.results) > 1 else {program.results[0]: returned}
        except Exception as raised:
            error = raised.with_traceback(None)
    return Outcome(
        values=results | {f"log{place}": entry for place, entry in enumerate(log)},
        buffers={name: x for name, x in scope.items() if re.fullmatch(r"b\d", name)},
        error=error,
        warned={_gist(warning) for warning in caught},
    )


def _gist(warning):
    """Its category and its cause, without the name of the call that met it."""
    return warning.category.__name__, re.sub(r" (encountered )?in .*|\.$", "", str(warning.message))
