"""`LazyTensor`, and how Python and NumPy reach the recording functions through it."""

from lazytensor._tensor.entry import asarray, explain, relayout
from lazytensor._tensor.fallback import run_in_numpy
from lazytensor._tensor.numpy_functions import call_function
from lazytensor._tensor.numpy_ufuncs import call_ufunc
from lazytensor._tensor.results import tensor_of
from lazytensor._tensor.tensor import LazyTensor

__all__ = [
    "LazyTensor",
    "asarray",
    "call_function",  # call_function(np.sum, args, kwargs): lazy if it can be, tensors or not.
    "call_ufunc",  # call_ufunc(np.add, operands, kwargs=None): the same for a ufunc.
    "explain",
    "relayout",
    "run_in_numpy",  # run_in_numpy(function, args, kwargs=None): the fallback itself.
    "tensor_of",
]
