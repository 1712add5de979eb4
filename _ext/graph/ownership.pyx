"""Who owns an array's memory, who else can reach it, and whether it is still there."""

cimport numpy as cnp
from cpython.buffer cimport PyObject_CheckBuffer
from libc.stdint cimport uintptr_t
from libcpp.unordered_map cimport unordered_map

from .layout cimport contains
from .lock cimport references_to
from .mappings cimport mapping_of, memory_of, note_mapping

import mmap

cnp.import_array()

cdef int64_t COUNTED_ONCE = 64 << 10  # Smaller owners count once for each storage: that is quicker.

cdef unordered_map[uintptr_t, size_t] holders
cdef Ownership* first_held = NULL
cdef int64_t held_bytes = 0, least_held_bytes = 0


cdef PyObject* base_of(PyObject* holder) except? NULL:
    """The next object on the way from an array to the owner of its memory, or null."""
    if cnp.PyArray_Check(<object>holder):
        return cnp.PyArray_BASE(<cnp.ndarray>holder)
    # as_strided puts an object of its own in between.
    base = getattr(<object>holder, "__dict__", {}).get("base")
    return <PyObject*>base if isinstance(base, cnp.ndarray) else NULL


cdef object find_owner(Ownership* found, cnp.ndarray array, Span addresses):
    """Returns the owner if it is a *lender*: one that can take these addresses away."""
    cdef PyObject* base = cnp.PyArray_BASE(array)
    cdef cnp.npy_intp size
    found.owner = <PyObject*>array
    while base:
        found.owner, base = base, base_of(base)
    if found.owner != <PyObject*>array and not cnp.PyArray_Check(<object>found.owner):
        return find_lender(found, <object>found.owner, addresses)
    size = cnp.PyArray_ITEMSIZE(<cnp.ndarray>found.owner)
    for axis in range(cnp.PyArray_NDIM(<cnp.ndarray>found.owner)):
        size *= cnp.PyArray_DIM(<cnp.ndarray>found.owner, axis)
    found.bytes = size
    return None


cdef object find_lender(Ownership* found, owner, Span addresses):
    # The system takes a mapping's pages back when it needs them.
    found.bytes = addresses.high - addresses.low if mapping_of(owner) is None else 0
    if not PyObject_CheckBuffer(owner) or addresses.low == addresses.high:
        return None
    # NumPy does not keep the buffer that it was given, so its owner can close or resize it.
    cdef Span lent = memory_of(owner)
    if not (isinstance(owner, mmap.mmap) or contains(lent, addresses)):
        return None
    found.bytes = lent.high - lent.low if found.bytes else 0
    if not found.bytes:
        note_mapping(mapping_of(owner))
    return owner


cdef bint still_lends(lender, Span addresses) noexcept:
    return contains(memory_of(lender), addresses)


cdef bint is_shared(PyObject* array, PyObject* owner) except -1:
    """Whether anything but the one holder of `array` could write to its memory."""
    cdef PyObject* holder = array
    while holder:
        if references_to(holder) > 1:
            return True
        holder = base_of(holder)
    return not (
        cnp.PyArray_Check(<object>owner)
        and cnp.PyArray_CHKFLAGS(<cnp.ndarray>owner, cnp.NPY_ARRAY_OWNDATA)
    )


cdef int hold(Ownership* ownership, PyObject* storage) except -1:
    """Counts memory that pending values read."""
    global first_held, held_bytes
    cdef size_t others = 0
    if ownership.bytes > COUNTED_ONCE:
        others = holders[<uintptr_t>ownership.owner]
        holders[<uintptr_t>ownership.owner] = others + 1
    if not others:
        held_bytes += ownership.bytes
    ownership.storage, ownership.next = storage, first_held
    ownership.previous = NULL
    if first_held:
        first_held.previous = ownership
    first_held = ownership
    return 0


cdef void let_go(Ownership* ownership) noexcept:
    global first_held, held_bytes, least_held_bytes
    ownership.storage = NULL
    if ownership.next:
        ownership.next.previous = ownership.previous
    if ownership.previous:
        ownership.previous.next = ownership.next
    else:
        first_held = ownership.next
    if ownership.bytes > COUNTED_ONCE:
        holders[<uintptr_t>ownership.owner] -= 1
        if holders[<uintptr_t>ownership.owner]:
            return
        holders.erase(<uintptr_t>ownership.owner)
    held_bytes -= ownership.bytes
    least_held_bytes = min(least_held_bytes, held_bytes)


cdef int64_t held_growth() noexcept:
    """How far the bytes held are above their least since the last survey."""
    return held_bytes - least_held_bytes


cdef Ownership* survey_held() noexcept:
    """The first of the memories that pending values read."""
    global least_held_bytes
    least_held_bytes = held_bytes
    return first_held
