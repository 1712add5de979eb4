"""Splits a formula into phases, and lowers each.

Even phases sweep the whole tile, and end in their folds. Odd ones are thin: they work on the
totals. A value that several phases need is computed in each, unless it is *carried* in the scratch.
"""

cimport cython
from cpython.ref cimport Py_INCREF
from libc.stdint cimport uint32_t, uintptr_t
from libc.string cimport memcpy

from ..graph.elements cimport Element
from ..graph.operations cimport MAX_LOOP_ARGS, Operation
from ..graph.stl cimport vector
from ..kernels.api cimport kNoOp, kOperations, kReinterpret
from ..runtime._lazytensor_engine cimport current_kernels
from .cache cimport programs
from .lower cimport Lowering
from .structure cimport (
    FIELD, IMMEDIATE, SOURCE, STEP, TOTAL, Carried, Instruction, Phase, Port, Sink, Value,
)
from .tuning cimport LOOP_BYTES, MAX_CARRIED, MAX_FOLDS, counts, tuning


cdef struct Timing:
    int ready  # The first phase that can use the value.
    int cost
    uint32_t needed  # A mask of phases.
    int made_in, home  # If it is carried: the phase that makes it, and its operand. Else -1.
    int instruction  # In the phase being lowered.


cdef inline int full_phase(int phase) noexcept:
    return phase + phase % 2


