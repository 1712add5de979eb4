"""What a tensor tells the few functions that misread whatever is not one of NumPy's own types.

They dispatch on nothing and try no protocol. But `isinstance` asks for `__class__` before it says
no, and that can be answered for the function that asks.
"""

from types import FrameType

import numpy as np

from lazytensor._native.graph import Handle

# pandas' compiled functions that choose a column's dtype by the types of its items.
_INFERRING = frozenset({"maybe_convert_objects", "map_infer", "map_infer_mask"})


def class_for(tensor: Handle, asker: FrameType) -> type:
    """`asker` is a frame of pandas, or of PyTorch's data loading."""
    function = asker.f_code.co_name
    if function == "default_convert":
        raise TypeError("default_convert would leave a LazyTensor as it is; pass lt.materialize(t)")
    if function == "is_bool_indexer" and tensor._view.ndim and tensor._view.dtype == bool:
        return np.ndarray  # Or else `iloc` reads the mask as the positions 0 and 1.
    if not tensor._is_scalar:
        return type(tensor)
    if function == "infer_dtype_from_scalar" or _is_inferred_from(tensor, asker):
        raise TypeError(
            "pandas would make a column of objects from scalar tensors; pass lt.materialize(values)"
        )
    # As a 0-d array, it gives its dtype to the column that it fills.
    fills_column = function == "sanitize_array" and tensor._view.dtype.kind in "biufc"
    return np.ndarray if fills_column else type(tensor)


def _is_inferred_from(tensor: Handle, asker: FrameType) -> bool:
    """Whether it is an item of a list, rather than one of the asker's own variables."""
    if _INFERRING.isdisjoint(asker.f_code.co_names):
        return False
    return not any(value is tensor for value in asker.f_locals.values())
