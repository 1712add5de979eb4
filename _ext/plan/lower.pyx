"""Turns operations into instructions: register steps where there are any, else calls to loops."""

cimport cython
from cpython.ref cimport PyObject
from libc.string cimport memset

from ..graph.elements cimport is_integer, is_same, kind_of, native, type_named
from ..graph.operations cimport FULL, PIXEL, SCAN, UFUNC, WHERE
from ..kernels.api cimport (
    LoopParams, kAdd, kAtLeast, kAtMost, kB1, kBy255TowardZero, kC16, kCastLoop, kClip, kEqual, kF2,
    kF4, kF8, kField, kFloorDivide, kGreaterEqual, kMaximum, kMinimum, kMultiply, kOperations,
    kPixelLoop, kReinterpret, kRemainder, kShiftTowardZero, kSort, kSquare, kSwapBytes, kToDouble,
    kToSingle, kU1, kUfuncLoop, kWhere, kWiden,
)
from ..runtime._lazytensor_engine cimport cast_loop_for, loop_for
from .casts cimport has_cast_steps, has_step, next_cast_step

cdef enum:
    NOT_IN_REGISTERS = -1


@cython.final
@cython.no_gc
cdef class Lowering:
    """Its methods add to one phase, and return the number of the instruction with their result."""

    cdef int emit(
        self, Op op, Element element, int first=-1, int second=-1, int third=-1
    ) except -1:
        cdef Instruction made
        memset(&made, 0, sizeof(made))
        made.op, made.element = op, element
        made.args[0], made.args[1], made.args[2] = first, second, third
        made.arg_count = (first >= 0) + (second >= 0) + (third >= 0)
        if first >= 0 and kOperations[<int>op].flags and not is_integer(self.element_at(first)):
            made.event = self.event
        self.phase.instructions.push_back(made)
        return self.phase.instructions.size() - 1

    cdef int emit_loop(self, Op op, Type type, Element element, int first, int second=-1) except -1:
        cdef int value = self.emit(op, element, first, second)
        self.last().loop = loop_for(op, type)
        return value

    cdef Instruction* last(self) noexcept:
        return &self.phase.instructions.back()

    cdef Element element_at(self, int value) noexcept:
        return self.phase.instructions[value].element

    cdef int begin(self, Operation operation, int value) except -1:
        """Takes a number under which to collect the floating-point flags of the next value."""
        self.event = self.program.events.size() if operation.warn else 0
        if self.event:
            self.program.events.push_back(<PyObject*>operation)
            self.program.event_values.push_back(value)
        return 0

    cdef int apply(self, Operation operation, int* args) except -1:
        cdef int value
        for number in range(operation.input_count):
            args[number] = self.cast(args[number], operation.elements[number])
        if operation.kind == UFUNC:
            value = self.in_registers(operation, args)
            return self.ufunc(operation, args) if value == NOT_IN_REGISTERS else value
        if operation.kind == PIXEL:
            return self.pixel(operation, args)
        if operation.kind == SCAN:
            self.program.scan = self.program.kernels.find_scan(
                operation.op, <Type>operation.result.type
            )
            self.program.scan_event, self.program.sorts = self.event, operation.op == kSort
            if not self.program.scan:
                raise SystemError(f"lazytensor has no {operation.name} of {operation.dtype}")
        if operation.kind != WHERE:
            return args[0]
        value = self.emit(kWhere, operation.result, args[0], args[1], args[2])
        if operation.result.type == kC16:
            self.last().loop = loop_for(kWhere, kC16)
        return value

    cdef int field(self, int value, Element part, int offset) except -1:
        """The real or imaginary part of a value."""
        value = self.emit_loop(kField, <Type>part.type, part, value)
        self.last().loop_params.offset = offset
        return value

    cdef int copy(self, int value) except -1:
        cdef Element element = self.element_at(value)
        if element.size > 8:
            return self.field(value, element, 0)
        return self.emit(kReinterpret, element, value)

    cdef int cast(self, int value, Element to) except -1:
        """The value in another type, of either byte order."""
        cdef Element source = self.element_at(value), result = native(<Type>to.type)
        if is_same(source, to):
            return value
        if source.is_swapped:
            return self.cast(self.swap(value), to)
        if to.is_swapped:
            return self.swap(self.cast(value, result))
        if not has_cast_steps(source, to):
            value = self.emit(kCastLoop, to, value)
            self.last().loop = cast_loop_for(<Type>source.type, <Type>to.type)
            self.last().event = self.event
            return value
        while source.type != to.type:
            op = next_cast_step(source, to, &result)
            value, source = self.emit(op, result, value), result
        return value

    cdef int swap(self, int value) except -1:
        cdef Element element = self.element_at(value)
        element.is_swapped = not element.is_swapped
        return self.emit_loop(kSwapBytes, <Type>element.type, element, value)

    cdef int ufunc(self, Operation operation, int* args) except -1:
        """A call to its own loop."""
        if operation.exponent == FULL:  # A copy has a stride, even if this is a pad's constant.
            args[1] = self.copy(args[1])
        cdef int value = self.emit(kUfuncLoop, operation.result)
        cdef Instruction* call = self.last()
        call.loop, call.ufunc, call.event = operation.loop, <PyObject*>operation, self.event
        call.arg_count = operation.input_count
        for number in range(operation.input_count):
            call.args[number] = args[number]
        self.program.is_thread_safe &= operation.is_thread_safe
        if operation.context is not None:
            self.program.context = operation.context
        return value

    cdef int in_registers(self, Operation operation, int* args) except -2:
        cdef Op op = operation.op
        cdef Element source = operation.elements[0], result = operation.result, single = native(kF4)
        cdef int first = args[0], second = args[1] if operation.input_count > 1 else -1
        cdef bint is_bounded = operation.has_plain_bounds and source.type in (kF4, kF8)
        cdef bint compares = kEqual <= op <= kGreaterEqual
        if op == kClip and (is_bounded or is_integer(source)):
            first = self.emit(kAtLeast if is_bounded else kMaximum, result, first, second)
            return self.emit(kAtMost if is_bounded else kMinimum, result, first, args[2])
        if is_bounded and op in (kMaximum, kMinimum):
            return self.emit(kAtLeast if op == kMaximum else kAtMost, result, first, second)
        if op in (kFloorDivide, kRemainder):
            return self.divide_integers(op, result, first, second)
        if op == kMultiply and first == second and has_step(kSquare, source):
            return self.emit(kSquare, result, first)
        if has_step(op, source):
            return self.emit(op, result, first, second)
        if source.type != kF2 or not (compares or kOperations[<int>op].flags):
            return NOT_IN_REGISTERS
        if not (has_cast_steps(source, single) and has_step(op, single)):
            return NOT_IN_REGISTERS
        # NumPy, too, computes float16 in float32 and rounds after each operation.
        first = self.cast(first, single)
        second = second if second < 0 else self.cast(second, single)
        if compares:
            return self.emit(op, result, first, second)
        return self.cast(self.emit(op, single, first, second), result)

    cdef int divide_integers(self, Op op, Element element, int dividend, int divisor) except -2:
        cdef int immediate = divisor - self.phase.input_count
        if not (has_step(op, element) and 0 <= immediate < self.phase.immediates.size()):
            return NOT_IN_REGISTERS
        cdef int value = self.emit(op, element, dividend, divisor)
        self.last().event = self.event
        return value

    cdef int pixel(self, Operation operation, int* args) except -1:
        cdef LoopParams* scale = &operation.scale
        cdef Element element = operation.result
        cdef int shift = 0, value
        cdef bint is_reciprocal = scale.numerator == 1 and not scale.denominator_high
        while shift < 16 * element.size and scale.denominator_low != <unsigned long long>1 << shift:
            shift += 1
        if is_reciprocal and scale.denominator_low == 255:
            op = <Op>(<int>kBy255TowardZero + scale.rounding)
            value = self.emit(op, element, args[0], args[1])
            self.last().params[1] = scale.saturate and element.size > 1  # Bytes always fit.
        elif is_reciprocal and shift < 16 * element.size:
            op = <Op>(<int>kShiftTowardZero + scale.rounding)
            value = self.emit(op, element, args[0], args[1])
            self.last().params[0], self.last().params[1] = shift, scale.saturate
        else:
            value = self.emit_loop(kPixelLoop, <Type>element.type, element, args[0], args[1])
            self.last().loop_params = scale[0]
        return value

    cdef int fold(self, Operation operation, int terms, bint is_one_sweep, Port* port) except -1:
        """Fills in the port through which the terms go to a reducer."""
        cdef Element total = operation.result, term = total
        cdef int small = -1
        # Tiles of these are kept short, which they cannot be if later phases need whole totals.
        if is_one_sweep and operation.op == kAdd and kind_of(total) != c"c":
            small = self.small_integers(terms) if total.size == 8 or total.type == kF4 else -1
        if small >= 0:
            terms, term = small, self.element_at(small)
            term = native(kU1) if term.type == kB1 else term
            self.program.small_term_size = max(self.program.small_term_size, term.size)
        port.instruction, port.element = self.cast(terms, term), total
        port.fold, port.event, port.term_size, port.parts = operation.op, self.event, term.size, 1
        port.tallies = operation.tallies
        if kind_of(total) == c"c":
            term = total = native(type_named(c"f", total.size // 2))
            port.parts = 2
        port.reducer = self.program.kernels.find_reducer(
            operation.op, <Type>term.type, <Type>total.type
        )
        return 0

    cdef int small_integers(self, int value) noexcept:
        """The 8- or 16-bit integers that a value holds unchanged, which are cheaper to sum."""
        cdef Instruction* at
        cdef int found = -1
        while True:
            at = &self.phase.instructions[value]
            if at.element.size <= 2 and not at.element.is_swapped and at.element.type != kF2:
                found = value
            if at.op not in (kWiden, kToSingle, kToDouble):
                return found
            value = at.args[0]
