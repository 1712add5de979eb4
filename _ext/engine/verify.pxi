# Checks a pass as the executor will see it, so that a planner's mistake is an exception and not
# a corrupted heap. Every size here is worked out afresh from what the steps and moves will touch.

cdef int require(bint condition, str fault) except -1:
    if not condition:
        raise SystemError(f"lazytensor made a faulty plan, and did not run it: {fault}")
    return 0


cdef inline Reach shifted(Reach reach, ptrdiff_t by) noexcept:
    return Reach(reach.low + by, reach.high + by)


cdef inline bint is_within(Reach inner, Reach outer) noexcept:
    return outer.low <= inner.low and inner.high <= outer.high


cdef inline Reach joined(Reach a, Reach b) noexcept:
    return b if a.low == a.high else Reach(min(a.low, b.low), max(a.high, b.high))


cdef int verify_slot(
    ProgramData* program, vector[size_t]& needs, size_t slot, size_t scale, size_t size,
    size_t count, size_t block,
) except -1:
    """A step or a loop touches `count` elements of `size` bytes, `scale` apart."""
    require(slot < program.buffers.size(), "a step names a slot that does not exist")
    require(scale == 0 or scale == size, "a step and its operand differ in element size")
    if slot < program.scales.size() and program.scales[slot]:
        require(size == program.scales[slot], "a step runs off the end of a row")
    else:
        require(slot >= program.scales.size() or scale == 0, "a step runs along a splat")
        needs[slot] = max(needs[slot], (count if scale else block) * size)
    return 0


cdef int verify_program(ProgramData* program, size_t row_length, vector[Reach]& taken) except -1:
    cdef size_t slots = program.buffers.size(), count = min(program.chunk, row_length)
    cdef size_t full_block = kRegisters * program.kernels.vector_bytes, index, k, slot
    cdef vector[size_t] needs = vector[size_t](slots)
    cdef Stage* stage
    cdef Step* step
    require(slots < MAX_SLOTS and program.chunk > 0, "a program has too many slots")
    for slot in range(program.scales.size()):
        needs[slot] = 0 if program.scales[slot] else full_block
    for index in range(program.stages.size()):
        stage = &program.stages[index]
        if stage.loop:
            for k in range(stage.arg_count):
                verify_slot(
                    program, needs, stage.slots[k], stage.strides[k], stage.sizes[k], count, 1
                )
            continue
        require(stage.steps.size() and stage.steps.back().writes, "a chain does not end in a store")
        for k in range(stage.accesses.size()):
            verify_slot(
                program, needs, stage.accesses[k].slot, stage.accesses[k].scale,
                stage.access_sizes[k], count, full_block // stage.width,
            )
        for k in range(stage.steps.size()):
            step = &stage.steps[k]
            require(
                not step.writes or step.first.slot + 1 >= program.scales.size(),
                "a step writes to a source",
            )
    for slot in range(slots):
        taken.push_back(shifted(Reach(0, needs[slot]), program.buffers[slot]))
    taken.push_back(shifted(Reach(0, (slots + 1) * (kMaxBlock + sizeof(char*))), program.spare))
    return 0


cdef Reach rows_of(PassData* data, Routine* routine, size_t k) except *:
    """What the program touches of an operand, from where it finds the tile."""
    cdef Access* access = &routine.operands[k]
    cdef ptrdiff_t size = routine.row_length * data.program.scales[k] or data.program.sizes[k]
    cdef ptrdiff_t row
    cdef Reach reach = Reach(0, 0)
    require(access.rows.size() == routine.row_count, "operands differ in their number of rows")
    for row in access.rows:
        reach = joined(reach, Reach(row, row + size))
    return reach


cdef Reach verify_input(
    PassData* data, Routine* routine, size_t k, Reach used, vector[Reach]& taken
) except *:
    """`used` is what the next stage reads of the tile. Returns what is read of the source."""
    cdef Access* access = &routine.operands[k]
    if not access.first:
        return used
    cdef Reach filled = (access.second if access.second else access.first).dst_reach()
    require(is_within(used, filled), "more of a buffer is read than was gathered")
    taken.push_back(shifted(filled, access.buffer))
    verify_relay(access, taken)
    return access.first.src_reach()


cdef int verify_relay(Access* access, vector[Reach]& taken) except -1:
    if access.second:
        require(
            is_within(access.second.src_reach(), access.first.dst_reach()),
            "more of a relay is read than was written",
        )
        taken.push_back(shifted(access.first.dst_reach(), access.relay))
    return 0


