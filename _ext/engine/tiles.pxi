# Walks a pass's tiles: each is gathered, computed, and written or folded.

cdef enum:
    MAX_OPERANDS = 64
    MAX_SLOTS = 1024
    MAX_RUNS = 1024


cdef struct Worker:
    char* scratch
    int* events
    bint noting  # Once a tile has raised a watched flag, the rest of its task likely will too.
    char* origins[MAX_OPERANDS]
    char* places[MAX_OPERANDS]  # Where the tile lies in each operand...
    char* bases[MAX_OPERANDS]  # ...and where the program finds it.
    char* gathered[MAX_OPERANDS]  # What the scratch holds already, which broadcasts often repeat.
    char* splatted[MAX_OPERANDS]
    Routine* routine
    char* slots[MAX_SLOTS]
    char* next_places[MAX_OPERANDS]
    Routine* next_routine
    size_t last_tile  # Of the task.
    Lookahead lookahead
    AddressRange runs[MAX_RUNS]


cdef void begin_pass(PassData* data, Worker* worker) noexcept nogil:
    cdef size_t slot
    worker.routine = NULL
    worker.lookahead.ticks = 0
    if data.program:
        for slot in range(data.program.buffers.size()):
            worker.slots[slot] = worker.scratch + data.program.buffers[slot]
        worker.slots[data.program.buffers.size()] = <char*>worker.events


cdef void locate_next(PassData* data, Worker* worker, size_t tile) noexcept nogil:
    cdef size_t operands = data.routines[0].operands.size()
    cdef size_t axis, k, index, shape = 0
    for k in range(operands):
        worker.next_places[k] = worker.origins[k]
    for axis in range(data.counts.size()):
        index = tile % data.counts[axis]
        tile //= data.counts[axis]
        if index + 1 == data.counts[axis]:
            shape |= data.ragged[axis]
        for k in range(operands):
            worker.next_places[k] += <ptrdiff_t>index * data.steps[axis * operands + k]
    worker.next_routine = &data.routines[shape]


cdef void advance(Worker* worker) noexcept nogil:
    cdef size_t k
    for k in range(worker.next_routine.operands.size()):
        worker.places[k] = worker.next_places[k]
        if worker.routine != worker.next_routine:
            worker.gathered[k] = worker.splatted[k] = NULL
    worker.routine = worker.next_routine


cdef void look_ahead(Worker* worker) noexcept nogil:
    """Lists the next tile's lines, to be spread over as many ticks as the last tile had."""
    cdef size_t k, i, count = 0, size = 0
    cdef size_t ticks = worker.lookahead.ticks
    cdef uintptr_t start
    cdef Access* access
    for k in range(worker.next_routine.operands.size()):
        access = &worker.next_routine.operands[k]
        if worker.next_places[k] == worker.places[k]:
            continue
        for i in range(min(access.runs.size(), MAX_RUNS - count)):
            start = <uintptr_t>worker.next_places[k] + access.runs[i]
            worker.runs[count] = AddressRange(start - start % kCacheLine, start + access.run_size)
            size += access.run_size + kCacheLine - 1
            count += 1
    worker.lookahead = Lookahead(NULL, NULL, 0, 0, 0, 0)
    if count:
        worker.lookahead.next_run, worker.lookahead.last_run = &worker.runs[0], &worker.runs[count]
        worker.lookahead.lines_per_tick = size // kCacheLine // ticks + 1 if ticks else 2


cdef void transfer(Access* access, const char* src, char* dst, Worker* worker) noexcept nogil:
    if access.second:
        access.first.run(src, worker.scratch + access.relay, &worker.lookahead)
        access.second.run(worker.scratch + access.relay, dst, &worker.lookahead)
    else:
        access.first.run(src, dst, &worker.lookahead)


cdef void gather(Worker* worker) noexcept nogil:
    cdef size_t k, out = worker.routine.operands.size() - 1
    cdef Access* access
    for k in range(out + 1):
        access = &worker.routine.operands[k]
        worker.bases[k] = worker.scratch + access.buffer if access.first else worker.places[k]
        if access.first and k != out and worker.gathered[k] != worker.places[k]:
            transfer(access, worker.places[k], worker.bases[k], worker)
            worker.gathered[k] = worker.places[k]
            worker.splatted[k] = NULL


