"""Objects that NumPy names only in private, found by public means in case it renames them."""

import inspect
from typing import Any

import numpy as np


class _TellsUfunc(np.ndarray):
    def __array_ufunc__(self, ufunc: np.ufunc, *args: Any, **kwargs: Any) -> np.ufunc:
        return ufunc


CLIP: np.ufunc = _TellsUfunc(0).clip(0.0, 1.0)  # type: ignore[assignment]
UNSET: Any = inspect.signature(np.sum).parameters["keepdims"].default
