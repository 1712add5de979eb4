"""Which file a mapping shows, and at which other addresses the same bytes of it lie."""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.ref cimport PyObject
from cython.operator cimport dereference, predecrement
from libc.stdint cimport int64_t, uintptr_t
from libcpp.map cimport map as ordered_map

from .layout cimport overlap

import mmap
import weakref

from ..system.probes import describe_mappings, is_only_read

cdef dict known = {}  # By the id of the `mmap`.
cdef ordered_map[int64_t, uintptr_t] by_address
cdef dict by_file = {}
cdef set unresolved = set()


@cython.final
cdef class Mapping:
    cdef object reference, key
    cdef Span addresses
    cdef int64_t origin  # The address that the start of the file would have.
    cdef tuple file  # Its device and inode.
    cdef bytes path  # None unless it is on a disk.

    def __call__(self, reference):
        self.forget()

    cdef bint is_open(self) except -1:
        cdef Span now = memory_of(self.reference())
        return now.low == self.addresses.low and now.high == self.addresses.high

    cdef int forget(self) except -1:
        if by_address[self.addresses.low] in (0, <uintptr_t><PyObject*>self):
            by_address.erase(self.addresses.low)
        unresolved.discard(self)
        if self.file in by_file:
            by_file[self.file].discard(self)
            if not by_file[self.file]:
                del by_file[self.file]
        if known.get(self.key) is self:
            del known[self.key]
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


cdef object mapping_of(lender):
    lender = lender.obj if isinstance(lender, memoryview) else lender
    return lender if isinstance(lender, mmap.mmap) else None


cdef int note_mapping(mapping) except -1:
    """The system is asked about it only when that matters."""
    cdef Mapping found = known.get(id(mapping))
    if found is not None:
        if found.is_open():
            return 0
        found.forget()
    found = Mapping.__new__(Mapping)
    found.key, found.reference = id(mapping), weakref.ref(mapping, found)
    found.addresses = memory_of(mapping)
    known[found.key] = found
    by_address[found.addresses.low] = <uintptr_t><PyObject*>found
    unresolved.add(found)
    return 0


cdef int resolve() except -1:
    cdef Mapping each
    cdef list asked = [], mappings = []
    for each in sorted(unresolved, key=start_of):
        if (mapping := each.reference()) is not None:
            asked.append(each)
            mappings.append((each.addresses.low, mapping))
        else:
            unresolved.discard(each)
    for each, (origin, file, path) in zip(asked, describe_mappings(mappings)):
        if each in unresolved:
            each.origin, each.file, each.path = origin, file, path
            if file is not None:
                by_file.setdefault(file, set()).add(each)
            unresolved.discard(each)
    return 0


def start_of(Mapping mapping not None):
    return mapping.addresses.low


cdef bint is_file(lender) except -1:
    """Shared and anonymous mappings are memory, and get refilled."""
    cdef Mapping found = known.get(id(mapping_of(lender)))
    if found is None:
        return False
    if found in unresolved:
        resolve()
    return found.path is not None


cdef Mapping mapping_at(int64_t address):
    cdef ordered_map[int64_t, uintptr_t].iterator after
    cdef Mapping found
    while True:
        after = by_address.upper_bound(address)
        if after == by_address.begin():
            return None
        found = <Mapping><PyObject*>dereference(predecrement(after)).second
        if found.is_open():
            return found if address < found.addresses.high else None
        found.forget()


cdef list aliases_of(Span addresses):
    """The same bytes in other mappings, as pairs of addresses; or None."""
    cdef Mapping own = mapping_at(addresses.low) if by_address.size() > 1 else None, twin
    cdef int64_t low, high
    if own is None:
        return None
    if unresolved:
        resolve()
    cdef list aliases = []
    for twin in list(by_file.get(own.file, ())):
        low = max(addresses.low - own.origin + twin.origin, twin.addresses.low)
        high = min(addresses.high - own.origin + twin.origin, twin.addresses.high)
        if twin is not own and low < high and twin.is_open():
            aliases.append((low, high))
    return aliases or None


cdef bint meets_alias(list aliases, Span addresses) except -1:
    for low, high in aliases or ():
        if overlap(Span(low, high), addresses):
            return True
    return False


cdef bytes unwritten_path(lender):
    """That of a file which this process has mapped only for reading; or None."""
    cdef Mapping found = known.get(id(mapping_of(lender)))
    if not is_file(lender) or found.file is None:
        return None
    return found.path if is_only_read(found.file) else None
