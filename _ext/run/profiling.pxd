cdef int recorders  # How many profiles are open, on any thread.

cpdef double clock() noexcept
cpdef int note(str kind, what, str reason, double started, size) except -1
