# Tells when a pending graph has grown too deep.

cdef int MAX_DEPTH = 96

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


cpdef bint is_too_deep(Storage root) except -1:
    if root.depth <= MAX_DEPTH:
        return False
    cdef Storage storage
    cdef Read read
    cdef bint was_collecting = PyGC_Disable()
    try:
        for storage in upstream_of(root):  # Some may have been computed since they were counted.
            storage.depth = 0
            for read in storage.reads:
                storage.depth = max(storage.depth, read.view.storage.depth + 1)
    finally:
        if was_collecting:
            PyGC_Enable()
    return root.depth > MAX_DEPTH
