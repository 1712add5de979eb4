from libc.stdint cimport uint64_t

from .structure cimport Code, Phase, Program

cdef bint can_sum(Phase* phase) noexcept
cdef bint has_short_rows(Program program, Phase* phase, size_t row) noexcept
cdef Code* code_for(
    Program program, Phase* phase, uint64_t splats, bint is_narrow, bint sums=*
) except NULL
