"""Shows a tensor as NumPy would show its values, computing only the ones that appear."""

import itertools

import numpy as np

from lazytensor._native.graph import View, is_numeric
from lazytensor._native.run.evaluate import peek
from lazytensor._numpy.views import index


def show_values(view: View) -> str:
    options = np.get_printoptions()
    if view.size <= options["threshold"] or not view.is_pending or not view.ndim:
        return str(peek(view))
    edge = options["edgeitems"]
    # One hidden element stands for the middle of each long axis. NumPy chooses its number
    # format from the edges alone, though it shows the last element even with no edge items.
    corners = np.zeros([min(extent, 2 * edge + 1) for extent in view.shape], view.dtype)
    ends = (slice(edge), slice(-max(edge, 1), None))
    for key in itertools.product(*(ends if n > 2 * edge else (slice(None),) for n in view.shape)):
        corners[key] = peek(index(view, key))
    with np.printoptions(threshold=0):
        return str(corners)


def describe(view: View) -> str:
    if not view.ndim and not view.is_pending and is_numeric(view.dtype):
        return f"LazyTensor({peek(view)!s}, dtype={view.dtype})"
    state = ", pending" if view.is_pending else ""
    return f"LazyTensor(shape={view.shape}, dtype={view.dtype}{state})"
