"""Runs the passes of a plan, and keeps what they compute."""

cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t
from libc.string cimport memcpy

from ..graph.capture cimport capture
from ..graph.elements cimport is_movable
from ..graph.layout cimport Ints, copy_box, is_dense, make_dense, size_of
from ..graph.lock cimport if_alive
from ..graph.nodes cimport (
    Read, address_of, constant, copy_of_view, count_of, distinct_bytes, is_whole,
)
from ..graph.operations cimport FOLD, SELECTION, Operation, fold_of, tally
from ..kernels.api cimport (
    as_numpy_flags, kAdd, kDivideFlag, kInvalidFlag, kMaximum, kMultiply, kOverflowFlag,
    kUnderflowFlag,
)
from ..plan.describe cimport operations_of
from ..plan.partition cimport partition, want
from ..plan.structure cimport (
    Part, Pass, Place, Program, Witness, new_plan, operands_in, places_of, recycle, sources_in,
)
from ..plan.tuning cimport MAX_SINKS, TALLY_COPIES, counts
from ..runtime.buffers cimport new_array
from .in_place cimport announce
from .job cimport run_job, tally_size
from .masks cimport compress, has_even_cells
from .profiling cimport clock, note, recorders
from .small_jobs cimport inspected, is_small, note_copy, run_directly
from .staleness cimport keep_open, require_fresh, was_redirected

import warnings

import numpy as np

from ..plan.describe import passes_of
from .profiling import callers_frame

cnp.import_array()

cdef dict MESSAGES = {
    kDivideFlag: "divide by zero",
    kOverflowFlag: "overflow",
    kUnderflowFlag: "underflow",
    kInvalidFlag: "invalid value",
}
ASKED = "its values were asked for"


cpdef Plan plan_for(View view, View target, str reason=ASKED):
    """To write a non-empty view to `target`, or without one to compute its storage."""
    cdef Plan plan = new_plan()
    plan.reason = reason
    while target is not None or view.storage.is_pending:
        want(plan, view, target)
        partition(plan)
        if plan.selections.empty():
            break
        compute_selections(plan, reason)
    return plan


cpdef Plan plan_together(list wanted, str reason=ASKED):
    """For several pairs of a view and its target. None if there is nothing to do."""
    cdef Plan plan = new_plan()
    cdef View view, target
    while True:
        for view, target in wanted:
            if target is not None or view.storage.is_pending:
                want(plan, view, target)
        if plan.roots.empty():
            return None
        partition(plan)
        if plan.selections.empty():
            return plan
        compute_selections(plan, reason)


cdef int compute_selections(Plan plan, str reason) except -1:
    """Those that a plan has to wait for, each after the ones beneath it. It empties the plan."""
    cdef list todo = []
    cdef Storage selection
    cdef View source
    while True:
        for number in range(plan.selections.size()):
            todo.append(<Storage>plan.selections[number])
        plan.clear()
        if not todo:
            return 0
        selection = todo[len(todo) - 1]
        if not (selection.is_pending and selection.operation.kind == SELECTION):
            todo.pop()
            continue
        source = (<Read>selection.reads[0]).view
        if source.storage.is_pending:
            want(plan, source.storage.whole(), None)
            partition(plan)
            plan.reason = "a selection is taken from it"
            run_passes(plan)
            plan.reason = reason
        else:
            run_selection(selection, reason)


cdef int run_selection(Storage selection, str reason) except -1:
    """It stays pending if another thread has meanwhile moved what it reads."""
    cdef tuple reads = selection.reads
    cdef View source = (<Read>reads[0]).view, mask = (<Read>reads[1]).view
    cdef View cells = source, flags = mask
    if not is_dense(mask.layout, 1, False):
        flags = constant(evaluate(mask, "C", reason))
    if not has_even_cells(source, mask):
        cells = constant(evaluate(source, "C", reason))
    cdef cnp.ndarray out = array_for(selection)
    cdef double started = clock() if recorders else 0
    compress(cells, flags, cnp.PyArray_BYTES(out), selection.layout.shape[0])
    counts.passes += 1
    if (<Read>reads[0]).view is source and (<Read>reads[1]).view is mask:
        selection.publish(out)
    size = distinct_bytes(cells) + count_of(flags) + selection.size
    return note("pass", (["select"],), reason, started, size)


cdef int run_together(list wanted, str reason, bint ignores_signals=False) except -1:
    cdef Plan plan
    while (plan := plan_together(wanted, reason)) is not None:
        plan.reason, plan.ignores_signals = reason, ignores_signals
        try:
            if run_passes(plan):
                break
        finally:
            recycle(plan)
    return 0


cpdef bint run_passes(Plan plan, int spared=0) except -1:
    """Runs all but the last `spared`. False if another thread has written to a source since."""
    while plan.passes_done + spared < plan.passes.size():
        if inspected is not None:
            inspected.append(passes_of(plan, 1)[0])
        if not (run_noted(plan) if recorders else run_pass(plan, &plan.passes[plan.passes_done])):
            return False
        plan.release_uses(&plan.passes[plan.passes_done])
        plan.passes_done += 1
    return True


