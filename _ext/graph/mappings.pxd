from .layout cimport Span

cdef Span memory_of(lender) noexcept
cdef object mapping_of(lender)
cdef int note_mapping(mapping) except -1
cdef bint is_file(lender) except -1
cdef list aliases_of(Span addresses)
cdef bint meets_alias(list aliases, Span addresses) except -1
cdef bytes unwritten_path(lender)
