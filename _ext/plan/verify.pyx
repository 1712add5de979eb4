"""Checks a schedule as the executor will see it, so that a planner's mistake is an exception and
not a corrupted heap. Every size is worked out afresh from what the steps and moves will touch.
"""

from libcpp.algorithm cimport sort

from ..graph.layout cimport Span, contains, shifted, size_of, span_of
from ..graph.nodes cimport Storage
from ..graph.stl cimport vector
from ..kernels.api cimport MovePlan, Reach, Step, StepOperand, kLongestSort, kMaxBlock, kRegisters
from .structure cimport Access, Place, Port, Routine, Stage, operands_in, places_of
from .tuning cimport MAX_OPERANDS, MAX_SLOTS


cdef inline int require(bint condition, const char* fault) except -1:
    return 0 if condition else refuse(fault)


cdef int refuse(const char* fault) except -1:
    raise SystemError(f"lazytensor made a faulty plan, and did not run it: {fault.decode()}")


cdef inline Span joined(Span a, Span b) noexcept:
    return b if a.low == a.high else Span(min(a.low, b.low), max(a.high, b.high))


cdef inline Span read_by(MovePlan* move) noexcept:
    cdef Reach reach = move.src_reach()
    return Span(reach.low, reach.high)


cdef inline Span written_by(MovePlan* move) noexcept:
    cdef Reach reach = move.dst_reach()
    return Span(reach.low, reach.high)


cdef int verify_operand(
    Phase* phase, Code* code, StepOperand operand, size_t size, size_t block, bint writes,
    size_t* needs,
) except -1:
    """A step or a loop touches elements of `size` bytes: a chunk of them, a block, or one."""
    require(operand.slot < code.slot_count, "a step names a slot that does not exist")
    require(operand.scale in (0, size), "a step and its operand differ in element size")
    if operand.slot > code.flags_slot:
        block = min(code.chunk, <size_t>1 << 32) if operand.scale else block
        needs[operand.slot] = max(needs[operand.slot], block * size)
    elif operand.slot < code.scales.size() and code.scales[operand.slot]:
        require(size == code.scales[operand.slot], "a step runs off the end of a row")
        require(operand.scale or block == 1, "a step reads a block where there is a row")
        require(operand.slot >= phase.input_count or not writes, "a step writes to a source")
    else:
        require(operand.is_splat and not operand.scale and not writes, "a step runs along a splat")
        require(operand.slot != code.flags_slot, "a step reads the flags")
        held = 8 if operand.slot >= code.scales.size() else phase.ports[operand.slot].element.size
        require(size <= held, "a step reads more than a splat")
    return 0


cdef int verify_code(Program program, Phase* phase, Code* code) except -1:
    """For rows of any length."""
    cdef size_t full_block = kRegisters * code.kernels.vector_bytes
    cdef vector[Span] taken
    cdef vector[size_t] needs
    cdef Stage* stage
    cdef Step step
    require(code.slot_count <= MAX_SLOTS and code.chunk > 0, "a program has too many slots")
    require(code.scales.size() == phase.ports.size(), "a program has other ports than its phase")
    needs.resize(code.slot_count)
    for index in range(code.stages.size()):
        stage = &code.stages[index]
        for k in range(stage.operands.size()):
            verify_operand(
                phase, code, stage.operands[k], stage.sizes[k],
                1 if stage.loop else full_block // stage.width,
                stage.loop != NULL and k + 1 == stage.operands.size(), needs.data(),
            )
        if not stage.loop:
            require(stage.steps.size() and stage.steps.back().writes, "a chain ends in no store")
        for step in stage.noting_steps:
            require(step.kernel != NULL, "a step has no kernel")
            if step.writes:
                verify_operand(phase, code, step.first, step.first.scale, 0, True, needs.data())
    for number in range(code.temporaries.size()):
        need = needs[code.flags_slot + 1 + number]
        taken.push_back(shifted(Span(0, need), code.temporaries[number]))
    taken.push_back(shifted(Span(0, code.slot_count * (kMaxBlock + sizeof(char*))), code.spare))
    return verify_scratch(taken, code.scratch_bytes)


cdef Span rows_of(Routine* routine, int port) except *:
    """What the code touches of a port, from where it finds the tile."""
    cdef Access* access = &routine.accesses[port]
    cdef int64_t size = routine.row_length * routine.code.scales[port]
    require(access.row_strides.size() == routine.row_extents.size(), "ports differ in their rows")
    size = size or routine.phase.ports[port].element.size
    return span_of(routine.row_extents, access.row_strides, 0, size)


