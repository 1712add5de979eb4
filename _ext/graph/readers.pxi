# Finds the pending values that read some memory, whichever tensor they reached it through.

ctypedef pair[uintptr_t, uintptr_t] Entry  # A storage's lowest address, and the storage.

# Exposed storages that have readers, shelved by the bit length of their span. An entry that
# overlaps an address starts less than its shelf's span before it, so a search is a short scan.
cdef vector[ordered_set[Entry]] shelves = vector[ordered_set[Entry]](65)


cdef inline Entry entry_of(Storage storage) noexcept:
    return Entry(<uintptr_t>storage.data + storage.span.low, <uintptr_t><PyObject*>storage)


cdef void unindex(Storage storage) noexcept:
    if storage.size_class:
        shelves[storage.size_class].erase(entry_of(storage))
        storage.size_class = 0


cdef int reindex(Storage storage) except -1:
    cdef uint64_t size = storage.span.high - storage.span.low
    if storage.is_exposed and storage.first_reader != NULL and storage.size_class == 0 and size > 0:
        while size >> storage.size_class:
            storage.size_class += 1
        shelves[storage.size_class].insert(entry_of(storage))
    return 0


cdef int link(Read read) except -1:
    cdef Storage storage = read.view.storage
    read.previous = NULL
    read.next = storage.first_reader
    if read.next:
        (<Read>read.next).previous = <PyObject*>read
    storage.first_reader = <PyObject*>read
    storage.read_view_count += read.view.read_count == 0
    read.view.read_count += 1
    hold(storage)
    return reindex(storage)


cdef void unlink(Read read) noexcept:
    if read.view is None:
        return
    read.view.read_count -= 1
    read.view.storage.read_view_count -= read.view.read_count == 0
    if read.next:
        (<Read>read.next).previous = read.previous
    if read.previous:
        (<Read>read.previous).next = read.next
    else:
        read.view.storage.first_reader = read.next
        if not read.next:
            unindex(read.view.storage)
            let_go(read.view.storage)


cdef inline Span addresses_in(Storage storage, Span span) noexcept:
    cdef int64_t base = <int64_t><uintptr_t>storage.data
    return Span(base + span.low, base + span.high)


cdef Span addresses_of(View view) except *:
    return addresses_in(view.storage, span_of(view.layout, cnp.PyDataType_ELSIZE(view.dtype)))


cdef collect_readers(Storage storage, Span written, list found):
    cdef PyObject* read = storage.first_reader
    if is_closed(storage):  # Its addresses are another array's now.
        return
    while read:
        if overlap(addresses_of((<Read>read).view), written):
            found.append(<Read>read)
        read = (<Read>read).next


def readers_of(View view not None):
    """The reads whose address range meets that of a computed view."""
    cdef bint was_collecting = PyGC_Disable()
    try:
        return find_readers(view)
    finally:
        if was_collecting:
            PyGC_Enable()


cdef list find_readers(View view):
    cdef Span written = addresses_of(view)
    cdef ordered_set[Entry].iterator at
    cdef uintptr_t reach, low = written.low
    cdef list found = []
    cdef int shelf
    if not view.storage.is_exposed:
        collect_readers(view.storage, written, found)
        return found
    for shelf in range(1, 64):
        if shelves[shelf].empty():
            continue
        reach = <uintptr_t>1 << shelf
        at = shelves[shelf].lower_bound(Entry(low - min(low, reach), 0))
        while at != shelves[shelf].end() and dereference(at).first < <uintptr_t>written.high:
            collect_readers(<Storage><PyObject*>dereference(at).second, written, found)
            preincrement(at)
    return found
