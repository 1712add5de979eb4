"""The part of `numpy.lib` that xarray looks for in a namespace."""

from lazytensor.lib import stride_tricks

__all__ = ["stride_tricks"]
