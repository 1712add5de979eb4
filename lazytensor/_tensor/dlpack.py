"""Exports a view through DLPack."""

import ctypes
from typing import Any

from lazytensor._native.graph import Handle
from lazytensor._native.run.evaluate import evaluate, peek
from lazytensor._native.run.readers import share

CPU = (1, 0)
_IS_COPIED = 2
# DLPack's codes for the floats of ml_dtypes, which NumPy cannot export.
_NARROW_FLOATS = {
    "bfloat16": 4,
    "float8_e3m4": 7,
    "float8_e4m3": 8,
    "float8_e4m3b11fnuz": 9,
    "float8_e4m3fn": 10,
    "float8_e4m3fnuz": 11,
    "float8_e5m2": 12,
    "float8_e5m2fnuz": 13,
    "float8_e8m0fnu": 14,
}


class _Tensor(ctypes.Structure):
    """The start of a DLTensor, which is also that of a DLManagedTensor."""

    _fields_ = (
        ("data", ctypes.c_void_p),
        ("device", ctypes.c_int32 * 2),
        ("ndim", ctypes.c_int32),
        ("type_code", ctypes.c_uint8),
    )


class _Versioned(ctypes.Structure):
    """The start of a DLManagedTensorVersioned."""

    _fields_ = (
        ("version", ctypes.c_uint32 * 2),
        ("manager_ctx", ctypes.c_void_p),
        ("deleter", ctypes.c_void_p),
        ("flags", ctypes.c_uint64),
        ("tensor", _Tensor),
    )


_pointer_in = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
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
    is_foreign = array.dtype.type.__module__ == "ml_dtypes" and array.dtype.isnative
    code = _NARROW_FLOATS.get(array.dtype.name) if is_foreign else None
    if code is not None:
        array = array.view(f"u{array.itemsize}")
    capsule = array.__dlpack__(max_version=max_version, **options)
    if has_flags:
        header = _Versioned.from_address(_pointer_in(capsule, b"dltensor_versioned"))
        if is_copied:  # NumPy flags only a copy of its own, which would be a second one.
            header.flags |= _IS_COPIED
        if code is not None:
            header.tensor.type_code = code
    elif code is not None:
        _Tensor.from_address(_pointer_in(capsule, b"dltensor")).type_code = code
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
