"""Tells whether the sources of a pass are still as they were when it was recorded and planned."""

from ..graph.fingerprints cimport changes
from ..graph.nodes cimport Read, Storage, View
from ..plan.structure cimport Part, Use, operands_in, places_of
from .overlap cimport may_overlap, view_at

from ..graph.nodes import StaleSourceError

cdef unsigned long long last_check = 0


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
    """Refuses a pass that would read an element which has changed. Its sources must be open."""
    global last_check
    cdef Use* use
    last_check += 1
    cdef unsigned long long check = last_check
    for index in range(one.uses.first, one.uses.end):
        use = &plan.uses[index]
        read = <Read>use.read
        if read.fingerprint.is_taken and read.checked_in != check and use.place >= 0:
            if read.has_changed():
                require_unread(read, view_at(plan, &plan.parts[use.part], &plan.places[use.place]))
            else:
                read.checked_in = check
    return 0


cdef int require_unread(Read read, View part) except -1:
    cdef View view = read.view
    if view.storage is not part.storage:
        return 0  # It has just been redirected, and the pass will be planned anew.
    for offset in changes(&read.fingerprint, view.storage.data, view.layout, view.element.size):
        if offset is None or may_overlap(part, view.strided((), (), offset, False)):
            raise StaleSourceError(
                f"the {view.dtype} array of shape {view.storage.shape} was changed after an "
                "operation on it was recorded; write through the tensor, wrap a snapshot with "
                "lt.asarray(array, copy=True), or take y = y.copy() of the result before the "
                "array changes"
            )
    return 0
