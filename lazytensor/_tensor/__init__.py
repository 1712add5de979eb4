"""`LazyTensor`, and how Python and NumPy reach the recording functions through it."""

from lazytensor._tensor.entry import asarray, explain, relayout
from lazytensor._tensor.fallback import run_in_numpy
from lazytensor._tensor.numpy_functions import call_function
from lazytensor._tensor.numpy_ufuncs import call_ufunc
from lazytensor._tensor.results import tensor_of
from lazytensor._tensor.tensor import LazyTensor, require_cpu

__all__ = [
    "LazyTensor",
    "asarray",
    "call_function",
    "call_ufunc",
    "explain",
    "relayout",
    "require_cpu",
    "run_in_numpy",
    "tensor_of",
]
