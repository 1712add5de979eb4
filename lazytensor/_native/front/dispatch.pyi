from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

_Function: TypeAlias = Callable[..., Any]

SHORTCUTS: dict[_Function, _Function]
array_function: _Function
array_ufunc: _Function

class NumpyMethod:
    def __init__(self, function: _Function) -> None: ...
    def __call__(self, *args: Any, **kwargs: Any) -> Any: ...

def handle(
    functions: dict[_Function, _Function], functions_if_large: dict[_Function, _Function]
) -> None: ...
def call_function(
    function: _Function, args: tuple[Any, ...], kwargs: dict[str, Any] | None = None
) -> Any: ...
def try_ufunc(ufunc: np.ufunc, operands: tuple[Any, ...]) -> Any: ...
