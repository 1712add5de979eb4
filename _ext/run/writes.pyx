"""Writes, and hands out memory, where no large pending value is in the way.

A function that returns False or None has changed nothing that shows, and leaves the job to
`_evaluate/writes.py`.
"""

cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t
from libcpp.vector cimport vector

from ..graph.address_index cimport find
from ..graph.layout cimport copy_box, is_dense, overlap
from ..graph.mappings cimport aliases_of
from ..graph.nodes cimport (
    Read, Storage, address_of, addresses_of, constant, count_of, distinct_bytes, is_whole,
)
from ..plan.structure cimport Plan, recycle
from ..plan.tuning cimport tuning
from .evaluate cimport compute, evaluate, is_direct, is_small_copy, plan_for, run_passes
from .in_place cimport wait_for_readers
from .overlap cimport needs_temporary, overlaps_itself
from .profiling cimport clock, recorders
from .small_jobs cimport note_copy, run_directly
from .snapshots cimport CHEAP_COPY, copy_of

cnp.import_array()

WRITING = "a write runs at once"

cdef int64_t CHEAP_RESULT = 256 << 10


cdef list find_readers(Span written):
    """The reads whose range of addresses meets this one, in any mapping of a file; or None."""
    cdef list reads = readers_at(written)
    for low, high in aliases_of(written) or ():
        reads = (reads or []) + (readers_at(Span(low, high)) or [])
    return reads


cdef list readers_at(Span written):
    cdef vector[PyObject*] found
    find(written, found)
    if found.empty():
        return None
    found.clear()
    cdef list reads = []  # Making it can start a collection, which may free some of those found.
    find(written, found)
    for read in found:
        if not (<Read>read).view.storage.is_closed():  # Its addresses are another array's now.
            reads.append(<Read>read)
    return reads


def readers_of(View view not None):
    return find_readers(addresses_of(view)) or []


def wait_for_passes(View written not None):
    wait_for_readers(addresses_of(written))


cdef bint detach_cheaply(Span written) except -1:
    """Gives every read of these addresses a copy, if they are small."""
    cdef Read read
    cdef int64_t size
    while reads := find_readers(written):
        size = 0
        for read in reads:
            size += distinct_bytes(read.view)
        if size > CHEAP_COPY:
            return False
        for read in reads:
            if not read.view.storage.is_pending:
                read.redirect(read.view, copy_of(read.view))
    wait_for_readers(written)
    return True


cpdef bint is_own_memory(View view, str order) noexcept:
    """Whether `materialize` gives the view's own memory."""
    if view.storage.is_wrapped:
        return is_dense(view.layout, view.element.size, order == "F")
    return order == "C" and is_whole(view)


cpdef cnp.ndarray share_cheaply(View view):
    """The view's own memory, which the caller may then write to."""
    compute(view.storage)
    if view.writeable and not detach_cheaply(addresses_of(view)):
        return None
    view.storage.is_exposed = True
    return view.as_array()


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


cdef bint write_cheaply(View view, View target) except -1:
    """`write`, for any target of the same shape and movable dtype."""
    cdef int64_t size = count_of(target) * target.element.size
    # A large job may have to be cut into blocks that fit in memory.
    if not target.writeable or size >= 128 * tuning.parallel_bytes or overlaps_itself(target):
        return False
    compute(target.storage, WRITING)
    if not size:
        return True
    if view.storage.is_pending and view.storage.size <= 2 * size:
        if find_readers(addresses_of(target)):
            compute_small_values(view.storage)
    if not detach_cheaply(addresses_of(target)):
        return False
    write(view, target)
    return True