cdef Program program_for(Formula& formula, vector[int64_t]& key, vector[PyObject*]& evicted):
    """`key` is only room to work in."""
    cdef size_t value_bytes = formula.values.size() * sizeof(Value)
    cdef size_t sink_bytes = formula.sinks.size() * sizeof(Sink)
    key.resize(2 + (value_bytes + sink_bytes) // sizeof(int64_t))
    key[0], key[1] = <uintptr_t>current_kernels(), value_bytes
    memcpy(&key[2], formula.values.data(), value_bytes)
    memcpy(<char*>&key[2] + value_bytes, formula.sinks.data(), sink_bytes)
    cdef Program program = <Program>programs.get(key)
    if program is None:
        program = build_program(formula)
        programs.put(key, program, evicted)
    return program


cdef Program build_program(Formula& formula):
    cdef Program program = Program.__new__(Program)
    cdef Value value
    counts.programs += 1
    program.kernels, program.is_thread_safe = current_kernels(), True
    program.formula = formula
    program.events.push_back(NULL)
    program.event_values.push_back(-1)
    for value in formula.values:
        if value.operation:
            program.references.push_back(value.operation)
            Py_INCREF(<object>value.operation)
    Splitter(program).split()
    return program


@cython.final
@cython.no_gc
cdef class Splitter:
    cdef Program program
    cdef Formula* formula
    cdef Lowering lowering
    cdef vector[Timing] timings
    cdef bint is_one_sweep

    def __cinit__(self, Program program):
        self.program, self.formula = program, &program.formula
        self.lowering = Lowering.__new__(Lowering)
        self.lowering.program = program

    cdef int split(self) except -1:
        cdef int last = self.find_ready()
        self.find_needs()
        self.is_one_sweep = self.program.carried.empty()
        self.program.phases.reserve(last + 1)
        for number in range(last + 1):
            self.program.phases.resize(self.program.phases.size() + 1)
            self.lowering.phase = &self.program.phases.back()
            if self.lower_phase(number):
                finish(self.program, self.lowering)
            else:
                self.program.phases.pop_back()
        return 0

    cdef int find_ready(self) except -1:
        """Returns the last phase."""
        cdef Value* value
        cdef Timing timing
        cdef int last = 0
        for number in range(self.formula.values.size()):
            value, timing = &self.formula.values[number], Timing(0, 0, 0, -1, -1, -1)
            if value.kind == STEP or value.kind == FIELD:
                value.is_thin = True
                timing.cost = (<Operation>value.operation).cost if value.kind == STEP else 1
            for arg in range(value.arg_count):
                timing.ready = max(timing.ready, self.timings[value.args[arg]].ready)
                if value.kind != TOTAL and not self.formula.values[value.args[arg]].is_thin:
                    value.is_thin = False
                    timing.cost = min(timing.cost + self.timings[value.args[arg]].cost, 1 << 16)
            if value.kind == TOTAL or not value.is_thin:
                timing.ready = full_phase(timing.ready) + (value.kind == TOTAL)
            self.timings.push_back(timing)
            last = max(last, full_phase(timing.ready))
        return last

    cdef int find_needs(self) except -1:
        cdef Value* value
        cdef Timing* timing
        cdef Sink sink
        cdef uint32_t phases
        cdef int optional = MAX_CARRIED - MAX_FOLDS
        cdef bint is_used
        for sink in self.formula.sinks:
            if not sink.is_thin:
                self.timings[sink.value].needed |= 1 << full_phase(self.timings[sink.value].ready)
        for number in reversed(range(<int>self.timings.size())):
            value, timing = &self.formula.values[number], &self.timings[number]
            phases, is_used = timing.needed, timing.needed != 0
            if value.kind == TOTAL:
                phases = 1 << (timing.ready - 1)
                if is_used:
                    self.carry(number, timing.ready - 1)
            elif value.is_thin and timing.ready:
                if optional and phases != 1 << timing.ready:
                    phases, optional = 1 << timing.ready, optional - 1
                    self.carry(number, timing.ready)
            elif optional and phases & (phases - 1) and timing.cost >= max(tuning.costly, 1):
                if not value.is_thin:
                    phases, optional = phases & -phases, optional - 1
                    self.carry(number, (<object>phases).bit_length() - 1)
            for arg in range(value.arg_count):
                self.timings[value.args[arg]].needed |= phases
        for sink in self.formula.sinks:
            if sink.is_thin and self.timings[sink.value].home >= 0:
                self.timings[sink.value].needed |= 1 << self.timings[sink.value].ready
        return 0

    cdef int carry(self, int number, int phase) except -1:
        cdef Value* value = &self.formula.values[number]
        self.timings[number].made_in = phase
        self.timings[number].home = (
            self.formula.source_count + self.formula.sinks.size() + self.program.carried.size()
        )
        self.program.carried.push_back(Carried(value.element.size, value.is_thin))
        return 0

    cdef int add_port(self, int operand, int instruction, Element element) except -1:
        cdef Port port
        memset(&port, 0, sizeof(port))
        port.operand, port.instruction, port.element = operand, instruction, element
        self.lowering.phase.ports.push_back(port)
        return 0

    cdef int add_fold(self, int operand, Value* total) except -1:
        self.add_port(operand, -1, total.element)
        self.program.folds = True
        self.lowering.begin(<Operation>total.operation, total - self.formula.values.data())
        return self.lowering.fold(
            <Operation>total.operation, self.timings[total.args[0]].instruction, self.is_one_sweep,
            &self.lowering.phase.ports.back(),
        )

    cdef bint lower_phase(self, int number) except -1:
        """False if it has nothing to do."""
        cdef Phase* phase = self.lowering.phase
        cdef Value* value
        cdef Timing* timing
        cdef Sink sink
        cdef int count = self.timings.size(), operand = self.formula.source_count
        phase.is_thin = number % 2
        for index in range(count):
            value, timing = &self.formula.values[index], &self.timings[index]
            timing.instruction = -1
            is_input = value.kind == SOURCE or 0 <= timing.made_in < number
            if is_input and timing.needed >> number & 1:
                timing.instruction = self.lowering.emit(kNoOp, value.element)
                self.add_port(
                    value.index if value.kind == SOURCE else timing.home, timing.instruction,
                    value.element,
                )
        phase.input_count = phase.ports.size()
        for index in range(count):
            value = &self.formula.values[index]
            if value.kind == IMMEDIATE and self.timings[index].needed >> number & 1:
                self.timings[index].instruction = self.lowering.emit(kNoOp, value.element)
                phase.immediates.push_back(value.index)
        for index in range(count):
            self.lower_value(index, number)
        for sink in self.formula.sinks:
            value, timing = &self.formula.values[sink.value], &self.timings[sink.value]
            if sink.is_thin and timing.home < 0:
                if number == timing.ready - 1:
                    self.add_fold(operand, value)
            elif number == (timing.ready if sink.is_thin else full_phase(timing.ready)):
                self.add_port(operand, timing.instruction, value.element)
            operand += 1
        return phase.ports.size() > phase.input_count

    cdef int lower_value(self, int index, int phase) except -1:
        cdef Value* value = &self.formula.values[index]
        cdef Timing* timing = &self.timings[index]
        cdef int args[MAX_LOOP_ARGS]
        if value.kind == TOTAL:
            return self.add_fold(timing.home, value) if timing.made_in == phase else 0
        if timing.instruction >= 0 or not (timing.needed >> phase & 1 or timing.made_in == phase):
            return 0
        for arg in range(value.arg_count):
            args[arg] = self.timings[value.args[arg]].instruction
        if value.kind == FIELD and value.element.size == self.lowering.element_at(args[0]).size:
            timing.instruction = self.lowering.emit(kReinterpret, value.element, args[0])
        elif value.kind == FIELD:
            timing.instruction = self.lowering.field(args[0], value.element, value.index)
        else:
            self.lowering.begin(<Operation>value.operation, index)
            timing.instruction = self.lowering.apply(<Operation>value.operation, args)
        if timing.made_in == phase:
            self.add_port(timing.home, timing.instruction, value.element)
        return 0


cdef bint is_carried_whole(Program program, Port* port) noexcept:
    cdef int number = port.operand - program.formula.source_count - program.formula.sinks.size()
    return number >= 0 and not program.carried[number].is_thin


cdef int finish(Program program, Lowering lowering) except -1:
    """Gives each output an instruction of its own, and adds up what the phase takes."""
    cdef Phase* phase = lowering.phase
    cdef int leaves = phase.input_count + phase.immediates.size(), folds = 0
    cdef Instruction* instruction
    cdef Operation operation
    phase.computes = leaves != 1 or phase.input_count != 1
    for port in range(phase.input_count, phase.ports.size()):
        phase.computes |= phase.ports[port].instruction != 0
        folds += phase.ports[port].reducer.fold != NULL
    phase.computes |= phase.ports.size() > 2 and folds + 1 < phase.ports.size()
    for port in range(phase.input_count, phase.ports.size() if phase.computes else 0):
        is_taken = phase.ports[port].instruction < leaves
        for other in range(phase.input_count, port):
            if phase.ports[other].instruction == phase.ports[port].instruction:
                is_taken = True
                if phase.ports[port].fold and is_carried_whole(program, &phase.ports[other]):
                    phase.ports[port].twin = other
        if is_taken and not phase.ports[port].twin:
            phase.ports[port].instruction = lowering.copy(phase.ports[port].instruction)
    drop_unused(phase, leaves)

    for number in range(phase.instructions.size()):
        instruction = &phase.instructions[number]
        phase.widest = max(phase.widest, instruction.element.size)
        program.has_loops |= instruction.loop != NULL
        if not phase.is_thin:
            steps = max(kOperations[<int>instruction.op].cost, 1)
            size = instruction.element.size
            program.effort += LOOP_BYTES if instruction.loop else size * steps / 2.0
        if instruction.ufunc:
            operation = <Operation>instruction.ufunc
            for element in operation.elements:
                phase.widest = max(phase.widest, element.size)
        elif instruction.event and not instruction.loop:
            operation = <Operation>program.events[instruction.event]
            phase.watched |= operation.warn & kOperations[<int>instruction.op].flags
    program.effort += LOOP_BYTES * (program.sorts or phase.ports.back().tallies)
    program.size += 512 + 4 * phase.instructions.size() * sizeof(Instruction)
    return 0


cdef int drop_unused(Phase* phase, int leaves) except -1:
    """Such as the widening of integers that are summed as they are."""
    cdef int count = phase.instructions.size(), kept = 0
    cdef vector[int] numbers = vector[int](count)  # First whether it is used, then where it goes.
    cdef Instruction instruction
    for port in range(phase.ports.size()):
        numbers[phase.ports[port].instruction] = True
    for number in reversed(range(count)):
        for arg in range(phase.instructions[number].arg_count if numbers[number] else 0):
            numbers[phase.instructions[number].args[arg]] = True
    for number in range(count):
        if number < leaves or numbers[number]:
            instruction = phase.instructions[number]
            for arg in range(instruction.arg_count):
                instruction.args[arg] = numbers[instruction.args[arg]]
            phase.instructions[kept], numbers[number] = instruction, kept
            kept += 1
    phase.instructions.resize(kept)
    for port in range(phase.ports.size()):
        phase.ports[port].instruction = numbers[phase.ports[port].instruction]
    return 0
