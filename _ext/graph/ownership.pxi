# Who owns a storage's memory, who else can reach it, and whether it is still there.

class StaleSourceError(RuntimeError):
    """A source was written directly, or closed, after an operation on it had been recorded."""

    __module__ = "lazytensor"


cdef PyObject* base_of(PyObject* holder) except? NULL:
    """The next object on the way from an array to the owner of its memory, or null."""
    if cnp.PyArray_Check(<object>holder):
        return cnp.PyArray_BASE(<cnp.ndarray>holder)
    # as_strided puts an object of its own in between.
    base = getattr(<object>holder, "__dict__", {}).get("base")
    return <PyObject*>base if isinstance(base, cnp.ndarray) else NULL


cdef int find_owner(Storage storage) except -1:
    cdef PyObject* owner = <PyObject*>storage.array
    cdef PyObject* base = base_of(owner)
    cdef Span lent
    while base:
        owner, base = base, base_of(base)
    storage.owner = owner
    if cnp.PyArray_Check(<object>owner):
        storage.owner_bytes = cnp.PyArray_NBYTES(<cnp.ndarray>owner)
        return 0
    storage.owner_bytes = storage.span.high - storage.span.low
    lender = <object>owner
    if isinstance(lender.obj if isinstance(lender, memoryview) else lender, mmap.mmap):
        storage.owner_bytes = 0  # The system takes a mapping's pages back when it needs them.
    if PyObject_CheckBuffer(lender) and storage.size:
        # NumPy does not keep the buffer that it was given, so its owner can close or resize it.
        storage.needed = addresses_in(storage, storage.span)
        lent = memory_of(lender)
        if isinstance(lender, mmap.mmap) or contains(lent, storage.needed):
            storage.lender = lender
            storage.owner_bytes = lent.high - lent.low if storage.owner_bytes else 0
    return 0


cdef Span memory_of(lender) noexcept:
    cdef Py_buffer buffer
    cdef Span span
    try:
        PyObject_GetBuffer(lender, &buffer, PyBUF_SIMPLE)
    except (BufferError, TypeError, ValueError):
        return Span(0, 0)
    span = Span(<int64_t><uintptr_t>buffer.buf, <int64_t><uintptr_t>buffer.buf + buffer.len)
    PyBuffer_Release(&buffer)
    return span


cdef inline bint is_closed(Storage storage) noexcept:
    return storage.lender is not None and not contains(memory_of(storage.lender), storage.needed)


cdef int require_open(Storage storage) except -1:
    if is_closed(storage):
        raise StaleSourceError(
            f"the {type(storage.lender).__name__} that a tensor reads has been closed or resized; "
            "before that happens, take t.copy() of each tensor that is still needed"
        )
    return 0


cdef bint is_reachable(Storage storage) except -1:
    """Whether anything outside the graph could write to this memory."""
    cdef PyObject* holder = <PyObject*>storage.array
    if not storage.is_exposed or storage.is_opted_in:
        return storage.is_exposed
    while holder:
        if holder.ob_refcnt > 1:
            return True
        holder = base_of(holder)
    return not (
        cnp.PyArray_Check(<object>storage.owner)
        and cnp.PyArray_CHKFLAGS(<cnp.ndarray>storage.owner, cnp.NPY_ARRAY_OWNDATA)
    )
