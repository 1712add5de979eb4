"""Cuts a program down to the statements and results that a mismatch needs."""

import re
import textwrap
import time

from tests.fuzz_functions.compare import compare
from tests.fuzz_functions.statements import indented


def report(program, kind):
    """The mismatch as a comment, over the smallest program found that shows it."""
    program = shrink(program, lambda smaller: kind in compare(smaller))
    return f"# {kind}: {compare(program).get(kind, 'not repeatable')}\n{program.source}"


def shrink(program, still_fails, seconds=8):
    end = time.monotonic() + seconds
    while True:
        for candidate in _smaller(program):
            if time.monotonic() > end:
                return program
            if still_fails(candidate):
                program = candidate
                break
        else:
            return program


def _smaller(program):
    body, results = program.body, program.results
    if len(results) > 1:
        yield from (program._replace(results=[name]) for name in results)
    if len(results) > 2:
        yield from (program._replace(results=rest) for rest in _without_each(results))
    for place in reversed(range(len(body))):
        for replacement in _replacements(body[place]):
            yield program._replace(body=[*body[:place], *replacement, *body[place + 1 :]])
    if results != program.parameters[:1]:
        yield program._replace(results=program.parameters[:1])


def _replacements(statement):
    """Nothing; and for a block, its bare body, or the block less one statement."""
    yield []
    head, _, rest = statement.partition("\n")
    if rest and head.startswith(("for", "if", "with")):
        inner = re.split(r"\n(?! |except)", textwrap.dedent(rest))
        yield inner
        if len(inner) > 1:
            yield from ([f"{head}\n{indented(kept)}"] for kept in _without_each(inner))


def _without_each(items):
    return (items[:place] + items[place + 1 :] for place in range(len(items)))
