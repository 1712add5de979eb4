from libc.stdint cimport int64_t

from ..graph.nodes cimport Storage


cdef enum:
    ALWAYS_PAYS = 1 << 20  # In bytes. The threads alone repay a step of this size.


cdef class Ledger:
    cdef bint is_inexact  # Whether the innermost fused function has `exact=False`.
    cdef list warnings  # That are due, each with its line.
    # What has been recorded since nothing was last waiting:
    cdef int64_t nodes
    cdef double work


cdef bint is_overdrawn(Ledger ledger) noexcept
cdef bint claim(Ledger ledger, Storage value) except -1
cdef int note_fill(Storage value) except -1
cdef bint is_resting() noexcept
cdef bint warnings_raise() except -1
