"""Tells whether the sources of a pass are still as they were when it was recorded and planned."""

cimport cython
from libc.stdint cimport int64_t

from ..graph.capture cimport frozen_copy
from ..graph.layout cimport Span, contains, distinct_in, span_of
from ..graph.mappings cimport unwritten_path
from ..graph.nodes cimport Read, View, Watch, address_of, distinct_bytes
from ..plan.structure cimport Part, Place, Use, operands_in, places_of, shape_of
from .digests cimport Digests, digests_of

import os
import time

from ..graph.nodes import StaleSourceError

cdef int64_t LEAST_STAMPED = 16 << 20  # Less of a file is hashed, which is surer.
cdef int64_t MOST_COPIED_OF_FILE = 256 << 20
cdef int64_t CLOCK_TICK = 20_000_000, SECOND = 1_000_000_000


@cython.final
cdef class FileStamp(Watch):
    """The size and the time of change stand in for the hash of a file that is only read."""

    cdef bytes path
    cdef object status

    cdef bint has_changed(self, View view) except -1:
        try:
            now = os.stat(self.path)
        except OSError:
            return False  # The mapping keeps a file that was removed or replaced.
        return os.path.samestat(now, self.status) and (
            (now.st_size, now.st_mtime_ns) != (self.status.st_size, self.status.st_mtime_ns)
        )


cdef FileStamp stamp_of(View view):
    cdef FileStamp stamp = FileStamp.__new__(FileStamp)
    stamp.path = unwritten_path(view.storage.lender)
    if stamp.path is None:
        return None
    try:
        stamp.status = os.stat(stamp.path)
    except OSError:
        return None
    # A second write within one tick of the file system's clock would leave the time as it is.
    age = time.time_ns() - stamp.status.st_mtime_ns
    if not stamp.status.st_mtime_ns % SECOND and age < 2 * SECOND:
        return None
    if 0 <= age < CLOCK_TICK:
        time.sleep((CLOCK_TICK - age) / SECOND)
    return stamp


cdef Watch watch_for(View view):
    cdef Watch stamp = None
    if view.storage.lender is not None and distinct_bytes(view) >= LEAST_STAMPED:
        stamp = None if view.storage.array.flags.writeable else stamp_of(view)
    return digests_of(view) if stamp is None else stamp


cpdef int watch_sources(Storage value) except -1:
    """Nothing announces a write straight to an array, so a new value notes what it will read."""
    cdef View view, last = None
    cdef Watch watch = None
    cdef Read read
    for read in value.reads:
        if read.needs_watch:
            view = read.view
            if last is None or not are_same_bytes(view, last):
                last, watch = view, watch_for(view)
            if read.view is view:
                read.watch, read.needs_watch = watch, False
    return 0


cdef inline bint are_same_bytes(View a, View b) noexcept:
    return (
        address_of(a) == address_of(b) and a.element.size == b.element.size
        and a.layout.shape == b.layout.shape and a.layout.strides == b.layout.strides
    )


cdef bint was_redirected(Plan plan, Pass* one) noexcept:
    """Whether a write on another thread has since moved a source, or redefined a result."""
    cdef Part* part = &plan.parts[one.parts.first]
    for k in range(operands_in(part)):
        if (<Storage>places_of(plan, part)[k].storage).serial != places_of(plan, part)[k].serial:
            return True
    for index in range(one.uses.first, one.uses.end):
        if <void*>(<Read>plan.uses[index].read).view != plan.uses[index].view:
            return True
    return False


cdef list keep_open(Plan plan, Pass* one):
    """Until these are released, another thread cannot close the memory under the pass."""
    cdef list lenders = None
    cdef Part* part
    for index in range(one.parts.first, one.parts.end):
        part = &plan.parts[index]
        for k in range(operands_in(part)):
            storage = <Storage>places_of(plan, part)[k].storage
            if storage.lender is not None:
                storage.require_open()
                lenders = lenders or []
                lenders.append(storage.lender)
    return lenders and [memoryview(lender) for lender in lenders]


cdef int require_fresh(Plan plan, Pass* one) except -1:
    """Refuses a pass whose sources have changed where it reads them. They must be open."""
    cdef list checked = None
    cdef Use* use
    cdef View view
    for index in range(one.uses.first, one.uses.first if plan.is_checked else one.uses.end):
        use = &plan.uses[index]
        read = <Read>use.read
        if read.watch is None or use.place < 0 or <void*>read.view != use.view:
            continue
        view, checked = read.view, [] if checked is None else checked
        # Another thread may redirect it meanwhile, and the pass is then planned anew.
        if is_stale(read, plan, use, checked) and read.view is view:
            raise StaleSourceError(
                f"the {view.dtype} array of shape {view.storage.shape} was changed after an "
                "operation on it was recorded; write through the tensor, wrap a snapshot with "
                "lt.asarray(array, copy=True), or take y = y.copy() of the result before the "
                "array changes"
            )
    return 0


def check_last_pass(Plan plan not None):
    """For a job that will be run in parts, which then need no checks of their own."""
    require_fresh(plan, &plan.passes.back())


cdef bint is_stale(Read read, Plan plan, Use* use, list checked) except -1:
    if type(read.watch) is not Digests:
        return read.has_changed()
    cdef Digests digests = read.watch
    cdef View view = read.view
    cdef Place* place = &plan.places[use.place]
    cdef Part* part = &plan.parts[use.part]
    cdef Span whole = Span(0, digests.digests.size()), blocks = whole
    cdef int64_t needed = digests.bytes_in(whole)
    if not place.is_table and <Storage>place.storage is view.storage:
        start = <size_t>view.storage.data + place.at.offset
        blocks = digests.blocks_meeting(
            span_of(shape_of(plan, part)[0], place.at.strides, start, place.element.size)
        )
        needed = distinct_in(shape_of(plan, part)[0], place.at.strides) * 64
    for other, low, high in checked[max(len(checked) - 16, 0):]:
        if contains(Span(low, high), blocks) and digests.agrees_with(other, blocks):
            return False
    if digests.run(view, blocks, True):
        return True
    checked.append((digests, blocks.low, blocks.high))
    # A loop over its columns would hash all of it for each. A copy needs no more checks.
    digests.surplus += max(digests.bytes_in(blocks) - needed - (64 << 10), 0)
    if digests.surplus > 8 * digests.bytes_in(whole):
        if distinct_bytes(view) <= MOST_COPIED_OF_FILE or not view.storage.is_mapped_file:
            read.redirect(view, frozen_copy(view))
    return False
