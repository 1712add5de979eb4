"""The pickle format. Stored pickles name `restore` in this module, so neither may ever move."""

import pickle
from typing import Any

from lazytensor._native.graph import Handle, adopt, tensor_of, wrap
from lazytensor._native.run.evaluate import evaluate
from lazytensor._native.run.readers import materialize

FORMAT_VERSION = 1


def reduce(tensor: Handle) -> tuple[Any, ...]:
    """Version 1: the tensor's own elements in a C-ordered ndarray, the dtype, and a scalar flag.

    Under protocol 5 the ndarray offers its memory as an out-of-band buffer.
    """
    view, is_scalar = tensor._view, tensor._is_scalar or tensor._is_record
    # A read-only buffer would come back read-only, and a scalar's must not be shared.
    may_share = view.writeable and not is_scalar
    elements = materialize(view) if may_share else evaluate(view)
    # Before protocol 5, NumPy's pickles bring the elements back in the machine's byte order.
    return restore, (FORMAT_VERSION, elements, view.dtype, is_scalar)


def restore(version: int, *fields: Any) -> Handle:
    if version != FORMAT_VERSION:
        raise pickle.UnpicklingError(
            f"this tensor was pickled in format {version}, and this lazytensor reads format "
            f"{FORMAT_VERSION}; upgrade lazytensor"
        )
    elements, dtype, is_scalar = fields
    elements = elements.astype(dtype, copy=False)
    # A buffer that came out of band is the caller's, as if it had been wrapped.
    return tensor_of(adopt(elements) if elements.flags.owndata else wrap(elements), is_scalar)
