"""Checks on the plain arguments of lazytensor's own functions. `call` names one, for messages."""

import operator
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index


def integer(call: str, name: str, value: Any) -> int:
    """`value` as a Python int. A bool is refused: it is nearly always a misplaced flag."""
    if not isinstance(value, bool | np.bool):
        try:
            return operator.index(value)
        except TypeError:
            pass
    raise TypeError(f"{call}: {name} must be an integer, got {value!r}")


def one_axis(call: str, axis: Any, ndim: int) -> int:
    """An axis counted from the start. NumPy's compiled functions refuse a bool too."""
    return normalize_axis_index(integer(call, "axis", axis), ndim)


def integers(call: str, name: str, values: Any) -> tuple[int, ...]:
    """A sequence of integers as a tuple of Python ints."""
    try:
        return tuple(integer(call, name, value) for value in values)
    except TypeError:
        raise TypeError(f"{call}: {name} must be a sequence of integers, got {values!r}") from None


def choice(call: str, name: str, value: object, choices: tuple[str, ...]) -> str:
    """`value`, which must be one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise ValueError(f"{call}: {name} must be one of {listed}, got {value!r}")
    return str(value)
