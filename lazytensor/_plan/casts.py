"""Spells a cast as a series of register steps, where the instruction set has them."""

import numpy as np

from lazytensor._graph.operations import DType
from lazytensor._native import engine
from lazytensor._plan.instructions import type_name

_BYTE, _INT32, _HALF, _SINGLE = map(np.dtype, ("u1", "i4", "f2", "f4"))


def cast_steps(source: DType, to: DType) -> list[tuple[str, DType]] | None:
    """Each step's name and the dtype that it gives, or None if the cast takes a loop."""
    if source == to:
        return []
    if "c" in (source.kind, to.kind):
        return None
    if source.kind in "iu" and to.kind in "iu" and source.itemsize == to.itemsize:
        return [("reinterpret", to)]
    step = _first_step(source, to)
    if step is None or not engine.has_step(step[0], type_name(source)):
        return None
    rest = cast_steps(step[1], to)
    return None if rest is None else [step, *rest]


def _first_step(source: DType, to: DType) -> tuple[str, DType] | None:
    if source == _HALF:
        return "to_f4", _SINGLE
    if "b" in (source.kind, to.kind):
        return "to_b1", to if to.kind == "b" else _BYTE
    if source.kind == "f":
        if to.kind == "f":
            return f"to_{type_name(to)}", to
        return ("to_i4", _INT32) if np.can_cast(to, _INT32) else None
    return _toward_float(source, to) if to.kind == "f" else _resize(source, to)


def _toward_float(source: DType, to: DType) -> tuple[str, DType] | None:
    """Integers go by way of int32."""
    if source.itemsize < 4:
        return "widen", _INT32 if source.itemsize == 2 else np.dtype(f"{source.kind}2")
    via = _SINGLE if to == _HALF else to  # Whatever float32 rounds, float16 overflows on.
    return (f"to_{type_name(via)}", via) if source == _INT32 else None


def _resize(source: DType, to: DType) -> tuple[str, DType]:
    if to.itemsize > source.itemsize:
        return "widen", np.dtype(f"{source.kind}{2 * source.itemsize}")
    if (source.itemsize, to.itemsize) == (4, 1):
        return "low_bytes", to
    return "narrow", np.dtype(f"{to.kind}{source.itemsize // 2}")
