"""Stops NumPy's shuffles from losing a tensor's rows.

They dispatch on nothing, and shuffle all but an ndarray by `x[i], x[j] = x[j], x[i]`. On views that
copies one row over the other, as it must when a user writes it. Only the caller tells them apart.
"""

from ..graph.nodes cimport View
from .callers cimport compiled_caller, kNumpyRandom


cdef int refuse_shuffle(Handle tensor, key, value) except -1:
    """Call before `tensor[key] = value`."""
    if type(key) is not int or not isinstance(value, Handle) or tensor.held is None:
        return 0
    cdef View whole = tensor.held, row = (<Handle>value).held
    # A swap has views of the whole and of two rows.
    if row is None or row.storage is not whole.storage or whole.storage.view_count < 3:
        return 0
    if not whole.layout.shape.size() or not 0 <= key < whole.layout.shape[0]:
        return 0
    if row.layout.offset == whole.layout.offset + <Py_ssize_t>key * whole.layout.strides[0]:
        return 0  # The last step of `t[i] += v`.
    if compiled_caller() == kNumpyRandom:
        raise TypeError(
            "shuffle: NumPy would lose some of a tensor's rows; pass np.asarray(t), which shares "
            "its memory"
        )
    return 0
