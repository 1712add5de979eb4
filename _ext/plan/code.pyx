"""Arranges instructions into stages, and decides which values leave the registers.

A chain works like a one-accumulator machine: each step combines the block in the registers with
one operand in memory. Its last block overlaps the one before, a short row is padded, and a tile
that raises a watched flag is run again. So **a step may run twice on an element**, and no stage
may write what it has read. A chain that sums is the one exception, and is run with care for that.
"""

cimport cython
from libc.string cimport memset

from ..graph.elements cimport Element, kind_of, type_named
from ..graph.operations cimport SCALAR, Operation
from ..graph.stl cimport vector
from ..kernels.api cimport (
    Op, RowsKernel, Step, StepKernel, StepOperand, Type, kAdd, kAllFlags, kCacheLine, kFinish, kI2,
    kLoad, kLoadAsInt32, kMaxBlock, kNoOp, kNoteFlags, kOperations, kRegisters, kReinterpret,
    kStore, kTypes, kU1, kWiden,
)
from ..runtime._lazytensor_engine cimport Kernels
from .structure cimport Instruction, Port, Stage
from .tuning cimport CHUNK_BYTES, FEWEST_WIDE_BLOCKS, tuning
from .verify cimport verify_code


cdef struct Life:
    StepOperand place
    bint has_place, is_output
    int uses, last_use


cdef struct Temporary:
    bint is_chunk  # Else it holds one block, for use within a chain.
    int busy_until


cdef struct Draft:
    Op op
    Type type
    Step step
    int operand_count


cdef bint can_sum(Phase* phase) noexcept:
    """Whether it is one chain, whose only result is the terms of a sum in their own type."""
    cdef Port* port = &phase.ports.back()
    for number in range(phase.instructions.size()):
        if phase.instructions[number].loop:
            return False
    return (
        phase.ports.size() == phase.input_count + 1 and port.fold == kAdd and port.parts == 1
        and port.term_size == port.element.size
    )


cdef bint has_short_rows(Program program, Phase* phase, size_t row) noexcept:
    """Whether rows of so many elements waste less in the blocks of the narrow kernels."""
    cdef size_t block = kRegisters * program.kernels.vector_bytes, size = row * phase.widest
    return size < FEWEST_WIDE_BLOCKS * block and size != block


cdef Code* code_for(
    Program program, Phase* phase, uint64_t splats, bint is_narrow, bint sums=False
) except NULL:
    """For rows of any length."""
    cdef Kernels kernels = program.kernels.narrow if is_narrow else program.kernels
    for index in range(phase.codes.size()):
        known = &phase.codes[index]
        if known.splats == splats and known.kernels == kernels and known.sums == sums:
            return known
    cdef Coder coder = Coder.__new__(Coder)
    coder.program, coder.phase, coder.code.splats = program, phase, splats
    coder.code.kernels, coder.code.sums, coder.code.watched = kernels, sums, phase.watched
    coder.generate()
    verify_code(program, phase, &coder.code)
    phase.codes.push_back(coder.code)
    return &phase.codes.back()


