"""Spells a cast as a series of register steps, where the instruction set has them."""

from ..graph.elements cimport is_integer, kind_of, native, type_named
from ..kernels.api cimport (
    Type, kB1, kF2, kF4, kF8, kI4, kLowBytes, kNarrow, kNoOp, kReinterpret, kToBool, kToDouble,
    kToHalf, kToInt32, kToSingle, kU1, kWiden,
)
from ..runtime._lazytensor_engine cimport current_kernels


cdef bint has_step(Op op, Element element) noexcept:
    return op != kNoOp and current_kernels().find_step(op, <Type>element.type, 8) != NULL


cdef bint has_cast_steps(Element source, Element to) noexcept:
    """Both are in native order."""
    cdef Element result
    cdef Op op
    if kind_of(source) == c"c" or kind_of(to) == c"c":
        return False
    while source.type != to.type:
        op = next_cast_step(source, to, &result)
        if op != kReinterpret and not has_step(op, source):
            return False
        source = result
    return True


cdef inline Op giving(Op op, Type type, Element* result) noexcept:
    result[0] = native(type)
    return op


cdef inline Op to_float(Type type, Element* result) noexcept:
    return giving(kToHalf if type == kF2 else kToDouble if type == kF8 else kToSingle, type, result)


cdef Op next_cast_step(Element source, Element to, Element* result) noexcept:
    if source.type == kF2:
        return to_float(kF4, result)
    if source.type == kB1 or to.type == kB1:
        return giving(kToBool, kB1 if to.type == kB1 else kU1, result)
    if not is_integer(source):
        if not is_integer(to):
            return to_float(<Type>to.type, result)
        return giving(kToInt32 if to.size < 4 or to.type == kI4 else kNoOp, kI4, result)
    if not is_integer(to):  # Integers go by way of int32.
        if source.size < 4:
            wider = type_named(kind_of(source), 2) if source.size == 1 else kI4
            return giving(kWiden, wider, result)
        if source.type != kI4:
            return kNoOp
        # Whatever float32 rounds, float16 overflows on.
        return to_float(kF4 if to.type == kF2 else <Type>to.type, result)
    if to.size == source.size:
        return giving(kReinterpret, <Type>to.type, result)
    if to.size > source.size:
        return giving(kWiden, type_named(kind_of(source), 2 * source.size), result)
    if source.size == 4 and to.size == 1:
        return giving(kLowBytes, <Type>to.type, result)
    return giving(kNarrow, type_named(kind_of(to), source.size // 2), result)