cdef Reach verify_fold(PassData* data, Routine* routine, vector[Reach]& taken) except *:
    """Returns what the fold reads of the tile."""
    cdef size_t totals = routine.outer * routine.inner, levels = 1
    cdef MovePlan* move = routine.operands.back().first
    while data.segment_tiles >> levels:
        levels += 1
    require(totals * data.total_itemsize <= data.total_size, "a tile's totals outgrow their place")
    require(
        move != NULL and is_within(move.src_reach(), Reach(0, totals * data.total_itemsize)),
        "more totals are written out than were folded",
    )
    taken.push_back(shifted(Reach(0, (levels + 1) * data.total_size), data.totals))
    taken.push_back(
        shifted(Reach(0, routine.count * routine.inner * data.work_itemsize), data.work)
    )
    return Reach(0, totals * routine.count * data.term_itemsize)


cdef int verify_routine(
    PassData* data, Routine* routine, size_t scratch_bytes, vector[Reach]& reaches
) except -1:
    """Fills `reaches` with what one tile touches of each operand."""
    cdef size_t k, out = routine.operands.size() - 1
    cdef Access* output = &routine.operands[out]
    cdef vector[Reach] taken
    cdef Reach consumed = Reach(0, 0), produced
    if data.reducer.fold:
        consumed = verify_fold(data, routine, taken)
        reaches[out] = output.first.dst_reach()
        reaches[out].high += (data.segments - 1) * data.segment_stride
    elif output.first:
        consumed = output.first.src_reach()
        verify_relay(output, taken)
        reaches[out] = (output.second if output.second else output.first).dst_reach()
    if not data.program:
        require(out == 1 and output.first != NULL, "a copy has no move")
        reaches[0] = verify_input(data, routine, 0, consumed, taken)
    else:
        require(data.program.scales.size() == out + 1, "a program has other operands than its pass")
        verify_program(data.program, routine.row_length, taken)
        for k in range(out):
            reaches[k] = verify_input(data, routine, k, rows_of(data, routine, k), taken)
        produced = rows_of(data, routine, out)
        if output.first:
            require(is_within(consumed, produced), "more of a tile is used than was computed")
            taken.push_back(shifted(produced, output.buffer))
        else:
            reaches[out] = produced
    return verify_scratch(taken, scratch_bytes)


cdef bint starts_before(const Reach& a, const Reach& b) noexcept nogil:
    return a.low < b.low


cdef int verify_scratch(vector[Reach]& taken, ptrdiff_t size) except -1:
    cdef ptrdiff_t end = 0
    cdef Reach reach
    sort(taken.begin(), taken.end(), starts_before)
    for reach in taken:
        if reach.high > reach.low:
            require(reach.low >= end, "two buffers overlap in the scratch")
            end = reach.high
    return require(end <= size, "a buffer lies beyond the scratch")


cdef int verify_pass(PassData* data, size_t scratch_bytes) except -1:
    """Also works out `data.reaches`: what all the tiles touch of each operand."""
    cdef size_t operands = data.routines[0].operands.size(), shape, axis, k, tiles = 1
    cdef ptrdiff_t first, last, step
    cdef vector[Reach] reaches = vector[Reach](operands)
    require(operands <= MAX_OPERANDS, "a pass has too many operands")
    data.reaches.assign(operands, Reach(0, 0))
    for shape in range(data.routines.size()):
        verify_routine(data, &data.routines[shape], scratch_bytes, reaches)
        for axis in range(data.counts.size()):
            require(data.ragged[axis] < data.routines.size(), "a shape of tile has no routine")
            first, last = 0, data.counts[axis] - 1
            if shape & data.ragged[axis]:
                first = last
            elif data.ragged[axis]:
                last -= 1
            for k in range(operands):
                step = data.steps[axis * operands + k]
                reaches[k].low += min(first * step, last * step)
                reaches[k].high += max(first * step, last * step)
        for k in range(operands):
            data.reaches[k] = joined(data.reaches[k], reaches[k])
    for axis in range(data.counts.size()):
        tiles *= data.counts[axis]
    return require(first_tile(data, data.units) == tiles, "the tasks do not cover the tiles")


cdef int verify_placement(Placed* placed, vector[Reach]& allowed) except -1:
    cdef size_t k
    require(placed.sources.size() == placed.data.reaches.size(), "an operand has no address")
    for k in range(placed.sources.size()):
        require(
            placed.sources[k] < allowed.size()
            and is_within(
                shifted(placed.data.reaches[k], placed.offsets[k]), allowed[placed.sources[k]]
            ),
            "a pass reaches outside an array",
        )
    return 0
