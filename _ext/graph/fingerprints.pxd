from libc.stdint cimport int64_t, uint32_t, uint64_t

from .layout cimport Layout


cdef enum:
    MOST_SAMPLES = 64


cdef struct Fingerprint:
    bint is_taken
    int count  # Of samples; 0 if all the elements were hashed.
    uint64_t digest
    uint32_t samples[MOST_SAMPLES]


cdef void take(Fingerprint* taken, const char* data, Layout& layout, int size, bint many) noexcept
cdef bint matches(Fingerprint* taken, const char* data, Layout& layout, int size) noexcept
cdef list changes(Fingerprint* taken, const char* data, Layout& layout, int size)
