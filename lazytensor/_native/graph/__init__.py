"""What a pending value is made of: storages, views of them, and operations between them."""

from lazytensor._native.graph import operations
from lazytensor._native.graph.elements import is_movable, is_numeric
from lazytensor._native.graph.errstate import warning_flags
from lazytensor._native.graph.handle import Handle, derived_from, result_of, tensor_of
from lazytensor._native.graph.nodes import (
    SMALL_VIEW_BYTES,
    Read,
    StaleSourceError,
    Storage,
    View,
    adopt,
    constant,
    wrap,
)

__all__ = [
    "SMALL_VIEW_BYTES",
    "Handle",
    "Read",
    "StaleSourceError",
    "Storage",
    "View",
    "adopt",
    "constant",
    "derived_from",
    "is_movable",
    "is_numeric",
    "operations",
    "result_of",
    "tensor_of",
    "warning_flags",
    "wrap",
]