cdef int run_rows(PassData* data, Worker* worker) noexcept nogil:
    cdef ProgramData* program = data.program
    cdef Routine* routine = worker.routine
    cdef size_t out = routine.operands.size() - 1
    cdef size_t row, k, done, count
    cdef Access* access
    cdef char* start
    cdef int flags = 0
    cdef bint stream = data.stream and not routine.operands[out].first
    for row in range(routine.row_count):
        for k in range(out + 1):
            access = &routine.operands[k]
            start = worker.bases[k] + access.rows[row]
            if program.scales[k]:
                worker.slots[k] = start
            elif worker.splatted[k] != start:
                program.kernels.splat(worker.slots[k], start, program.sizes[k])
                worker.splatted[k] = start
        if stream and row + 2 < routine.row_count:
            start = worker.bases[out] + routine.operands[out].rows[row + 2]
            prefetch_ends_for_write(start, routine.row_length * program.scales[out])
        done = 0
        while True:
            count = min(program.chunk, routine.row_length - done)
            flags |= run_stages(
                program, worker.slots, count, worker.scratch, stream, worker.noting,
                &worker.lookahead,
            )
            done += count
            if done == routine.row_length:
                break
            for k in range(out + 1):
                worker.slots[k] += count * program.scales[k]
    return flags | take_float_flags()


cdef const char* compute(PassData* data, Worker* worker, size_t tile) noexcept nogil:
    """Returns where the tile's values lie."""
    advance(worker)
    locate_next(data, worker, min(tile + 1, worker.last_tile))
    look_ahead(worker)
    gather(worker)
    if not data.program:
        return worker.bases[0]
    # Register steps share one flag word, so a flagged tile is run again to see whose flag it is.
    if as_numpy_flags(run_rows(data, worker)) & data.program.watched:
        worker.noting = True
        run_rows(data, worker)
    return worker.bases[worker.routine.operands.size() - 1]


cdef void map_tile(PassData* data, Worker* worker, size_t tile) noexcept nogil:
    cdef const char* values = compute(data, worker, tile)
    cdef size_t out = worker.routine.operands.size() - 1
    if worker.routine.operands[out].first:
        transfer(&worker.routine.operands[out], values, worker.places[out], worker)


cdef size_t first_tile(PassData* data, size_t unit) noexcept nogil:
    if not data.reducer.fold:
        return unit
    return unit // data.segments * data.folded_tiles + unit % data.segments * data.segment_tiles


cdef void fold_segment(PassData* data, Worker* worker, size_t unit) noexcept nogil:
    # Tile totals are merged like the carries of a binary counter, which keeps the sum pairwise.
    cdef size_t segment = unit % data.segments
    cdef size_t first = first_tile(data, unit)
    cdef size_t tiles = first_tile(data, unit + 1) - first
    cdef size_t done, carries, out
    cdef char* top = worker.scratch + data.totals
    cdef const char* values
    cdef Routine* routine = NULL
    for done in range(1, tiles + 1):
        values = compute(data, worker, first + done - 1)
        routine = worker.routine
        data.reducer.fold(
            values, routine.outer, routine.count, routine.inner, top, worker.scratch + data.work
        )
        carries = 0 if done == tiles else done
        while carries % 2 == 0 and top != worker.scratch + data.totals:
            data.reducer.merge(top - data.total_size, top, routine.outer * routine.inner)
            top -= data.total_size
            carries //= 2
        top += data.total_size
        worker.events[data.event] |= take_float_flags()
    out = routine.operands.size() - 1
    routine.operands[out].first.run(
        worker.scratch + data.totals, worker.places[out] + segment * data.segment_stride, NULL
    )


cdef void run_task(PassData* data, Worker* worker, size_t task) noexcept nogil:
    cdef size_t unit, first = task * data.units_per_task
    cdef size_t end = min(first + data.units_per_task, data.units)
    worker.noting = False
    worker.last_tile = first_tile(data, end) - 1
    locate_next(data, worker, first_tile(data, first))
    for unit in range(first, end):
        if data.reducer.fold:
            fold_segment(data, worker, unit)
        else:
            map_tile(data, worker, unit)
