"""Checks a program and times it, from its ndarrays to a C-contiguous ndarray."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from statistics import fmean

import numpy as np

import lazytensor as lt
from benchmarks.cases import Array, Expression
from benchmarks.checks import check
from benchmarks.programs.program import Inputs, Program
from benchmarks.timing import best_time, time_calls
from benchmarks.turns import Turn, take_turns

_SECONDS_PER_TURN = 0.05
_SEEDS_PER_TURN = 8
# Two, as a second call may reuse what the first one recorded.
_CHECKED_SEEDS = 2

Way = Callable[[Expression], Expression]
"""Turns a NumPy function into one that runs on lazytensor, given the same ndarrays."""


def wrapped(function: Expression) -> Expression:
    """Return `function` with `lt.asarray` around each input."""
    return lambda *inputs: function(*map(lt.asarray, inputs))


def _run(function: Expression, inputs: Inputs) -> Array:
    return np.ascontiguousarray(lt.materialize(function(*inputs)))


def check_program(program: Program, function: Expression, inputs: Inputs) -> None:
    """Raise `WrongResultError` unless `function` gives the program's result."""
    expected = _run(program.function, inputs)
    check(_run(function, inputs), expected, inputs, program.tolerance)


def _varying_turn(program: Program, function: Expression, seeds: Iterator[int]) -> float:
    # The mean, since the best would be that of the smallest input or of a shape seen before.
    return fmean(
        time_calls(partial(_run, function, program.make_inputs(seed)))
        for seed in islice(seeds, _SEEDS_PER_TURN)
    )


def measure(program: Program, way: Way, turns: int) -> dict[str, list[float]]:
    """Check the program, then return the seconds in each turn for "numpy" and "lazytensor"."""
    lazy = way(program.function)
    for seed in range(_CHECKED_SEEDS):
        inputs = program.make_inputs(seed)
        check_program(program, lazy, inputs)

    def turn(function: Expression) -> Turn:
        if program.varying:  # Both sides count through the same seeds.
            return partial(_varying_turn, program, function, count(_CHECKED_SEEDS))
        return partial(best_time, partial(_run, function, inputs), _SECONDS_PER_TURN)

    return take_turns({"numpy": turn(program.function), "lazytensor": turn(lazy)}, turns)
