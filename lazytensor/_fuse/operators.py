"""Python's operators, their ufuncs, and a gate for each."""

import operator
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from lazytensor._native.front.operators import binary_gate_for, unary_gate_for

Gate: TypeAlias = Callable[..., Any]

# In the order of `BINARY_OP`'s argument, which then counts through them again, in place.
_ARITHMETIC = [
    ("add", "+", np.add),
    ("and", "&", np.bitwise_and),
    ("floordiv", "//", np.floor_divide),
    ("lshift", "<<", np.left_shift),
    ("matmul", "@", np.matmul),
    ("mul", "*", np.multiply),
    ("mod", "%", np.remainder),
    ("or", "|", np.bitwise_or),
    ("pow", "**", np.power),
    ("rshift", ">>", np.right_shift),
    ("sub", "-", np.subtract),
    ("truediv", "/", np.divide),
    ("xor", "^", np.bitwise_xor),
]
_COMPARISONS = [
    ("lt", "<", np.less),
    ("le", "<=", np.less_equal),
    ("eq", "==", np.equal),
    ("ne", "!=", np.not_equal),
    ("gt", ">", np.greater),
    ("ge", ">=", np.greater_equal),
]
_UNARY = {"neg": np.negative, "pos": np.positive, "invert": np.invert, "abs": np.absolute}

ARITHMETIC = [
    binary_gate_for(name, symbol + "=" * in_place, ufunc, in_place, True)
    for in_place in (False, True)
    for name, symbol, ufunc in _ARITHMETIC
]
COMPARISONS = [binary_gate_for(*row, False, True) for row in _COMPARISONS]
UNARY = {name: unary_gate_for(name, ufunc) for name, ufunc in _UNARY.items()}


def functions() -> Iterator[tuple[Callable[..., Any], Gate, int]]:
    """Those of the `operator` module, each with its gate and its number of operands."""
    for name, symbol, ufunc in _ARITHMETIC + _COMPARISONS:
        yield (
            getattr(operator, f"__{name}__"),
            binary_gate_for(name, symbol, ufunc, False, False),
            2,
        )
    for name, symbol, ufunc in _ARITHMETIC:
        gate = binary_gate_for(name, f"{symbol}=", ufunc, True, False)
        yield getattr(operator, f"__i{name}__"), gate, 2
    for name, gate in UNARY.items():
        yield getattr(operator, name), gate, 1
