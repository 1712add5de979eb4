"""Runs a small job as `plan/direct.pyx` has laid it out. It never lets go of the GIL."""

from cpython.exc cimport PyErr_Occurred
from libc.stdint cimport int64_t

from ..graph.layout cimport copy_box, distinct_in, make_dense
from ..graph.nodes cimport distinct_bytes
from ..graph.operations cimport Operation, is_elementwise
from ..kernels.api cimport as_numpy_flags, take_float_flags
from ..plan.cache cimport release_all
from ..plan.describe cimport operations_of
from ..plan.direct cimport Direct, DirectOperand
from ..plan.structure cimport Program
from ..plan.tuning cimport DIRECT_BYTES, counts
from .job cimport thread_worker
from .profiling cimport clock, note, recorders
from .tiles cimport Worker, fill_slots, run_rows

cdef Direct direct = Direct()


def inspect_passes(list passes):
    """For tests of the planner: until None is given, every job gets a plan and is listed here."""
    global inspected
    inspected = passes


inspect_passes(None)


cdef bint is_small(Storage value) noexcept:
    return value.size <= DIRECT_BYTES and is_elementwise(value.operation) and inspected is None


cdef bint run_directly(Storage value, char* out, Ints& strides, str reason) except -1:
    """Writes a pending value to memory that has its shape.

    False if it needs a whole plan, as it does to give a warning. Its sources are then unchanged.
    """
    cdef double started = clock() if recorders else 0
    is_done = direct.prepare(value, out, strides) and run(direct.program)
    for node in range(direct.nodes.size() if is_done else 0):
        (<Storage>direct.nodes[node]).fused_into = value.serial
    if started and is_done:
        steps, size = [operations_of(direct.program)], direct_traffic()
    release_all(direct.evicted)
    if started and is_done:
        note("pass", steps, reason, started, size)
    return is_done


cdef int64_t direct_traffic() noexcept:
    cdef int64_t size = 0
    for k in range(direct.formula.source_count + 1):
        size += distinct_in(direct.shape, direct.operands[k].strides) * direct.operands[k].size
    return size


cdef int note_copy(View view, str reason, double started) except -1:
    return note("pass", (), reason, started, 2 * distinct_bytes(view)) if started else 0


cdef bint run(Program program) except -1:
    cdef DirectOperand* operand
    cdef Ints dense
    cdef size_t events = program.events.size()
    cdef int out = direct.formula.source_count
    cdef Worker* worker = thread_worker(direct.scratch_bytes, events)
    if not worker:
        return False
    worker.kernels, worker.immediates, worker.noting = program.kernels, direct.immediates, False
    worker.lookahead.last = NULL
    fill_slots(&direct.routine, worker)
    for k in range(out + 1):
        operand = &direct.operands[k]
        worker.bases[k] = operand.data if operand.buffer < 0 else worker.scratch + operand.buffer
        if operand.buffer >= 0:
            make_dense(direct.shape, operand.size, dense)
            if k < out:
                buffer = worker.bases[k]
                copy_box(direct.shape, buffer, dense, operand.data, operand.strides, operand.size)
    take_float_flags()
    if as_numpy_flags(run_rows(&direct.routine, worker)) & direct.routine.phase.watched:
        return False
    if program.has_loops and PyErr_Occurred():
        return -1
    for event in range(1, events):
        if as_numpy_flags(worker.flags[event]) & (<Operation>program.events[event]).warn:
            return False
    if operand.buffer >= 0:
        buffer = worker.bases[out]
        copy_box(direct.shape, operand.data, operand.strides, buffer, dense, operand.size)
    counts.passes += 1
    return True
