"""Lazy views and elementwise operations on NumPy arrays, run in one SIMD, threaded pass.

This module is also an Array API namespace.
"""

from lazytensor import _api, _neighbours, fft, lib, linalg
from lazytensor._api import *
from lazytensor._images import pixelwise_multiply
from lazytensor._layouts import (
    convert_layout,
    deinterleave_blocked,
    interleave_blocked,
    map_axis,
    map_mask,
    map_permutation,
)
from lazytensor._run import Plan, StaleSourceError
from lazytensor._settings import empty_cache, get_num_threads, set_num_threads, show_config
from lazytensor._tensor import LazyTensor, asarray, explain, relayout
from lazytensor._version import __version__

__all__ = [
    "LazyTensor",
    "Plan",
    "StaleSourceError",
    "__version__",
    "asarray",
    "convert_layout",
    "deinterleave_blocked",
    "empty_cache",
    "explain",
    "fft",
    "get_num_threads",
    "interleave_blocked",
    "lib",
    "linalg",
    "map_axis",
    "map_mask",
    "map_permutation",
    "pixelwise_multiply",
    "relayout",
    "set_num_threads",
    "show_config",
]
__all__ += _api.__all__

_neighbours.introduce()