cdef int verify_relay(Access* access, vector[Span]& taken) except -1:
    if access.second:
        require(
            contains(written_by(access.first), read_by(access.second)),
            "more of a relay is read than was written",
        )
        require(not access.first.spare_bytes() + access.second.spare_bytes(), "a move has no spare")
        taken.push_back(shifted(written_by(access.first), access.relay))
    elif access.first.spare_bytes():
        taken.push_back(shifted(Span(0, access.first.spare_bytes()), access.relay))
    return 0


cdef Span verify_input(Access* access, Span used, vector[Span]& taken) except *:
    """`used` is what the next stage reads of the tile. Returns what is read of the operand."""
    require(access.is_buffered == (access.first != NULL), "a buffer has no move to fill it")
    if not access.first:
        return used
    cdef Span filled = written_by(access.second if access.second else access.first)
    require(contains(filled, used), "more of a buffer is read than was gathered")
    taken.push_back(shifted(filled, access.buffer))
    verify_relay(access, taken)
    return read_by(access.first)


cdef Span verify_fold(
    Schedule schedule, Port* port, Access* access, vector[Span]& taken, Span* work
) except *:
    """Returns what the fold reads of the tile."""
    cdef size_t totals = access.outer * access.inner * port.element.size // port.parts, levels = 2
    cdef size_t work_size = port.element.size if port.term_size == port.element.size else 4
    while schedule.segment_tiles >> (levels - 1):
        levels += 1
    require(totals <= access.total_size, "a tile's totals outgrow their place")
    require(
        access.first != NULL and contains(Span(0, totals), read_by(access.first)),
        "more totals are written out than were folded",
    )
    taken.push_back(shifted(Span(0, levels * access.total_size), access.totals))
    work_size = access.count * access.inner * work_size // port.parts
    work[0] = joined(work[0], shifted(Span(0, work_size), access.work))
    cdef size_t row = access.inner * port.term_size // port.parts
    if access.pitch:
        require(access.outer == 1 and access.count >= 4, "a fold's rows cannot be read in place")
        return Span(0, (access.count - 1) * access.pitch + row)
    return Span(0, access.outer * access.count * row)


cdef int verify_routine(
    Schedule schedule, Routine* routine, Span* reaches, vector[Span]& taken
) except -1:
    """Adds to `reaches` what one tile touches of each operand."""
    cdef Phase* phase = routine.phase
    cdef Port* port
    cdef Access* access
    cdef Span consumed, reach, produced = Span(0, 0), used = Span(0, 0), work = Span(0, 0)
    if routine.code:
        taken.push_back(Span(0, routine.code.scratch_bytes))
    # Backwards, so that a move of woven outputs comes after all their buffers.
    for number in reversed(range(phase.input_count, <int>phase.ports.size())):
        port, access, consumed = &phase.ports[number], &routine.accesses[number], Span(0, 0)
        require(port.fold == 0 or port.reducer.fold != NULL, "a fold has no kernel")
        if port.reducer.fold:
            consumed = verify_fold(schedule, port, access, taken, &work)
        elif access.first:
            consumed = read_by(access.first)
            verify_relay(access, taken)
        reach = written_by(access.second or access.first) if access.first else Span(0, 0)
        if not routine.code:
            require(access.first != NULL and phase.input_count == 1, "a copy has no move")
            used = joined(used, consumed)
        elif port.twin:
            home = schedule.homes[phase.ports[port.twin].operand - schedule.shifts.size()]
            require(
                access.buffer == home and contains(rows_of(routine, port.twin), consumed),
                "more of a carried value is folded than was computed",
            )
        elif not access.is_buffered:
            require(access.first == NULL, "a move has no buffer to empty")
            reach = rows_of(routine, number)
        else:
            taken.push_back(shifted(rows_of(routine, number), access.buffer))
            produced = joined(produced, taken.back())
            if access.first:
                require(
                    contains(produced, shifted(consumed, access.buffer)),
                    "more of a tile is used than was computed",
                )
                produced = Span(0, 0)
        reaches[port.operand] = joined(reaches[port.operand], reach)
    for number in range(phase.input_count):
        used = rows_of(routine, number) if routine.code else used
        reach = verify_input(&routine.accesses[number], used, taken)
        reaches[phase.ports[number].operand] = joined(reaches[phase.ports[number].operand], reach)
    taken.push_back(work)
    return 0


