"""Walks a region's tiles. In each phase, a tile is gathered, computed, and written or folded."""

from libc.stdint cimport intptr_t, uint32_t, uintptr_t
from libc.string cimport memset

from ..graph.layout cimport MAX_AXES, Ints, magnitude
from ..graph.operations cimport MAX_LOOP_ARGS
from ..kernels.api cimport (
    Chain, Lines, MoveState, Tails, as_numpy_flags, kCacheLine, kRegisters, kStreams, kWholeRate,
    prefetch_partial_lines, take_float_flags,
)
from ..plan.structure cimport Access, Code, Phase, Port, Stage
from ..plan.tuning cimport SPLIT_RUN, TALLY_COPIES
from ..plan.verify cimport first_tile


cdef extern from * nogil:
    int count_ones "__builtin_popcountll"(unsigned long long)
    int count_zeros "__builtin_ctzll"(unsigned long long)


cdef void begin_region(Schedule schedule, Worker* worker) noexcept nogil:
    cdef int k, in_memory = schedule.shifts.size()
    worker.kernels, worker.phases = schedule.program.kernels, schedule.program.phases.size()
    worker.operands = schedule.space.operands.size()
    worker.routines = NULL
    memset(&worker.lookahead, 0, sizeof(Lookahead))
    for k in range(in_memory):
        worker.origins[k] = worker.places[k].origin + schedule.shifts[k]
    for k in range(in_memory, worker.operands):
        worker.origins[k] = worker.scratch + schedule.homes[k - in_memory]
    if worker.phases == 1:
        fill_slots(&schedule.routines[0], worker)


cdef void fill_slots(Routine* routine, Worker* worker) noexcept nogil:
    cdef Code* code = routine.code
    cdef size_t k
    if not code:
        return
    for k in range(routine.phase.immediates.size()):
        number = routine.phase.immediates[k]
        worker.slots[code.scales.size() + k] = <char*>&worker.immediates[number]
    worker.slots[code.flags_slot] = <char*>worker.flags
    for k in range(code.temporaries.size()):
        worker.slots[code.flags_slot + 1 + k] = worker.scratch + code.temporaries[k]


cdef void locate_next(Schedule schedule, Worker* worker, int64_t tile) noexcept nogil:
    cdef int axis, k, operands = worker.operands
    cdef int64_t index, shape = 0
    for k in range(operands):
        worker.next_corners[k] = worker.origins[k]
    for axis in range(schedule.counts.size()):
        index = tile % schedule.counts[axis]
        tile //= schedule.counts[axis]
        if index + 1 == schedule.counts[axis]:
            shape |= schedule.ragged[axis]
        for k in range(operands):
            worker.next_corners[k] += index * schedule.steps[axis * operands + k]
    worker.next_routines = &schedule.routines[shape * worker.phases]


cdef void advance(Worker* worker) noexcept nogil:
    cdef int k
    for k in range(worker.operands):
        worker.corners[k] = worker.next_corners[k]
        if worker.routines != worker.next_routines:
            worker.gathered[k] = NULL
    worker.routines, worker.tails.next = worker.next_routines, 0


