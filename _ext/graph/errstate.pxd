cdef enum:
    MUST_RUN_NOW = -1

cpdef int warning_flags() except -2
