"""Schedules a program over one shape: its tile, its grid and a routine for each shape of tile."""

cimport cython
from libc.stdint cimport int64_t, uint64_t
from libcpp.algorithm cimport find

from ..graph.layout cimport Ints, ceil_divide, distinct_in, order_by_stride, product_of, size_of
from ..graph.stl cimport vector
from ..kernels.api cimport kCacheLine
from .arrange cimport arrange, dense_rank, group_for_folding, is_outer_product
from .code cimport can_sum, code_for, has_short_rows
from .fetching cimport plan_fetches, wants_short_blocks
from .route cimport Router, take
from .structure cimport Access, Carried, Code, Operand, Phase, Port, Routine
from .sums cimport axis_to_sum, layers_of, sum_in_chain
from .tile cimport TileLimits, choose_direct_tile, choose_tile, fit_to_scan, is_staged
from .tuning cimport (
    EXACT_IN_INT32, FOLD_UNITS, LONG_RUN, LOOP_BYTES, SHORT_ROW, STREAMED_ROW, SUMMED_BYTES,
    TASK_BYTES, counts, tuning,
)
from .verify cimport verify_schedule


cdef Schedule build_schedule(Program program, Space& region, int threads):
    cdef Schedule schedule = Schedule.__new__(Schedule)
    cdef Builder builder = Builder.__new__(Builder)
    cdef Space* space = &schedule.space
    counts.schedules += 1
    schedule.program, schedule.size = program, 1024
    schedule.space = region
    builder.schedule, builder.program, builder.space = schedule, program, space
    arrange(space[0], only_moves(program), schedule.shifts)
    space.first_folded = space.end_folded = 0
    for sink in range(space.sink_count):
        if program.formula.sinks[sink].is_thin:
            group_for_folding(space[0], space.source_count + sink)
            break
    builder.router = Router.__new__(Router)
    builder.router.schedule = schedule
    builder.is_unbuffered = builder.try_unbuffered(threads)
    if not builder.is_unbuffered:
        choose_tile(space[0], limits_for(program, space, threads), schedule.tile)
    schedule.scanned_axis = -1
    for axis in range(space.shape.size() if space.scanned else 0):
        if space.operands[space.source_count].strides[axis] == space.scanned:
            schedule.scanned_axis = axis
            fit_to_scan(space[0], axis, program.sorts, threads, schedule.tile)
    builder.build(threads)
    verify_schedule(schedule)
    return schedule


cdef inline bint only_moves(Program program) noexcept:
    return not program.folds and not program.phases[0].computes


cdef TileLimits limits_for(Program program, Space* space, int threads) noexcept:
    cdef TileLimits limits = TileLimits(
        1 << 30, 1, program.phases.size() > 1, program.small_term_size > 0, 1
    )
    cdef int64_t computed
    cdef Phase* phase
    cdef Carried carried
    for number in range(program.phases.size()):
        phase, computed = &program.phases[number], 0
        for port in range(phase.input_count, 0 if phase.is_thin else phase.ports.size()):
            computed += phase.instructions[phase.ports[port].instruction].element.size
        limits.term_size = max(limits.term_size, computed)
    for carried in program.carried:
        limits.term_size += 0 if carried.is_thin else carried.size
    if program.small_term_size:
        limits.most = SUMMED_BYTES if program.small_term_size == 1 else EXACT_IN_INT32
    elif threads > 1 and not program.folds:  # The order of a sum must not depend on the threads.
        limits.most = size_of(space.shape) // (2 * threads)
    if program.folds and not limits.has_whole_folds and can_sum(&program.phases[0]):
        if space.first_folded and is_outer_product(space[0]):
            limits.layers = layers_of(space.shape[space.end_folded - 1])
    return limits


cdef struct Sweep:
    # What is the same in a phase for every shape of tile.
    int row_rank
    Code* code
    int summed_axis  # If the code sums: the folded axis that it shortens.


cdef struct Stack:
    size_t start, level_size


