"""Views with overlapping elements."""

import numpy as np
from numpy.typing import ArrayLike

from lazytensor._api.dispatch import dispatch
from lazytensor._api.entry import asarray
from lazytensor._api.hints import Axes, Shape
from lazytensor._tensor import LazyTensor

__all__ = ["sliding_window_view"]


def sliding_window_view(
    x: ArrayLike, window_shape: Shape, axis: Axes = None, *, writeable: bool = False
) -> LazyTensor:
    """A view of every window of `window_shape`, with the windows' own axes last."""
    windows = np.lib.stride_tricks.sliding_window_view
    return dispatch(windows, asarray(x), window_shape, axis, writeable=writeable)
