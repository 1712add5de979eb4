"""Finds the reads of some memory by address, whichever tensor they reached it through.

Most reads are gone before anything is written, so a new one only joins a list. When a search finds
that list long, its entries are shelved by the bit length of their span. One that overlaps an
address then starts less than its shelf's span before it, so a search is a short scan.
"""

from cython.operator cimport dereference, preincrement
from libc.stdint cimport int64_t, uint64_t, uintptr_t
from libcpp.pair cimport pair
from libcpp.set cimport set as ordered_set

from .layout cimport overlap

ctypedef pair[int64_t, uintptr_t] Key  # The lowest address, and the listing.

cdef enum:
    RECENT = -1
    MOST_RECENT = 32

cdef Listing* recent = NULL
cdef size_t recent_count = 0
cdef vector[ordered_set[Key]] shelves = vector[ordered_set[Key]](64)
cdef uint64_t filled_shelves = 0


cdef bint is_empty() noexcept:
    return not recent and not filled_shelves


cdef void enter(Listing* listing) noexcept:
    global recent, recent_count
    listing.shelf, listing.next = RECENT, recent
    listing.previous = NULL
    if recent:
        recent.previous = listing
    recent = listing
    recent_count += 1


cdef void leave(Listing* listing) noexcept:
    global recent, recent_count, filled_shelves
    if listing.shelf == RECENT:
        if listing.next:
            listing.next.previous = listing.previous
        if listing.previous:
            listing.previous.next = listing.next
        else:
            recent = listing.next
        recent_count -= 1
    elif listing.shelf:
        shelves[listing.shelf].erase(Key(listing.addresses.low, <uintptr_t>listing))
        if shelves[listing.shelf].empty():
            filled_shelves &= ~(<uint64_t>1 << listing.shelf)
    listing.shelf = 0


cdef int shelve_recent() except -1:
    global filled_shelves
    cdef Listing* listing
    cdef int shelf
    while recent:
        listing, shelf = recent, 1
        while (listing.addresses.high - listing.addresses.low) >> shelf:
            shelf += 1
        shelves[shelf].insert(Key(listing.addresses.low, <uintptr_t>listing))
        leave(listing)
        listing.shelf = shelf
        filled_shelves |= <uint64_t>1 << shelf
    return 0


cdef int search_shelf(int shelf, Span addresses, vector[PyObject*]& reads) except -1:
    cdef int64_t earliest = addresses.low - (<int64_t>1 << min(shelf, 62))
    cdef ordered_set[Key].iterator at = shelves[shelf].lower_bound(Key(earliest, 0))
    cdef Listing* listing
    while at != shelves[shelf].end() and dereference(at).first < addresses.high:
        listing = <Listing*>dereference(at).second
        if overlap(listing.addresses, addresses):
            reads.push_back(listing.read)
        preincrement(at)
    return 0


cdef int find(Span addresses, vector[PyObject*]& reads) except -1:
    """Appends the reads whose range of addresses meets this one."""
    cdef Listing* listing
    cdef int shelf = 0
    if recent_count > MOST_RECENT:
        shelve_recent()
    listing = recent
    while listing:
        if overlap(listing.addresses, addresses):
            reads.push_back(listing.read)
        listing = listing.next
    while shelf < 64 and filled_shelves >> shelf:
        if filled_shelves >> shelf & 1:
            search_shelf(shelf, addresses, reads)
        shelf += 1
    return 0
