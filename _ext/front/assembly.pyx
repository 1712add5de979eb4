"""Takes a code object apart into instructions, and puts instructions together into a new one.

It knows how bytecode is encoded, and how the stack moves. What to emit is `_fuse/rewriting.py`'s
affair.
"""

cimport cython
from libc.stdint cimport uint8_t
from libcpp.string cimport string

from ..graph.stl cimport vector

import opcode


cdef extern from "Python.h":
    int PY_VERSION_HEX
    int PyCompile_OpcodeStackEffectWithJump(int, int, int)


cdef enum Trait:
    JUMPS = 1
    GOES_BACK = 2
    ENDS = 4  # The next instruction does not follow it.
    CALLS = 8
    ONLY_PUSHES = 16
    LOADS_LOCAL = 32
    SHUFFLES = 64  # It may move any slot, or rebind a local.


cdef list NAMES = list(opcode.opname)
cdef uint8_t traits[256]
cdef uint8_t caches[256]
cdef uint8_t turned[256]  # For a jump, the one that goes the other way.


cdef int number(str name):
    """-1 for an instruction that this Python does not have."""
    return opcode.opmap[name] if opcode.opmap.get(name, 256) < 256 else -1


cdef describe_opcodes():
    sizes = opcode._inline_cache_entries
    for name, code in opcode.opmap.items():
        if code >= 256:
            continue
        caches[code] = sizes[code] if isinstance(sizes, list) else sizes.get(name, 0)
        found = JUMPS * (code in opcode.hasjrel)
        found |= GOES_BACK * ("BACKWARD" in name or name == "END_ASYNC_FOR")
        found |= ENDS * name.startswith(
            ("JUMP_FORWARD", "JUMP_BACKWARD", "RETURN_VALUE", "RETURN_CONST", "RAISE_", "RERAISE")
        )
        found |= CALLS * (name in ("CALL", "CALL_KW", "CALL_FUNCTION_EX"))
        found |= ONLY_PUSHES * name.startswith(
            ("LOAD_CONST", "LOAD_COMMON", "LOAD_SMALL", "LOAD_GLOBAL", "LOAD_DEREF", "PUSH_NULL")
        )
        found |= LOADS_LOCAL * ("LOAD_FAST" in name)
        found |= SHUFFLES * name.startswith(("SWAP", "COPY", "STORE_FAST", "DELETE_FAST"))
        traits[code] = found
        there, back = ("BACKWARD", "FORWARD") if "BACKWARD" in name else ("FORWARD", "BACKWARD")
        other = name.removesuffix("_NO_INTERRUPT").replace(there, back)
        turned[code] = max(number(other), 0) if other != name else 0


describe_opcodes()

cdef int EXTENDED_ARG = number("EXTENDED_ARG"), RESUME = number("RESUME"), CALL = number("CALL")
cdef int PRECALL = number("PRECALL"), KW_NAMES = number("KW_NAMES"), SWAP = number("SWAP")
cdef int COPY = number("COPY"), POP_TOP = number("POP_TOP"), PUSH_NULL = number("PUSH_NULL")
cdef int LOAD_CONST = number("LOAD_CONST"), LOAD_GLOBAL = number("LOAD_GLOBAL")
cdef int LOAD_ATTR = number("LOAD_ATTR"), LOAD_METHOD = number("LOAD_METHOD")
cdef int LOAD_SUPER_ATTR = number("LOAD_SUPER_ATTR"), LOAD_SPECIAL = number("LOAD_SPECIAL")
cdef int END_ASYNC_FOR = number("END_ASYNC_FOR")
# A call takes two slots beneath its arguments, and one of them may be empty.
cdef bint null_is_on_top = PY_VERSION_HEX >= 0x030D0000
NULL_IS_ON_TOP = null_is_on_top


cdef struct Position:
    int line, end_line, column, end_column  # -1 where it is not known.


@cython.final
@cython.no_gc
cdef class Instruction:
    """It takes in any `EXTENDED_ARG`, `KW_NAMES` and `PRECALL` before it."""

    cdef readonly str name
    cdef readonly int opcode, arg
    cdef readonly int keywords  # The number of the constant that a `KW_NAMES` gave, or -1.
    cdef readonly int target, handler  # Numbers of instructions, or -1.
    cdef readonly bint is_target, is_method_load
    cdef readonly bint is_exceptional  # Whether only an exception leads here.
    # The stack before it. The masks have a bit for each slot, from the bottom.
    cdef readonly int depth
    cdef readonly object nulls  # The slots of calls that a gate must not look at.
    cdef readonly object locals  # Those that hold a local variable, or a method of one.
    cdef int handler_state  # The handler's depth, then a bit for whether it gets the offset too.
    cdef Position position


