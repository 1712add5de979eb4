"""Every write goes through here. It is `assign`ed on its line, or it waits by `redefine`.

A write that waits gives a pending storage a new definition. Its views then see the new values, and
what was recorded before is pointed at the old definition.
"""

cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t

from ..graph.capture cimport capture
from ..graph.elements cimport is_movable, is_same
from ..graph.layout cimport (
    Ints, Window, copy_box, find_window, is_same_window, order_by_stride, overlap, size_of,
)
from ..graph.mappings cimport aliases_of
from ..graph.nodes cimport (
    Read, Storage, address_of, addresses_of, blank_like, constant, count_of, list_as_waiting,
    new_pending, reads_of, wrap,
)
from ..graph.operations cimport PATCH, cast, patch
from ..graph.piles cimport is_too_deep
from ..plan.structure cimport Plan, recycle
from ..plan.tuning cimport tuning
from .evaluate cimport compute, evaluate, is_direct, is_small_copy, plan_for, run_passes
from .overlap cimport needs_temporary, overlaps_itself
from .profiling cimport clock, recorders
from .readers cimport detach, detach_cheaply, find_readers, groups_reading
from .small_jobs cimport note_copy, run_directly
from .staleness cimport watch_sources

import numpy as np

cnp.import_array()


cdef extern from *:
    """
    static thread_local int calls_on_this_thread = 0;
    """
    int calls_on_this_thread


cdef enum:
    CHEAP_RESULT = 256 << 10
    # Each small patch cuts a later pass into more regions, so a large array can afford more.
    FEW_PATCHES = 8
    MOST_PATCHES = 32
    BYTES_PER_PATCH = 512 << 10

WRITING = "a write runs at once"

cdef object write_in_blocks = None


def use_blocks(writer):
    """`writer(value, target, meter)` is offered each large write, and says whether it made it."""
    global write_in_blocks
    write_in_blocks = writer


# On its line.

cpdef int check_destination(View view, View target) except -1:
    cdef bint has_shape = target.layout.shape == view.layout.shape
    if not (has_shape and (target.dtype is view.dtype or target.dtype == view.dtype)):
        raise (TypeError if has_shape else ValueError)(
            f"cannot write {view.dtype} of shape {view.shape} into {target.dtype} of shape "
            f"{target.shape}: the destination must have the same shape and dtype"
        )
    if not target.writeable:
        raise ValueError("the destination is read-only")
    if overlaps_itself(target):
        raise ValueError(
            f"the destination's elements overlap one another: shape {target.shape}, "
            f"strides {target.strides}"
        )
    return 0


cpdef int assign(View view, out, bint consumes=False, meter=None) except -1:
    """Fills a view or an ndarray. If it `consumes` a pending value, nobody asks for that again."""
    cdef View target = <View>out if type(out) is View else wrap(out)
    cdef int64_t size = count_of(target) * target.element.size
    cdef Plan plan
    check_destination(view, target)
    compute(target.storage, WRITING)
    if not count_of(target):
        return 0
    if not is_movable(view.dtype):
        detach(target)
        np.copyto(target.as_array(), view.as_array())
        return 0
    if view.storage.is_pending and view.storage.size <= 2 * size:
        if find_readers(addresses_of(target)):
            compute_small_values(view.storage)
    if not detach_cheaply(addresses_of(target)):
        spared = view.storage.reads if consumes else ()
        if groups_reading(target, spared):  # What the earlier passes compute needs no snapshot.
            plan = plan_for(view, target, WRITING)
            plan.progress = meter and meter.stage()
            run_passes(plan, 1)
            plan = None
        detach(target, spared)
    # Asking how much memory there is would slow a small job.
    if size >= 128 * tuning.parallel_bytes and write_in_blocks(view, target, meter):
        return 0
    return write(view, target, meter and meter.stage())


cdef int compute_small_values(Storage value) except -1:
    """Of a value that is about to be written: they are the likeliest readers of its target."""
    if not value.is_pending:
        return 0
    cdef tuple reads = value.reads
    if not (<Read>reads[0]).is_urgent:
        return compute(value, WRITING) if value.size <= CHEAP_RESULT else 0
    for read in reads:
        compute_small_values((<Read>read).view.storage)
    return 0


