from collections.abc import Callable
from typing import Any

import numpy as np

def use_power(recorder: Callable[..., Any]) -> None: ...
def binary_gate_for(
    name: str, symbol: str, ufunc: np.ufunc, is_in_place: bool, has_own_operands: bool
) -> Callable[..., Any]: ...
def unary_gate_for(name: str, ufunc: np.ufunc) -> Callable[..., Any]: ...
