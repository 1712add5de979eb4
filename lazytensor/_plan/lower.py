"""Turns operations into instructions: register steps where there are any, else calls to loops."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from lazytensor._graph.foreign import is_numpys, is_thread_safe
from lazytensor._graph.operations import DType, Exponent, Kind, Operation
from lazytensor._native import engine
from lazytensor._plan.casts import cast_steps
from lazytensor._plan.instructions import Instruction, type_name

_HALF, _SINGLE = np.dtype(np.float16), np.dtype(np.float32)
_ROUNDINGS = ("toward_zero", "half_up", "half_even")
_ARITHMETIC = {"add", "subtract", "multiply", "divide", "square", "sqrt"}
_COMPARISONS = {"equal", "not_equal", "less", "less_equal", "greater", "greater_equal"}
_LOOP_COST = 8


@lru_cache(maxsize=4096)
def cost_of(operation: Operation | None) -> int:
    """Roughly, in register steps."""
    if operation is None or operation.kind is Kind.CONCATENATE:
        return 0
    if operation.kind is not Kind.UFUNC:
        return 1
    is_cheap = operation.name == "clip" or engine.has_step(operation.name, "i4")
    return 1 if is_cheap or operation.name in _ARITHMETIC else _LOOP_COST


class Lowering:
    """Builds the instructions of each region of one plan; they share its events."""

    def __init__(self) -> None:
        self.events: dict[Operation | None, int] = {None: 0}
        self.left_to_numpy: dict[str, None] = {}
        self.is_thread_safe, self.has_foreign_loops = True, False
        self._instructions: list[Instruction] = []

    def begin(self, sources: list[DType]) -> None:
        """Starts a program, whose first values are its sources."""
        self._instructions = [Instruction("input", dtype) for dtype in sources]

    def finish(self, result: int) -> tuple[Instruction, ...]:
        """The program, whose last value must be its result."""
        assert result == len(self._instructions) - 1
        return tuple(self._instructions)

    def resume(self, instructions: tuple[Instruction, ...]) -> int:
        """Reopens a finished program, and returns its result."""
        self._instructions = list(instructions)
        return len(instructions) - 1

    def event(self, operation: Operation) -> int:
        """The number under which an operation's floating-point flags are collected."""
        return self.events.setdefault(operation, len(self.events))

    def apply(self, operation: Operation, args: list[int]) -> int:
        """The operation's value. A join is given only the piece that the region lies in."""
        event, dtype = self.event(operation), operation.dtype
        if operation.kind is Kind.CONCATENATE:
            return args[0]
        args = [self.cast(arg, to, event) for arg, to in zip(args, operation.inputs, strict=True)]
        if operation.kind is Kind.UFUNC:
            return self._ufunc(operation, args, event)
        if operation.kind is Kind.PIXEL:
            return self._pixel(operation, args)
        if operation.kind is Kind.WHERE:
            return self._emit("where", dtype, *args, loop=("c16", ()) if dtype == "c16" else None)
        return args[0]

    def field(self, value: int, dtype: DType, offset: int) -> int:
        """The real or imaginary part of a value, or the value itself."""
        whole = self._dtype(value)
        if whole.itemsize == dtype.itemsize:
            return value
        part = dtype.newbyteorder("=")
        return self._emit("field", dtype, value, loop=(type_name(part), (offset,)))

    def cast(self, value: int, to: DType, event: int) -> int:
        """The value in another dtype, of either byte order."""
        source = self._dtype(value)
        if source == to:
            return value
        if not source.isnative:
            return self.cast(self._swap(value), to, event)
        if not to.isnative:
            return self._swap(self.cast(value, to.newbyteorder("="), event))
        steps = cast_steps(source, to)
        if steps is None:
            loop = (type_name(source), type_name(to))
            return self._emit("cast", to, value, event=event, loop=loop)
        for name, dtype in steps:
            value = self._emit(name, dtype, value, event=event)
        return value

    def _dtype(self, value: int) -> DType:
        return self._instructions[value].dtype

    def _emit(self, name: str, dtype: DType, *args: int, **details: Any) -> int:
        self._instructions.append(Instruction(name, dtype, args, **details))
        return len(self._instructions) - 1

    def _swap(self, value: int) -> int:
        dtype = self._dtype(value)
        kind = type_name(dtype) if dtype.kind == "c" else f"u{dtype.itemsize}"
        return self._emit("swap_bytes", dtype.newbyteorder("S"), value, loop=(kind, ()))

    def _ufunc(self, operation: Operation, args: list[int], event: int) -> int:
        name, dtype, call = operation.name, operation.dtype, operation.detail
        if is_numpys(call.ufunc) and len(set(operation.inputs)) == 1:
            value = self._in_registers(operation, args, event if name in _ARITHMETIC else 0)
            if value is not None:
                return value
        self.left_to_numpy[name] = None
        self.is_thread_safe &= is_thread_safe(call.ufunc)
        self.has_foreign_loops |= not is_numpys(call.ufunc)
        if call.exponent is Exponent.FULL:  # A copy has a stride, even if this is a pad's constant.
            args[1] = self._emit("reinterpret", operation.inputs[1], args[1])
        params = (call.output, 0b10 if call.exponent is Exponent.SCALAR else 0)
        loop = (call.ufunc, operation.inputs + call.outputs)
        return self._emit("ufunc", dtype, *args, event=event, params=params, loop=loop)

    def _in_registers(self, operation: Operation, args: list[int], event: int) -> int | None:
        """One of NumPy's ufuncs on inputs of one dtype, unless only its own loop can do it."""
        name, dtype, source = operation.name, operation.dtype, operation.inputs[0]
        has_plain_bounds = operation.detail.plain_bounds and source.char in "fd"
        if name == "clip" and (has_plain_bounds or source.kind in "iu"):
            low, high = ("at_least", "at_most") if has_plain_bounds else ("maximum", "minimum")
            return self._emit(high, dtype, self._emit(low, dtype, *args[:2]), args[2])
        if name in ("maximum", "minimum") and has_plain_bounds:
            return self._emit("at_least" if name == "maximum" else "at_most", dtype, *args)
        if engine.has_step(name, type_name(source)):
            return self._emit(name, dtype, *args, event=event)
        if source != _HALF or name not in _ARITHMETIC | _COMPARISONS:
            return None
        if cast_steps(_HALF, _SINGLE) is None:
            return None
        # NumPy, too, computes float16 in float32 and rounds after each operation.
        args = [self.cast(arg, _SINGLE, event) for arg in args]
        if name in _COMPARISONS:
            return self._emit(name, dtype, *args)
        return self.cast(self._emit(name, _SINGLE, *args, event=event), dtype, event)

    def _pixel(self, operation: Operation, args: list[int]) -> int:
        rule, dtype = operation.detail, operation.dtype
        numerator, denominator = rule.scale.as_integer_ratio()
        shift = denominator.bit_length() - 1
        if rule.scale == Fraction(1, 255):
            saturate = rule.saturate and dtype.itemsize > 1  # 8-bit results always fit.
            return self._emit(f"pixel_255_{rule.rounding}", dtype, *args, params=(0, saturate))
        if numerator == 1 and denominator == 1 << shift and shift < 16 * dtype.itemsize:
            name = f"pixel_shift_{rule.rounding}"
            return self._emit(name, dtype, *args, params=(shift, rule.saturate))
        high, low = divmod(denominator, 1 << 64)
        values = (numerator, low, high, _ROUNDINGS.index(rule.rounding), int(rule.saturate))
        return self._emit("pixel", dtype, *args, loop=(type_name(dtype), values))
