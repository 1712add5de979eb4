"""Takes care of the pending values that read some memory, before it is written or handed out."""

cimport numpy as cnp
from cpython.ref cimport PyObject
from libc.stdint cimport int64_t

from ..graph.address_index cimport find
from ..graph.layout cimport is_dense
from ..graph.lock cimport if_alive
from ..graph.mappings cimport aliases_of
from ..graph.nodes cimport Read, addresses_of, distinct_bytes, is_whole, wrap
from ..graph.stl cimport vector
from .evaluate cimport compute, compute_early, evaluate
from .in_place cimport wait_for_readers
from .overlap cimport may_overlap
from .snapshots cimport CHEAP_COPY, copy_of

from ..graph.piles import cheaper_results
from .snapshots import copy_slab, snapshot_bytes, snapshots

cnp.import_array()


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
    for pointer in found:
        read = <Read>if_alive(pointer)
        # The addresses of one that is closed are another array's now.
        if read is not None and not read.view.storage.is_closed():
            reads.append(read)
    return reads


def readers_of(View view not None):
    return find_readers(addresses_of(view)) or []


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


cdef list groups_reading(View written, tuple spared):
    """The reads that meet `written`, each with what it reads, in a dict for each storage."""
    cdef dict groups = {}
    cdef Read read
    cdef View view
    for read in find_readers(addresses_of(written)) or ():
        view = read.view  # Looked at once, since another thread may redirect it.
        if read not in spared and not view.storage.is_pending and may_overlap(view, written):
            groups.setdefault(id(view.storage), {})[read] = view
    return list(groups.values())


cdef int detach(View written, tuple spared=()) except -1:
    """Leaves no pending value reading `written`, by the cheapest means that serves."""
    if detach_cheaply(addresses_of(written)):
        return 0
    # Views that were kept meanwhile would count as tensors that the user holds.
    if max([snapshot_bytes([*g.values()]) for g in groups_reading(written, spared)] + [0]) > (
        <int>CHEAP_COPY
    ):
        copy_slabs(written, spared)
        compute_smaller_results(written, spared)
    # If another thread was first to move a read, it may have left this part of it where it was.
    while not all([copy_for(group) for group in groups_reading(written, spared)]):
        continue
    return wait_for_readers(addresses_of(written))


cdef int copy_slabs(View written, tuple spared) except -1:
    for group in groups_reading(written, spared):
        for read, view in group.items():
            copy_slab(read, view, written)
    return 0


cdef int compute_smaller_results(View written, tuple spared) except -1:
    costs = [([*g], snapshot_bytes([*g.values()])) for g in groups_reading(written, spared)]
    for reads, size in costs:
        compute_early(cheaper_results(reads, size), "its source is about to change, and is larger")
    return 0


cdef bint copy_for(dict group) except -1:
    copies = zip(group.items(), snapshots(list(group.values())))
    return all([read.redirect(view, copy) for (read, view), copy in copies])


cpdef int protect(cnp.ndarray out) except -1:
    """Call before anything else writes to `out`."""
    return detach(wrap(out))


cpdef bint is_own_memory(View view, str order) noexcept:
    """Whether `materialize` gives the view's own memory."""
    if view.storage.is_wrapped:
        return is_dense(view.layout, view.element.size, order == "F")
    return order == "C" and is_whole(view)


cpdef cnp.ndarray share(View view):
    """The view's own memory, which the caller may then write to."""
    compute(view.storage)
    if view.writeable:
        detach(view)
    view.storage.is_exposed = True
    return view.as_array()


cpdef cnp.ndarray materialize(View view, str order="C"):
    """The view's own memory if it lies in that order, else a private array."""
    return share(view) if is_own_memory(view, order) else evaluate(view, order)
