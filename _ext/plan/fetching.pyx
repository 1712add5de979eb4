"""Decides which operands of a tile are fetched ahead, and how."""

from libc.stdint cimport int64_t
from libc.string cimport strcmp

from ..graph.layout cimport magnitude, order_by_stride
from ..kernels.api cimport (
    CpuTraits, Lead, MovePlan, gains_from_leads, kCacheLine, kLeadBytes, kMemcpyRun, kStreams,
    rows_to_lead,
)
from ..runtime._lazytensor_engine cimport current_kernels
from .arrange cimport bytes_of
from .structure cimport Access, Code, Operand, Port, Space
from .tuning cimport L2_WAYS, LONG_RUN, MANY_STREAMS, tuning


cdef inline const CpuTraits* cpu() noexcept:
    return current_kernels().cpu


cdef int plan_fetches(Schedule schedule, Routine* routine, int number, Ints& extents) except -1:
    """For the routine of this phase and shape of tile, once its operands have been routed."""
    cdef Phase* phase = routine.phase
    cdef Operand* operand
    cdef bint is_plain = extents.size() == 1
    cdef bint leads = gains_from_leads(cpu()[0], schedule.program.kernels.vector_bytes)
    cdef size_t streams = 0
    if copies_long_runs(routine):
        return 0
    for port in range(phase.input_count):
        is_plain &= not routine.accesses[port].is_buffered
        streams += not schedule.space.operands[phase.ports[port].operand].is_cached
    # The hardware keeps up with plain streams by itself.
    is_plain &= streams >= kStreams or not cpu().fetches_few_streams
    for port in range(phase.ports.size()):
        operand = &schedule.space.operands[phase.ports[port].operand]
        if not waits_for_memory(schedule, number, port):
            continue
        if leads and is_far(schedule.space, operand[0]) and try_lead(routine, port):
            continue
        if not is_plain:
            note_stretches(routine.accesses[port], operand[0], extents)
    return 0


cdef bint wants_short_blocks(Schedule schedule, Phase* phase) noexcept:
    """A light chain over many streams does, on the CPUs that fall behind long ones."""
    cdef Operand* source
    cdef size_t streams = 0
    for port in range(phase.input_count):
        source = &schedule.space.operands[phase.ports[port].operand]
        if source.strides[0] == source.size and not source.is_cached:
            streams += is_far(schedule.space, source[0])
    return (
        streams >= MANY_STREAMS and phase.instructions.size() <= 4 * streams
        and gains_from_leads(cpu()[0], schedule.program.kernels.vector_bytes)
    )


cdef inline bint is_far(Space& space, Operand& operand) noexcept:
    return bytes_of(space, operand) > 4 * tuning.l2


cdef bint waits_for_memory(Schedule schedule, int phase, int number) noexcept:
    """A large source does when it is first read, and so does an output that is not streamed."""
    cdef Space* space = &schedule.space
    cdef Port other, port = schedule.program.phases[phase].ports[number]
    cdef Operand* operand = &space.operands[port.operand]
    if number >= schedule.program.phases[phase].input_count:
        return not (operand.streams or port.reducer.fold) and operand.woven and (
            port.operand < space.source_count + space.sink_count
            and bytes_of(space[0], operand[0]) > tuning.l2
        )
    for earlier in range(phase):
        for other in schedule.program.phases[earlier].ports:
            if other.operand == port.operand:
                return False
    return not operand.is_cached


cdef bint try_lead(Routine* routine, int port) except -1:
    """Has a lone chain fetch a source that it reads in place: along the row, or some rows down."""
    cdef Code* code = routine.code
    cdef Access* access = &routine.accesses[port]
    if not code or port >= routine.phase.input_count or access.is_buffered:
        return False
    if code.stages.size() > 1 or code.stages[0].loop or not code.scales[port]:
        return False
    if routine.phase.ports.back().reducer.fold:
        return False
    cdef int64_t row = routine.row_length * code.scales[port], distance = kLeadBytes
    cdef int64_t pitch = access.row_strides[0] if routine.row_extents.size() else row
    cdef int64_t rows = rows_to_lead(row, kLeadBytes)
    if rows and not row <= pitch <= row + kCacheLine:
        if routine.row_extents[0] < 8 * rows or cpu().fetches_in_turn:
            return False
        distance = rows * pitch
    routine.leads.push_back(Lead(port, code.scales[port], distance))
    return True


cdef bint copies_long_runs(Routine* routine) noexcept:
    cdef MovePlan* move = routine.accesses.back().first
    if routine.code or not move or routine.phase.ports.back().reducer.fold:
        return False
    is_long = strcmp(move.name(), "runs") == 0 and move.cell() >= kMemcpyRun
    return is_long and not routine.accesses[0].is_buffered


cdef void note_stretches(Access& access, Operand& operand, Ints& extents) noexcept:
    """The stretches of memory that the tile covers. A short gap does not end one."""
    cdef Ints axes
    cdef int64_t reach
    order_by_stride(operand.strides, axes)
    access.run_size = operand.size
    for axis in axes:
        if access.run_extents.size() or (
            magnitude(operand.strides[axis]) > access.run_size + 2 * kCacheLine
        ):
            access.run_extents.push_back(extents[axis])
            access.run_strides.push_back(operand.strides[axis])
        else:
            reach = operand.strides[axis] * (extents[axis] - 1)
            access.run_size += magnitude(reach)
            access.run_offset += min(reach, 0)
    if cpu().evicts_fetched_rows and evicts_itself(access):
        access.run_size = 0
    access.is_fetched_in_turn = cpu().fetches_in_turn and access.run_size >= LONG_RUN


cdef bint evicts_itself(Access& access) noexcept:
    """Whether the stretches fill all the sets of the second-level cache that they can reach.

    Fetching the next tile's would then push out this one's.
    """
    cdef int64_t count = 1, strides = 0
    for axis in range(access.run_extents.size()):
        if access.run_extents[axis] > 1:
            count *= access.run_extents[axis]
            strides |= access.run_strides[axis]
    return count > L2_WAYS and count * (strides & -strides) >= tuning.l2
