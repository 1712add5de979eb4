"""Checks a call and times it, plain and fused."""

import gc
import json
import subprocess
import sys
from collections import deque
from functools import partial
from statistics import median
from types import GeneratorType

import lazytensor as lt
from benchmarks import system
from benchmarks.calls import CASES
from benchmarks.calls.case import INEXACT_RESULT, Call, Case
from benchmarks.checks import check_alike
from benchmarks.timing import best_time, time_calls
from benchmarks.turns import take_turns

FIRST, REPEAT, INEXACT = "first call", "its repeat", "exact=False"

_SECONDS_PER_TURN = 0.05
_REPEATS = 5
# Two, as a second call may reuse what the first one recorded, and shows the state that it left.
_CHECKED_CALLS = 2


def fused(call: Call, *, exact: bool = True) -> Call:
    """Return the same call, through `lt.fuse`."""
    return partial(lt.fuse(call.func, exact=exact), *call.args, **call.keywords)


def run(call: Call) -> None:
    """Make the call. If it gives a generator, take each item and drop it."""
    result = call()
    if isinstance(result, GeneratorType):
        deque(result, maxlen=0)


def checked_calls(case: Case) -> dict[str, Call]:
    """Return the plain and the fused calls, or raise `WrongResultError` if they disagree.

    Each is built by itself, so that none sees another's writes or state.
    """
    plain, lazy = case.build(), fused(case.build())
    for _ in range(_CHECKED_CALLS):
        check_alike(lazy(), plain(), case.tolerance)
        check_alike(lazy.args, plain.args, where="args")
        check_alike(lazy.keywords, plain.keywords, where="kwargs")
    inexact = fused(case.build(), exact=False)
    check_alike(inexact(), case.build()(), INEXACT_RESULT, where=INEXACT)
    return {"numpy": plain, "lazytensor": lazy, INEXACT: inexact}


def first_call(name: str) -> dict[str, list[float]]:
    """Return the seconds for a first fused call and for a repeat, if nothing was fused before."""
    plain = CASES[name].build()
    run(plain)  # The library's own imports and caches are not lazytensor's cost.
    gc.collect()  # Nor is their garbage.
    job = partial(run, fused(plain))
    first = time_calls(job)
    # The median, since a single call would lose to the best of several by noise alone.
    return {FIRST: [first], REPEAT: [median(time_calls(job) for _ in range(_REPEATS))]}


def _first_call_in_a_fresh_process(name: str) -> dict[str, list[float]]:
    code = f"import json, {__name__} as m; print(json.dumps(m.first_call({name!r})))"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=system.ROOT)
    return json.loads(printed.splitlines()[-1])


def measure(case: Case, turns: int) -> dict[str, list[float]]:
    """Check the case, then return each side's seconds in each turn, and those of `first_call`."""
    contenders = {
        who: partial(best_time, partial(run, call), _SECONDS_PER_TURN)
        for who, call in checked_calls(case).items()
    }
    return take_turns(contenders, turns) | _first_call_in_a_fresh_process(case.name)
