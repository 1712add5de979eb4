"""`LazyTensor`, and how Python and NumPy reach the recording functions through it."""

from lazytensor import _numpy, _system
from lazytensor._native.front.dispatch import call_function
from lazytensor._native.front.fallback import run_in_numpy
from lazytensor._native.graph import tensor_of
from lazytensor._tensor import numpy_functions
from lazytensor._tensor.numpy_ufuncs import call_ufunc
from lazytensor._tensor.tensor import LazyTensor, require_cpu

__all__ = ["LazyTensor", "call_function", "call_ufunc", "require_cpu", "run_in_numpy", "tensor_of"]

_system.register()
_numpy.register()
numpy_functions.register()
