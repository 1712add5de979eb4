"""Exports a view through DLPack."""

import ctypes
from typing import Any

from lazytensor._evaluate.writes import share
from lazytensor._native.graph import Handle
from lazytensor._native.run.evaluate import evaluate, peek

CPU = (1, 0)
_IS_COPIED = 2


class _Header(ctypes.Structure):
    """The start of a DLManagedTensorVersioned."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager_ctx", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
    )


_header_in = ctypes.PYFUNCTYPE(ctypes.POINTER(_Header), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def export(
    tensor: Handle, max_version: tuple[int, int] | None, copy: bool | None, **options: Any
) -> Any:
    has_flags = max_version is not None and max_version[0] >= 1
    obstacle = _obstacle_to_sharing(tensor, has_flags)
    if obstacle and copy is False:
        raise BufferError(f"__dlpack__: cannot share a tensor that {obstacle}; pass copy=None")
    is_copied = copy or obstacle
    array = evaluate(tensor._view) if is_copied else share(tensor._view)
    capsule = array.__dlpack__(max_version=max_version, **options)
    if is_copied and has_flags:  # NumPy flags only a copy of its own, which would be a second one.
        _header_in(capsule, b"dltensor_versioned").contents.flags |= _IS_COPIED
    return capsule


def _obstacle_to_sharing(tensor: Handle, has_flags: bool) -> str | None:
    view = tensor._view
    if tensor._is_scalar:
        return "is a scalar"
    if any(stride < 0 for stride in view.strides):
        return "has a negative stride"  # PyTorch aborts the process on one.
    if not view.writeable and not has_flags:
        return "is read-only with a consumer older than DLPack 1.0"
    size = view.dtype.itemsize or 1
    steps = (stride for stride, n in zip(view.strides, view.shape, strict=True) if n > 1)
    if any(step % size for step in steps) or not (view.is_pending or peek(view).flags.aligned):
        return "is not aligned to its elements"
    return None
