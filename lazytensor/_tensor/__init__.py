"""`LazyTensor`, and how Python and NumPy reach the recording functions through it."""

import warnings

from lazytensor._tensor.entry import asarray, explain, opt_in, relayout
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
    "opt_in",
    "relayout",
    "require_cpu",
    "run_in_numpy",
    "tensor_of",
]

# NumPy's shuffles swap a tensor's rows through views, which duplicates some. They dispatch on
# nothing, so the warning that they give beforehand is the only chance to stop them.
warnings.filterwarnings("error", "you are shuffling a 'LazyTensor' object", UserWarning)
