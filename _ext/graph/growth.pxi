# Tells when a pending graph has grown too deep, or alone keeps too much memory alive.

cdef int MAX_DEPTH = 96
cdef double MAX_HELD = 32 << 20
cdef int MANY_READERS = 64  # Such a source is an input to many values, not one that piles up.

cdef uint64_t last_visit = 0


cdef list upstream_of(Storage root):
    """Every storage that `root` needs, each after its inputs, and numbered in `place`."""
    global last_visit
    cdef list order = [], path = [root]
    cdef vector[Py_ssize_t] next_reads = vector[Py_ssize_t](1)
    cdef Storage storage, source
    last_visit += 1
    root.visit = last_visit
    while path:
        storage = path[len(path) - 1]
        if next_reads.back() < len(storage.reads):
            source = (<Read>storage.reads[next_reads.back()]).view.storage
            next_reads[next_reads.size() - 1] += 1
            if source.visit != last_visit:
                source.visit = last_visit
                path.append(source)
                next_reads.push_back(0)
        else:
            storage.place = len(order)
            order.append(path.pop())
            next_reads.pop_back()
    return order


cdef bint is_only_read(Storage storage) except -1:
    """Whether pending values, and no tensor, hold views of this storage."""
    cdef dict reads_of_view = {}
    cdef PyObject* read = storage.first_reader
    if storage.reader_count > MANY_READERS:
        return False
    while read:
        key = <uintptr_t><PyObject*>(<Read>read).view
        reads_of_view[key] = reads_of_view.get(key, 0) + 1
        read = (<Read>read).next
    for key, count in reads_of_view.items():
        if (<PyObject*><uintptr_t>key).ob_refcnt > count:
            return False
    return storage.view_count == len(reads_of_view)


cdef double bytes_freed_with(Storage storage, dict dropped) except -1:
    """The memory that would go with this storage, after the references counted in `dropped`."""
    cdef PyObject* owner = <PyObject*>storage.array
    cdef PyObject* base
    while True:
        count = dropped[<uintptr_t>owner] = dropped.get(<uintptr_t>owner, 0) + 1
        if owner.ob_refcnt > count or isinstance(<object>owner, mmap.mmap):
            return 0
        if not isinstance(<object>owner, cnp.ndarray):
            return storage.held
        base = cnp.PyArray_BASE(<cnp.ndarray>owner)
        if base == NULL:
            return cnp.PyArray_NBYTES(<cnp.ndarray>owner)
        owner = base


cpdef bint is_overgrown(Storage root) except -1:
    if root.depth <= MAX_DEPTH and root.held <= max(MAX_HELD, 2.0 * root.size):
        return False
    cdef bint was_collecting = PyGC_Disable()
    try:
        return is_overgrown_on_recount(root)
    finally:
        if was_collecting:
            PyGC_Enable()


cdef bint is_overgrown_on_recount(Storage root) except -1:
    # Depth and held were upper bounds: shared inputs count twice, and some may since be computed.
    cdef double held = 0, alone = 0, largest = 0, freed
    cdef Storage storage
    cdef Read read
    cdef dict dropped = {}
    for storage in upstream_of(root):
        if storage.array is None:
            storage.depth = 0
            for read in storage.reads:
                storage.depth = max(storage.depth, read.view.storage.depth + 1)
        else:
            freed = bytes_freed_with(storage, dropped) if is_only_read(storage) else 0
            held += storage.held
            alone += freed
            largest = max(largest, freed)
    root.held = held
    # One large source is the job's input, not something that a loop piles up.
    return root.depth > MAX_DEPTH or alone - largest > max(MAX_HELD, 2.0 * root.size)