cdef bint starts_before(const Span& a, const Span& b) noexcept nogil:
    return a.low < b.low


cdef int verify_scratch(vector[Span]& taken, int64_t size) except -1:
    cdef int64_t end = 0
    cdef Span span
    sort(taken.begin(), taken.end(), starts_before)
    for span in taken:
        if span.high > span.low:
            require(span.low >= end, "two buffers overlap in the scratch")
            end = span.high
    return require(end <= size, "a buffer lies beyond the scratch")


cdef int verify_schedule(Schedule schedule) except -1:
    """Also works out `reaches`: what all the tiles touch of each operand."""
    cdef int operands = schedule.space.operands.size(), phases = schedule.program.phases.size()
    cdef int in_memory = operands - schedule.homes.size()
    cdef int shapes = schedule.routines.size() // phases
    cdef int64_t first, last, step
    cdef Span reaches[MAX_OPERANDS]
    cdef vector[Span] taken
    require(operands <= MAX_OPERANDS, "a pass has too many operands")
    require(phases == 1 or schedule.folded_tiles == 1, "a phase needs totals of several tiles")
    if schedule.program.scan:
        along = schedule.scanned_axis
        require(along >= 0 and phases == 1 and not schedule.program.folds, "a scan has no axis")
        require(
            not schedule.program.sorts
            or schedule.tile[along] == schedule.space.shape[along] <= kLongestSort,
            "a tile does not hold the lines that it sorts",
        )
    schedule.reaches.assign(operands, Span(0, 0))
    taken.reserve(16)
    for shape in range(shapes):
        for k in range(operands):
            reaches[k] = Span(0, 0)
        for phase in range(phases):
            taken.clear()
            verify_routine(schedule, &schedule.routines[shape * phases + phase], reaches, taken)
            for k in range(in_memory, operands):
                taken.push_back(shifted(reaches[k], schedule.homes[k - in_memory]))
            verify_scratch(taken, schedule.scratch_bytes)
        for axis in range(schedule.counts.size()):
            require(schedule.ragged[axis] < shapes, "a shape of tile has no routine")
            first, last = 0, schedule.counts[axis] - 1
            if shape & schedule.ragged[axis]:
                first = last
            elif schedule.ragged[axis]:
                last -= 1
            for k in range(operands):
                step = schedule.steps[axis * operands + k]
                require(k < in_memory or not step, "a carried value moves with the tile")
                if reaches[k].high > reaches[k].low:
                    reaches[k].low += min(first * step, last * step)
                    reaches[k].high += max(first * step, last * step)
        for k in range(operands):
            schedule.reaches[k] = joined(schedule.reaches[k], reaches[k])
    return require(
        first_tile(schedule, schedule.units) == size_of(schedule.counts),
        "the tasks do not cover the tiles",
    )


cdef int verify_placement(Plan plan, Part* part) except -1:
    cdef Place* places = places_of(plan, part)
    cdef Span reach
    for k in range(operands_in(part)):
        reach = (<Schedule>part.schedule).reaches[k]
        if places[k].is_table:
            require(not (<Schedule>part.schedule).space.operands[k].needs_copy, "a table is copied")
            reach = Span(0, places[k].element.size)
        reach = shifted(reach, places[k].at.offset + (<Schedule>part.schedule).shifts[k])
        require(
            reach.low == reach.high or contains((<Storage>places[k].storage).span, reach),
            "a pass reaches outside an array",
        )
    return 0


def verify_with_mistake(Plan plan not None, str mistake):
    """For testing the checks: spoils the first region of a plan, whose caches must be emptied."""
    cdef Part* part = &plan.parts[plan.passes[0].parts.first]
    cdef Schedule schedule = <Schedule>part.schedule
    cdef Routine* routine = &schedule.routines[0]
    routine.code.chunk <<= 8 * (mistake == "long chunks")
    routine.code.scales[0] >>= mistake == "wrong rows"
    routine.row_length += mistake == "long rows"
    routine.accesses[0].buffer >>= mistake == "misplaced buffer"
    schedule.scratch_bytes >>= mistake == "short scratch"
    schedule.units += mistake == "extra tile"
    schedule.steps[0] <<= mistake == "long steps"
    places_of(plan, part)[0].at.offset += 8 * (mistake == "shifted")
    verify_code(schedule.program, routine.phase, routine.code)
    verify_schedule(schedule)
    verify_placement(plan, part)