cdef size_t list_bundles(Access* access, char* corner, Bundle* listed, size_t room) noexcept nogil:
    """Bundles neighbouring runs, or the parts of a long one. Returns how many, or `room`."""
    cdef size_t count = 1, known, k
    cdef int64_t size = access.run_size, extent, stride
    cdef int64_t apart[2]
    cdef int axis, halvings = 0
    cdef int64_t step = kCacheLine
    listed[0].start = <uintptr_t>corner + access.run_offset
    if access.is_fetched_in_turn:
        apart[0], apart[1], step, halvings = kCacheLine, 2 * kCacheLine, kStreams * kCacheLine, 2
    for axis in range(access.run_extents.size()):
        extent, stride = access.run_extents[axis], access.run_strides[axis]
        # Halving an odd extent fetches one run too many.
        while halvings < 2 and size < SPLIT_RUN and (extent % 2 == 0 or extent > 8):
            apart[halvings] = stride
            extent, stride, halvings = (extent + 1) // 2, 2 * stride, halvings + 1
        known, count = count, min(room, count * extent)
        for k in range(known, count):
            listed[k].start = listed[k - known].start + stride
    for axis in range(halvings, 2):
        size = apart[axis] = (size // 2 + kCacheLine - 1) // kCacheLine * kCacheLine
    for k in range(count):
        listed[k].end = listed[k].start + size
        listed[k].start -= listed[k].start % kCacheLine
        listed[k].step, listed[k].apart, listed[k].further = step, apart[0], apart[1]
    return count


cdef void look_ahead(Worker* worker) noexcept nogil:
    """Lists the next tile's lines, to be spread over as many ticks as the last tile had."""
    cdef size_t k, count = 0, lines = 0, ticks = worker.lookahead.ticks
    cdef int phase, port, operand
    cdef Routine* routine
    cdef Access* access
    cdef Bundle* bundles = worker.bundles
    for phase in range(worker.phases):
        routine = &worker.next_routines[phase]
        for port in range(<int>routine.accesses.size()):
            access, operand = &routine.accesses[port], routine.phase.ports[port].operand
            if access.run_size and count < MAX_BUNDLES:
                if worker.next_corners[operand] != worker.corners[operand]:
                    count += list_bundles(
                        access, worker.next_corners[operand], bundles + count, MAX_BUNDLES - count
                    )
    memset(&worker.lookahead, 0, sizeof(Lookahead))
    if count:
        for k in range(count):
            lines += (bundles[k].end - bundles[k].start - 1 >> count_zeros(bundles[k].step)) + 1
        if worker.kernels.cpu.fetches_in_turn:
            lines += lines // 5  # So as to have finished before the tile has.
        worker.lookahead.next, worker.lookahead.last = bundles, bundles + count
        worker.lookahead.rate = lines * kWholeRate // ticks + 1 if ticks else kWholeRate


cdef inline Lookahead* lookahead_of(Worker* worker) noexcept nogil:
    return &worker.lookahead if worker.lookahead.last else <Lookahead*>NULL


cdef inline void transfer(
    Access* access, const char* src, char* dst, Worker* worker
) noexcept nogil:
    cdef char* relay = worker.scratch + access.relay
    cdef MoveState state = MoveState(&worker.lookahead, &worker.tails, relay)
    if access.second:
        access.first.run(src, relay, state)
        access.second.run(relay, dst, state)
    else:
        access.first.run(src, dst, state)


cdef void gather(Routine* routine, Worker* worker) noexcept nogil:
    cdef int port
    cdef Access* access
    cdef char* corner
    for port in range(<int>routine.accesses.size()):
        access, corner = &routine.accesses[port], worker.corners[routine.phase.ports[port].operand]
        worker.bases[port] = worker.scratch + access.buffer if access.is_buffered else corner
        # Broadcasts often repeat a tile. Phases share their buffers, so there it is gone.
        if access.is_buffered and port < routine.phase.input_count:
            if worker.gathered[port] != corner or worker.phases > 1:
                transfer(access, corner, worker.bases[port], worker)
                worker.gathered[port] = corner


cdef int run_stages(Routine* routine, Worker* worker, size_t count) noexcept nogil:
    """Runs one chunk. Returns the flags of register steps that nobody was credited with."""
    cdef Code* code = routine.code
    cdef size_t index, arg, last = code.stages.size() - 1
    cdef Stage* stage
    cdef Chain chain
    cdef char* args[MAX_LOOP_ARGS]
    cdef intptr_t length = count
    cdef int uncredited = 0
    for index in range(last + 1):
        stage = &code.stages[index]
        if stage.loop:
            for arg in range(stage.operands.size()):
                args[arg] = worker.slots[stage.operands[arg].slot]
            uncredited |= take_float_flags()  # Some of NumPy's loops would clear them.
            stage.loop(args, &length, stage.strides, stage.data)
            worker.flags[stage.event] |= take_float_flags()
            continue
        chain.steps = stage.noting_steps.data() if worker.noting else stage.steps.data()
        chain.step_count = stage.noting_steps.size() if worker.noting else stage.steps.size()
        chain.width, chain.lookahead, chain.sums = stage.width, lookahead_of(worker), code.sums
        chain.leads, chain.lead_count = routine.leads.data(), routine.leads.size()
        if count * stage.width < kRegisters * code.kernels.vector_bytes:
            code.kernels.run_short_chain(
                chain, worker.slots, code.slot_count, count, worker.scratch + code.spare
            )
        else:
            tails = &worker.tails if routine.streams and index == last else <Tails*>NULL
            code.kernels.run_chain(chain, worker.slots, count, tails)
    return uncredited


cdef void run_bare_rows(Routine* routine, Worker* worker, int axis) noexcept nogil:
    """Runs a lone chain down one axis of rows, with the least work between short rows."""
    cdef Code* code = routine.code
    cdef Stage* stage = &code.stages[0]
    cdef Chain chain = Chain(
        stage.steps.data(), stage.steps.size(), stage.width, lookahead_of(worker), code.sums,
        routine.leads.data(), routine.leads.size(),
    )
    cdef int k, ports = code.scales.size()
    cdef int64_t strides[MAX_OPERANDS]
    for k in range(ports):
        strides[k] = routine.accesses[k].row_strides[axis]
    stage.run_rows(
        chain, worker.slots, routine.row_length, routine.row_extents[axis], strides, ports
    )


cdef inline bint has_bare_rows(Routine* routine, Worker* worker) noexcept nogil:
    cdef Code* code = routine.code
    if not routine.row_extents.size() or routine.streams or worker.noting:
        return False
    return code.stages.size() == 1 and not code.stages[0].loop and (
        kRegisters * code.kernels.vector_bytes <= routine.row_length * code.stages[0].width
        and routine.row_length <= code.chunk
    )


cdef int run_rows(Routine* routine, Worker* worker) noexcept nogil:
    cdef Code* code = routine.code
    cdef Ints* extents = &routine.row_extents
    cdef int k, axis, flags = 0, ports = code.scales.size(), out = code.streamed_port
    cdef size_t count, left
    cdef bint is_bare = has_bare_rows(routine, worker)
    cdef char* starts[MAX_OPERANDS]
    cdef int64_t index[MAX_AXES]
    cdef int first = 0
    cdef int64_t size = routine.row_length * code.scales[out] if routine.streams else 0
    while first + 1 < extents.size() and extents[0][first] == 1 and not code.sums:
        first += 1
    for axis in range(extents.size()):
        index[axis] = 0
    for k in range(ports):
        starts[k] = worker.bases[k]
    if code.sums:
        terms = &routine.accesses[out]
        memset(starts[out], 0, terms.outer * terms.count * terms.inner * code.scales[out])
    while True:
        for k in range(ports):
            worker.slots[k] = starts[k]
        if routine.streams and extents.size() and index[first] + 2 < extents[0][first]:
            pitch = routine.accesses[out].row_strides[first]
            if pitch != size:
                prefetch_partial_lines(worker.tails, 2, starts[out] + 2 * pitch, size)
        left = 0 if is_bare else routine.row_length
        if is_bare:
            run_bare_rows(routine, worker, first)
        while left:
            count = min(code.chunk, left)
            flags |= run_stages(routine, worker, count)
            left -= count
            for k in range(ports if left else 0):
                worker.slots[k] += count * code.scales[k]

        axis = first + is_bare
        while axis < extents.size() and index[axis] + 1 == extents[0][axis]:
            for k in range(ports):
                starts[k] -= index[axis] * routine.accesses[k].row_strides[axis]
            index[axis], axis = 0, axis + 1
        if axis == extents.size():
            return flags | take_float_flags()
        index[axis] += 1
        for k in range(ports):
            starts[k] += routine.accesses[k].row_strides[axis]


cdef void fold(
    Port* port, Access* access, const char* terms, Worker* worker, int64_t done, bint is_last
) noexcept nogil:
    """Tile totals are merged like the carries of a binary counter, which keeps a sum pairwise."""
    cdef char* bottom = worker.scratch + access.totals
    cdef char* top = bottom + count_ones(done) * access.total_size
    cdef int64_t carries = 0 if is_last else done + 1
    cdef char* work = worker.scratch + access.work
    if access.pitch:
        port.reducer.fold_spaced(
            terms, access.pitch, access.count, access.inner, top, work, lookahead_of(worker)
        )
    else:
        port.reducer.fold(
            terms, access.outer, access.count, access.inner, top, work, lookahead_of(worker)
        )
    while carries % 2 == 0 and top != bottom:
        port.reducer.merge(top - access.total_size, top, access.outer * access.inner)
        top, carries = top - access.total_size, carries // 2
    worker.flags[port.event] |= take_float_flags()


cdef void tally(const char* terms, size_t count, Worker* worker) noexcept nogil:
    """A term that is out of range, as after a race on its source, goes to the spare bin."""
    cdef const uint32_t* bins = <const uint32_t*>terms
    cdef int64_t* tallies = worker.tallies
    cdef uint32_t spare = worker.bins
    cdef size_t k
    for k in range(count):
        tallies[<size_t>min(bins[k], spare) * TALLY_COPIES + k % TALLY_COPIES] += 1


cdef void scan_tile(Schedule schedule, Worker* worker, bint continues) noexcept nogil:
    """In place, in the output. It is in the cache, and so is the tile before it."""
    cdef Ints* extents = &worker.routines.extents
    cdef Ints* strides = &schedule.space.operands[schedule.space.source_count].strides
    cdef int axis, along = schedule.scanned_axis, across = along
    cdef int64_t index[MAX_AXES]
    cdef Lines lines = Lines(
        worker.corners[schedule.space.source_count], extents[0][along], 1, strides[0][along], 0,
        continues,
    )
    for axis in range(extents.size()):
        index[axis] = 0
        if axis != along and extents[0][axis] > 1:
            if across == along or magnitude(strides[0][axis]) < lines.pitch:
                across, lines.pitch = axis, magnitude(strides[0][axis])
    if across != along:
        lines.lines = extents[0][across]
        lines.data += min(strides[0][across], 0) * (extents[0][across] - 1)
    while True:
        schedule.program.scan(lines)
        for axis in range(extents.size()):
            if axis != along and axis != across:
                index[axis] += 1
                lines.data += strides[0][axis]
                if index[axis] < extents[0][axis]:
                    break
                lines.data -= index[axis] * strides[0][axis]
                index[axis] = 0
        else:
            break
    worker.flags[schedule.program.scan_event] |= take_float_flags()


cdef void run_phase(
    Routine* routine, Worker* worker, int64_t segment, int64_t done, bint is_last
) noexcept nogil:
    """`done` tiles of the segment have gone before this one."""
    cdef Phase* phase = routine.phase
    cdef Port* port
    cdef Access* access
    cdef const char* values
    cdef char* corner
    cdef size_t number
    gather(routine, worker)
    if worker.phases > 1:
        fill_slots(routine, worker)
    # Register steps share one flag word, so a flagged tile is run again to see whose flag it is.
    if routine.code and as_numpy_flags(run_rows(routine, worker)) & routine.code.watched:
        worker.noting = True
        run_rows(routine, worker)
    for number in range(phase.input_count, phase.ports.size()):
        port, access = &phase.ports[number], &routine.accesses[number]
        values, corner = worker.bases[number if routine.code else 0], worker.corners[port.operand]
        if port.reducer.fold:
            if port.tallies:
                tally(values, access.outer * access.count * access.inner, worker)
            fold(port, access, values, worker, done, is_last)
            if is_last:
                corner += segment * worker.places[port.operand].segment_stride if segment else 0
                values = worker.scratch + access.totals
                access.first.run(values, corner, MoveState(NULL, NULL, NULL))
        elif access.first:
            transfer(access, values, corner, worker)


cdef void run_task(Schedule schedule, Worker* worker, int64_t task) noexcept nogil:
    cdef int64_t unit, tile, first = task * schedule.units_per_task
    cdef int64_t end = min(first + schedule.units_per_task, schedule.units), start, stop, segment
    cdef int phase
    worker.noting = False
    # The next task is most likely this worker's too, so it is fetched ahead like any other tile.
    cdef int64_t last_tile = first_tile(schedule, schedule.units) - 1
    stop = first_tile(schedule, first)
    locate_next(schedule, worker, stop)
    for unit in range(first, end):
        start, stop = stop, first_tile(schedule, unit + 1)
        segment = unit % schedule.segments if schedule.segments > 1 else 0
        for tile in range(start, stop):
            advance(worker)
            if tile < last_tile:
                locate_next(schedule, worker, tile + 1)
            if schedule.counts.size():
                look_ahead(worker)
            for phase in range(worker.phases):
                run_phase(&worker.routines[phase], worker, segment, tile - start, tile + 1 == stop)
            if schedule.program.scan:
                scan_tile(schedule, worker, tile > start)
