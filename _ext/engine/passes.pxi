# A pass in native form: a grid of tiles, and a routine for each shape of tile in it.

cdef class Move:
    """Copies one box of cells between two layouts."""

    cdef MovePlan* plan

    def __cinit__(self, extents, src_strides, dst_strides, size_t cell, bint stream):
        cdef vector[Axis] axes
        cdef Axis axis
        for axis.extent, axis.src, axis.dst in zip(extents, src_strides, dst_strides):
            axes.push_back(axis)
        self.plan = new MovePlan(current[0], axes, cell, stream)

    def __dealloc__(self):
        del self.plan

    @property
    def name(self):
        return self.plan.name().decode()

    @property
    def cell(self):
        return self.plan.cell()


cdef cppclass Access:
    # How a tile reaches an operand: in place, or by one or two moves through the scratch.
    MovePlan* first
    MovePlan* second
    size_t buffer, relay
    vector[ptrdiff_t] rows
    vector[ptrdiff_t] runs  # What to fetch ahead of a tile.
    size_t run_size


cdef cppclass Routine:
    vector[Access] operands  # The output comes last.
    size_t row_count, row_length
    size_t outer, count, inner  # The tile as a reduction folds it.


cdef cppclass PassData:
    Kernels kernels
    ProgramData* program  # Null for a plain copy or a plain reduction.
    vector[Routine] routines
    vector[size_t] counts, ragged  # For each axis of the grid, fastest first.
    vector[ptrdiff_t] steps  # For each axis of the grid and each operand.
    size_t units, units_per_task
    bint stream
    # A reduction's unit is one segment of the tiles that add up to one tile of the result.
    Reducer reducer
    size_t folded_tiles, segment_tiles, segments, segment_stride
    size_t work, totals, total_size
    size_t term_itemsize, total_itemsize, work_itemsize
    int event
    vector[Reach] reaches  # What all the tiles touch of each operand, from its first element.


cdef int list_offsets(vector[ptrdiff_t]& offsets, ptrdiff_t first, extents, strides) except -1:
    cdef size_t known, i
    cdef ptrdiff_t stride
    offsets.push_back(first)
    for extent, stride in zip(extents, strides):
        known = offsets.size()
        offsets.resize(known * <size_t>extent)
        for i in range(known, offsets.size()):
            offsets[i] = offsets[i - known] + stride
    return 0


cdef size_t bind_access(Access* access, described, row_extents) except? 0:
    cdef size_t table_bytes = 0
    cdef Move move
    access.first = access.second = NULL
    for move in described.moves:
        table_bytes += move.plan.table_bytes()
        if access.first:
            access.second = move.plan
        else:
            access.first = move.plan
    access.buffer = described.buffer
    access.relay = described.relay
    list_offsets(access.rows, 0, row_extents, described.row_strides)
    runs = described.runs
    if runs is not None:
        access.run_size = runs.size
        list_offsets(access.runs, runs.offset, runs.extents, runs.strides)
    return table_bytes + (access.rows.size() + access.runs.size()) * sizeof(ptrdiff_t)


cdef class Tiling:
    """Built from the planner's `Schedule`: all of a pass but where its operands lie."""

    cdef PassData data
    cdef object schedule  # Keeps the moves and the program alive.
    cdef readonly size_t scratch_bytes, table_bytes

    def __cinit__(self, schedule):
        cdef PassData* data = &self.data
        cdef Routine* routine
        self.schedule = schedule
        self.scratch_bytes = schedule.scratch_bytes
        data.kernels = current
        data.program = &(<Program?>schedule.program).data if schedule.program else NULL
        data.counts = schedule.counts
        data.ragged = schedule.ragged
        data.steps = schedule.steps
        data.units = schedule.units
        data.units_per_task = schedule.units_per_task
        data.stream = schedule.stream
        data.routines.resize(len(schedule.routines))
        for index, described in enumerate(schedule.routines):
            routine = &data.routines[index]
            routine.row_length = described.row_length
            routine.outer, routine.count, routine.inner = described.fold_shape
            routine.operands.resize(len(described.operands))
            for k, access in enumerate(described.operands):
                self.table_bytes += bind_access(&routine.operands[k], access, described.row_extents)
            routine.row_count = routine.operands[0].rows.size()
        data.reducer.fold = NULL
        fold = schedule.fold
        if fold is not None:
            data.reducer = current.find_reducer(
                fold.name.encode(), fold.type.encode(), fold.total_type.encode()
            )
            if data.reducer.fold == NULL:
                raise SystemError(f"no kernel for {fold}")
            data.folded_tiles, data.segment_tiles = fold.tiles, fold.segment_tiles
            data.segments, data.segment_stride = fold.segments, fold.segment_stride
            data.work, data.totals, data.total_size = fold.work, fold.totals, fold.total_size
            data.event = fold.event
            data.term_itemsize, data.total_itemsize = int(fold.type[1:]), int(fold.total_type[1:])
            data.work_itemsize = data.total_itemsize if fold.type == fold.total_type else 4
        verify_pass(data, self.scratch_bytes)