cdef bint run_noted(Plan plan) except -1:
    cdef Pass* one = &plan.passes[plan.passes_done]
    steps = [
        operations_of(<Program>plan.parts[k].program) for k in range(one.parts.first, one.parts.end)
    ]
    is_last = plan.passes_done + 1 == plan.passes.size()
    started = clock()
    is_done = run_pass(plan, one)
    reason = plan.reason if is_last else "a later pass needs its result"
    note("pass", steps, reason, started, one.traffic)
    return is_done


cdef int run_once(View view, View target, str reason) except -1:
    cdef Plan plan = plan_for(view, target, reason)
    try:
        return run_passes(plan)
    finally:
        recycle(plan)


cdef inline cnp.ndarray array_for(Storage value):
    if value.home is None or (unfilled := if_alive(value.home.array)) is None:
        return new_array(value.layout.shape, value.dtype)
    value.home.blank = None
    return <cnp.ndarray>unfilled


cdef inline bint run_into(Storage value, cnp.ndarray out, str reason) except -1:
    return run_directly(value, cnp.PyArray_BYTES(out), value.layout.strides, reason)


cpdef int compute(Storage storage, str reason=ASKED) except -1:
    """Computes a pending value whole, and keeps it."""
    cdef cnp.ndarray out
    if storage.is_pending and (not storage.size or is_small(storage)):
        out = array_for(storage)
        if not storage.size or run_into(storage, out, reason):
            storage.publish(out)
    while storage.is_pending:
        run_once(storage.whole(), None, reason)
    return 0


cpdef int compute_early(list storages, str reason) except -1:
    """Computes values that nobody has asked for yet, the last first, and empties the list."""
    cdef Storage storage
    while storages:
        storage = storages.pop()
        try:
            if storage.view_count:
                compute(storage, reason)
        except Exception:
            pass  # An error belongs to the line that does ask, and until then the value waits.
    return 0


cdef bint is_small_copy(View view) noexcept:
    """Whether a plain loop copies it in less time than a plan takes."""
    cdef int last = view.layout.shape.size() - 1
    return not view.storage.is_pending and inspected is None and (
        count_of(view) <= 256
        or count_of(view) * view.element.size <= 64 << 10
        and view.layout.strides[last] == view.element.size
        and view.layout.shape[last] >= 16
    )


cdef bint is_direct(View view) noexcept:
    """Whether it is the whole of a small pending value."""
    return view.storage.is_pending and is_small(view.storage) and is_whole(view)


cpdef cnp.ndarray evaluate(View view, str order="C", str reason=ASKED):
    """A new array of the view's values. Only what the view covers is computed."""
    cdef Ints strides
    if order == "F":
        view = copy_of_view(view)
        view.layout.shape.reverse()
        view.layout.strides.reverse()
        return (<object>evaluate(view, "C", reason)).T
    if not is_movable(view.dtype):
        return view.as_array().copy()
    cdef cnp.ndarray out = new_array(view.layout.shape, view.dtype)
    if count_of(view) and is_small_copy(view):
        started = clock() if recorders else 0.0
        view.storage.require_open()
        make_dense(view.layout.shape, view.element.size, strides)
        copy_box(
            view.layout.shape, cnp.PyArray_BYTES(out), strides, address_of(view),
            view.layout.strides, view.element.size,
        )
        note_copy(view, reason, started)
    elif count_of(view) and not (is_direct(view) and run_into(view.storage, out, reason)):
        target = constant(out)
        while not run_once(view, target, reason):
            continue
    return out


cpdef cnp.ndarray read(View view):
    """The values as a read-only strided array, for looking only."""
    compute(view.storage)
    return view.as_array(False)


cpdef cnp.ndarray peek(View view):
    """The same, but nothing that the view does not cover is computed."""
    return evaluate(view) if view.storage.is_pending and not is_whole(view) else read(view)


def count_each(View view not None, int64_t bins, str reason):
    """How many of a non-empty view's integers are 0, 1 and so on. None may be `bins` or more."""
    cdef Ints shape
    cdef Plan plan
    cdef cnp.ndarray tallies
    if not 0 < bins < 1 << 31:
        raise ValueError(f"there is no count into {bins} bins")
    shape.fill(view.layout.shape.size(), 1)
    while True:
        plan = plan_for(capture(tally(), (view,), shape, False), None, reason)
        try:
            tallies = np.zeros((plan.passes.back().threads, tally_size(bins)), np.int64)
            plan.tallies, plan.bins = <int64_t*>cnp.PyArray_DATA(tallies), bins
            if run_passes(plan):
                copies = (<object>tallies).reshape(len(tallies), -1, TALLY_COPIES)[:, :bins]
                return sum([each for thread in copies for each in thread.T])
        finally:
            recycle(plan)


cdef struct Results:
    # The values that a pass computes, and has an array for.
    PyObject* storages[MAX_SINKS]
    int count