@cython.final
@cython.no_gc
cdef class Coder:
    cdef Program program
    cdef Phase* phase
    cdef Code code
    cdef vector[Life] lives
    cdef vector[Temporary] temporaries
    cdef vector[Draft] drafts
    cdef int stage_start

    cdef int generate(self) except -1:
        cdef vector[Instruction]* instructions = &self.phase.instructions
        cdef int first = self.place_ends(), end
        while first < instructions.size():
            self.code.stages.resize(self.code.stages.size() + 1)
            self.stage_start, end = first, first + 1
            if instructions[0][first].loop:
                self.call(&self.code.stages.back(), first)
            else:
                while end < instructions.size() and not instructions[0][end].loop:
                    end += 1
                self.chain(&self.code.stages.back(), first, end)
            first = end
        self.code.streamed_port = -1 if instructions.back().loop else self.lives.back().place.slot
        return self.lay_out()

    cdef int place_ends(self) except -1:
        """Places the inputs, immediates and outputs. Returns the first instruction to compute."""
        cdef Phase* phase = self.phase
        cdef Life* life
        cdef size_t size
        cdef bint is_splat
        self.lives.resize(phase.instructions.size())
        for value in range(phase.instructions.size()):
            for arg in range(phase.instructions[value].arg_count):
                life = &self.lives[phase.instructions[value].args[arg]]
                life.uses, life.last_use = life.uses + 1, value
        for port in range(phase.ports.size()):
            life = &self.lives[phase.ports[port].instruction]
            is_splat = port < phase.input_count and self.code.splats >> port & 1
            size = 0 if is_splat else phase.instructions[phase.ports[port].instruction].element.size
            if not phase.ports[port].twin:
                life.place, life.has_place = StepOperand(port, size, is_splat), True
                life.is_output = port >= phase.input_count
            self.code.scales.push_back(size)
        for number in range(phase.immediates.size()):
            life = &self.lives[phase.input_count + number]
            life.place, life.has_place = StepOperand(phase.ports.size() + number, 0, True), True
        self.code.flags_slot = phase.ports.size() + phase.immediates.size()
        return phase.input_count + phase.immediates.size()

    cdef int lay_out(self) except -1:
        cdef size_t chunks = 0, chunk_bytes = CHUNK_BYTES, size = 0
        cdef Temporary temporary
        for temporary in self.temporaries:
            chunks += temporary.is_chunk
        while chunk_bytes > 1024 and chunks * chunk_bytes > tuning.l1 * 3 // 4:
            chunk_bytes //= 2
        for temporary in self.temporaries:
            self.code.temporaries.push_back(size)
            # A spare line, or all the chunks would share their cache sets.
            size += chunk_bytes + kCacheLine if temporary.is_chunk else kMaxBlock
        self.code.slot_count = self.code.flags_slot + 1 + self.temporaries.size()
        self.code.spare = size
        self.code.scratch_bytes = size + self.code.slot_count * (kMaxBlock + kCacheLine)
        # Without any chunk, a row can run in one piece.
        self.code.chunk = chunk_bytes // self.phase.widest if chunks else <size_t>1 << 62
        return 0

    cdef StepOperand temporary(self, bint is_chunk, int size, int now, int last_use) except *:
        """A chunk is free only for the next stage, and a block as soon as it has been read."""
        cdef size_t number = 0
        while number < self.temporaries.size() and not (
            self.temporaries[number].is_chunk == is_chunk
            and self.temporaries[number].busy_until < (self.stage_start if is_chunk else now + 1)
        ):
            number += 1
        if number == self.temporaries.size():
            self.temporaries.push_back(Temporary(is_chunk, 0))
        self.temporaries[number].busy_until = max(now, last_use)
        return StepOperand(self.code.flags_slot + 1 + number, size if is_chunk else 0, False)

    cdef StepOperand place(self, int value, int stage_end) except *:
        cdef Life* life = &self.lives[value]
        if not life.has_place:
            size = self.phase.instructions[value].element.size
            life.place = self.temporary(life.last_use >= stage_end, size, value, life.last_use)
            life.has_place = True
        return life.place

    cdef int call(self, Stage* stage, int value) except -1:
        cdef Instruction* instruction = &self.phase.instructions[value]
        cdef Operation ufunc = <Operation>instruction.ufunc if instruction.ufunc else None
        cdef int inputs = instruction.arg_count
        stage.loop, stage.event = instruction.loop, instruction.event
        stage.data = &instruction.loop_params if ufunc is None else ufunc.loop_data
        for arg in range(inputs):
            stage.operands.push_back(self.lives[instruction.args[arg]].place)
            stage.sizes.push_back(self.phase.instructions[instruction.args[arg]].element.size)
        for output in range(1 if ufunc is None else ufunc.elements.size() - inputs):
            if ufunc is None or output == ufunc.output:
                stage.sizes.push_back(instruction.element.size)
                stage.operands.push_back(self.place(value, value + 1))
            else:
                stage.sizes.push_back(ufunc.elements[inputs + output].size)
                stage.operands.push_back(self.temporary(True, stage.sizes.back(), value, value))
        if ufunc is not None and ufunc.exponent == SCALAR:
            stage.operands[1].scale = 0
        for arg in range(stage.operands.size()):
            stage.strides[arg] = stage.operands[arg].scale
        return 0

    cdef int chain(self, Stage* stage, int first, int end) except -1:
        cdef Instruction instruction
        cdef Element source
        cdef Draft* draft
        cdef int value, held = -1
        self.drafts.clear()
        stage.width = 1
        for value in range(first, end):
            instruction = self.phase.instructions[value]
            if self.swaps(value, held):
                instruction.op = kOperations[<int>instruction.op].swapped
                instruction.args[0], instruction.args[1] = instruction.args[1], instruction.args[0]
            if instruction.args[0] != held:
                self.transfer(kLoad, instruction.args[0], end)
            source = self.phase.instructions[instruction.args[instruction.arg_count - 1]].element
            stage.width = max(stage.width, <size_t>max(source.size, instruction.element.size))
            if instruction.op != kReinterpret:
                draft = self.draft(instruction.op, <Type>source.type, instruction.arg_count - 1)
                draft.step.params = instruction.params
                if instruction.arg_count > 1:
                    draft.step.first = self.lives[instruction.args[1]].place
                if instruction.arg_count > 2:
                    draft.step.second = self.lives[instruction.args[2]].place
            self.merge_widening_load()
            # A flag that nobody watches is noted too, or the next step would get the blame.
            if instruction.event or instruction.op != kReinterpret and (
                kOperations[<int>instruction.op].flags == kAllFlags
                or c"f" in (kind_of(source), kind_of(instruction.element))
            ):
                self.note_flags(instruction.event)
            if value + 1 == end and self.code.sums:
                self.add_to_terms(&self.phase.ports.back())
            held = value
            if value + 1 == end or not self.stays_in_registers(value):
                self.transfer(kFinish if value + 1 == end else kStore, value, end)
        return self.bind(stage)

    cdef int note_flags(self, int event) except -1:
        cdef Draft* draft = self.draft(kNoteFlags, kU1, 0)
        draft.step.first.slot, draft.step.params[0] = self.code.flags_slot, event
        return 0

    cdef int add_to_terms(self, Port* port) except -1:
        cdef Draft* draft = self.draft(kAdd, <Type>port.element.type, 1)
        draft.step.first = self.lives[port.instruction].place
        if port.event:
            self.code.watched |= (<Operation>self.program.events[port.event]).warn
        return self.note_flags(port.event)

    cdef Draft* draft(self, Op op, Type type, int operand_count) except NULL:
        cdef Draft made
        memset(&made, 0, sizeof(made))
        made.op, made.type, made.operand_count = op, type, operand_count
        self.drafts.push_back(made)
        return &self.drafts.back()

    cdef int transfer(self, Op op, int value, int stage_end) except -1:
        cdef StepOperand place = self.place(value, stage_end)
        cdef Type bits = type_named(c"u", self.phase.instructions[value].element.size)
        cdef Draft* draft = self.draft(op, bits, 1)
        draft.step.first, draft.step.writes = place, op != kLoad
        return 0

    cdef bint swaps(self, int value, int held) noexcept:
        cdef Instruction* instruction = &self.phase.instructions[value]
        return (
            instruction.arg_count == 2 and instruction.args[1] == held != instruction.args[0]
            and kOperations[<int>instruction.op].swapped != kNoOp
        )

    cdef bint stays_in_registers(self, int value) noexcept:
        cdef Life* life = &self.lives[value]
        if life.is_output or life.uses != 1 or life.last_use != value + 1:
            return False
        return self.phase.instructions[value + 1].args[0] == value or self.swaps(value + 1, value)

    cdef void merge_widening_load(self) noexcept:
        """Two steps make one only if they extend alike: int8 seen as uint16 has lost its sign."""
        cdef int last = self.drafts.size() - 1, load = last
        while load > 0 and last - load < 2 and self.drafts[load].op == kWiden:
            load -= 1
        if load == last or self.drafts[load].op != kLoad:
            return
        cdef Type first = self.drafts[load + 1].type, final = self.drafts[last].type
        if final == type_named(kTypes[<int>first].kind, 2) or (first == kU1 and final == kI2):
            self.drafts[load].op, self.drafts[load].type = kLoadAsInt32, first
            self.drafts.resize(load + 1)

    cdef StepKernel pair_of(self, Draft& first, Draft& second, size_t width) noexcept:
        """One kernel for both, if there is one. A load or a store knows only the size."""
        cdef Type type = second.type if first.op == kLoad else first.type
        if kTypes[<int>type].size != width or kTypes[<int>first.type].size != width:
            return NULL
        if second.type != type and second.op not in (kStore, kFinish):
            return NULL
        return self.code.kernels.find_pair(first.op, second.op, type)

    cdef RowsKernel whole_sum(self, size_t width) noexcept:
        """One kernel for all of a short chain that sums, if there is one."""
        cdef Type type = <Type>self.phase.ports.back().element.type
        cdef vector[Op] ops
        cdef Draft draft
        for draft in self.drafts:
            if draft.op not in (kLoad, kNoteFlags, kFinish) and draft.type != type:
                return NULL
            if draft.op != kNoteFlags:
                ops.push_back(draft.op)
        if ops.size() not in (4, 5) or kTypes[<int>type].size != width:
            return NULL
        return self.code.kernels.find_sum(ops[1], ops[2] if ops.size() == 5 else kNoOp, type)

    cdef int bind(self, Stage* stage) except -1:
        cdef Draft draft, before
        cdef bint can_pair = False
        for draft in self.drafts:
            draft.step.kernel = self.code.kernels.find_step(draft.op, draft.type, stage.width)
            stage.noting_steps.push_back(draft.step)
            if draft.op != kNoteFlags:
                pair = self.pair_of(before, draft, stage.width) if can_pair else <StepKernel>NULL
                if pair:
                    stage.steps[stage.steps.size() - 1].kernel = pair
                stage.steps.push_back(draft.step)
                before, can_pair = draft, not pair
            for operand in range(draft.operand_count):
                stage.operands.push_back(draft.step.second if operand else draft.step.first)
                stage.sizes.push_back(kTypes[<int>draft.type].size)
        stage.run_rows = self.whole_sum(stage.width) if self.code.sums else <RowsKernel>NULL
        if not stage.run_rows:
            stage.run_rows = self.code.kernels.run_rows
        return 0
