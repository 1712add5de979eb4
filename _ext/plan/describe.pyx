"""Shows a plan's passes to Python, for `explain` and for the blocks of large files."""

from ..graph.layout cimport Ints, tuple_of
from ..graph.nodes cimport Storage
from ..graph.operations cimport FOLD, Operation
from ..kernels.api cimport MovePlan, kNoOp, kOperations, kReinterpret, kTypes
from .structure cimport (
    Affine, Instruction, Part, Pass, Place, Plan, Program, Routine, Schedule, Value, places_of,
    shape_of, sources_in,
)

from types import SimpleNamespace

import numpy as np


def passes_of(Plan plan not None, size_t most=1 << 30):
    """Those that have yet to run."""
    cdef size_t end = min(plan.passes.size(), plan.passes_done + most)
    return [pass_view(plan, &plan.passes[k]) for k in range(plan.passes_done, end)]


cdef pass_view(Plan plan, Pass* one):
    regions = [region_view(plan, &plan.parts[k]) for k in range(one.parts.first, one.parts.end)]
    return SimpleNamespace(
        regions=regions,
        threads=min(one.threads, sum([region.tasks for region in regions])),
        bytes_moved=one.traffic,
        is_in_place=one.is_in_place,
    )


cdef region_view(Plan plan, Part* part):
    cdef Schedule schedule = <Schedule>part.schedule
    cdef Program program = schedule.program
    cdef int sources = sources_in(part)
    operands = [
        operand_view(&places_of(plan, part)[k], schedule.space.operands[k].strides)
        for k in range(sources + schedule.space.sink_count)
    ]
    in_registers, in_loops = steps_of(program)
    return SimpleNamespace(
        shape=tuple_of(shape_of(plan, part)[0]),
        roots=[position_view(plan.boxes[part.first_box + k].root) for k in range(part.box_count)],
        sources=operands[:sources],
        sinks=operands[sources:],
        arranged_shape=tuple_of(schedule.space.shape),
        tile=tuple_of(schedule.tile),
        tasks=(schedule.units - 1) // schedule.units_per_task + 1,
        phases=program.phases.size(),
        scratch_bytes=schedule.scratch_bytes,
        kernels=kernels_of(schedule),
        operations=operations_of(program),
        in_registers=in_registers,
        in_loops=in_loops,
    )


cdef tuple position_view(Affine& at):
    return tuple_of(at.strides), at.offset


cdef operand_view(Place* place, Ints& arranged):
    dtype = np.dtype(f"{chr(kTypes[place.element.type].kind)}{place.element.size}")
    dtype = dtype.newbyteorder() if place.element.is_swapped else dtype
    storage = <Storage>place.storage
    is_opaque = dtype.kind == "V" and storage.element.size == dtype.itemsize
    return SimpleNamespace(
        storage=storage,
        strides=tuple_of(place.at.strides),
        offset=place.at.offset,
        arranged_strides=tuple_of(arranged),
        dtype=storage.dtype if is_opaque else dtype,
    )


cdef list kernels_of(Schedule schedule):
    cdef Routine* routine
    cdef MovePlan* move
    names = {}
    for phase in range(schedule.program.phases.size()):
        routine = &schedule.routines[phase]
        for port in range(routine.accesses.size()):
            for turn in range(2):
                move = routine.accesses[port].second if turn else routine.accesses[port].first
                if move:
                    names[move.name().decode()] = None
    return list(names)


cdef list operations_of(Program program):
    cdef Value value
    names = []
    for value in program.formula.values:
        if value.operation:
            operation = <Operation>value.operation
            is_reduction = operation.kind == FOLD and not operation.tallies
            names.append(operation.name + ".reduce" * is_reduction)
    return names


cdef tuple steps_of(Program program):
    """The names of the register steps, and of the ufuncs whose own loops run."""
    cdef Instruction instruction
    in_registers, in_loops = {}, {}
    for phase in range(program.phases.size()):
        for instruction in program.phases[phase].instructions:
            if instruction.ufunc:
                in_loops[(<Operation>instruction.ufunc).name] = None
            elif not instruction.loop and instruction.op not in (kNoOp, kReinterpret):
                in_registers[kOperations[<int>instruction.op].name.decode()] = None
    return list(in_registers), list(in_loops)
