"""Runs NumPy functions in a few SIMD, threaded passes over memory: see `fuse` and `asarray`.

This module is also an Array API namespace.
"""

from lazytensor import _aliases, _api, _interop, fft, lib, linalg
from lazytensor._api import *
from lazytensor._api.entry import asarray, explain, profile, relayout
from lazytensor._api.functions import fuse, materialize
from lazytensor._api.images import pixelwise_multiply
from lazytensor._api.layouts import (
    convert_layout,
    deinterleave_blocked,
    interleave_blocked,
    map_axis,
    map_mask,
    map_permutation,
)
from lazytensor._api.notebooks import load_ipython_extension
from lazytensor._api.settings import empty_cache, get_num_threads, set_num_threads, show_config
from lazytensor._inspect.explain import Plan
from lazytensor._inspect.profile import Report
from lazytensor._native.graph import StaleSourceError
from lazytensor._tensor import LazyTensor
from lazytensor._version import __version__

__all__ = [
    "LazyTensor",
    "Plan",
    "Report",
    "StaleSourceError",
    "__version__",
    "asarray",
    "convert_layout",
    "deinterleave_blocked",
    "empty_cache",
    "explain",
    "fft",
    "fuse",
    "get_num_threads",
    "interleave_blocked",
    "lib",
    "linalg",
    "load_ipython_extension",
    "map_axis",
    "map_mask",
    "map_permutation",
    "materialize",
    "pixelwise_multiply",
    "profile",
    "relayout",
    "set_num_threads",
    "show_config",
]
__all__ += _api.__all__

# Pickles then name a function by its public home, wherever its source moves to.
for _public in map(globals().get, __all__):
    if getattr(_public, "__module__", "").startswith("lazytensor._") and callable(_public):
        _public.__module__ = __name__

_aliases.register()
_interop.introduce()
