"""Makes tensors, for the modules that `LazyTensor` itself is built from."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from lazytensor._graph import View
from lazytensor._record.operands import Handle

if TYPE_CHECKING:
    from lazytensor._tensor.tensor import LazyTensor

_new = object.__new__
_tensor_type: type[LazyTensor]


def set_tensor_type(kind: type[LazyTensor]) -> None:
    """Called once, where the class is defined, so that no import has to point back at it."""
    global _tensor_type
    _tensor_type = kind


def tensor_of(view: View, is_scalar: bool = False) -> LazyTensor:
    tensor = _new(_tensor_type)
    tensor._view = view
    tensor._is_scalar = is_scalar
    return tensor


def result_of(view: View) -> LazyTensor:
    """The result of a ufunc or a reduction, which is a scalar if it has no axes."""
    tensor = _new(_tensor_type)
    tensor._view = view
    tensor._is_scalar = not view.ndim
    return tensor


def derived_from(source: Any, view: View) -> LazyTensor:
    """A view or a cast of `source`. Those of a scalar are scalars, until they gain an axis."""
    return tensor_of(view, isinstance(source, Handle) and source._is_scalar and not view.ndim)