def disassemble(code):
    cdef bytes data = code.co_code
    cdef list instructions = [], positions = list(code.co_positions())
    cdef vector[int] numbers = vector[int](len(data) // 2 + 1)  # For each unit of two bytes.
    cdef Instruction made
    cdef int unit = 0, arg = 0, keywords = -1, op, end
    while 2 * unit < len(data):
        op, arg = data[2 * unit], arg << 8 | data[2 * unit + 1]
        end = unit + 1 + caches[op]
        for each in range(unit, end):
            numbers[each] = len(instructions)
        if op == KW_NAMES:
            keywords = arg
        elif op != EXTENDED_ARG and op != PRECALL:
            made = Instruction.__new__(Instruction)
            made.name, made.opcode, made.arg, made.keywords = NAMES[op], op, arg, keywords
            made.target = made.handler = made.depth = keywords = -1
            if traits[op] & JUMPS:
                made.target = end - arg if traits[op] & GOES_BACK else end + arg
            made.position = position_of(positions[unit] if unit < len(positions) else (None,) * 4)
            made.is_method_load = op == LOAD_METHOD or arg & 1 and (
                op == LOAD_SUPER_ATTR or op == LOAD_ATTR and LOAD_METHOD < 0
            )
            instructions.append(made)
        unit, arg = end, arg if op == EXTENDED_ARG else 0
    numbers[unit] = len(instructions)
    for made in instructions:
        if made.target >= 0:
            made.target = numbers[made.target]
            (<Instruction>instructions[made.target]).is_target = True
    read_handlers(code.co_exceptiontable, instructions, numbers)
    trace_stack(instructions)
    trace_locals(instructions)
    return instructions


cdef inline int known(value) except -2:
    return -1 if value is None else value


cdef Position position_of(tuple position) except *:
    line, end_line, column, end_column = position
    return Position(known(line), known(end_line), known(column), known(end_column))


cdef int read_handlers(bytes table, list instructions, vector[int]& numbers) except -1:
    cdef vector[int] fields
    cdef int value = 0
    cdef uint8_t byte
    cdef Instruction covered
    for byte in table:
        value = value << 6 | byte & 63
        if not byte & 64:
            fields.push_back(value)
            value = 0
    for at in range(0, <int>fields.size(), 4):
        for covered in instructions[numbers[fields[at]]:numbers[fields[at] + fields[at + 1]]]:
            covered.handler, covered.handler_state = numbers[fields[at + 2]], fields[at + 3]
        (<Instruction>instructions[numbers[fields[at + 2]]]).is_target = True
    return 0


cdef inline int effect_of(Instruction one, bint jumps) noexcept:
    cdef int effect = PyCompile_OpcodeStackEffectWithJump(one.opcode, one.arg, jumps)
    return effect - one.arg if one.opcode == CALL and PRECALL >= 0 else effect


cdef inline bit(int slot):
    return <object>1 << <object>slot


cdef inline below(mask, int slot):
    return mask & bit(max(slot, 0)) - 1 if mask else mask


cdef nulls_after(Instruction one, int depth):
    """A method's second slot counts as empty, since gated code loads a bound method.

    The methods of a `with` are loaded as they were, and both their slots are marked.
    """
    nulls = below(one.nulls, depth - (traits[one.opcode] & CALLS != 0))
    if one.opcode == PUSH_NULL:
        return nulls | bit(depth - 1)
    if one.opcode == LOAD_SPECIAL:
        return nulls | bit(depth - 1) | bit(depth - 2)
    if one.is_method_load or one.opcode == LOAD_GLOBAL and one.arg & 1:
        return nulls | bit(depth - 1 if null_is_on_top else depth - 2)
    if one.opcode == SWAP and nulls:
        pair = bit(depth - 1) | bit(depth - one.arg)
        return nulls if nulls & pair in (0, pair) else nulls ^ pair
    return nulls


def first_resume(list instructions not None):
    """What comes before it sets the frame up."""
    for at in range(len(instructions)):
        if (<Instruction?>instructions[at]).opcode == RESUME:
            return at
    raise ValueError("the code has no RESUME")


cdef int trace_stack(list instructions) except -1:
    cdef list todo = [(first_resume(instructions), 0, 0)], handlers = []
    cdef Instruction one
    cdef int at, depth, kept, last_handler = -1
    cdef bint is_exceptional = False
    while todo or handlers:
        is_exceptional |= not todo
        at, depth, nulls = (todo or handlers).pop()
        while at < len(instructions) and (<Instruction>instructions[at]).depth < 0:
            one = instructions[at]
            one.depth, one.nulls, one.is_exceptional = depth, nulls, is_exceptional
            if one.handler >= 0 and one.handler != last_handler:
                kept, last_handler = one.handler_state >> 1, one.handler
                handlers.append(
                    (one.handler, kept + 1 + (one.handler_state & 1), below(nulls, kept))
                )
            if one.target >= 0 and one.opcode != END_ASYNC_FOR:
                kept = depth + effect_of(one, True)
                todo.append((one.target, kept, below(nulls, kept)))
            if traits[one.opcode] & ENDS:
                break
            depth += effect_of(one, False)
            at, nulls = at + 1, nulls_after(one, depth)
    return 0


cdef int trace_locals(list instructions) except -1:
    """Only along straight lines: a slot that is not marked is merely treated with more care."""
    cdef Instruction one
    cdef int after, trait
    mask = 0
    for one in instructions:
        if one.is_target or one.depth < 0:
            mask = 0
        one.locals, trait = mask, traits[one.opcode]
        after = one.depth + effect_of(one, False)
        if trait & SHUFFLES or one.depth < 0:
            mask = 0
        if trait & LOADS_LOCAL and one.depth >= 0:
            mask |= bit(after) - bit(min(one.depth, after - 1))
        elif one.is_method_load and one.opcode != LOAD_SUPER_ATTR and mask:
            mask |= mask >> one.depth - 1 << one.depth  # The method may be in either slot.
        elif not trait & ONLY_PUSHES:
            mask = below(mask, min(one.depth, after) - 1)
    return 0


cdef struct Emitted:
    int opcode, arg
    int label  # Where it jumps to, or -1.
    int handler, handler_state
    int start, prefixes  # In units of two bytes.
    Position position


@cython.final
cdef class Assembler:
    """Labels are numbers of the caller's choosing. A jump is turned round if it has to be."""

    cdef object original
    cdef list constants
    cdef dict numbers  # Of the constants that were added, by their ids.
    cdef vector[Emitted] emitted
    cdef vector[int] labels
    cdef Emitted current

    def __cinit__(self, original):
        self.original, self.constants, self.numbers = original, list(original.co_consts), {}
        self.current.handler, self.current.position = -1, Position(-1, -1, -1, -1)

    cpdef int mark(self, size_t label) except -1:
        if label >= self.labels.size():
            self.labels.resize(2 * label + 1, -1)
        self.labels[label] = self.emitted.size()
        return 0

    def stand_for(self, Instruction one not None, size_t label, int handler):
        """What follows takes its place, and its position in the source.

        A handler that the instruction did not have gets an empty stack.
        """
        self.mark(label)
        self.current.position, self.current.handler = one.position, handler
        self.current.handler_state = one.handler_state if one.handler >= 0 else 1

    def begin_handler(self, size_t label):
        """What follows has no place in the source, and no handler of its own."""
        self.mark(label)
        self.current.position, self.current.handler = Position(-1, -1, -1, -1), -1

    cdef int add(self, int op, int arg, int label) except -1:
        self.current.opcode, self.current.arg, self.current.label = op, arg, label
        self.emitted.push_back(self.current)
        return 0

    cdef int add_call(self, int count, int keywords) except -1:
        if keywords >= 0:
            self.add(KW_NAMES, keywords, -1)
        if PRECALL >= 0:
            self.add(PRECALL, count, -1)
        return self.add(CALL, count, -1)

    def emit(self, str name not None, int arg=0, int label=-1):
        self.add(opcode.opmap[name], arg, label)

    def copy(self, Instruction one not None, int label=-1):
        if one.opcode == CALL:
            self.add_call(one.arg, one.keywords)
        else:
            self.add(one.opcode, one.arg, label)

    cpdef int load(self, constant) except -1:
        at = self.numbers.setdefault(id(constant), len(self.constants))
        if at == len(self.constants):
            self.constants.append(constant)
        return self.add(LOAD_CONST, at, -1)

    def apply(self, gate, int count):
        """Replaces the top values with what the gate gives for them."""
        self.load(gate)
        for place in range(count + 1, 1, -1):
            self.add(SWAP, place, -1)
        self.add_call(count - 1, -1)

    def ask(self, gate, places, *constants):
        """Pushes what the gate gives for values that stay, counted from the top, and constants."""
        cdef int pushed = 1
        self.load(gate)
        for place in places:
            self.add(COPY, <int>place + pushed, -1)
            pushed += 1
        for constant in constants:
            self.load(constant)
        self.add_call(pushed + len(constants) - 2, -1)

    def replace(self, int place):
        """Pops a value, and puts it in place of another."""
        self.add(SWAP, place + 1, -1)
        self.add(POP_TOP, 0, -1)

    def offset_of(self, size_t label):
        """In bytes, once the code has been assembled."""
        return 2 * self.start_of(label)

    cdef int start_of(self, size_t label) except -1:
        if label >= self.labels.size() or self.labels[label] < 0:
            raise ValueError(f"label {label} was never marked")
        return self.emitted[self.labels[label]].start

    cdef int place_jumps(self) except -1:
        """A longer argument moves what follows, which may lengthen others."""
        cdef Emitted* one
        cdef bint has_grown = True
        cdef int unit
        for at in range(self.emitted.size()):
            one = &self.emitted[at]
            one.prefixes = prefixes_for(one.arg) if one.label < 0 else 0
            if one.label >= 0 and self.start_of(one.label) >= 0:
                if (self.labels[one.label] <= <int>at) != (traits[one.opcode] & GOES_BACK != 0):
                    if not turned[one.opcode]:
                        raise ValueError(f"{NAMES[one.opcode]} cannot jump the other way")
                    one.opcode = turned[one.opcode]
        while has_grown:
            has_grown, unit = False, 0
            for at in range(self.emitted.size()):
                self.emitted[at].start = unit
                unit += units_of(&self.emitted[at])
            for at in range(self.emitted.size()):
                one = &self.emitted[at]
                if one.label >= 0:
                    one.arg = abs(self.start_of(one.label) - one.start - units_of(one))
                    if prefixes_for(one.arg) > one.prefixes:
                        one.prefixes, has_grown = prefixes_for(one.arg), True
        return 0

    cdef bytes instructions(self):
        cdef string data
        for one in self.emitted:
            for prefix in range(one.prefixes, 0, -1):
                data.push_back(<char>EXTENDED_ARG)
                data.push_back(<char>(one.arg >> 8 * prefix))
            data.push_back(<char>one.opcode)
            data.push_back(<char>one.arg)
            data.append(2 * caches[one.opcode], <char>0)
        return data

    cdef bytes line_table(self):
        cdef string table
        cdef int line = self.original.co_firstlineno, units, step
        cdef Position at
        for index in range(self.emitted.size()):
            at, units = self.emitted[index].position, units_of(&self.emitted[index])
            while units > 0:
                table.push_back(<char>(128 | (15 if at.line < 0 else 14) << 3 | min(units, 8) - 1))
                units -= 8
                if at.line >= 0:
                    step, line = at.line - line, at.line
                    add_low_first(table, 2 * abs(step) + (step < 0))
                    add_low_first(table, max(at.end_line - at.line, 0))
                    add_low_first(table, at.column + 1)
                    add_low_first(table, at.end_column + 1)
        return table

    cdef bytes exception_table(self):
        cdef string table
        cdef Emitted* first = &self.emitted[0]
        cdef Emitted* one
        for index in range(self.emitted.size()):
            one = &self.emitted[index]
            if index + 1 < self.emitted.size() and has_same_handler(one, one + 1):
                continue
            if one.handler >= 0:
                add_high_first(table, first.start, 128)
                add_high_first(table, one.start + units_of(one) - first.start, 0)
                add_high_first(table, self.start_of(one.handler), 0)
                add_high_first(table, one.handler_state, 0)
            first = one + 1
        return table

    def assemble(self, int more_stack, last_constant):
        self.place_jumps()
        return self.original.replace(
            co_code=self.instructions(),
            co_consts=(*self.constants, last_constant),
            co_linetable=self.line_table(),
            co_exceptiontable=self.exception_table(),
            co_stacksize=self.original.co_stacksize + more_stack,
        )


cdef inline int prefixes_for(int arg) noexcept:
    return (arg > 0xFF) + (arg > 0xFFFF) + (arg > 0xFFFFFF)


cdef inline int units_of(Emitted* one) noexcept:
    return one.prefixes + 1 + caches[one.opcode]


cdef inline bint has_same_handler(Emitted* a, Emitted* b) noexcept:
    return a.handler == b.handler and a.handler_state == b.handler_state


# Both tables hold numbers in groups of six bits, with a seventh that says that more follow.
cdef inline void add_low_first(string& table, int value) noexcept:
    while value >= 64:
        table.push_back(<char>(64 | value & 63))
        value >>= 6
    table.push_back(<char>value)


cdef inline void add_high_first(string& table, int value, int mark) noexcept:
    for shift in range(24, 0, -6):
        if value >> shift:
            table.push_back(<char>(mark | 64 | value >> shift & 63))
            mark = 0
    table.push_back(<char>(mark | value & 63))
