"""Lazy views and elementwise operations on NumPy arrays, run in one SIMD, threaded pass."""

from lazytensor._run import Plan, StaleSourceError
from lazytensor._tensor import LazyTensor, asarray, explain, relayout

__version__ = "0.1.0"

__all__ = ["LazyTensor", "Plan", "StaleSourceError", "asarray", "explain", "relayout"]
