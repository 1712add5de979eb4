"""Objects that NumPy names only in private, found by public means in case it renames them."""

import inspect

import numpy as np


class TellsUfunc(np.ndarray):
    def __array_ufunc__(self, ufunc, *args, **kwargs):
        return ufunc


CLIP = TellsUfunc(0).clip(0.0, 1.0)
UNSET = inspect.signature(np.sum).parameters["keepdims"].default
NUMPY_UFUNCS = frozenset([CLIP, *[f for f in vars(np).values() if isinstance(f, np.ufunc)]])