cpdef int write(View view, View target, progress=None, bint is_checked=False) except -1:
    """Fills a non-empty target of the same shape and movable dtype, which has no readers left.

    Once it has begun to write it goes on to the end, as NumPy does, unless there is `progress`.
    """
    cdef Plan plan
    cdef double started = clock() if recorders else 0
    if is_small_copy(view) and not (
        overlap(addresses_of(view), addresses_of(target)) or aliases_of(addresses_of(target))
    ):
        view.storage.require_open()
        target.storage.require_open()
        copy_box(
            view.layout.shape, address_of(target), target.layout.strides, address_of(view),
            view.layout.strides, view.element.size,
        )
        return note_copy(view, WRITING, started)
    if is_direct(view) and view.layout.shape == view.storage.layout.shape:
        target.storage.require_open()
        if run_directly(view.storage, address_of(target), target.layout.strides, WRITING):
            return 0
    while True:
        plan = plan_for(view, target, WRITING)
        plan.progress, plan.is_checked = progress, is_checked
        try:
            if needs_temporary(plan):
                view = constant(evaluate(view, "C", "a write overlaps what it reads"))
            elif run_passes(plan, 1):
                plan.ignores_signals = progress is None
                if run_passes(plan):
                    return 0
        finally:
            recycle(plan)


# Later.

cdef int* fused_calls() noexcept:
    """Where this thread counts the fused functions that it is in."""
    return &calls_on_this_thread


def is_fusing():
    return calls_on_this_thread > 0


cpdef bint may_defer(View target) except -1:
    """For a tensor, whose writes wait within a fused function."""
    return calls_on_this_thread and may_wait(target)


cdef bint may_wait(View target) except -1:
    cdef Window window
    return find_patch(target, window)


cdef bint find_patch(View target, Window& window) except -1:
    """Where a write lies in a pending value. False if it is better made in memory, or must be."""
    cdef Storage storage = target.storage, under = storage
    cdef int small_patches = 0
    if not (storage.is_pending and target.writeable and is_same(target.element, storage.element)):
        return False
    if not find_window(target.layout, target.element.size, storage.size, window):
        return False
    if is_most(window):
        return not is_too_deep(storage)
    while under.is_pending and under.operation.kind == PATCH:
        if is_most(under.operation.window):
            break
        under, small_patches = (<Read>under.reads[0]).view.storage, small_patches + 1
    cdef int64_t affordable = FEW_PATCHES + storage.size // BYTES_PER_PATCH
    return small_patches < min(affordable, <int64_t>MOST_PATCHES)


cdef inline bint is_most(Window& window) noexcept:
    return 2 * size_of(window.counts) > size_of(window.whole)


cdef View in_storage_order(View target, View value):
    """The view of `value` that lists its elements as they lie in the target's storage."""
    cdef View ordered = blank_like(value)
    cdef Ints axes
    cdef Py_ssize_t stride
    order_by_stride(target.layout.strides, axes)
    axes.reverse()
    for axis in axes:
        stride = value.layout.strides[axis]
        if target.layout.strides[axis] < 0:
            ordered.layout.offset += stride * (value.layout.shape[axis] - 1)
            stride = -stride
        ordered.layout.shape.push_back(value.layout.shape[axis])
        ordered.layout.strides.push_back(stride)
    return ordered


cdef View patched(Storage storage, Window& window, View value):
    cdef View under = storage.whole()
    if storage.operation.kind == PATCH and is_same_window(storage.operation.window, window):
        under = (<Read>storage.reads[0]).view  # The last patch is wholly covered.
    return capture(patch(storage.dtype, window), (under, value), window.whole, False)


cdef void take_definition(Storage storage, Storage source) noexcept:
    storage.operation, storage.reads, storage.depth = source.operation, source.reads, source.depth
    storage.fused_into, storage.serial = source.fused_into, source.serial
    storage.layout, storage.line = source.layout, source.line
    for read in storage.reads:
        (<Read>read).reader = <PyObject*>storage
    source.reads = ()


cpdef int redefine(View target, View value) except -1:
    """Has a write of a value of the same shape and dtype wait. False if it is to be assigned."""
    cdef Storage storage = target.storage
    cdef Window window
    if not find_patch(target, window):
        return False
    cdef View ordered = in_storage_order(target, value), new, moved
    if window.counts == window.whole:
        new = capture(cast(storage.dtype), (ordered,), ordered.layout.shape, False)
    else:
        new = patched(storage, window, ordered)
    watch_sources(new.storage)
    cdef View old = new_pending(storage.operation, storage.layout.shape)
    cdef list readers = reads_of(storage)
    cdef Read read
    if not storage.is_pending:
        return False
    take_definition(old.storage, storage)
    list_as_waiting(old.storage)
    for read in readers:
        moved = old.storage.whole()
        moved.dtype, moved.element = read.view.dtype, read.view.element
        moved.layout = read.view.layout
        read.redirect(read.view, moved)
    take_definition(storage, new.storage)
    return True