@cython.final
@cython.no_gc
cdef class Builder:
    cdef Schedule schedule
    cdef Program program
    cdef Space* space
    cdef Router router
    cdef vector[Sweep] sweeps
    cdef vector[Stack] stacks  # Of totals, for each operand.
    cdef size_t shared, work  # The scratch that all routines have in common.
    cdef bint is_unbuffered
    cdef int reused_axis  # Tiles along it share a gathered source. It is -1 if there is none.

    cdef bint try_unbuffered(self, int threads) except -1:
        """Whether it is a copy that is rearranged on its way to memory. If so, sets the tile."""
        cdef Operand* source = &self.space.operands[0]
        cdef Operand* out = &self.space.operands.back()
        if not only_moves(self.program) or source.needs_copy or not out.streams:
            return False
        choose_direct_tile(self.space[0], threads, self.schedule.tile)
        move = self.router.move(self.schedule.tile, source.strides, out.strides, out.size, True)
        suits = move.is_direct()
        self.router.drop_moves(0)
        return suits

    cdef int build(self, int threads) except -1:
        cdef Schedule schedule = self.schedule
        cdef vector[Ints] shapes
        self.reused_axis = self.find_reused_axis()
        self.add_carried()
        self.make_grid(shapes)
        for phase in range(self.program.phases.size()):
            self.sweeps.push_back(self.sweep_of(&self.program.phases[phase]))
        for carried in range(self.program.carried.size()):
            schedule.homes[carried] = take(&self.shared, schedule.homes[carried])
        if self.program.folds:
            self.divide_folds()
        elif self.program.scan:
            schedule.segment_tiles = schedule.folded_tiles
            schedule.units //= schedule.folded_tiles

        schedule.routines.resize(shapes.size() * self.sweeps.size())
        for number in range(schedule.routines.size()):
            self.make_routine(
                &schedule.routines[number], shapes[number // self.sweeps.size()],
                number % self.sweeps.size(),
            )

        cdef int64_t unit_bytes = 0
        for k in range(self.space.source_count + self.space.sink_count):
            unit_bytes += self.space.operands[k].size
        unit_bytes *= size_of(schedule.tile) * schedule.segment_tiles
        unit_bytes = max(unit_bytes, <int64_t>(
            size_of(schedule.tile) * schedule.segment_tiles * self.program.effort / LOOP_BYTES
        ))
        schedule.units_per_task = max(
            1, min(TASK_BYTES // unit_bytes, schedule.units // (8 * threads))
        )
        return 0

    cdef inline bint is_folded(self, int axis) noexcept:
        return self.space.first_folded <= axis < self.space.end_folded

    cdef void leave_out_folded(self, Ints& extents) noexcept:
        for axis in range(self.space.first_folded, self.space.end_folded):
            extents[axis] = 1

    cdef int add_carried(self) except -1:
        """They are operands the size of one tile. For now `homes` gets their sizes."""
        cdef Operand operand
        operand.needs_copy = operand.streams = False
        operand.is_cached, operand.woven = True, 1
        for number in range(self.program.carried.size()):
            operand.size = self.program.carried[number].size
            self.space.operands.push_back(operand)
            self.schedule.homes.push_back(self.lay_out_carried(number, self.schedule.tile))
        return 0

    cdef int64_t lay_out_carried(self, int number, Ints& extents) noexcept:
        """Densely, for one shape of tile. Returns its size."""
        cdef int in_memory = self.space.source_count + self.space.sink_count
        cdef Operand* operand = &self.space.operands[in_memory + number]
        cdef int64_t size = operand.size
        operand.strides.fill(extents.size(), 0)
        for axis in range(extents.size()):
            if not (self.program.carried[number].is_thin and self.is_folded(axis)):
                operand.strides[axis] = size
                size *= extents[axis]
        return size

    cdef void order_grid(self, Ints& order) noexcept:
        """A tile continues the streamed runs of the last, or shares a gathered source with it."""
        cdef Operand* operand = &self.space.operands[self.space.source_count]
        cdef Ints wanted
        if operand.streams and not self.program.folds:
            order_by_stride(operand.strides, wanted)
        if self.reused_axis >= 0:
            wanted.insert(0, self.reused_axis)
        for axis in range(self.space.shape.size()):
            wanted.push_back(axis)
        for axis in wanted:
            if find(order.begin(), order.end(), axis) == order.end():
                order.push_back(axis)

    cdef int find_reused_axis(self) noexcept:
        """One along which a rearranged source repeats, if the output's runs allow the jumps."""
        cdef Ints* tile = &self.schedule.tile
        cdef Operand* operand = &self.space.operands[self.space.source_count]
        if self.program.folds:
            return 1 if self.space.first_folded > 1 and is_outer_product(self.space[0]) else -1
        cdef int rank = dense_rank(tile[0], operand.strides, operand.size, NULL)
        if product_of(tile[0], 0, rank) * operand.size < LONG_RUN:
            return -1
        for k in range(self.space.source_count):
            operand = &self.space.operands[k]
            if distinct_in(tile[0], operand.strides) > size_of(tile[0]) // 2:
                for axis in range(tile.size() if is_staged(operand[0], self.space.shape) else 0):
                    if not operand.strides[axis] and self.space.shape[axis] >= 4 * tile[0][axis]:
                        return axis
        return -1

    cdef int make_grid(self, vector[Ints]& shapes) except -1:
        """Folded and scanned axes go first, so that the tiles of one total follow one another."""
        cdef Schedule schedule = self.schedule
        cdef int rank = self.space.shape.size(), axis
        cdef int in_memory = self.space.source_count + self.space.sink_count
        cdef int64_t extent, rest
        cdef Ints order
        shapes.push_back(schedule.tile)
        schedule.folded_tiles = schedule.segment_tiles = schedule.segments = 1
        self.order_grid(order)
        for turn in range(2 * rank):
            axis = order[turn % rank]
            extent = schedule.tile[axis]
            goes_first = self.is_folded(axis) or axis == schedule.scanned_axis
            if goes_first != (turn < rank) or extent == self.space.shape[axis]:
                continue
            schedule.counts.push_back(ceil_divide(self.space.shape[axis], extent))
            schedule.folded_tiles *= schedule.counts.back() if turn < rank else 1
            for k in range(self.space.operands.size()):
                step = self.space.operands[k].strides[axis] * extent
                schedule.steps.push_back(step if k < in_memory else 0)
            rest = self.space.shape[axis] % extent
            schedule.ragged.push_back(shapes.size() if rest else 0)
            for known in range(schedule.ragged.back()):
                shapes.resize(shapes.size() + 1)
                shapes[shapes.size() - 1] = shapes[known]
                shapes[shapes.size() - 1][axis] = rest
        schedule.units = size_of(schedule.counts)
        return 0

    cdef Sweep sweep_of(self, Phase* phase) except *:
        cdef Ints extents = self.schedule.tile
        cdef Operand* operand = &self.space.operands[phase.ports.back().operand]
        cdef Sweep sweep = Sweep(extents.size(), NULL, -1)
        cdef uint64_t splats = 0
        cdef bint is_splat
        if phase.is_thin:
            self.leave_out_folded(extents)
        if not phase.computes:
            if not phase.ports.back().reducer.fold:
                sweep.row_rank = dense_rank(extents, operand.strides, operand.size, NULL) or 1
            return sweep
        sweep.row_rank = 1
        while sweep.row_rank < extents.size() and (
            product_of(extents, 0, sweep.row_rank) * min(8, phase.widest) < SHORT_ROW
        ):
            sweep.row_rank += 1
        for port in range(phase.input_count):
            operand, is_splat = &self.space.operands[phase.ports[port].operand], True
            for axis in range(sweep.row_rank):
                is_splat &= operand.strides[axis] == 0
            splats |= <uint64_t>is_splat << port
        cdef int64_t row = product_of(extents, 0, sweep.row_rank)
        operand = &self.space.operands[phase.ports.back().operand]
        if operand.streams and sweep.row_rank < extents.size():
            # A streamed row that is off a line costs two more blocks, so it counts as shorter.
            row //= 8 if operand.strides[sweep.row_rank] % kCacheLine else 1
        cdef bint is_narrow = (
            has_short_rows(self.program, phase, row) or wants_short_blocks(self.schedule, phase)
        )
        if can_sum(phase):
            sweep.summed_axis = axis_to_sum(self.space[0], extents, sweep.row_rank, phase.widest)
        sweep.code = code_for(self.program, phase, splats, is_narrow, sweep.summed_axis >= 0)
        self.shared = max(self.shared, sweep.code.scratch_bytes)
        return sweep

    cdef int divide_folds(self) except -1:
        """Cuts long reductions into segments for the threads, and makes room for their totals."""
        cdef Schedule schedule = self.schedule
        cdef Ints kept = schedule.tile
        cdef Port port
        cdef int64_t size = size_of(schedule.tile), tiles = schedule.folded_tiles, widest = 1
        cdef int64_t length, longest, levels = 2
        for sink in range(self.space.sink_count):
            widest = max(widest, self.space.operands[self.space.source_count + sink].size)
        # A segment cannot be interrupted, so it is never very long.
        longest = (1 << 22) // size // max(1, <int64_t>self.program.effort // 8)
        length = tuning.parallel_bytes // (size * widest)
        length = max(length, ceil_divide(schedule.units, FOLD_UNITS))
        # At least two, or there could be as many partial results as terms.
        schedule.segment_tiles = min(tiles, max(2, min(longest, length)))
        schedule.segments = ceil_divide(tiles, schedule.segment_tiles)
        schedule.units = schedule.units // tiles * schedule.segments

        while schedule.segment_tiles >> (levels - 1):
            levels += 1
        self.leave_out_folded(kept)
        self.stacks.resize(self.space.operands.size())
        for phase in range(self.program.phases.size()):
            for port in self.program.phases[phase].ports:
                if port.reducer.fold:
                    widest = max(widest, port.element.size)
                    length = ceil_divide(size_of(kept) * port.element.size, kCacheLine) * kCacheLine
                    self.stacks[port.operand] = Stack(take(&self.shared, length * levels), length)
        self.work = take(&self.shared, self.most_folded() * max(4, widest))
        return 0

    cdef int64_t most_folded(self) noexcept:
        """How many terms a fold works on at once."""
        cdef Ints* tile = &self.schedule.tile
        cdef int64_t terms = product_of(tile[0], 0, self.space.end_folded)
        cdef int axis = self.sweeps[0].summed_axis
        if self.sweeps.size() == 1 and axis >= self.sweeps[0].row_rank:
            if tile[0][axis] == self.space.shape[axis]:  # Else a ragged tile may have fewer layers.
                return terms // layers_of(tile[0][axis])
        return terms

    cdef int make_routine(self, Routine* routine, Ints& extents, int number) except -1:
        cdef Router router = self.router
        cdef Phase* phase = &self.program.phases[number]
        for carried in range(self.program.carried.size()):
            self.lay_out_carried(carried, extents)
        router.extents = extents
        router.row_rank, router.scratch = self.sweeps[number].row_rank, self.shared
        if phase.is_thin:
            self.leave_out_folded(router.extents)
        routine.phase, routine.code = phase, self.sweeps[number].code
        routine.extents = extents
        routine.row_length = product_of(router.extents, 0, router.row_rank)
        for axis in range(router.row_rank, extents.size()):
            routine.row_extents.push_back(router.extents[axis])
        routine.accesses.resize(phase.ports.size())

        if not phase.computes and not phase.ports[1].reducer.fold:
            self.route_copy(routine)
        else:
            for port in range(phase.ports.size()):
                if port < phase.input_count:
                    self.route_input(routine, port)
                elif phase.ports[port].reducer.fold:
                    self.route_fold(routine, port, self.sweeps[number].summed_axis)
                else:
                    self.route_output(routine, port)
        if self.schedule.counts.size() and not self.is_unbuffered:
            plan_fetches(self.schedule, routine, number, router.extents)
        self.schedule.scratch_bytes = max(self.schedule.scratch_bytes, router.scratch)
        self.schedule.size += sizeof(Routine) + routine.accesses.size() * sizeof(Access)
        return 0

    cdef inline Operand* operand_at(self, Routine* routine, int port) noexcept:
        return &self.space.operands[routine.phase.ports[port].operand]

    cdef int route_input(self, Routine* routine, int port) except -1:
        cdef Router router = self.router
        cdef Operand* source = self.operand_at(routine, port)
        cdef Ints strides
        cdef bint is_splat = routine.code != NULL and not routine.code.scales[port]
        if not source.needs_copy and (is_splat or router.has_plain_rows(source[0])):
            router.set_rows(routine.accesses[port], source.strides)
            return 0
        if self.folds_spaced_rows(routine, source[0]):
            for fold in range(1, routine.accesses.size()):
                routine.accesses[fold].pitch = source.strides[1]
            return 0
        return router.gather(
            routine.accesses[port], source[0], 0 if is_splat else router.row_rank, strides
        )

    cdef bint folds_spaced_rows(self, Routine* routine, Operand& source) noexcept:
        """Whether the tile is long rows of the source itself, folded over one another."""
        cdef Ints* extents = &self.router.extents
        if routine.code or source.needs_copy or self.space.first_folded != 1:
            return False
        for port in range(1, routine.phase.ports.size()):
            if not routine.phase.ports[port].reducer.fold_spaced:
                return False
        return (
            source.strides[0] == source.size and extents[0][0] * source.size >= 4 * kCacheLine
            and source.strides[1] > 0
            and 4 <= extents[0][1] == product_of(extents[0], 1, extents.size())
        )

    cdef int route_output(self, Routine* routine, int port) except -1:
        cdef Router router = self.router
        cdef Operand* out = self.operand_at(routine, port)
        # A row streamed by itself leaves part of a line at each end, which whole runs avoid.
        cdef bint is_whole_run = (
            dense_rank(self.schedule.tile, out.strides, out.size, NULL) <= router.row_rank
        )
        cdef int64_t row = product_of(self.schedule.tile, 0, router.row_rank) * out.size
        cdef int64_t least = STREAMED_ROW * (1 if is_whole_run else 4 if row % kCacheLine else 2)
        cdef bint can_stream = port == routine.code.streamed_port and row >= least
        if out.woven == 1 and router.has_plain_rows(out[0]) and (can_stream or not out.streams):
            router.set_rows(routine.accesses[port], out.strides)
            routine.streams |= out.streams
        elif out.woven:
            router.scatter(&routine.accesses[port], out[0])
        return 0

    cdef int route_copy(self, Routine* routine) except -1:
        cdef Router router = self.router
        cdef Operand* source = self.operand_at(routine, 0)
        cdef Operand* out = self.operand_at(routine, 1)
        cdef Ints strides = source.strides
        if self.is_unbuffered:
            return router.write_directly(routine.accesses[1], source[0], out[0])
        cdef bint gains = out.streams or self.reused_axis >= 0
        gains |= router.rows_collide(source[0], out[0])
        if source.needs_copy or (gains and not router.has_plain_rows(source[0])):
            router.gather(routine.accesses[0], source[0], router.row_rank, strides)
        return router.write(routine.accesses[1], router.extents, strides, out[0])

    cdef int route_fold(self, Routine* routine, int number, int summed_axis) except -1:
        """The buffer that the terms go to, and the move that writes the tile's totals out."""
        cdef Router router = self.router
        cdef Port* port = &routine.phase.ports[number]
        cdef Access* access = &routine.accesses[number]
        cdef Ints strides, kept = router.extents
        cdef int rank = kept.size()
        if summed_axis >= 0:
            sum_in_chain(routine, router, summed_axis, kept)
        elif port.twin:
            home = routine.phase.ports[port.twin].operand - self.schedule.shifts.size()
            access.is_buffered, access.buffer = True, self.schedule.homes[home]
            access.row_strides = routine.accesses[port.twin].row_strides
        elif routine.code:
            router.buffer(access[0], kept, port.term_size, rank, strides)
        access.inner = product_of(kept, 0, self.space.first_folded) * port.parts
        access.count = product_of(kept, self.space.first_folded, self.space.end_folded)
        access.outer = product_of(kept, self.space.end_folded, rank)
        access.totals, access.work = self.stacks[port.operand].start, self.work
        access.total_size = self.stacks[port.operand].level_size
        self.leave_out_folded(kept)
        strides.resize(rank)
        for axis in range(rank):
            strides[axis] = product_of(kept, 0, axis) * port.element.size
        access.first = router.move(
            kept, strides, self.space.operands[port.operand].strides, port.element.size, False
        )
        return 0