cdef bint run_pass(Plan plan, Pass* one) except -1:
    cdef Results results
    cdef list arrays = place_operands(plan, one, &results)
    cdef int outcome
    if one.is_in_place and not one.is_brief:
        with announce(plan, one):
            outcome = run_checked(plan, one)
    else:
        outcome = run_checked(plan, one)
    if outcome == OUTDATED or (not one.is_in_place and was_redirected(plan, one)):
        return False
    for index in range(one.covered.first, one.covered.end):
        (<Storage>plan.covered[index]).fused_into = (<View>plan.roots[0]).storage.serial
    if outcome == FLAGGED:
        warn(plan, one)
    for number in range(results.count):
        storage, array = <Storage>results.storages[number], <cnp.ndarray>arrays[number]
        storage.publish(merged(storage, array) if is_partial(one, storage) else array)
    return True


cdef enum:
    CLEAN, FLAGGED, OUTDATED


cdef int run_checked(Plan plan, Pass* one) except -1:
    cdef list exports = keep_open(plan, one)
    context = None
    for index in range(one.parts.first, one.parts.end):
        context = (<Program>plan.parts[index].program).context or context
    try:
        require_fresh(plan, one)
        if was_redirected(plan, one):
            return OUTDATED
        counts.passes += 1
        if context is None:
            return FLAGGED if run_job(plan, one) else CLEAN
        with context():
            return FLAGGED if run_job(plan, one) else CLEAN
    finally:
        if exports:
            exports.clear()


cdef inline bint is_partial(Pass* one, Storage storage) noexcept:
    return one.segments > 1 and storage.operation.kind == FOLD


cdef list place_operands(Plan plan, Pass* one, Results* results):
    """Gives every place its address. Returns the arrays made for the results."""
    cdef list arrays = None
    cdef Part* part
    cdef Place* place
    cdef Ints partials
    cdef char* data
    cdef int number
    results.count = 0
    for index in range(one.parts.first, one.parts.end):
        part = &plan.parts[index]
        for k in range(operands_in(part)):
            place = &places_of(plan, part)[k]
            storage = <Storage>place.storage
            data, number = storage.data, 0
            if place.was_pending and k >= sources_in(part):
                while number < results.count and results.storages[number] != place.storage:
                    number += 1
                if number == results.count:
                    arrays = arrays or []
                    if is_partial(one, storage):
                        partials.fill(2, one.segments)
                        partials[1] = size_of(storage.layout.shape)
                        arrays.append(new_array(partials, storage.dtype))
                        if one.has_gaps:
                            arrays[number].fill(identity_of(storage.operation))
                    else:
                        arrays.append(array_for(storage))
                    results.storages[number], results.count = place.storage, number + 1
                data = cnp.PyArray_BYTES(<cnp.ndarray>arrays[number])
                data += part.first_segment * storage.size
            place.origin, place.segment_stride = data + place.at.offset, storage.size
    return arrays


cdef identity_of(Operation fold):
    if fold.op == kAdd or fold.op == kMultiply:
        return fold.op == kMultiply
    if fold.dtype.kind in b"iu":
        return np.iinfo(fold.dtype).min if fold.op == kMaximum else np.iinfo(fold.dtype).max
    if fold.dtype.kind == c"b":
        return fold.op != kMaximum
    return -np.inf if fold.op == kMaximum else np.inf


cdef cnp.ndarray merged(Storage storage, cnp.ndarray partials):
    """Reduces the results of a reduction's segments."""
    cdef Operation first = storage.operation
    cdef Ints shape
    shape.fill(2, 1)
    shape[1] = size_of(storage.layout.shape)
    cdef View totals = capture(
        fold_of(first.op, first.dtype, 1, first.warn), (constant(partials),), shape, True
    )
    totals.storage.line = storage.line
    compute(totals.storage, "the threads' partial results are added up")
    cdef cnp.ndarray array = array_for(storage)
    memcpy(cnp.PyArray_DATA(array), totals.storage.data, storage.size)
    return array


cdef int warn(Plan plan, Pass* one) except -1:
    cdef Part* part
    cdef Operation operation
    cdef dict raised = {}
    for index in range(one.parts.first, one.parts.end):
        part = &plan.parts[index]
        program = <Program>part.program
        for event in range(1, program.events.size()):
            operation = <Operation>program.events[event]
            flags = as_numpy_flags(plan.flags[part.first_event + event]) & operation.warn
            for line in lines_of(plan, index, program, event) if flags else ():
                raised[operation, line] = raised.get((operation, line), 0) | flags
    level = callers_frame()[1] + 1
    for (operation, line), flags in raised.items():
        for message in [operation.wording.format(MESSAGES[f]) for f in MESSAGES if flags & f]:
            if line is None:
                warnings.warn(message, RuntimeWarning, stacklevel=level)
            else:
                line.warn(message)
    return 0


cdef list lines_of(Plan plan, int part, Program program, int event):
    """Those that recorded the step in a fused function; or else just None."""
    cdef Witness witness
    cdef list lines = []
    for witness in plan.witnesses:
        if witness.part == part and witness.value == program.event_values[event]:
            if witness.operation == program.events[event]:
                lines.append(<object>witness.line)
    return lines or [None]
